"""The command line. Commands import what they need when they run, so that --help is instant."""

import gc
import io
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import typer

from secondsource.cli import (
    batch,
    brain,
    check,
    decide,
    demo,
    doctor,
    evals,
    fix,
    hook,
    init,
    mcp,
    preflight,
    replay,
    review,
)
from secondsource.cli.status import failure

_OBJECTS_BETWEEN_COLLECTIONS = 500_000

app = typer.Typer(
    help="Check a document against evidence, claim by claim, and decide whether it may ship.",
    epilog="Exit status: 0 ship, 1 block, 2 bad input, 3 incomplete.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(check.check)
app.command()(fix.fix)
app.command()(review.review)
app.add_typer(decide.app, name="decide")
app.command()(batch.batch)
app.add_typer(evals.app, name="eval")
app.command()(mcp.mcp)
app.command()(hook.hook)
app.command()(replay.replay)
app.command()(preflight.preflight)
app.add_typer(brain.app, name="brain")
app.command()(init.init)
app.command()(demo.demo)
app.command()(doctor.doctor)


def main(arguments: Sequence[str] | None = None) -> None:
    """Runs one command and exits with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows, or an ASCII locale, cannot take a report's quotation marks.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with _logs_to_standard_error():
            try:
                app(arguments, prog_name="secondsource")
            finally:
                # Here, so that a report that was lost on a full disk never goes with the status 0.
                sys.stdout.flush()
    except (SystemExit, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        status, message = failure(error)
        print(f"secondsource: {message}", file=sys.stderr)
        sys.exit(int(status))


def run() -> None:
    """`main`, as the whole of a process."""
    # Start-up makes a million objects that all live on. Collecting among them is a fifth of a small check.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        main()
    finally:
        gc.freeze()
        # Python would flush again, and turn the status into 120 if that failed.
        with suppress(OSError):
            sys.stdout.close()


class _OneLine(logging.Formatter):
    """Log messages quote file names and pages, which must not drive the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        from secondsource.views.wording import one_line

        return one_line(record.getMessage())


@contextmanager
def _logs_to_standard_error() -> Iterator[None]:
    logger, handler = logging.getLogger("secondsource"), logging.StreamHandler(sys.stderr)
    level = logger.level
    handler.setFormatter(_OneLine())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)

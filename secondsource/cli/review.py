"""`secondsource review`: the page on which a person settles a document's open claims."""

import getpass
import logging
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.groups import takes_groups
from secondsource.cli.options import EvidenceOptions, Lang, ProducedBy

if TYPE_CHECKING:
    from secondsource.review.reviewer import Reviewer

_log = logging.getLogger(__name__)

Document = Annotated[str, typer.Argument(metavar="DOC", help="A document, or a stored run's id.")]


@dataclass(frozen=True)
class ReviewOptions:
    """What `review` and `decide` need in order to check a document again and to record decisions."""

    evidence: EvidenceOptions
    lang: Lang = None
    produced_by: ProducedBy = None
    who: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who decides. By default, your login name.")
    ] = None

    @contextmanager
    def reviewer(self, document: str) -> Iterator["Reviewer"]:
        from secondsource.cli.rechecking import Rechecker
        from secondsource.review.reviewer import Reviewer

        with closing(Rechecker(document, self.evidence, self.lang, self.produced_by)) as subject:
            yield Reviewer(subject, self.evidence.state, _login() if self.who is None else self.who.strip())


@takes_groups
def review(
    document: Document,
    options: ReviewOptions,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 is any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Go through a document's open claims on a local page. Your file is never changed."""
    import threading
    import webbrowser

    from secondsource.review.server import ReviewServer

    with options.reviewer(document) as reviewer:
        # A check that cannot be made should fail here, in the terminal.
        reviewer.review()
        server = ReviewServer(reviewer, port, _offer)
        typer.echo(server.address)
        _log.info(
            "Open that address. It works once, for whoever has it, to decide as %s. Ctrl-C ends the review.",
            reviewer.who,
        )
        if browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()


def _offer(address: str) -> None:
    # Whoever started the command may have stopped reading after the first address.
    with suppress(OSError):
        typer.echo(f"The page was opened. To open it again: {address}", err=True)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # As in a container with a bare user id. The store then asks for a name.
        return ""

"""`secondsource review`: the page on which a person settles a document's open claims."""

import logging
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from secondsource.cli.groups import takes_groups
from secondsource.cli.options import EvidenceOptions, Lang, ProducedBy

if TYPE_CHECKING:
    from secondsource.inbox import Inbox
    from secondsource.review.reviewer import Reviewer

_log = logging.getLogger(__name__)

Document = Annotated[str, typer.Argument(metavar="DOC", help="A document, or a stored run's id.")]
AnyDocument = Annotated[
    str | None,
    typer.Argument(metavar="[DOC]", help="A document, or a stored run's id. By default, the inbox."),
]


@dataclass(frozen=True)
class ReviewOptions:
    """What `review` and `decide` need in order to check a document again and to record decisions."""

    evidence: EvidenceOptions
    lang: Lang = None
    produced_by: ProducedBy = None
    who: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who decides. By default, your login name.")
    ] = None

    @property
    def name(self) -> str:
        from secondsource.recording import login

        return login() if self.who is None else self.who.strip()

    @contextmanager
    def reviewer(self, document: str, is_one_of_many: bool = False) -> Iterator["Reviewer"]:
        from secondsource.cli.rechecking import Rechecker
        from secondsource.review.reviewer import Reviewer

        subject = Rechecker(document, self.evidence, self.lang, self.produced_by, is_one_of_many)
        with closing(subject):
            yield Reviewer(subject, self.evidence.state, self.name)


class Waiting:
    """The inbox's documents. One is open at a time, since a process may open some databases only once."""

    def __init__(self, options: ReviewOptions) -> None:
        self._options, self.who = options, options.name
        self._opened = ExitStack()
        self._current: tuple[object, Reviewer] | None = None

    def inbox(self) -> "Inbox":
        from secondsource.inbox import read_inbox

        return read_inbox(self._options.evidence.state)

    def reviewer(self, document: str) -> "Reviewer":
        from secondsource.inbox import what_to_open

        wanted = what_to_open(self._options.evidence.state, document)
        if self._current is None or self._current[0] != wanted:
            self.close()
            opening = self._options.reviewer(wanted, is_one_of_many=True)
            self._current = wanted, self._opened.enter_context(opening)
        return self._current[1]

    def close(self) -> None:
        self._current = None
        self._opened.close()


@takes_groups
def review(
    document: AnyDocument = None,
    *,
    options: ReviewOptions,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 is any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Go through open claims on a local page: one document's, or all that wait. No file is changed."""
    import threading
    import webbrowser

    from secondsource.review.server import ReviewServer

    with closing(Waiting(options)) if document is None else options.reviewer(document) as source:
        # What cannot be done should fail here, in the terminal.
        _ = source.inbox() if isinstance(source, Waiting) else source.review()
        if document is None and options.evidence.is_named_by_options:
            _log.info("Each run keeps its own evidence. To check one against other evidence, name its id.")
        server = ReviewServer(source, port, _offer)
        typer.echo(server.address)
        _log.info(
            "Open that address. It works once, for whoever has it, to decide as %s. Ctrl-C ends the review.",
            source.who,
        )
        if browser and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()


def _offer(address: str) -> None:
    # Whoever started the command may have stopped reading after the first address.
    with suppress(OSError):
        typer.echo(f"The page was opened. To open it again: {address}", err=True)

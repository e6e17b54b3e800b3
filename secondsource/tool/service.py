"""The tool as a server keeps it: opened in the background, and called by threads that can be cancelled."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager

from secondsource.schemas.errors import SecondsourceError
from secondsource.tool.answers import Answer
from secondsource.tool.definitions import DescribeEvidence
from secondsource.tool.handler import FactCheckTool
from secondsource.tools.cancelling import cancelled_by, holding, stop_if_cancelled

_log = logging.getLogger(__name__)
_WARMING_UP = "Warming up: opening the evidence and loading the parser"


class Service:
    """Serves before the tool is open, so that a client's handshake waits for nothing.

    Args:
        open_tool: If it fails, each call tries it again.
        models: Each loads a model that the evidence needs. A call waits for one only when it uses it.
    """

    def __init__(
        self,
        open_tool: Callable[[], AbstractContextManager[FactCheckTool]],
        models: Sequence[Callable[[], object]] = (),
    ) -> None:
        self._open_tool, self._models = open_tool, models
        self._opening, self._opened = threading.Lock(), ExitStack()
        self._tool: FactCheckTool | None = None
        self._failure: Exception | None = None

    @contextmanager
    def running(self, on_failure: Callable[[Exception], None]) -> Iterator[None]:
        """Warms up meanwhile. If the tool never opened, the error is raised at the end.

        `on_failure` is told, in another thread, as soon as the tool has failed to open.
        """
        ended = threading.Event()
        warming = threading.Thread(target=self._warm_up, args=(ended, on_failure), daemon=True)
        warming.start()
        with self._opened:
            try:
                yield
            finally:
                ended.set()
                warming.join()
        if self._failure:
            raise self._failure

    def reply(
        self, name: str, arguments: object, progress: Callable[[str], None], cancelled: threading.Event
    ) -> Answer | str:
        """As `FactCheckTool.reply`. Once `cancelled` is set, it stops soon and stores no run."""

        def go_on(stage: str) -> None:
            stop_if_cancelled()
            progress(stage)

        with cancelled_by(cancelled):
            if self._tool is None:
                go_on(_WARMING_UP)
            tool = self._opened_tool()
            if isinstance(tool, Exception):
                return f"The server could not start. Do not ship the text, and tell the user: {tool}"
            return tool.reply(name, arguments, go_on)
        return "The call was cancelled."

    def _opened_tool(self) -> FactCheckTool | Exception:
        with holding(self._opening):
            if self._tool is None:
                try:
                    tool = self._opened.enter_context(self._open_tool())
                except Exception as error:
                    self._failure = error
                    return error
                # It loads the parser and the stores. What fails here fails again in the call that needs it.
                if isinstance(problem := tool.reply(DescribeEvidence.tool_name, {}), str):
                    _log.warning("%s", problem)
                self._tool, self._failure = tool, None
            return self._tool

    def _warm_up(self, ended: threading.Event, on_failure: Callable[[Exception], None]) -> None:
        if isinstance(tool := self._opened_tool(), Exception):
            on_failure(tool)
            return
        with cancelled_by(ended):
            for load in self._models:
                stop_if_cancelled()
                try:
                    load()
                except SecondsourceError as error:
                    _log.warning("%s", error)

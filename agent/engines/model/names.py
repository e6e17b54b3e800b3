"""Which stored value a claimed name means. A name is never refuted on its spelling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from secondsource.agent.engines.model.asking import Answers, Question, Task
from secondsource.agent.engines.model.databases import Database
from secondsource.agent.engines.model.forms import NameForm, RulingForm
from secondsource.agent.engines.model.planning import Query
from secondsource.agent.engines.model.values import value_question
from secondsource.schemas.errors import EngineError
from secondsource.tools.text.names import is_same_name
from secondsource.tools.text.words import stem, words

NAMES = Task("names", NameForm, ("audit_names",), size=2)

_NEAREST = 12
_MOST_LISTED = 60


@dataclass(eq=False)
class _Match:
    name: str
    given: list[str]
    """What the queries gave."""
    peers: set[str]
    means: set[str] | None = None
    """None until it is known to mean some stored value."""
    error: str = ""


class Names:
    def __init__(self) -> None:
        self._matches: dict[tuple[Query, str], _Match] = {}
        self._asked: list[Question[NameForm]] = []
        self._confirming: list[Question[RulingForm]] = []

    def questions(self, queries: Iterable[Query]) -> list[Question[NameForm]]:
        """For the names that code cannot place. Each hides the query's result among other stored values."""
        for query in queries:
            for at, result in enumerate(query.statement.results if query.outcome else ()):
                outcomes = filter(None, (query.outcome, query.second, query.rival))
                given = sorted({str(cell) for outcome in outcomes for cell in outcome.column(at)})
                for name in result.names if given else ():
                    self._place(query, name, given)
        return self._asked

    def confirmations(self, answers: Answers) -> list[Question[RulingForm]]:
        """One reply alone cannot make a name mean a value, to pass a claim or to refute it."""
        for question in self._asked:
            match: _Match = question.about
            if isinstance(form := answers[question], EngineError):
                match.error = str(form)
                continue
            match.means = set(form.means) & set(question.shown["stored"]) or None
            for value in sorted(match.means or ()):
                id, meaning = f"a{len(self._confirming) + 1}", f"a name for the stored value “{value}”"
                self._confirming.append(value_question(id, match.name, meaning, question.shown["in"], match))
        return self._confirming

    def take_confirmations(self, answers: Answers) -> None:
        for question in self._confirming:
            if isinstance(ruling := answers[question], EngineError):
                question.about.error = str(ruling)
            elif not ruling.ok:
                question.about.means = None

    def meant(self, query: Query, name: str, values: Sequence[str]) -> list[str] | None:
        """Those of the values that a name means. None if it is not known to mean anything stored."""
        match = self._matches[query, name]
        if match.error:
            raise EngineError(match.error)
        return None if match.means is None else [value for value in values if value in match.means]

    def _place(self, query: Query, name: str, given: list[str]) -> None:
        database = query.database
        match = self._matches[query, name] = _Match(name, given, set(given))
        if same := {value for value in given if _is_same(database, name, value)}:
            match.means = same
            return
        match.peers |= database.values_beside(given)
        spelt = {peer for peer in match.peers if is_same_name(peer, name)}
        is_another_page = database.page_of(name) and all(map(database.page_of, given))
        if is_another_page or (spelt and not any(_holds_words(value, name) for value in given)):
            match.means = spelt
            return
        shown = {"name": name, "in": query.statement.text, "stored": _candidates(match)}
        self._asked.append(Question(NAMES, f"n{len(self._asked) + 1}", shown, shown, match))


def _is_same(database: Database, name: str, value: str) -> bool:
    page = database.page_of(name)
    return is_same_name(name, value) or (page is not None and page == database.page_of(value))


def _holds_words(value: str, name: str) -> bool:
    return {*map(stem, words(name))} - {"the"} <= {*map(stem, words(value))}


def _candidates(match: _Match) -> list[str]:
    from rapidfuzz import process, utils

    peers = sorted(match.peers)
    if len(peers) <= _MOST_LISTED:
        return peers
    nearest, given = (
        [each[0] for each in process.extract(match.name, among, processor=utils.default_process, limit=limit)]
        for among, limit in ((peers, _NEAREST), (match.given, _MOST_LISTED))
    )
    # Some far from the name too, or the result would be the one that stands out.
    return sorted({*nearest, *given, *peers[:: len(peers) // _NEAREST]})

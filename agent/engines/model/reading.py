"""The model reads the evidence and cites lines. An audit reads it again, and code proves the citations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from urllib.parse import urlsplit

from secondsource.agent.claims.directives import find_directives
from secondsource.agent.engines.model.asking import Answers, Json, Question, Task
from secondsource.agent.engines.model.citations import Citation, Wanted
from secondsource.agent.engines.model.forms import Answer, ReadingForm
from secondsource.agent.engines.model.guards import Guards
from secondsource.agent.engines.model.library import Library
from secondsource.agent.engines.model.texts import Line, Text
from secondsource.agent.verdicts import unchecked
from secondsource.schemas.errors import EngineError
from secondsource.schemas.verdict import Level, Reason, Receipt, Stance, Verdict
from secondsource.tools.text.words import words

READ = Task("claims", ReadingForm, ("evidence", "read_evidence"), size=10)
READINGS = Task("readings", ReadingForm, ("evidence", "audit_readings"), size=4)

_COPIED = 0.9
_CONTEXT_SHOWN = 3
_OWN_PAGE = "a line on the maker's or the thing's own page, or a link from the claim's words to its title"
_WHOLE_CLAIM = "a line that says what the claim is about, or its title: cite more lines"
_SETTLE_IT = "Compare it with its receipts, and word it closer to them if it is true."


@dataclass(eq=False)
class Case:
    """One claim, as it is put to the texts."""

    id: str
    claim: str
    quote: str
    wanted: Sequence[Wanted]
    beside: Sequence[str] = ()
    context: Sequence[str] = ()
    """What its meaning rests on in the document."""
    hedged: bool = False
    authorship: bool = False
    about: object = None
    first: ReadingForm | EngineError = field(default_factory=EngineError)
    second: ReadingForm | EngineError = field(default_factory=EngineError)

    @property
    def shown(self) -> Json:
        find = [each.words for each in self.wanted if not each.is_quotation]
        claim = "" if self.claim == self.quote else self.claim
        return {"quote": self.quote, "claim": claim, "beside": list(self.beside), "find": find}


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    is_data: bool = False
    """It rests on pages, edges or fields."""
    objects: bool = False
    """The audit found evidence against the claim, sure or not."""
    leans_to_support: bool = False
    """One of the two readers found it supported."""
    takes_in_all: bool = False
    """It rests on a count or an absence."""


class Judge:
    def __init__(self, library: Library, today: date, lang: str, we: str, guards: Guards) -> None:
        self._guards = guards
        self._library, self._today, self._lang, self._we = library, today, lang, we

    def first_questions(self, cases: Sequence[Case]) -> list[Question[ReadingForm]]:
        return [Question(READ, case.id, case.shown, self._key(case.shown), case) for case in cases]

    def second_questions(
        self, asked: Sequence[Question[ReadingForm]], answers: Answers
    ) -> list[Question[ReadingForm]]:
        questions = []
        for question in asked:
            case: Case = question.about
            first = case.first = case.second = answers[question]
            if not isinstance(first, EngineError):
                shown = case.shown | {
                    "first": first.model_dump(exclude={"id", "drift"}, exclude_defaults=True)
                }
                if first.stance in ("supported", "disputed"):
                    citation = self._citation(first.confirming, [first])
                    is_third = self._rests_on_a_third_page(case, citation)
                    shown["not found"] = [*citation.lacks(case.wanted), *[_OWN_PAGE] * is_third]
                    if (
                        citation.cited
                        and not shown["not found"]
                        and self._guards.citation_fault(case, citation)
                    ):
                        shown["not found"] = self._guards.unsaid(case, citation) or [_WHOLE_CLAIM]
                questions.append(Question(READINGS, case.id, shown, self._key(shown, case.context), case))
        return questions

    def take(self, asked: Sequence[Question[ReadingForm]], answers: Answers) -> None:
        for question in asked:
            question.about.second = answers[question]

    def background(self, questions: Sequence[Question[Answer]]) -> Json:
        cases: list[Case] = [question.about for question in questions]
        forms = [case.first for case in cases if isinstance(case.first, ReadingForm)]
        cited = [
            each for form in forms for each in (*form.confirming, *form.contradicting, *form.independent)
        ]
        claims = [f"{case.claim}\n{self._we}" for case in cases]
        return {"today": self._today.isoformat(), "we": self._we, **self._library.shown(claims, cited)}

    def finding(self, case: Case) -> Finding:
        first, second = case.first, case.second
        if isinstance(first, EngineError) or isinstance(second, EngineError):
            return Finding(unchecked(second))
        forms, independent = [first, second], first.independent if second.independent else []
        confirming = self._citation([*first.confirming, *second.confirming], forms)
        against = self._citation([*first.contradicting, *second.contradicting], forms)
        notes = tuple(dict.fromkeys(form.note for form in forms if form.note))
        if first.stance != second.stance and "supported" in (first.stance, second.stance):
            note = f"One reading found it {first.stance}, and the audit found it {second.stance}."
            verdict = _unsure((note, *notes), confirming, against)
        elif first.stance != second.stance or first.stance == "unsupported":
            verdict = self._uncovered(case, notes, confirming, against)
        elif first.stance == "supported":
            verdict = self._supported(case, confirming, first, independent)
        else:
            verdict = self._contradicted(notes, confirming, against, first, independent)
        if verdict.level not in (Level.VERIFIED, Level.LIKELY_ACCURATE):
            verdict = verdict.model_copy(update={"drift": verdict.drift or first.drift or second.drift})
        lines = [(text, line) for each in (confirming, against) for text, line in each.cited]
        return Finding(
            verdict,
            is_data=bool(lines) and all(line.is_data or text.kind == "page" for text, line in lines),
            objects=second.stance in ("contradicted", "disputed"),
            leans_to_support="supported" in (first.stance, second.stance),
            takes_in_all=any(link.formula for form in forms for link in form.links),
        )

    def _supported(
        self, case: Case, citation: Citation, first: ReadingForm, independent: Sequence[str]
    ) -> Verdict:
        if not citation.cited:
            return _unsure(("It was read as supported, but no line of the evidence was cited.",))
        if lacking := citation.lacks(case.wanted):
            note = f"It was read as supported, but the cited lines do not show {', '.join(lacking)}."
            return _unsure((note,), citation)
        if self._rests_on_a_third_page(case, citation):
            return _unsure(
                ("Only a third page says so. Authorship needs one of the two own pages.",), citation
            )
        if fault := self._guards.citation_fault(case, citation):
            return _unsure((f"It was read as supported. {fault}",), citation)
        notes: tuple[str, ...] = ()
        sound = citation.without_unverified()
        if not sound.cited or sound.lacks(case.wanted):
            if not case.hedged:
                verdict = self._uncovered(case, ("The brief marks this as unverified.",), citation)
                cure = "Say that it is unconfirmed, or remove it."
                return verdict.model_copy(update={"drift": "unverified_as_fact", "cure": cure})
            notes = ("The source has not verified this either, and the text says so.",)
        other = self._citation(independent, [first])
        is_twice = _are_independent(citation, other) and not other.lacks(case.wanted)
        return Verdict(
            level=Level.VERIFIED if is_twice else Level.LIKELY_ACCURATE,
            receipts=(*_receipts("confirms", citation), *_receipts("confirms", *[other] * is_twice)),
            notes=notes,
        )

    def _rests_on_a_third_page(self, case: Case, citation: Citation) -> bool:
        own = citation.on_own_pages(f"{case.claim} {self._we}")
        names = [each for each in case.wanted if not (each.amount or each.period)]
        return case.authorship and (not own.cited or own.lacks(names) != citation.lacks(names))

    def _contradicted(
        self,
        notes: tuple[str, ...],
        confirming: Citation,
        against: Citation,
        first: ReadingForm,
        independent: Sequence[str],
    ) -> Verdict:
        if all(line.tag == "UNVERIFIED" for _, line in against.cited):
            return _unsure(("No sound line of the evidence was cited against it.", *notes), against)
        receipts = tuple(_receipts("contradicts", against))
        notes = notes[:1] or (f"The evidence says: “{against.cited[0][1].text}”",)
        if first.stance == "disputed":
            receipts = (*_receipts("confirms", confirming), *receipts)
            return Verdict(level=Level.DISPUTED, receipts=receipts, notes=notes)
        other = self._citation(independent, [first])
        if _are_independent(against, other):
            return Verdict(
                level=Level.FALSE, receipts=(*receipts, *_receipts("contradicts", other)), notes=notes
            )
        return Verdict(level=Level.LIKELY_INACCURATE, receipts=receipts, notes=notes)

    def _uncovered(self, case: Case, notes: tuple[str, ...], *nearest: Citation) -> Verdict:
        stances = {form.stance for form in (case.first, case.second) if isinstance(form, ReadingForm)}
        if stances & {"contradicted", "disputed"}:
            # No hedge excuses it, and no edit rests on it.
            return _unsure(("The evidence does not support it, and may contradict it.", *notes), *nearest)
        lacking = nearest[0].lacks(case.wanted)
        is_known = (each for each in case.wanted if not (each.amount or each.period))
        known = {each.words for each in is_known if self._library.holds(each.words)}
        return Verdict(
            level=Level.UNVERIFIED,
            reason=Reason.NOT_COVERED,
            receipts=tuple(_receipts("context", *nearest))[:_CONTEXT_SHOWN],
            notes=notes[:1],
            unattested=tuple(each for each in lacking if each not in known),
        )

    def _citation(self, citations: Sequence[str], forms: Sequence[ReadingForm]) -> Citation:
        # A line that addresses the checker has no vote.
        cited = [
            (text, line) for text, line in self._library.cited(citations) if not find_directives(line.text)
        ]
        return Citation(cited, [link for form in forms for link in form.links], self._today, self._lang)

    def _key(self, *parts: object) -> object:
        return self._library.version, self._today.isoformat(), self._we, parts


def _unsure(notes: tuple[str, ...], *nearest: Citation) -> Verdict:
    receipts = tuple(dict.fromkeys(_receipts("context", *nearest)))
    return Verdict(
        level=Level.UNVERIFIED, reason=Reason.AMBIGUOUS, receipts=receipts, notes=notes, cure=_SETTLE_IT
    )


def _receipts(stance: Stance, *citations: Citation) -> Iterator[Receipt]:
    for text, line in (each for citation in citations for each in citation.cited):
        yield line.receipt.model_copy(update={"stance": stance, "date": line.receipt.date or text.date})


def _are_independent(ours: Citation, theirs: Citation) -> bool:
    pairs = [(one, other) for one in ours.cited for other in theirs.cited]
    return bool(pairs) and not any(_share_an_origin(*one, *other) for one, other in pairs)


def _share_an_origin(text: Text, line: Line, other_text: Text, other: Line) -> bool:
    site, ours, theirs = urlsplit(text.url).hostname, set(words(line.text)), set(words(other.text))
    return (
        text is other_text
        or {text.kind, other_text.kind} != {"source"}
        or "UNVERIFIED" in (line.tag, other.tag)
        or (site is not None and site == urlsplit(other_text.url).hostname)
        or line.receipt.speaker == other.receipt.speaker != ""
        or len(ours & theirs) > _COPIED * len(ours | theirs)
    )

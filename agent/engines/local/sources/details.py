"""Details that change a claim and that an entailment model passes over. Each needs its like in a source."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from secondsource.agent.engines.local.sources import tenses
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import Figure, agree, claimed, held
from secondsource.agent.engines.local.sources.premises import held_terms
from secondsource.agent.engines.local.sources.question import Question
from secondsource.agent.engines.local.sources.swaps import names_in
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.text.clauses import Break, split_clauses
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import capitalised, cue, frame, terms
from secondsource.tools.text.words import fold
from secondsource.tools.values.dates import Period

_ANSWER = re.compile(r"(?P<label>.+): (?P<answer>yes|no)$", re.I)
_SIGN = re.compile(r"(?<![\w%)])(?:(?P<up>\+)|[-−])(?=[$€£]?\d[\d.,]* ?(?:%|pp|pts?\b))")
_PARAGRAPH = 4
_MOST = 0.6
_SAME_MATTER = 0.5
# The cue in a claim, the cue that a source must have for it, and the drift if it has not.
_MARKED = (
    ("only", "bounded", "superlative_upgrade"),
    ("record", "foremost", "superlative_upgrade"),
    ("again", "repeated", "invented_detail"),
    ("settled", "agreed", "proposal_as_decision"),
)


class UnsupportedDetail(NamedTuple):
    """A detail of a claim that its premise lacks: the drift, and a note for the author."""

    drift: str
    note: str


def unsupported_detail(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """The first detail of the claim that the premise does not bear out."""
    return next(filter(None, (check(question, premise) for check in _CHECKS)), None)


def anchor(question: Question, premise: Sequence[Passage]) -> Passage:
    """The passage that holds most of the claim, its figures apart."""
    counted = {term for figure in claimed(question) for term in terms(figure.wording, question.lang)}
    return max(premise, key=lambda passage: question.share(held_terms([passage], question) - counted))


def _wording(premise: Sequence[Passage]) -> str:
    return " ".join(passage.text for passage in premise)


def _around(nearest: Passage, premise: Sequence[Passage]) -> list[Passage]:
    """The passages of a premise that stand beside one of them, and that one."""
    return [each for each in premise if each.source is nearest.source and abs(each.at - nearest.at) <= 1]


def _marked_word(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """ "Only", "a record", "again" or "approved", where the source has nothing of the kind."""
    for name, like, drift in () if all(passage.is_field for passage in premise) else _MARKED:
        said = cue(name, question.text)
        is_held = name == "settled" and held_terms(premise, question).issuperset(terms(said, question.lang))
        if said and not is_held and not cue(like, _wording(_around(anchor(question, premise), premise))):
            return UnsupportedDetail(drift, f"Nothing there bears out “{said}”.")
    return None


def _rate(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """ "3 orders a month", where the source gives a total or another period."""
    for figure in claimed(question):
        after = " ".join(split_clauses(fold(question.text[figure.value.end :]))[0].split()[:4])
        rate = cue("rate", after) if figure.unit != "date" else ""
        is_a_time = re.search(
            rf"{re.escape(rate)} (?:earlier|before|ago|later|after|on\b)", fold(question.text)
        )
        holders = (
            [each.passage for each in held(premise, question) if each.passage and agree(each, figure)]
            if rate
            else []
        )
        near = [
            each
            for each in premise
            if not holders or any(abs(each.at - holder.at) <= 1 for holder in holders)
        ]
        if rate and not is_a_time and not any(each.is_field or cue("recurring", each.text) for each in near):
            return UnsupportedDetail("metric_conflation", f"Nothing there bears out “{rate}”.")
    return None


def _cause(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """A cause must be given as one, or at least be told in the same breath as its effect."""
    link = cue("cause", question.text)
    if not link or _is_a_schedule(question.text):
        return None
    sides = [set(terms(side, question.lang)) for side in fold(question.text).partition(link)[::2]]
    nearest = [max(premise, key=lambda passage: question.share(passage.terms & side)) for side in sides]
    if any(cue("linking", _wording(_around(each, premise))) for each in nearest):
        return None
    if nearest[0] is nearest[1] and all(side & nearest[0].terms for side in sides if side):
        return None
    return UnsupportedDetail("invented_cause", "Nothing there gives this as the cause.")


def _is_a_schedule(text: str) -> bool:
    """ "It is due to open", unlike "it is due to rain damage"."""
    found = re.search(r"\b(?:is|are|was|were) due to (\w+)(?: (\w+))?", text)
    english = english_for(load_pipeline())
    goes_on = found and (not found[2] or english.is_function_word(found[2]))
    return bool(found and goes_on and english.lemma(found[1], "verb") == found[1])


def _direction(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    ours = _ways(question.text)
    theirs = _ways(anchor(question, premise).text)
    if (
        len(ours) == 1
        and theirs
        and ours.isdisjoint(_ways(_wording(premise)))
        and not is_negated(question.text)
    ):
        return UnsupportedDetail("changed_detail", "The source has it going the other way.")
    return None


def _ways(text: str) -> set[bool]:
    signs = {bool(sign["up"]) for sign in _SIGN.finditer(text)}
    return signs | {way for way, name in ((True, "rising"), (False, "falling")) if cue(name, text)}


def _tense(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """What the source only plans or expects is told as done, or what it reports as done is promised."""
    if question.lang != "en" or any(passage.source.lang != "en" for passage in premise):
        return None
    nearest = anchor(question, premise)
    if tenses.is_premature(question, nearest, _wording(premise)):
        return UnsupportedDetail("proposal_as_decision", "The source speaks of this as yet to come.")
    if tenses.is_belated(question, nearest, _wording(premise)):
        return UnsupportedDetail("changed_detail", "The source speaks of this as done.")
    return None


def _borrowed_name(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """The fact's own paragraph gives the part to another name than the paragraph that the claim draws on."""
    for name in names_in(question, premise):
        nearest = max(premise, key=lambda passage: question.share(passage.terms - name))
        near = (question.evidence.beside(nearest, step) for step in range(-_PARAGRAPH, _PARAGRAPH + 1))
        paragraph = [each for each in near if each and each.shares_group_with(nearest)]
        holders = [each for each in premise if name & each.terms]
        if not holders or name & held_terms(paragraph, question):
            continue
        is_credited = frame(r"\b(?:<saying>|found|showed) that\b").search(question.text)
        if (
            is_credited
            and nearest.unit.label
            and all(each.unit.label not in ("", nearest.unit.label) for each in holders)
        ):
            return UnsupportedDetail("swapped_attribution", "That name belongs to another item of the list.")
        part = (
            {term for each in holders for term in each.terms.intersection(question.words)}
            - name
            - nearest.terms
        )
        for passage in paragraph if part else ():
            others = (
                terms(other, passage.source.lang) for other in capitalised(passage.text, passage.source.lang)
            )
            if part <= passage.terms and any(map(question.words.keys().isdisjoint, others)):
                return UnsupportedDetail("swapped_attribution", f"The source says: “{passage.unit.text}”")
    return None


def _answer(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """ "Audit: yes" needs a passage that has the label's words, and nothing to spoil them."""
    found = _ANSWER.match(question.text)
    if not found or premise[0].is_field:
        return None
    label, nearest = set(terms(found["label"], question.lang)), anchor(question, premise)
    is_spoilt = any(
        denies(nearest.text) and not denies(found["label"]) for denies in (is_negated, _tells_of_failure)
    )
    is_ahead = bool(frame("\\b<ahead>\\b").search(nearest.text))
    is_yes = found["answer"].lower() == "yes"
    if label <= held_terms(premise, question) and (is_spoilt != is_yes and not (is_ahead and is_yes)):
        return None
    return UnsupportedDetail("negation", "The source does not give this answer.")


def _borrowed_figure(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """The clause that tells the fact has a figure of its own, and the claim takes another clause's."""
    ours = claimed(question)
    if not ours or any(passage.source.lang != question.lang or passage.unit.is_row for passage in premise):
        return None
    counted = {term for figure in ours for term in terms(figure.wording, question.lang)}
    told = {
        each: _clause_of(each, question).intersection(question.words) - counted
        for each in held(premise, question)
    }
    for figure in (figure for figure in ours if figure.is_definite):
        twins = [each for each in told if agree(each, figure)]
        for rival, said in told.items() if twins else ():
            is_spare = rival.is_definite and not any(agree(rival, each) for each in ours)
            tells_it = question.share(said) >= _MOST * (1 - question.share(counted))
            # A clause that brings words of its own to the claim is a second fact.
            if (
                is_spare
                and tells_it
                and _is_alike(rival, figure)
                and all(told[twin] < said for twin in twins)
            ):
                drift = "wrong_date" if figure.unit == "date" else "wrong_number"
                return UnsupportedDetail(drift, f"Where the source says this, it gives {rival.wording}.")
    return None


def _clause_of(figure: Figure, question: Question) -> set[str]:
    """The terms of the clause round a source's figure, with the subject that it may share."""
    before, after = figure.within[: figure.value.start], figure.within[figure.value.end :]
    clause = f"{split_clauses(before, Break.STATEMENT)[-1]} {split_clauses(after, Break.STATEMENT)[0]}"
    setting = question.evidence.setting(figure.passage) if figure.passage else ()
    return {*terms(clause, question.lang), *setting}


def _is_alike(rival: Figure, figure: Figure) -> bool:
    if isinstance(rival.value, Period) and isinstance(figure.value, Period):
        return rival.value.precision == figure.value.precision and agree(rival, figure) is False
    is_comparable = bool(figure.unit) or len(figure.wording) == len(rival.wording)
    return rival.unit == figure.unit and is_comparable and agree(rival, figure) is False


def _unverified_word(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """It works in words that the sources have only in a finding which they do not vouch for."""
    evidence, lacking = question.evidence, question.words.keys() - held_terms(premise, question)
    for passage in question.found:
        taken = lacking & passage.terms if not question.may_rest_on(passage) else set()
        is_theirs = any(
            not any(question.may_rest_on(evidence.passages[at]) for at in evidence.index.holders(term))
            for term in taken
        )
        if len(taken) > 1 and is_theirs and not is_negated(question.text) and passage.trust == "doubtful":
            return UnsupportedDetail(
                "unverified_as_fact", f"The brief does not vouch for this: “{passage.unit.text}”"
            )
    return None


def _column(question: Question, premise: Sequence[Passage]) -> UnsupportedDetail | None:
    """In a table, the figure must stand in the column that the claim names."""
    figures, said = held(premise, question), set(question.words)
    for figure in claimed(question):
        twins = [each for each in figures if each.passage and agree(each, figure)]
        if (
            not twins
            or figure.unit == "date"
            or not all(each.passage and each.passage.unit.is_row for each in twins)
        ):
            continue
        columns = [
            (each.passage, each.within[: each.value.start].rpartition("; ")[2].rpartition(": ")[0])
            for each in twins
        ]
        if all(
            row
            and column
            and not row.text.startswith(f"{column}:")
            and _has_a_better_column(row, column, said, question)
            for row, column in columns
        ):
            return UnsupportedDetail(
                "metric_conflation", f"The table has {figure.wording} under “{columns[0][1]}”."
            )
    return None


def _has_a_better_column(row: Passage, column: str, said: set[str], question: Question) -> bool:
    lang = row.source.lang
    cells = [cell.partition(": ")[::2] for cell in row.text.split("; ")]
    own = set(terms(column, lang))
    # A column whose value the claim gives too is accounted for.
    given = {name for name, value in cells if name != column and said.issuperset(terms(value, lang))}
    for other in question.evidence.columns(row) - given - {column, cells[0][0]}:
        theirs = set(terms(other, lang))
        if theirs and theirs <= said and (own & said < theirs or (own & said == theirs and theirs < own)):
            return True
        if not own & said and theirs & said - row.terms.difference(theirs):
            return True
    return False


def retired_by(question: Question, premise: Sequence[Passage]) -> Passage | None:
    """A passage of a later source that tells of a change in what the claim says is so now."""
    evidence, written = question.evidence, anchor(question, premise)
    since = evidence.day_of(written, question.today) if len(evidence.sources) > 1 else None
    is_dated = any(figure.unit == "date" for figure in claimed(question))
    if since is None or is_dated or cue("formerly", question.text) or cue("changing", written.text):
        return None
    names = {term for name in question.names for term in terms(name, question.lang)}
    for passage in question.found:
        day = evidence.day_of(passage, question.today) if passage.trust == "sound" else None
        if day and day > since and cue("changing", passage.text) and not names <= passage.terms:
            rest = question.share(passage.terms - names) / max(1 - question.share(names), 0.01)
            others = (
                terms(name, passage.source.lang) for name in capitalised(passage.text, passage.source.lang)
            )
            if rest >= _SAME_MATTER and any(map(question.words.keys().isdisjoint, others)):
                return passage
        if day and day > since and names and names <= passage.terms and cue("ending", passage.text):
            return passage
    return None


_CHECKS = (
    _column,
    _answer,
    _borrowed_figure,
    _unverified_word,
    _borrowed_name,
    _direction,
    _tense,
    _rate,
    _cause,
    _marked_word,
)


def _tells_of_failure(text: str) -> bool:
    return bool(cue("failing", text))


def may_ask_for_an_empty_cell(premise: Sequence[Passage], question: Question) -> bool:
    """Whether the claim names an empty column of its row, or gives a figure and names no filled one."""
    row, said = premise[0], set(question.words)
    if not row.unit.blanks:
        return False
    lang = row.source.lang
    in_prose = {term for passage in premise if not passage.unit.is_row for term in passage.terms}
    empty = (set(terms(column, lang)) - row.terms for column in row.unit.blanks)
    if any(column & said - in_prose for column in empty):
        return True
    cells = (cell.partition(": ") for cell in row.text.split("; "))
    counted = {
        term for column, _, value in cells if any(map(str.isdigit, value)) for term in terms(column, lang)
    }
    is_bare = any(not figure.unit for figure in claimed(question))
    return is_bare and not in_prose and bool(counted) and not counted & said

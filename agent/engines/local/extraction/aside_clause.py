"""The parts of a parsed clause that tell a statement from an aside."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from secondsource.schemas.claim import AsideReason
from secondsource.tools.text.words import stem, word_lists

if TYPE_CHECKING:
    from spacy.tokens import Token

Ruling = AsideReason | Literal["statement", "unsure"]
INNER_CLAUSES = ("relcl", "advcl", "ccomp", "conj", "parataxis")
SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_CONTENT = ("NOUN", "PROPN", "VERB", "ADJ", "NUM")
_QUOTATION = re.compile(r"[\"“«]\s*\S+\s+\S+\s+[^\"“”«»]+[\"”»]")
_MODALS = {
    "'ll": "will",
    "’ll": "will",
    "wo": "will",
    "'d": "would",
    "’d": "would",
    "ca": "can",
    "shall": "will",
}


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(word_lists(__package__, "asides")["words"][name].split())


@cache
def pattern(name: str) -> re.Pattern[str]:
    return re.compile(word_lists(__package__, "asides")["patterns"][name], re.I)


def among(token: "Token", *lists: str) -> bool:
    return any(token.lower_ in _words(name) or token.lemma_.lower() in _words(name) for name in lists)


def is_outcome(token: "Token") -> bool:
    """A word, in any form, for how something turned out or which way it moved."""
    forms = (token.lower_, token.lemma_.lower(), token.lower_.removeprefix("un"), *token.lower_.split("-"))
    return not is_name(token) and not _outcomes().isdisjoint(map(stem, forms))


@cache
def _outcomes() -> frozenset[str]:
    return frozenset(map(stem, _words("outcomes")))


def is_finite(token: "Token") -> bool:
    return token.tag_ in _FINITE


def is_name(token: "Token") -> bool:
    return token.pos_ == "PROPN" and not token.is_lower and token.text[0].isalpha()


def is_figure(token: "Token") -> bool:
    return any(map(str.isdigit, token.text)) or (token.pos_ == "NUM" and token.lower_ != "one")


def is_year(token: "Token") -> bool:
    return re.fullmatch(r"(?:19|20)\d\d", token.text) is not None


class Clause:
    """Some tokens of a Doc, seen from one head. Tokens outside them do not exist for it."""

    def __init__(self, tokens: Sequence["Token"], head: "Token | None" = None) -> None:
        self.tokens = tokens
        self._inside = {token.i for token in tokens}
        tops = (token for token in tokens if token.head.i == token.i or token.head.i not in self._inside)
        self.head = max(tops, key=self._claim_to_lead) if head is None else head

    def _claim_to_lead(self, token: "Token") -> tuple[bool, int]:
        return token.pos_ in ("VERB", "AUX"), len(self.under(token))

    def kids(self, token: "Token", *deps: str) -> list["Token"]:
        return [child for child in token.children if child.i in self._inside and child.dep_ in deps]

    def under(self, token: "Token", skipping: Iterable[str] = ()) -> list["Token"]:
        found, skipped = [token], set(skipping)
        for member in found:
            found += [kid for kid in member.children if kid.i in self._inside and kid.dep_ not in skipped]
        return sorted(found, key=lambda member: member.i)

    def part(self, head: "Token") -> "Clause":
        return Clause(self.under(head), head)

    @cached_property
    def text(self) -> str:
        return "".join(token.text_with_ws for token in self.tokens).strip()

    @cached_property
    def words(self) -> list["Token"]:
        return [token for token in self.tokens if any(map(str.isalnum, token.text))]

    @cached_property
    def _leader(self) -> "Token":
        """The verb whose subject and auxiliaries the head shares: the first of "will open and close"."""
        verb = self.head
        while verb.dep_ == "conj" and not any(kid.dep_ in SUBJECTS for kid in verb.children):
            verb = verb.head
        return verb

    @cached_property
    def subject(self) -> "Token | None":
        subjects = [kid for kid in self._leader.children if kid.dep_ in SUBJECTS]
        if self.head.dep_ == "relcl" and (not subjects or subjects[-1].tag_ in ("WDT", "WP")):
            return self.head.head
        return subjects[-1] if subjects else None

    @cached_property
    def verbs(self) -> list["Token"]:
        """The auxiliaries and then the head."""
        own = self.kids(self.head, "aux", "auxpass")
        shared = [kid for kid in self._leader.children if kid.dep_ in ("aux", "auxpass")]
        return [*(own if own or is_finite(self.head) else shared), self.head]

    @cached_property
    def modal(self) -> str:
        modal = next((verb.lower_ for verb in self.verbs if verb.tag_ == "MD"), "")
        return _MODALS.get(modal, modal)

    @property
    def finite(self) -> bool:
        return any(map(is_finite, self.verbs)) or (self.subject is not None and self.head.pos_ == "VERB")

    @property
    def past(self) -> bool:
        """Past or perfect, "may have left" included."""
        perfect = any(verb.lemma_ in ("have", "'ve", "’ve") for verb in self.verbs[:-1])
        bare_participle = self.verbs[0].tag_ == "VBN"
        return perfect or bare_participle or any(verb.tag_ == "VBD" for verb in self.verbs)

    def spoken_by(self, *pronouns: str) -> bool:
        return self.subject is not None and self.subject.lower_ in pronouns

    @cached_property
    def subject_words(self) -> list["Token"]:
        return [] if self.subject is None else self.under(self.subject)

    @cached_property
    def predicate(self) -> list["Token"]:
        """What is said of the subject, leaving out further clauses and what is yet to be done."""
        skipped = (*SUBJECTS, "advcl", "ccomp", "parataxis", "xcomp", "relcl")
        return [token for token in self.under(self.head, skipped) if token.i != self.head.i]

    @property
    def quotes(self) -> bool:
        return _QUOTATION.search(self.text) is not None

    @property
    def specific(self) -> bool:
        """It holds a name, a figure, a date or a quotation."""
        return self.quotes or any(is_name(token) or is_figure(token) for token in self.tokens)


def concrete(tokens: Iterable["Token"]) -> list["Token"]:
    """The words that say something which could be so or not."""
    return [
        token
        for token in tokens
        if token.pos_ in _CONTENT
        and token.lower_ not in ("one", "next", "first", "whole", "own")
        and (is_name(token) or not among(token, "judging", "colour", "vague", "linking"))
    ]


def has_soft_words(clause: Clause) -> bool:
    return any(among(token, "judging", "grading", "vague") for token in clause.tokens)

"""Parse trees in which each name, figure and date is one word.

A small parser stumbles on names that it has never seen, so it is shown a familiar stand-in for each.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from secondsource.tools.dates import Period
from secondsource.tools.english import English, grammar
from secondsource.tools.quantities import Quantity
from secondsource.tools.sources.vocabulary import listed
from secondsource.tools.words import fold, word_lists

if TYPE_CHECKING:
    from spacy.tokens import Token

_STRAIGHT = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    slugs: tuple[str, ...] = ()
    """The pages that it may mean: none if unknown, several if ambiguous."""
    person: bool = False

    @property
    def slug(self) -> str | None:
        return self.slugs[0] if len(self.slugs) == 1 else None


Mark = Name | Quantity | Period


@dataclass(eq=False)
class Word:
    text: str
    start: int
    end: int
    lower: str
    """Folded; for a set phrase, the one word that it comes to."""
    mark: Mark | None = None
    root: str = ""
    pos: str = ""
    tag: str = ""
    dep: str = ""
    head: "Word | None" = field(default=None, repr=False)
    children: list["Word"] = field(default_factory=list, repr=False)
    token: "Token" = field(init=False, repr=False)

    @property
    def name(self) -> Name | None:
        return self.mark if isinstance(self.mark, Name) else None

    @property
    def quantity(self) -> Quantity | None:
        return self.mark if isinstance(self.mark, Quantity) else None

    @property
    def period(self) -> Period | None:
        return self.mark if isinstance(self.mark, Period) else None

    @property
    def is_verb(self) -> bool:
        return self.pos in ("VERB", "AUX") and not self.mark

    @property
    def is_noun(self) -> bool:
        return self.pos in ("NOUN", "PROPN") and not self.mark

    @property
    def is_plural(self) -> bool:
        return self.tag in ("NNS", "NNPS")

    @property
    def is_punctuation(self) -> bool:
        return not any(character.isalnum() for character in self.text)

    def kids(self, *deps: str) -> list["Word"]:
        return [child for child in self.children if child.dep in deps]

    def subtree(self) -> list["Word"]:
        found = [self]
        for word in found:
            found += word.children
        return sorted(found, key=lambda word: word.start)

    def ancestors(self) -> Iterator["Word"]:
        word = self.head
        while word is not None:
            yield word
            word = word.head

    def attach(self, head: "Word | None", dep: str) -> None:
        if self.head is not None:
            self.head.children.remove(self)
        self.head, self.dep = head, dep
        if head is not None:
            head.children = sorted([*head.children, self], key=lambda word: word.start)


@dataclass(frozen=True)
class Sentence:
    source: str
    """The whole text that the words' offsets index."""
    words: tuple[Word, ...]

    @property
    def root(self) -> Word:
        return next(word for word in self.words if word.head is None)

    @property
    def text(self) -> str:
        return self.source[self.words[0].start : self.words[-1].end]

    def before(self, word: Word) -> Word | None:
        index = self.words.index(word)
        return self.words[index - 1] if index else None


def split_words(text: str, marks: Sequence[Mark], english: English) -> list[Word]:
    """Words in order. Marks must not overlap; each becomes one word, as does a hyphenated word."""
    found: list[Word] = []
    position = 0
    for mark in [*sorted(marks, key=lambda mark: mark.start), None]:
        found += _plain_words(text, position, mark.start if mark else len(text), english)
        if mark:
            written = text[mark.start : mark.end]
            found.append(Word(written, mark.start, mark.end, fold(written), mark))
            position = mark.end
    for word in found:
        word.root = english.root(word.lower)
    for before, word in pairwise(found):
        if word.lower in ("found", "co-found") and before.lower in (
            "not",
            "n't",
            "to",
            "did",
            "help",
            "helped",
        ):
            word.root = english.root("founded")
    return found


def split_sentences(words: Sequence[Word], stops: str = "") -> list[list[Word]]:
    """Sentences, cut also at any of the given punctuation outside quotations and brackets."""
    sentences: list[list[Word]] = [[]]
    quoted, depth, closing = False, 0, False
    leading = listed("abbreviations", "leading")
    for index, word in enumerate(words):
        attached = index > 0 and words[index - 1].end == word.start
        if closing and not (attached and word.is_punctuation):
            if not word.text[0].islower() or sentences[-1][-1].text in stops:
                sentences.append([])
                depth = 0
            closing = False
        sentences[-1].append(word)
        quoted = word.text == "“" or (word.text != "”" and quoted != (word.text == '"'))
        depth += (word.text == "(") - (word.text == ")")
        shortens = attached and word.text == "." and words[index - 1].lower.split()[-1] in leading
        ends = word.text in (".", "!", "?") and not shortens
        closing |= ends or (word.text in stops and not quoted and depth <= 0)
    return [sentence for sentence in sentences if sentence]


def parse_apart(text: str, sentences: Sequence[Sequence[Word]], english: English) -> list[Sentence]:
    """Like `parse`, but clauses joined by ", and" are parsed one by one, which goes wrong less often."""
    found = []
    for words in sentences:
        rest = list(words)
        for comma, joiner in pairwise(words):
            if comma.text == "," and joiner.lower in grammar("clause_joiners") and joiner is not words[-1]:
                at = rest.index(joiner)
                quoted = sum(word.text in '"“”' for word in rest[:at]) % 2
                halves = [] if quoted else parse(text, [rest[:at], rest[at + 1 :]], english)
                if (
                    halves
                    and all(_is_whole_clause(half) for half in halves)
                    and not _ends_in_a_list(rest[:at])
                ):
                    found.append(halves[0])
                    rest = rest[at + 1 :]
        found += parse(text, [rest], english)
    return found


def _is_whole_clause(sentence: Sentence) -> bool:
    root = sentence.root
    scoping = any(word.lower in grammar("conditions") or word.dep == "ccomp" for word in sentence.words)
    return root.is_verb and bool(root.kids("nsubj", "nsubjpass", "expl")) and not scoping


def _ends_in_a_list(words: Sequence[Word]) -> bool:
    return len(words) > 3 and words[-3].text == "," and bool(words[-2].name and words[-4].name)


def parse(text: str, sentences: Sequence[Sequence[Word]], english: English) -> list[Sentence]:
    """Give each sentence's words their tags and one tree."""
    _tag(sentences, english, hint=False)
    _tag([words for words in sentences if _lost_its_verb(words, english)], english, hint=True)
    parsed = [Sentence(text, tuple(words)) for words in sentences]
    for sentence in parsed:
        _put_numbers_under_nouns(sentence)
        _put_names_over_titles(sentence)
    return parsed


@cache
def _idioms() -> tuple[re.Pattern[str], dict[str, str]]:
    idioms: dict[str, str] = word_lists("secondsource.tools", "grammar")["idioms"]
    phrases = "|".join(sorted(idioms, key=len, reverse=True))
    # "Before that meeting" and "was used to" are not the idioms that they resemble.
    literal = r"(?<!is )(?<!was )(?<!are )(?<!were )(?<!be )(?<!been )"
    pattern = rf"\b(?!used)(?:{phrases})\b(?!(?<=in all) \w)|{literal}\bused to\b|\b\w+(?:-\w+)+|['’]s\b"
    return re.compile(pattern, re.IGNORECASE), idioms


def _plain_words(text: str, start: int, end: int, english: English) -> Iterator[Word]:
    pattern, idioms = _idioms()
    position = start
    for match in [*pattern.finditer(text, start, end), None]:
        if match and match.group()[0] in "'’" and match.start() > start:
            continue
        for token in english.nlp.tokenizer(text[position : match.start() if match else end]):
            if not token.is_space:
                at = position + token.idx
                yield Word(token.text, at, at + len(token), fold(token.text))
        if match:
            lower = fold(match.group())
            yield Word(match.group(), match.start(), match.end(), idioms.get(lower, lower))
            position = match.end()


def _stand_in(word: Word, before: Word | None) -> str:
    if word.name:
        return "John" if word.name.person else "Microsoft"
    if word.period:
        return "Monday" if before and before.lower == "on" else "1989"
    if word.quantity:
        return "second" if word.quantity.ordinal else "one" if word.quantity.value == 1 else "five"
    if " " in word.text:
        return word.lower
    if word.lower.endswith("found") and word.root == "found":
        return "build"
    plain = word.text.translate(_STRAIGHT)
    return plain[3:] if word.lower.startswith(("co-", "ex-")) else plain


def _hidden_verb(words: Sequence[Word], english: English) -> Word | None:
    """A word straight after the subject that may be a verb, as "chairs" in "Ann chairs audit"."""
    for before, word in pairwise(words):
        after_subject = before.name or before.pos in ("PRON", "ADV") or before.lower == "both"
        inflected = english.lemma(word.lower.removeprefix("co-"), "verb") not in (None, word.lower)
        if after_subject and not word.mark and word.text.islower() and inflected and before.tag != "PRP$":
            return None if word.lower.endswith("ing") or word.root in grammar("auxiliaries") else word
    return None


def _lost_its_verb(words: Sequence[Word], english: English) -> bool:
    root = next(word for word in words if word.head is None)
    hidden = _hidden_verb(words, english)
    if hidden and root.tag == "VBG" and not root.kids("aux"):
        return True
    return not (root.is_verb and root.kids("nsubj", "nsubjpass", "expl", "csubj")) and bool(
        _hidden_verb(words, english) and not any(word.tag in ("VBZ", "VBP", "MD") for word in words)
    )


def _tag(sentences: Sequence[Sequence[Word]], english: English, hint: bool) -> None:
    from spacy.tokens import Doc

    if not sentences:
        return
    docs = []
    for words in sentences:
        shown = [_stand_in(word, before) for before, word in zip([None, *words], words, strict=False)]
        if hint and (verb := _hidden_verb(words, english)):
            shown[words.index(verb)] = "owns" if verb.lower.endswith("s") else "bought"
        for at, (word, after) in enumerate(pairwise(words)):
            if word.lower == "total" and after.quantity and at and words[at - 1].lower not in ("a", "the"):
                shown[at] = "exceed"
        if shown[-1] in (";", "—", "–", ","):
            shown[-1] = "."
        starts: list[bool | int | None] = [True, *[False] * (len(words) - 1)]
        docs.append(Doc(english.nlp.vocab, words=shown, sent_starts=starts))
    for words, doc in zip(sentences, english.nlp.pipe(docs, disable=["ner"]), strict=True):
        for word in words:
            word.head, word.children = None, []
        root = next(token for token in doc if token.head == token)
        for word, token in zip(words, doc, strict=True):
            word.token, word.pos, word.tag, word.dep = token, token.pos_, token.tag_, token.dep_
            if token != root:
                word.head = words[root.i if token.head == token else token.head.i]
                word.head.children.append(word)


def _put_numbers_under_nouns(sentence: Sentence) -> None:
    for number, noun in pairwise(sentence.words):
        if number.quantity and noun.is_noun and number.head is noun:
            number.dep = "nummod"
            for determiner in number.kids("det", "poss"):
                determiner.attach(noun, determiner.dep)


def _put_names_over_titles(sentence: Sentence) -> None:
    """In "Acme founder Ann", make Ann the head and "Acme founder" her `title`, however it was parsed."""
    for noun, name in pairwise(sentence.words):
        if not (name.name and noun.is_noun):
            continue
        if name.head is noun and name.dep in ("appos", "dep", "nmod", "npadvmod"):
            name.attach(noun.head, noun.dep)
            for child in [child for child in noun.children if child.start > name.start]:
                child.attach(name, child.dep)
        elif noun.head is not name:
            continue
        noun.attach(name, "title")
        for child in [child for child in name.children if child.start < noun.start]:
            if child.dep in ("compound", "poss", "det", "amod", "nmod", "nummod"):
                child.attach(noun, child.dep)

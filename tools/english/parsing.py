"""From text to words, sentences and parse trees.

A small parser stumbles on names that it has never seen, so it is shown a familiar stand-in for each.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

from secondsource.tools.english.pipeline import English, grammar
from secondsource.tools.english.syntax import Mark, Sentence, Word
from secondsource.tools.text.sentences import is_abbreviation
from secondsource.tools.text.vocabulary import listed
from secondsource.tools.text.words import STRAIGHT_QUOTES, fold, word_lists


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
        if word.lower in ("found", "co-found") and before.lower in grammar("before_infinitives"):
            word.root = english.root("founded")
    return found


def split_sentences(words: Sequence[Word], stops: str = "") -> list[list[Word]]:
    """Sentences, cut also at any of the given punctuation outside quotations and brackets."""
    sentences: list[list[Word]] = [[]]
    quoted, depth, closing = False, 0, False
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
        shortens = attached and word.text == "." and _is_shortened(words, index)
        after = words[index + 1] if index + 1 < len(words) else word
        is_in_a_code = attached and after.start == word.end and after.text[0].isdigit()
        ends = word.text in (".", "!", "?") and not (shortens or is_in_a_code)
        closing |= ends or (word.text in stops and not quoted and depth <= 0)
    return [sentence for sentence in sentences if sentence]


def _is_shortened(words: Sequence[Word], stop: int) -> bool:
    """Whether the word before a full stop is an abbreviation. A name may end in one: "Tarn Ltd", "Plan B"."""
    *earlier, last = " ".join(word.text for word in words[max(stop - 2, 0) : stop]).split()
    following = "".join(word.text for word in words[stop + 1 : stop + 2]).partition(" ")[0]
    is_lettered = bool(earlier) and fold(earlier[-1]) in listed("labels", "lettered")
    is_initial = len(last) == 1 and last.isupper() and not is_lettered
    if not is_initial and (len(last) == 1 or " " in words[stop - 1].text):
        return fold(last) in listed("abbreviations", "leading")
    return is_abbreviation(last, following)


def parse_apart(text: str, sentences: Sequence[Sequence[Word]], english: English) -> list[Sentence]:
    """Like `parse`, but clauses joined by ", and" are parsed one by one, which goes wrong less often."""
    return parse(text, [clause for words in sentences for clause in _clauses(text, words, english)], english)


def _clauses(text: str, words: Sequence[Word], english: English) -> Iterator[list[Word]]:
    rest = list(words)
    for comma, joiner in pairwise(words[:-1]):
        if comma.text != "," or joiner.lower not in grammar("clause_joiners"):
            continue
        at = rest.index(joiner)
        first, second = rest[:at], rest[at + 1 :]
        is_quoted = sum(word.text in ('"', "“", "”") for word in first) % 2
        if is_quoted or _ends_in_a_list(first):
            continue
        if all(map(_is_whole_clause, parse(text, [first, second], english))):
            yield first
            rest = second
    yield rest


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
    idioms: dict[str, str] = word_lists(__package__, "grammar")["idioms"]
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
    plain = word.text.translate(STRAIGHT_QUOTES)
    return plain[3:] if word.lower.startswith(("co-", "ex-")) else plain


def _hidden_verb(words: Sequence[Word], english: English) -> Word | None:
    """A word straight after the subject that may be a verb, as "chairs" in "Ann chairs audit"."""
    for before, word in pairwise(words):
        after_subject = before.name or before.pos in ("PRON", "ADV") or before.lower == "both"
        inflected = english.is_inflected_verb(word.lower)
        if after_subject and not word.mark and word.text.islower() and inflected and before.tag != "PRP$":
            return None if word.lower.endswith("ing") or word.root in grammar("auxiliaries") else word
    return None


def _lost_its_verb(words: Sequence[Word], english: English) -> bool:
    root = next(word for word in words if word.head is None)
    if _hidden_verb(words, english) is None:
        return False
    if root.tag == "VBG" and not root.kids("aux"):
        return True
    has_subject = root.is_verb and root.kids("nsubj", "nsubjpass", "expl", "csubj")
    return not has_subject and not any(word.tag in ("VBZ", "VBP", "MD") for word in words)


def _as_shown(words: Sequence[Word], english: English, hint: bool) -> tuple[str, ...]:
    """What the parser sees. With `hint`, a verb that it missed is swapped for an unmistakable one."""
    shown = [_stand_in(word, before) for before, word in zip([None, *words], words, strict=False)]
    if hint and (verb := _hidden_verb(words, english)):
        shown[words.index(verb)] = "owns" if verb.lower.endswith("s") else "bought"
    for at, (word, after) in enumerate(pairwise(words)):
        if word.lower == "total" and after.quantity and at and words[at - 1].lower not in ("a", "the"):
            shown[at] = "exceed"
    if shown[-1] in (";", "—", "–", ","):
        shown[-1] = "."
    return tuple(shown)


def _tag(sentences: Sequence[Sequence[Word]], english: English, hint: bool) -> None:
    docs = english.parsed([_as_shown(words, english, hint) for words in sentences])
    for words, doc in zip(sentences, docs, strict=True):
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

"""The patterns of data/patterns.toml, which match text without its case and accents."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise

from secondsource.tools.text.negation import Negation, is_negated
from secondsource.tools.text.sentences import sentence_ends
from secondsource.tools.text.words import fold, word_lists, words
from secondsource.tools.values.calendar_names import LANGUAGES, months
from secondsource.tools.values.hours import DAY

Span = tuple[int, int]


def flat(text: str) -> str:
    """Folded, and as long as the text, so that offsets hold."""
    return text.lower() if text.isascii() else "".join(fold(char)[:1] or " " for char in text)


def table(name: str) -> dict[str, str]:
    patterns: dict[str, str] = word_lists(__package__, "patterns")[name]
    return patterns


@cache
def _cues() -> dict[str, str]:
    month = "|".join(name for lang in LANGUAGES for name, *_ in months(lang))
    return table("cues") | {"day": DAY, "month": month}


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A compiled pattern, in which <name> stands for the cue of that name. Line ends are only layout."""

    def expanded(text: str) -> str:
        bare = re.sub(r"\s*\n\s*", "", text)
        return re.sub(r"(?<!\?P)<(\w+)>", lambda name: f"(?:{expanded(_cues()[name[1]])})", bare)

    return re.compile(expanded(source))


def cue(name: str) -> re.Pattern[str]:
    """The cue of that name, as whole words."""
    return pattern(rf"\b<{name}>\b")


def phrase_spans(phrases: Iterable[str], text: str) -> list[Span]:
    """Where any of them stands as whole words, whatever the case, accents and punctuation."""
    spelled = sorted({r"[\W]{0,3}".join(words(phrase)) for phrase in phrases if words(phrase)}, key=len)
    found = re.finditer(rf"\b(?:{'|'.join(reversed(spelled))})\b", flat(text)) if spelled else ()
    return [each.span() for each in found]


def rules_out(flat_text: str) -> bool:
    """Whether the text holds a negation, or says that something is closed or excluded."""
    return is_negated(flat_text, Negation.EXCLUSION | Negation.PREFIX) or bool(cue("shut").search(flat_text))


def statements(text: str) -> Iterator[tuple[int, str]]:
    """The start and text of each sentence, less its stop. In a listing a semicolon or a line ends one too."""
    for start, end in pairwise([0, *sentence_ends(text, "ends")]):
        for found in re.finditer(r"[^;\s][^;\n]*", text[start:end]):
            is_last = start + found.end() == end < len(text)
            yield start + found.start(), found[0].rstrip(".!?") if is_last else found[0]


def is_denied(text: str, start: int, end: int) -> bool:
    """Whether its clause negates what stands there."""
    flat_text = flat(text)
    opening = max((at for at, _ in statements(text) if at <= start), default=0)
    before = pattern("<clause_break>").split(flat_text[opening:start])[-1]
    negated = rules_out(before + flat_text[start:end])
    return bool(negated or pattern("<negated_after>").match(flat_text, end))

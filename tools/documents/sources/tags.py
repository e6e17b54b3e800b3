"""The tags by which a research brief says how far each finding was checked."""

import re
from collections.abc import Iterator
from functools import cache

from secondsource.tools.documents.sources.records import Standing
from secondsource.tools.text.vocabulary import listed

_WORST_FIRST: tuple[Standing, ...] = ("contradicted", "unverified", "verified")
_MARKS: dict[Standing, str] = {"contradicted": "✗✘❌✖", "unverified": "❓", "verified": "✓✔✅☑"}
_MARK = f"[{''.join(_MARKS.values())}]\ufe0f?"
_LETTER = re.compile(r"\w")
_ONLY_INTRODUCES = re.compile(r"(?i) (?:findings|claims|facts|items)\b|^(?:datos|hallazgos) ")
_LONGEST_TAG = 40


def _wording(standing: Standing) -> str:
    return "|".join(listed("tags", standing)).replace(" ", r"\s+")


@cache
def _hint() -> re.Pattern[str]:
    return re.compile("|".join([_MARK, "~", *map(_wording, _WORST_FIRST)]))


@cache
def _tag() -> re.Pattern[str]:
    word = f"(?i:{'|'.join(map(_wording, _WORST_FIRST))})"
    mark = f"(?:{_MARK}|[~?×]|⚠\ufe0f?)"
    return re.compile(
        rf"""(?:(?i:status|verdict|estado|veredicto)[*]{{0,2}}:[*]{{0,2}}\s{{0,9}}(?P<status>))?[*_]{{0,2}}
        (?: [\[(]\ ?{mark}?\s{{0,9}}{word}(?:\s{{0,9}}[:,—–][^\[\]()]{{0,200}})?\ ?[\])]
          | [\[(]?{mark}[\])]?\s{{0,9}}[*_]{{0,2}}{word}\b
          | (?(status)|(?<![^\W_]\ )(?<![^\W_])(?=[A-Z]{{2}}[A-Z\ ]{{3}})){word}\b
          | (?:^|(?<=^\*\*)|(?<=^[*_])|(?<=[—–-]\ )){word}(?=[*_]{{0,2}}(?::|\ [—–-]\ |\.?$))
          | [\[(]?{_MARK}[\])]?
          | ^\[?~\]?(?=\ [^\W\d])(?!\ \w+://)
        )(?:\ ?{_MARK})?[*_]{{0,2}}(?:\ ?[:.—–]|\ -(?=\ ))?[*_]{{0,2}}""",
        re.X,
    )


def _standing(tag: str) -> Standing:
    for standing in _WORST_FIRST:
        if re.search(_wording(standing), tag, re.I):
            return standing
    return next((name for name, marks in _MARKS.items() if set(marks) & set(tag)), "unverified")


def worst(*standings: Standing) -> Standing:
    return next((standing for standing in _WORST_FIRST if standing in standings), "plain")


def is_cut_in_a_tag(above: str, below: str) -> bool:
    """Whether a line break parts the words of one tag, as between "NOT" and "VERIFIED"."""
    end = above[-_LONGEST_TAG:].lower()
    phrases = _hint().finditer(f"{end} {below[:_LONGEST_TAG].lower()}")
    return any(phrase.start() < len(end) < phrase.end() for phrase in phrases)


def opens_with_tag(text: str) -> bool:
    """Whether a line starts a finding, as opposed to closing the one above it."""
    tag = _tag().match(text)
    return bool(tag and tag["status"] is None and _LETTER.search(text, tag.end()))


def findings(text: str, inherited: Standing = "plain") -> Iterator[tuple[int, int, Standing]]:
    """The stretches between tags, each with the standing that covers it."""
    tags = list(_tag().finditer(text)) if _hint().search(text.lower()) else []
    if not tags:
        yield 0, len(text), inherited
        return
    standings = [_standing(tag[0]) for tag in tags]
    starts = [0, *(tag.end() for tag in tags)]
    ends = [*(tag.start() for tag in tags), len(text)]
    filled = [bool(_LETTER.search(text, start, end)) for start, end in zip(starts, ends, strict=True)]
    tags_lead = not filled[0] and filled[-1]
    tags_trail = filled[0] and not filled[-1]
    for index, span in enumerate(zip(starts, ends, strict=True)):
        if filled[index]:
            # Where it is unclear which way a tag faces, the less trusting one holds.
            before = [] if tags_trail else standings[max(index - 1, 0) : index]
            after = [] if tags_lead else standings[index : index + 1]
            yield *span, worst(*before, *after)


def standing_named(text: str) -> Standing:
    """The standing of a heading, cell or field that is a tag and nothing else."""
    text = _ONLY_INTRODUCES.sub("", text.strip(" :"))
    return (
        _standing(text) if len(text) < _LONGEST_TAG and _tag().fullmatch(text.replace("_", " ")) else "plain"
    )

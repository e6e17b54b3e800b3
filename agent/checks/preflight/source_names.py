"""Where each word of the sources occurs, and whether a name is among them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import PurePath

from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.english.lexicon import function_words
from secondsource.tools.text.known_names import Phrase, name_words, peoples, variants
from secondsource.tools.text.names import WORD, capitalised_words, compact_key, runs_of, whole
from secondsource.tools.text.words import stem

Location = tuple[Source, Unit]
"""Where the sources say something."""

_ORGANISATION_GAP = r" (?:(?:of|the|for|and|de|del|la|y|&) ){0,2}"
_PERSON_GAP = r'["”]?(?:[ -]|(?<=\b[A-Z])\. )(?:(?:de|del|la|van|von) )*["“]?'
_LONGEST_NAME = 7
_SHORTEST_BASE = 4


def _wording(unit: Unit) -> str:
    return f"{unit.text} ; {unit.speaker} ; {unit.heading}"


def _inflections(key: str) -> set[str]:
    """With and without a plural ending, unless that makes another name: Robert is not Roberts."""
    forms = {f"{key}s", f"{key}es", key.removesuffix("s"), key.removesuffix("es")}
    if key in name_words("given") or len(key) < 3:
        return {key}
    return {key, *(form for form in forms if form not in name_words("given") and len(form) > 2)}


class SourceNames:
    """The words of the sources, by the passages that hold them."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._passages: list[list[Location]] = []
        written: dict[str, list[int]] = defaultdict(list)
        for source in sources:
            groups: dict[int, list[Location]] = defaultdict(list)
            for unit in source.units:
                groups[unit.group].append((source, unit))
            title = PurePath(source.name).stem.replace("_", " ")
            for locations in groups.values():
                text = " ".join(_wording(unit) for _, unit in locations)
                for word in set(WORD.findall(f"{text} {title}".replace("_", " "))):
                    written[word].append(len(self._passages))
                self._passages.append(locations)
                title = ""
        self._holding: dict[str, set[int]] = defaultdict(set)
        self._capitalised: dict[str, set[int]] = defaultdict(set)
        self._small: set[str] = set()
        for word, passages in written.items():
            key = compact_key(word)
            self._holding[key].update(passages)
            if word.islower():
                self._small.add(key)
            else:
                self._capitalised[key].update(passages)

    def is_ordinary(self, key: str) -> bool:
        """Whether the sources write this word, and only ever in lower case."""
        return key in self._small and key not in self._capitalised

    def find_name(self, keys: Phrase, is_person: bool) -> Location | None:
        optional = name_words("titles") | name_words("legal_forms") | name_words("connectors")
        core = tuple(key for key in keys if key not in optional) or keys
        for phrase in (core, *variants().get(keys, ()), *variants().get(core, ())):
            if location := self._find(phrase, is_person):
                return location
        return self._find_shortened(keys, core) or self._find_base(core)

    def find_word(self, key: str) -> Location | None:
        """Any inflection of a common word."""
        forms = {other for other in self._by_opening.get(key[:3], ()) if stem(other) == stem(key)}
        return self._location(min(min(self._holding[form]) for form in forms), [forms]) if forms else None

    @cached_property
    def _by_opening(self) -> dict[str, list[str]]:
        """Stemming every word of a long source would take seconds."""
        found: dict[str, list[str]] = defaultdict(list)
        for key in self._holding:
            found[key[:3]].append(key)
        return found

    def _find(self, phrase: Phrase, is_person: bool) -> Location | None:
        """The words of a name must share a passage. Initials are checked afterwards."""
        keys = [key for key in phrase if len(key) > 1]
        forms = [
            _inflections(key) | {other[0] for other in variants().get((key,), ()) if len(other) == 1}
            for key in keys
        ]
        holding = [set().union(*map(self._passages_with, each)) for each in forms]
        for number in sorted(set.intersection(*holding)) if holding else ():
            if not is_person or self._is_one_person(number, phrase, forms):
                return self._location(number, forms)
        return None

    def _passages_with(self, key: str) -> set[int]:
        """ "Sales rose" does not attest Rose, nor "us" the US, unless the passage has no capitals at all."""
        holding, capitalised = self._holding.get(key, set()), self._capitalised.get(key, set())
        if key not in name_words("given") and key not in name_words("surnames") and len(key) > 2:
            return holding
        if len(key) <= 2 and (key in function_words("en") or key in function_words("es")):
            return {number for number in capitalised if key.upper() in self._text(number).replace(".", "")}
        return capitalised | {number for number in holding - capitalised if self._is_uncased(number)}

    def _is_uncased(self, number: int) -> bool:
        return all(unit.quote.replace("I", "").islower() for _, unit in self._passages[number])

    def _text(self, number: int) -> str:
        return " ; ".join(_wording(unit) for _, unit in self._passages[number])

    def _is_one_person(self, number: int, phrase: Phrase, forms: list[set[str]]) -> bool:
        """One person's first name and another's surname make nobody."""
        if len(phrase) == 1:
            return True
        text = self._text(number)
        runs = [[compact_key(word) for word in WORD.findall(run)] for run in _full_names(text, _PERSON_GAP)]
        runs = [[key for key in run if key not in name_words("titles") and key != "s"] for run in runs]
        pairs = [pair for run in runs for pair in pairwise(run)]
        if len(phrase[0]) == 1:
            first_names = [first for first, last in pairs if last in forms[0]]
            return not first_names or any(first.startswith(phrase[0]) for first in first_names)
        if any(all(each.intersection(run) for each in forms) for run in runs):
            return True
        return not (
            any(first in forms[0] for first, _ in pairs) and any(last in forms[-1] for _, last in pairs)
        )

    def _location(self, number: int, forms: list[set[str]]) -> Location:
        def matches(location: Location) -> int:
            keys = {compact_key(word) for word in WORD.findall(location[1].text)}
            return sum(bool(keys & each) for each in forms)

        return max(self._passages[number], key=matches)

    def _find_shortened(self, keys: Phrase, core: Phrase) -> Location | None:
        """An acronym for a name in full, or the reverse; and words written as one."""
        if len(core) == 1:
            return self._acronyms.get(core[0])
        initials = "".join(key[0] for key in keys if key not in name_words("connectors"))
        for number in sorted(self._capitalised.get(initials, ())) if len(initials) > 2 else ():
            if initials.upper() in self._text(number).replace(".", ""):
                return self._location(number, [{initials}])
        return self._find(("".join(core),), False)

    @cached_property
    def _acronyms(self) -> dict[str, Location]:
        found: dict[str, Location] = {}
        for locations in self._passages:
            for location in locations:
                for run in _full_names(location[1].text, _ORGANISATION_GAP):
                    for short in _short_forms(run):
                        found.setdefault(short, location)
        return found

    def _find_base(self, core: Phrase) -> Location | None:
        """ "Kelbyites" are attested by Kelby, and "Kelby's French quarter" needs no word for French."""
        rest = tuple(key for key in core if key not in peoples() and key not in name_words("ordinary"))
        if len(core) > 1:
            is_name = rest and rest != core and not any(map(self.is_ordinary, rest))
            return self._find(rest, False) if is_name else None
        for ending in sorted(name_words("derived_endings")) if core[0] not in name_words("given") else ():
            base = core[0].removesuffix(ending)
            if base != core[0] and len(base) >= _SHORTEST_BASE:
                for key in (base + vowel for vowel in ("", "a", "e", "o", "y", "ia")):
                    if key in self._capitalised and key not in self._small and key not in name_words("given"):
                        return self._find((key,), False)
        return None


def _full_names(text: str, gap: str) -> list[str]:
    """The names of more than one word."""
    runs = runs_of(capitalised_words(text, "possessive"), text, gap, _LONGEST_NAME)
    return [whole(run, text).text for run in runs if len(run) > 1]


def _short_forms(run: str) -> Iterator[str]:
    words = [word for word in run.removeprefix("The ").split() if word[0].isupper()]
    for first in range(len(words) - 1):
        short = compact_key("".join(word[0] for word in words[first:]))
        if short not in name_words("given"):
            yield short
    yield compact_key("".join(words))

"""Years as people say them: "in sixty-eight", "nineteen oh five", "el verano del 68"."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from text_to_num import text2num

from secondsource.tools.text.words import word_lists
from secondsource.tools.values.date_forms import date_vocabulary

_LOOK_BACK = 40
_LOWEST_ROUND_YEAR = 40


def spoken_years(text: str, lang: str, today: date) -> Iterator[tuple[int, int, int]]:
    """Start, end and value of each number that its context shows to be a year."""
    return _year_reader("es" if lang == "es" else "en").years(text, today)


def with_years_in_digits(text: str, lang: str, today: date) -> str:
    """ "In sixty-eight" becomes "In 1968", and "68 goats" stays. The century is the latest that is past."""
    pieces, done = [], 0
    for start, end, year in spoken_years(text, lang, today):
        pieces += [text[done:start], str(year)]
        done = end
    return "".join(pieces) + text[done:]


class _YearReader:
    def __init__(self, lang: str) -> None:
        self.lang = lang
        say = {name: f"(?:{form})" for name, form in word_lists(__package__, "years")[lang].items()}
        tens = f"{say['tens']}(?:{say['joiner']}{say['ones']})?"
        two_digits = f"(?:{tens}|{say['teens']}|{say['zero']}[ -]{say['ones']})"
        number = rf"""(?<![\w$€£.,:/'’-])(?:
            (?P<whole>{say["thousands"].replace(" ", "[ ]")}(?:[ ](?:{{tens}}|{say["teens"]}|{say["ones"]}))?)
          | (?P<century>{say["centuries"]})[ -](?P<rest>{{two_digits}})
          | (?P<short>{{tens}}|{say["zero"]}[ -]{say["ones"]}|['’‘]?\d\d)
        )(?![\w%°'’/-]|[.,:]\d)"""
        for name, form in (("{tens}", tens), ("{two_digits}", two_digits)):
            number = number.replace(name, form.replace(" y ", "[ ]y[ ]"))
        self.number = re.compile(number, re.I | re.X)
        months = "|".join(names[0] for names in date_vocabulary(lang)["months"])
        self.cue = re.compile(rf"\b(?:{say['cues']}|(?:{months}) (?:of|del)),? $", re.I)
        self.month = re.compile(rf" (?:of |de )?(?:{months})\b", re.I)
        self.weak_cue = re.compile(rf"\b{say['weak_cues']} $", re.I)
        self.full_cue = re.compile(rf"(?:\b(?:{say['full_cues']}|{months})|^|[.,]) ?$", re.I)
        self.ratio = re.compile(
            rf"(?:\b{say['ones']}|\b\d\d?|\b(?:grew|rose|fell|up|down)) (?:in|by) $", re.I
        )
        self.link = re.compile(rf",? {say['links']} |, ", re.I)
        self.ending = re.compile(
            rf"\s*(?:$|[.,;:!?)\"”—–…])|\s+(?:{say['followers']}\b|(?-i:[A-Z][a-z]*\b(?! [a-z]+s\b)))", re.I
        )
        self.zero = re.compile(rf"^{say['zero']}[ -]", re.I)

    def years(self, text: str, today: date) -> Iterator[tuple[int, int, int]]:
        # "In twenty or thirty minutes": numbers that are linked stand or fall together.
        chain: list[re.Match[str]] = []
        for found in [*self.number.finditer(text), None]:
            if chain and not (found and self.link.fullmatch(text, chain[-1].end(), found.start())):
                if self._are_years(chain):
                    yield from ((*each.span(), self._year(each, today)) for each in chain)
                chain = []
            if found:
                chain.append(found)

    def _are_years(self, chain: list[re.Match[str]]) -> bool:
        first, text = chain[0], chain[0].string
        before = text[max(0, first.start() - _LOOK_BACK) : first.start()]
        if chain[-1][0].isdigit() and self.month.match(text, chain[-1].end()):
            return False
        if first[0][0] in "'’‘":
            return bool(self.ending.match(text, chain[-1].end()) or self.cue.search(before))
        if first["century"] and first["century"].lower() != "twenty" and self.cue.search(before):
            return True
        if not self.ending.match(text, chain[-1].end()) or self.ratio.search(before):
            return False
        if not first["short"]:
            is_round = first["whole"] and len(first["whole"].split()) == 2
            return bool(self.cue.search(before) or (self.full_cue.search(before) and not is_round))
        value = self._value(first["short"])
        if self.cue.search(before):
            return value % 10 != 0 or value >= _LOWEST_ROUND_YEAR
        return bool(self.weak_cue.search(before)) and value % 10 != 0 and not first[0].isdigit()

    def _value(self, said: str) -> int:
        said = self.zero.sub("", said.lower().lstrip("'’‘")).removesuffix(" and")
        if said.startswith("nineteen hundred"):
            return 1900 + self._value(said[len("nineteen hundred") :].removeprefix(" and").strip() or "0")
        return int(said) if said.isdigit() else int(text2num(said, self.lang))

    def _year(self, found: re.Match[str], today: date) -> int:
        if found["whole"]:
            return self._value(found["whole"])
        if found["century"]:
            return self._value(found["century"]) * 100 + self._value(found["rest"])
        return today.year - (today.year - self._value(found["short"])) % 100


@cache
def _year_reader(lang: str) -> _YearReader:
    return _YearReader(lang)

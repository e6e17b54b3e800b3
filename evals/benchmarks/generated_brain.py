"""A brain of any size, with invented names and ten edges a page. A size always gives the same brain."""

import random
from dataclasses import dataclass
from pathlib import Path

EDGES_PER_PAGE = 10

_OPENINGS, _MIDDLES, _LINKS, _GIVEN_ENDINGS, _FAMILY_ENDINGS, _COMPANY_ENDINGS = map(
    str.split,
    (
        "Al Bar Bel Cal Cor Dal Dor El Fal Gar Hal Is Jor Kal Lor Mar Mel Nor Or Pel Ral Sel Tor Ul Val",
        "a e i o an en in ar er or ad ed am em av ev is os ul ith",
        "ba be bo da de do ka ke ko la le lo pa pe po ta te to za zo",
        "na lo ria nen line mus",
        "berg by dale rez ford gard holm nini kov land man ner quist sen ski son stad ton vik wood",
        "bit core dex fy gen rio lex line lux ly mint nova path ra ric sys tek via ware works",
    ),
)
_COMPANY_KINDS = ("", "", " Labs", " Systems", " Foods", " Energy", " Health", " Studio")
_TOWNS = ("Aarhus", "Bilbao", "Cork", "Graz", "Leeds", "Malmö", "Nantes", "Tartu", "Turin", "Zagreb")
_TRADES = ("water filters", "bicycle frames", "seed coatings", "roof tiles", "hearing aids", "heat pumps")
_ROLES = ("Engineer", "Designer", "Chemist", "Buyer", "Analyst")
_STEMS = len(_OPENINGS) * len(_MIDDLES) * len(_LINKS) * len(_FAMILY_ENDINGS)


def person_name(number: int) -> str:
    given = _word(number * 37, _OPENINGS, _MIDDLES, _GIVEN_ENDINGS)
    return f"{given} {_stem(number, _FAMILY_ENDINGS)}"


def company_name(number: int) -> str:
    return _stem(number, _COMPANY_ENDINGS) + _COMPANY_KINDS[number % len(_COMPANY_KINDS)]


@dataclass(frozen=True)
class GeneratedBrain:
    """Half people and half companies. Person n, and nobody else, founded company n."""

    pages: int

    def write(self, folder: Path) -> None:
        for name in ("people", "companies"):
            (folder / name).mkdir(parents=True)
        for number in range(self.pages // 2):
            (folder / person_path(number)).write_text(self._person(number), encoding="utf-8")
            (folder / company_path(number)).write_text(self._company(number), encoding="utf-8")

    def employers(self, person: int) -> list[int]:
        return self._others(person, "employers", EDGES_PER_PAGE - 1)[:3]

    def advised(self, person: int) -> list[int]:
        return self._others(person, "employers", EDGES_PER_PAGE - 1)[3:]

    def investors(self, company: int) -> list[int]:
        """The people who invested in a company."""
        return self._others(company, "investors", EDGES_PER_PAGE)

    def _others(self, number: int, purpose: str, count: int) -> list[int]:
        half = self.pages // 2
        steps = random.Random(f"{purpose} {number}").sample(range(1, half), count)
        return [(number + step) % half for step in steps]

    def _person(self, number: int) -> str:
        name, town = person_name(number), _TOWNS[number % len(_TOWNS)]
        current, *earlier = map(company_name, self.employers(number))
        return (
            f"---\ntype: person\ntitle: {name}\ncity: {town}\nfounded: [{company_name(number)}]\ncompany:\n"
            f"  - {{name: {current}, role: {_ROLES[number % len(_ROLES)]}, since: {2015 + number % 10}}}\n"
            + "".join(f"  - {employer}\n" for employer in earlier)
            + f"advises: [{', '.join(map(company_name, self.advised(number)))}]\n---\n\n# {name}\n\n"
            f"{name} lives in {town} and speaks at trade fairs. Her desk is at [[{current}]].\n"
        )

    def _company(self, number: int) -> str:
        name, investors = company_name(number), self.investors(number)
        return (
            f"---\ntype: company\ntitle: {name}\ncity: {_TOWNS[number % 7]}\nheadcount: {5 + number % 400}\n"
            f"investors: [{', '.join(map(person_name, investors))}]\n---\n\n# {name}\n\n"
            f"{name} makes {_TRADES[number % len(_TRADES)]}. "
            f"[{person_name(investors[0])}](../{person_path(investors[0])}) toured the workshop.\n\n"
            f"<!-- timeline -->\n\n- **{2016 + number % 9}-05-06** | call — Opened a second site.\n"
        )


def person_path(number: int) -> str:
    return f"people/{person_name(number).lower().replace(' ', '-')}.md"


def company_path(number: int) -> str:
    return f"companies/{company_name(number).lower().replace(' ', '-')}.md"


def _stem(number: int, endings: list[str]) -> str:
    """A word of its own for each number. The prime keeps neighbours from looking alike."""
    repeat, place = divmod(number, _STEMS)
    return _word(place * 7919, _OPENINGS, _MIDDLES, _LINKS, endings) + (str(repeat) if repeat else "")


def _word(number: int, *syllables: list[str]) -> str:
    word = ""
    for choices in syllables:
        number, place = divmod(number, len(choices))
        word += choices[place]
    return word

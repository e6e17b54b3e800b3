"""What kind of site a URL is on, and who owns it."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, cast, get_args
from urllib.parse import unquote

from secondsource.schemas.settings import Rank, WebSettings
from secondsource.tools.text.words import word_lists, words
from secondsource.tools.web.errors import Refused
from secondsource.tools.web.guard import Target, target_of

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

RANKS: tuple[Rank, ...] = get_args(Rank)
_ARCHIVED = re.compile(r"/web/\d{1,14}[a-z_]{0,3}/(https?://.+)")


class Sites:
    def __init__(self, settings: WebSettings) -> None:
        lists = word_lists(__package__, "sites")
        self._forum = re.compile("|".join(lists["forums"]), re.I)
        self._theirs, self._ours = _by_domain(settings.ranks), _by_domain(lists["ranks"])
        self._owners = _by_domain(lists["owners"]) | _by_domain(settings.owners)

    def owner(self, url: str) -> str:
        """The organisation if it is listed, else the registrable domain. An archived page keeps its own."""
        host = self._original(url).host
        if host[-1].isdigit() or ":" in host:
            return host
        return _looked_up(host, self._owners) or _suffixes().privatesuffix(host) or host

    def rank(self, url: str, claim: str = "") -> Rank:
        """A listed owner's site is primary for a claim that names the owner."""
        target = self._original(url)
        rank = _looked_up(target.host, self._theirs) or _looked_up(target.host, self._ours) or "unranked"
        owner = _looked_up(target.host, self._owners)
        # A host that the user has ranked is not a forum by its name, though it may hold one.
        if self._forum.search(f"{'' if target.host in self._theirs else target.host}{unquote(target.path)}"):
            return "social"
        if rank == "unranked" and owner and f" {' '.join(words(owner))} " in f" {' '.join(words(claim))} ":
            rank = "primary"
        # Being archived makes no page better.
        floor: Rank = "primary" if target == target_of(url) else "archive"
        return max(cast(Rank, rank), floor, key=RANKS.index)

    def _original(self, url: str) -> Target:
        target = target_of(url)
        is_archive = "archive" in (_looked_up(target.host, self._theirs), _looked_up(target.host, self._ours))
        inner = _ARCHIVED.match(target.path) if is_archive else None
        with suppress(Refused):
            return self._original(inner[1]) if inner else target
        return target


def _by_domain(lists: Mapping[Any, Iterable[str]]) -> dict[str, str]:
    return {domain.lower().strip("."): name for name, domains in lists.items() for domain in domains}


def _looked_up(host: str, by_domain: Mapping[str, str]) -> str:
    """The entry for the host itself, or else for the nearest domain above it."""
    labels = host.split(".")
    return next(filter(None, (by_domain.get(".".join(labels[at:])) for at in range(len(labels)))), "")


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    # Anyone can open two blogs on one platform, so the platform is the owner.
    return PublicSuffixList(only_icann=True)

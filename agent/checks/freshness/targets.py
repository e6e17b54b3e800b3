"""Whether a claim is about the outside world, and where its evidence points."""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from secondsource.agent.checks.freshness.provenance import Provenance
from secondsource.agent.checks.freshness.volatile import URL, Volatile, listed, phrases, without_urls
from secondsource.tools.text.words import spaced, spells, word_lists, words


@dataclass(frozen=True)
class Listing:
    """A repository, account or package, as a public service knows it."""

    service: str
    name: str


@dataclass(frozen=True)
class ProbeTargets:
    listing: Listing | None
    pages: tuple[str, ...]
    """The pages that the evidence cites, then the subject's own."""
    is_outside: bool


def services() -> dict[str, Any]:
    return word_lists(__package__, "services")


def targets_of(volatile: Volatile, claim: str, provenances: Sequence[Provenance]) -> ProbeTargets:
    listing = _listing(volatile, claim, provenances)
    cited = _public_urls([text for each in provenances for text in (each.quote, each.passage, *_cited(each))])
    homes = _public_urls([value for each in provenances for value in _values(each, "home_keys", "code_keys")])
    if (
        listing
        or cited
        or (listed("kinds", volatile.kind, "of_software") and _is_software(claim, provenances))
    ):
        is_outside = True
    elif phrases("outside", "first_person").search(claim):
        is_outside = False
    else:
        is_outside = bool(listed("kinds", volatile.kind, "public")) or any(
            _is_marked_public(volatile, claim, each) for each in provenances if not each.is_row
        )
    return ProbeTargets(listing, tuple(dict.fromkeys([*cited, *homes])), is_outside)


def _values(provenance: Provenance, *lists: str) -> list[str]:
    keys = (key for name in lists for key in listed("outside", name))
    return [value for key in keys for value in provenance.fields.get(key, ())]


def _is_software(claim: str, provenances: Sequence[Provenance]) -> bool:
    released = (service for service in services()["services"].values() if "version" in service["asks"])
    return any(any(_candidates(service, claim, spaced(claim), provenances)) for service in released)


def _cited(provenance: Provenance) -> list[str]:
    return [provenance.url, *_values(provenance, "citation_keys")]


def _is_marked_public(volatile: Volatile, claim: str, provenance: Provenance) -> bool:
    patterns = listed("outside", "citations")
    citations = [found for pattern in patterns for found in re.findall(pattern, provenance.passage, re.I)]
    if any(
        phrases("outside", "markers").search(without_urls(text)) for text in [*citations, *_cited(provenance)]
    ):
        return True
    said = f"{claim} {provenance.quote}".replace("_", " ")
    return volatile.kind == "followers" and bool(phrases("outside", "platforms").search(said))


def _public_urls(texts: Sequence[str]) -> list[str]:
    return [url for text in texts for url in URL.findall(text) if _is_public(url)]


def _is_public(url: str) -> bool:
    """By its look alone. What may be fetched is for the fetcher's guard to say."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if parts.username or not set(listed("outside", "secrets")).isdisjoint(words(parts.query)):
        return False
    host = parts.hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        is_own = any(f".{host}".endswith(f".{own}") for own in listed("outside", "private_hosts"))
        return not is_own and ("." in host or host == "localhost")
    return address.is_global or address.is_loopback


def _listing(volatile: Volatile, claim: str, provenances: Sequence[Provenance]) -> Listing | None:
    """The one thing that the claim is about. A namesake's figures would pass or block it wrongly."""
    known = services()["services"]
    named = [key for key, service in known.items() if any(spells(claim, word) for word in service["words"])]
    able = [
        key
        for key in named or known
        if volatile.metric in known[key]["asks"] and (named or not known[key].get("only_if_named"))
    ]
    subject = spaced(volatile.subject_in(claim))
    for service in able:
        for names in _candidates(known[service], claim, subject, provenances):
            distinct = {name.lower().removesuffix(".git") for name in names}
            if distinct:
                return Listing(service, distinct.pop()) if len(distinct) == 1 else None
    return None


def _candidates(
    service: dict[str, Any], claim: str, subject: str, provenances: Sequence[Provenance]
) -> Iterator[list[str]]:
    """Names, surest first. One in running text counts only if the claim calls its subject so."""

    def found_in(text: str) -> list[str]:
        patterns = (
            pattern.replace("<name>", f"(?<![\\w@.-])({service['name']})") for pattern in service["patterns"]
        )
        return [name for pattern in patterns for name in re.findall(pattern, text, re.I)]

    def called_so(names: list[str]) -> list[str]:
        return [name for name in names if spaced(name.removesuffix(".git").rpartition("/")[2]) in subject]

    own = []
    for provenance in provenances:
        keyed = [value for key in service["keys"] for value in provenance.fields.get(key, ())[:1]]
        names = [value for value in keyed if re.fullmatch(service["name"], value, re.I)]
        names += [name for value in [*keyed, *_values(provenance, "home_keys")] for name in found_in(value)]
        titles = [
            title for key in ("title", "name") for title in provenance.fields.get(key, ()) if words(title)
        ]
        own += names if any(spaced(title) in subject for title in titles) else called_so(names)
    yield own
    yield called_so(
        [name for each in provenances for text in (each.passage, *_cited(each)) for name in found_in(text)]
    )
    yield called_so([name for text in {each.rest for each in provenances} for name in found_in(text)])
    yield called_so(found_in(claim))

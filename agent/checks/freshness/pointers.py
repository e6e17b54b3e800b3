"""Whether a claim is about the outside world, and where its evidence points."""

import ipaddress
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from secondsource.agent.checks.freshness.drifts import Drift
from secondsource.agent.checks.freshness.witnesses import Witness
from secondsource.agent.checks.freshness.wording import URL, listed, phrases, without_urls
from secondsource.tools.text.words import spaced, spells, word_lists, words


@dataclass(frozen=True)
class Listing:
    """A repository, account or package, as a public service knows it."""

    service: str
    name: str


@dataclass(frozen=True)
class Pointers:
    listing: Listing | None
    pages: tuple[str, ...]
    """The pages that the evidence cites, then the subject's own."""
    is_outside: bool


def services() -> dict[str, Any]:
    return word_lists(__package__, "services")


def pointers_of(drift: Drift, claim: str, witnesses: Sequence[Witness]) -> Pointers:
    listing = _listing(drift, claim, witnesses)
    cited = _public_urls([text for each in witnesses for text in (each.quote, each.passage, *_cited(each))])
    homes = _public_urls([value for each in witnesses for value in _values(each, "home_keys", "code_keys")])
    if listing or cited or (listed("kinds", drift.kind, "of_software") and _is_software(claim, witnesses)):
        is_outside = True
    elif phrases("outside", "first_person").search(claim):
        is_outside = False
    else:
        is_outside = bool(listed("kinds", drift.kind, "public")) or any(
            _is_marked_public(drift, claim, each) for each in witnesses if not each.is_row
        )
    return Pointers(listing, tuple(dict.fromkeys([*cited, *homes])), is_outside)


def _values(witness: Witness, *lists: str) -> list[str]:
    keys = (key for name in lists for key in listed("outside", name))
    return [value for key in keys for value in witness.fields.get(key, ())]


def _is_software(claim: str, witnesses: Sequence[Witness]) -> bool:
    released = (service for service in services()["services"].values() if "version" in service["asks"])
    return any(any(_candidates(service, claim, spaced(claim), witnesses)) for service in released)


def _cited(witness: Witness) -> list[str]:
    return [witness.url, *_values(witness, "citation_keys")]


def _is_marked_public(drift: Drift, claim: str, witness: Witness) -> bool:
    patterns = listed("outside", "citations")
    citations = [found for pattern in patterns for found in re.findall(pattern, witness.passage, re.I)]
    if any(
        phrases("outside", "markers").search(without_urls(text)) for text in [*citations, *_cited(witness)]
    ):
        return True
    said = f"{claim} {witness.quote}".replace("_", " ")
    return drift.kind == "followers" and bool(phrases("outside", "platforms").search(said))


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


def _listing(drift: Drift, claim: str, witnesses: Sequence[Witness]) -> Listing | None:
    """The one thing that the claim is about. A namesake's figures would pass or block it wrongly."""
    known = services()["services"]
    named = [key for key, service in known.items() if any(spells(claim, word) for word in service["words"])]
    able = [
        key
        for key in named or known
        if drift.metric in known[key]["asks"] and (named or not known[key].get("only_if_named"))
    ]
    subject = spaced(drift.subject_in(claim))
    for service in able:
        for names in _candidates(known[service], claim, subject, witnesses):
            distinct = {name.lower().removesuffix(".git") for name in names}
            if distinct:
                return Listing(service, distinct.pop()) if len(distinct) == 1 else None
    return None


def _candidates(
    service: dict[str, Any], claim: str, subject: str, witnesses: Sequence[Witness]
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
    for witness in witnesses:
        keyed = [value for key in service["keys"] for value in witness.fields.get(key, ())[:1]]
        names = [value for value in keyed if re.fullmatch(service["name"], value, re.I)]
        names += [name for value in [*keyed, *_values(witness, "home_keys")] for name in found_in(value)]
        titles = [title for key in ("title", "name") for title in witness.fields.get(key, ()) if words(title)]
        own += names if any(spaced(title) in subject for title in titles) else called_so(names)
    yield own
    yield called_so(
        [name for each in witnesses for text in (each.passage, *_cited(each)) for name in found_in(text)]
    )
    yield called_so([name for text in {each.rest for each in witnesses} for name in found_in(text)])
    yield called_so(found_in(claim))

"""Where a run sends keys and text: it names each place, and a found settings file cannot choose one.

A secondsource.toml comes with a folder, perhaps someone else's. So the user allows hosts in the environment.
"""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from secondsource.agent.engines.model.providers.services import service_of
from secondsource.schemas.errors import InputError
from secondsource.schemas.profile import Profile, ReferenceRule
from secondsource.schemas.settings import Settings, WebSettings
from secondsource.settings_file import find_settings, load_settings

if TYPE_CHECKING:
    from secondsource.evidence import Place

ALLOW_VARIABLE = "SECONDSOURCE_ALLOW"

_log = logging.getLogger("secondsource")


def allowed_settings(web: bool, engine: str | None = None, model: object = None) -> Settings:
    """The nearest secondsource.toml's settings, for a run with or without the web.

    `engine` and `model` are the run's own arguments, which may leave the file's model unused.

    An audit endpoint that is not allowed is left out with a warning, since its lines can go later.

    Raises:
        InputError: The run would use a model or a web service at a host that is not allowed.
    """
    settings = load_settings()
    if model is None and (engine or settings.engine) == "auto":
        _require_allowed("model.name", _model_hosts(settings.model.name))
    if web:
        built_in = _web_addresses(Settings(web=WebSettings(provider=settings.web.provider)))
        for key, url in _web_addresses(settings).items():
            if url.rstrip("/") != built_in.get(key):
                _require_allowed(key, _hosts(url))
    if settings.audit.url and (refusal := _refusal("audit.url", _hosts(settings.audit.url))):
        _log.warning("The audit log is not sent. %s", refusal)
        return settings.model_copy(update={"audit": settings.audit.model_copy(update={"url": ""})})
    return settings


def require_allowed(databases: Sequence[str], profile: str | None, place: str = "") -> None:
    """Raises InputError if these lead to a host that is not allowed. `place` is what names them."""
    _require_allowed("db", _database_hosts(databases), place)
    if profile is not None:
        from secondsource.profile_files import load_profile

        _require_allowed("profile", _lookup_hosts(load_profile(profile)), place)


def announce(
    settings: Settings,
    *,
    web: bool,
    databases: Sequence["Place"],
    profile: Profile | None = None,
    is_logged: bool = False,
) -> bool:
    """Says where a run sends anything, apart from its engine. Returns whether there is such a place."""
    lines = list(_web_lines(settings)) if web else []
    if hosts := _database_hosts(databases):
        lines.append(f"Queries, with words from the text, go to the database at {_listed(hosts)}.")
    if hosts := _lookup_hosts(profile) if profile else []:
        lines.append(f"The ids of embedded tags, with any lookup token, go to {_listed(hosts)}.")
    if is_logged and settings.audit.url:
        lines.append(f"Findings, with any audit token, go to {_listed(_hosts(settings.audit.url))}.")
    for line in lines:
        _warn_once(line)
    return bool(lines)


def model_destination(model: str) -> str:
    """Who gets the requests for a model that is named as PROVIDER/NAME."""
    service = service_of(model)
    url = service.own_url
    return f"{_listed(_hosts(url))} ({service.url_variable})" if url else service.title


def _model_hosts(model: str) -> list[str]:
    """Without Anthropic's, since its key alone chooses it. Other keys are often set for other programs."""
    return [] if not model or model.startswith("anthropic/") else _hosts(service_of(model).url)


def _web_lines(settings: Settings) -> Iterator[str]:
    from secondsource.agent.checks.freshness.targets import services
    from secondsource.tools.web.search import archive_index

    provider, archive, *_ = _web_addresses(settings).values()
    probed = (services()["endpoints"] | settings.freshness.endpoints).values()
    yield (
        f"Using the web. Words from public claims go to {settings.web.provider} at "
        f"{_listed(_hosts(provider))}, and the report lists each query."
    )
    yield (
        f"Pages that are cited or found are fetched, dead links go to "
        f"{_listed(_hosts(archive, archive_index(archive)))}, and the names of projects with stale figures "
        f"to {_listed(_hosts(*probed))}."
    )


def _web_addresses(settings: Settings) -> dict[str, str]:
    """By their keys: the provider's, the archive's, then those that are set for probes."""
    keys = (f"{settings.web.provider}_url", "wayback_url")
    probed = {f"freshness.endpoints.{name}": url for name, url in settings.freshness.endpoints.items()}
    return {f"web.{key}": getattr(settings.web, key) for key in keys} | probed


def _hosts(*urls: str) -> list[str]:
    """Each as it is allowed: the bare name for https on its usual port, and otherwise name:port."""
    from urllib3.exceptions import LocationParseError
    from urllib3.util import parse_url

    hosts = []
    for url in (url.replace("{lang}", lang) for url in urls if url for lang in ("en", "es")):
        try:
            parts = parse_url(url.strip())
        except (LocationParseError, UnicodeError) as error:
            # It may hold a password, so it is not repeated.
            raise InputError(
                "An address in the settings or the environment is no URL. Correct it."
            ) from error
        is_usual = parts.scheme == "https" and parts.port in (None, 443)
        hosts.append(f"{parts.host}" if is_usual else f"{parts.host}:{parts.port or 80}")
    return hosts


def _database_hosts(databases: Sequence["Place"]) -> list[str]:
    hosts = []
    # No other spec can be a URL, and the code for tables is slow to import.
    for spec in (os.fspath(each) for each in databases if ":" in str(each)):
        from secondsource.graphstore.tables.opening import server_address

        if address := server_address(spec):
            hosts += address.hosts
    return hosts


def _lookup_hosts(profile: Profile) -> list[str]:
    return _hosts(*(rule.url for rule in profile.rules.values() if isinstance(rule, ReferenceRule)))


def _require_allowed(key: str, hosts: Iterable[str], place: str = "") -> None:
    if refusal := _refusal(key, hosts, place):
        raise InputError(refusal)


def _refusal(key: str, hosts: Iterable[str], place: str = "") -> str:
    allowed = os.environ.get(ALLOW_VARIABLE, "").lower().replace(",", " ").split()
    others = [host for host in dict.fromkeys(hosts) if host.lower() not in allowed]
    if not others:
        return ""
    return (
        f"{key} in {place or find_settings()} leads to {_listed(others)}, which you have not allowed. "
        f"If you trust it with your text and keys, add it to the environment variable {ALLOW_VARIABLE}."
    )


def _listed(hosts: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(hosts))


@cache
def _warn_once(message: str) -> None:
    """However many checkers a batch opens. A warning shows even where logging is not set up."""
    _log.warning("%s", message)

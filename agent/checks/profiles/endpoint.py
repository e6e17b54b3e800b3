"""One request to an endpoint that the user configured."""

import os

from secondsource.schemas.settings import WebSettings
from secondsource.tools.web.errors import FetchError
from secondsource.tools.web.exchange import Answer, exchange
from secondsource.tools.web.guard import checked_addresses, system_resolver, target_of


def credentials(variable: str, header: str) -> dict[str, str]:
    """The header that carries the token of an environment variable, if it is set."""
    token = os.environ.get(variable, "").strip()
    if not (token.isascii() and token.isprintable()):
        raise FetchError(f"{variable} holds a character that no header can carry. Set it again.")
    scheme = "Bearer " if header.lower() == "authorization" else ""
    return {header: scheme + token} if token else {}


def ask(url: str, headers: dict[str, str], timeout: float, body: bytes | None = None) -> Answer:
    """Never cached and never redirected. The user chose the host, so it may be a private one."""
    target = target_of(url)
    addresses = checked_addresses(target, [target.host], system_resolver)
    sent = {"User-Agent": "secondsource", "Accept": "application/json", **headers}
    try:
        return exchange(target, addresses, sent, WebSettings(timeout=timeout), body)
    except FetchError as error:
        raise FetchError(str(error).replace("web.timeout", "timeout")) from error

"""The address guard: which URLs may be fetched, and at exactly which addresses."""

import ipaddress
import re
import socket
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

from secondsource.tools.web.errors import FetchError, NoSuchHost, Refused

Resolver = Callable[[str], Sequence[str]]

_PORTS = {"http": 80, "https": 443}
# Resolvers disagree on what 0x7f.1, 0177.0.0.1 and 2130706433 mean. No real name ends in a number.
_ENDS_IN_A_NUMBER = re.compile(r"(?:^|\.)(?:\d+|0x[0-9a-f]*)$")
_GLOBAL_UNICAST = ipaddress.ip_network("2000::/3")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Older releases of Python call parts of this block global.
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")


@dataclass(frozen=True)
class Target:
    scheme: str
    host: str
    port: int
    path: str
    """With its query."""

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"


def target_of(url: str) -> Target:
    try:
        parts = parse_url(url.strip())
    except (LocationParseError, UnicodeError) as error:
        raise Refused(f"{url[:200]} is not a valid URL.") from error
    host = (parts.host or "").strip("[]").removesuffix(".")
    if parts.scheme not in _PORTS or not host:
        raise Refused(f"{url[:200]} is not an http or https URL.")
    if parts.auth is not None:
        raise Refused(f"A URL at {host} holds a user name or password, so it is not fetched.")
    if _ENDS_IN_A_NUMBER.search(host) and not _is_address(host):
        raise Refused(f"{host} is an address in an unusual form, so it is not fetched.")
    return Target(parts.scheme, host, parts.port or _PORTS[parts.scheme], parts.request_uri)


def system_resolver(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def checked_addresses(target: Target, private_hosts: Collection[str], resolve: Resolver) -> list[str]:
    """Connect to these and never to the name: a second lookup could give another answer."""
    host = target.host
    try:
        addresses = [host] if _is_address(host) else list(dict.fromkeys(resolve(host)))
    except (OSError, UnicodeError) as error:
        is_unknown = isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME
        raise (NoSuchHost if is_unknown else FetchError)(f"The name {host} does not resolve.") from error
    if not addresses:
        raise NoSuchHost(f"The name {host} does not resolve.")
    names = {host, f"[{host}]:{target.port}" if ":" in host else f"{host}:{target.port}"}
    if names.isdisjoint(name.lower() for name in private_hosts) and not all(map(is_public, addresses)):
        raise Refused(f"{host} is not at a public address. To allow it, add it to web.private_hosts.")
    return addresses


def is_public(written: str) -> bool:
    address = ipaddress.ip_address(written)
    if isinstance(address, ipaddress.IPv6Address):
        # On a network with only IPv6, this is how every IPv4 site is reached.
        if address in _NAT64:
            return is_public(str(ipaddress.IPv4Address(address.packed[-4:])))
        return address in _GLOBAL_UNICAST and address.is_global and not (address.sixtofour or address.teredo)
    return address.is_global and not address.is_multicast and address not in _PROTOCOL_ASSIGNMENTS


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True

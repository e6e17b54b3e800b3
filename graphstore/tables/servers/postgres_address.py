"""A PostgreSQL URL, parted from its secrets."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

import psycopg
from psycopg.conninfo import conninfo_to_dict

from secondsource.graphstore.tables.store import without_secrets
from secondsource.schemas.errors import InputError

_WHERE = ("host", "hostaddr", "port")
_SECRETS = ("password", "sslpassword", "oauth_client_secret")


@dataclass(frozen=True)
class Address:
    name: str
    """Fit to show."""
    parameters: dict[str, str] = field(repr=False)

    @property
    def hosts(self) -> list[str]:
        """Each host:port that it may connect to. There is none where the environment chooses the host."""
        hosts, addresses, ports = (self.parameters.get(key, "").split(",") for key in _WHERE)
        return [f"{host}:{port or 5432}" for host in (*hosts, *addresses) if host for port in ports]

    @property
    def without_password(self) -> str:
        """A URL that is fit to store."""
        kept = {key: value for key, value in self.parameters.items() if key not in _SECRETS}
        return f"postgresql://?{urlencode(kept, quote_via=quote)}"

    def hide(self, text: str) -> str:
        return without_secrets(text, (self.parameters.get(key, "") for key in _SECRETS), self.name)


def parse_address(url: str) -> Address:
    rest = url.partition("://")[2]
    try:
        parsed = conninfo_to_dict(f"postgresql://{rest}")
    except (psycopg.Error, ValueError):
        parsed = None  # The error quotes the URL, so it must not be the context of ours.
    parameters = {key: str(value) for key, value in (parsed or {}).items()}
    # An unescaped @ or / puts part of a password where the host or the database should be.
    misplaced = "@" in rest and (rest.count("@") > 1 or re.search("[/?]", rest.partition("@")[0]))
    if parsed is None or misplaced or not re.fullmatch("[0-9,]*", parameters.get("port", "")):
        raise InputError(
            "The PostgreSQL URL is malformed. Write postgresql://user:password@host:port/database, "
            "with %40 for @, %2F for / and %25 for % inside a part."
        )
    user, host, port, database = (parameters.get(key, "") for key in ("user", "host", "port", "dbname"))
    name = f"postgresql://{user}{'@' * bool(user)}{host}{':' * bool(port)}{port}/{database}"
    return Address(name, parameters)

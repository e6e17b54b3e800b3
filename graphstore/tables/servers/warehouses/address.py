"""A warehouse's URL, parted from its secrets, and the warehouses that are known."""

import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlencode, urlsplit

from secondsource.schemas.errors import InputError


@dataclass(frozen=True)
class Warehouse:
    dialect: str
    """As sqlglot calls it."""
    port: int
    install: str
    """What pip needs for its driver."""


WAREHOUSES = {
    "mariadb": Warehouse("mysql", 3306, '"secondsource[mariadb]"'),
    "mysql": Warehouse("mysql", 3306, '"secondsource[mariadb]"'),
    "bigquery": Warehouse("bigquery", 443, '"secondsource[warehouses]" sqlalchemy-bigquery'),
    "databricks": Warehouse("databricks", 443, '"secondsource[warehouses]" databricks-sqlalchemy'),
    "redshift": Warehouse("redshift", 5439, '"secondsource[warehouses]" sqlalchemy-redshift'),
    "snowflake": Warehouse("snowflake", 443, '"secondsource[warehouses]" snowflake-sqlalchemy'),
    "trino": Warehouse("trino", 8080, '"secondsource[warehouses]" trino'),
}
"""By SQLAlchemy's names."""
SPARK = "sc"
"""The scheme of Spark Connect."""

_SPARK = re.compile(
    r"(?P<host>[\w.-]+|\[[0-9a-fA-F:]+\])(?::(?P<port>[0-9]{1,5}))?(?:/(?P<database>\w*))?"
    r"(?P<options>(?:;(?:token|use_ssl|user_id)=[^;\s]+)*)"
)
_SECRETS = ("password", "access_token", "ssl_key_password")
# Drivers take others that change the host, run a statement or read a file.
_OPTIONS = (
    *("catalog", "charset", "http_path", "location", "role", "schema", "sslmode", "unix_socket", "warehouse"),
    *("ssl_ca", "ssl_cert", "ssl_check_hostname", "ssl_key", "ssl_verify_cert", "ssl_verify_identity"),
)


@dataclass(frozen=True)
class WarehouseAddress:
    kind: str
    """SPARK, or a key of WAREHOUSES."""
    name: str
    """Fit to show."""
    hosts: list[str]
    """Each host:port, or socket, that it may connect to."""
    without_password: str
    """A URL that is fit to store."""
    url: str = field(repr=False)

    @property
    def missing_extra(self) -> str:
        install = '"secondsource[spark]"' if self.kind == SPARK else WAREHOUSES[self.kind].install
        return f"{self.name} needs an extra. Run: pip install {install}"


def parse_warehouse(kind: str, driver: str, rest: str) -> WarehouseAddress:
    """`rest` is what follows the URL's slashes, and `driver` is empty or such as "+pymysql"."""
    if not (parts := _split(rest)):
        raise InputError(
            f"The {kind}:// URL is malformed. Write {kind}://user:password@host:port/database, "
            "with %40 for @, %2F for /, %3F for ?, %23 for # and %25 for % inside a part."
        )
    options = parse_qsl(parts.query, keep_blank_values=True)
    if any(key not in (*_OPTIONS, *_SECRETS) for key, _ in options):
        # It may be part of a password, so it is not repeated.
        raise InputError(
            f"The {kind}:// URL has an option that is not one of {', '.join((*_OPTIONS, *_SECRETS))}. "
            "Remove it, or pass a SQLAlchemy engine in Python."
        )
    place = f"{parts.username or ''}{'@' * bool(parts.username)}{parts.netloc.rpartition('@')[2]}{parts.path}"
    kept = urlencode([(key, value) for key, value in options if key not in _SECRETS])
    hosts = [value for key, value in options if key == "unix_socket"]
    hosts.append(f"{unquote(parts.hostname or 'localhost')}:{parts.port or WAREHOUSES[kind].port}")
    stored = f"{kind}{driver}://{place}{'?' * bool(kept)}{kept}"
    driver = driver or "+pymysql" * (WAREHOUSES[kind].dialect == "mysql")
    return WarehouseAddress(kind, f"{kind}://{place}", hosts, stored, f"{kind}{driver}://{rest}")


def parse_spark(rest: str) -> WarehouseAddress:
    """It is Spark's own form, in which a database may follow the slash."""
    if not (parts := _SPARK.fullmatch(rest)):
        raise InputError(
            "The sc:// URL is malformed. Write sc://host:port/database;use_ssl=true;token=...;user_id=..., "
            "in which all but the host may be left out."
        )
    place = f"{parts['host']}:{parts['port'] or 15002}"
    name, options = f"{SPARK}://{place}/{parts['database'] or ''}", parts["options"]
    return WarehouseAddress(SPARK, name, [place], name + re.sub(";token=[^;]*", "", options), name + options)


def _split(rest: str) -> SplitResult | None:
    """None if it is malformed. The parser's error may quote the URL, so ours must not chain it."""
    # An unescaped @ or / puts part of a password where the host or the database should be.
    if "#" in rest or ("@" in rest and (rest.count("@") > 1 or re.search("[/?]", rest.partition("@")[0]))):
        return None
    try:
        parts = urlsplit(f"//{rest}")
        return parts if parts.port != 0 else None
    except ValueError:
        return None

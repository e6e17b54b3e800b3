"""Opens a warehouse from its URL or from its library's own connection. The libraries are extras."""

from typing import TYPE_CHECKING, Any

from secondsource.graphstore.tables.servers.warehouses.address import SPARK, WarehouseAddress
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings

if TYPE_CHECKING:
    from secondsource.graphstore.tables.servers.warehouses.connection import Connection
    from secondsource.graphstore.tables.servers.warehouses.store import WarehouseStore

_ALCHEMY = {("sqlalchemy", "Engine"), ("sqlalchemy", "Connection")}
_SPARK = {("pyspark", "SparkSession")}


def is_connection(given: object) -> bool:
    """Whether it is a SQLAlchemy engine or connection, or a Spark session. Neither library is imported."""
    return not _classes(given).isdisjoint(_ALCHEMY | _SPARK)


def open_warehouse(given: Any, settings: TableSettings, use_cache: bool) -> "WarehouseStore":
    """`given` is a `WarehouseAddress`, or what `is_connection` accepts."""
    from secondsource.graphstore.tables.servers.warehouses.store import WarehouseStore

    return WarehouseStore(_connection(given, settings.timeout), settings, use_cache)


def _connection(given: Any, timeout: float) -> "Connection":
    if _classes(given) & _SPARK or (isinstance(given, WarehouseAddress) and given.kind == SPARK):
        from secondsource.graphstore.tables.servers.warehouses.spark_connection import SparkConnection

        return SparkConnection(given, timeout)
    try:
        from secondsource.graphstore.tables.servers.warehouses.alchemy_connection import AlchemyConnection
    except ImportError:
        raise InputError(given.missing_extra) from None
    return AlchemyConnection(given, timeout)


def _classes(given: object) -> set[tuple[str, str]]:
    return {(each.__module__.partition(".")[0], each.__name__) for each in type(given).__mro__}

"""Quotes names and values for a query, so that users' text stays text."""

from datetime import date
from decimal import Decimal


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: str | bool | date | Decimal) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date):
        return f"DATE '{value.isoformat()}'"
    return f"{value:f}" if isinstance(value, Decimal) else "'" + value.replace("'", "''") + "'"

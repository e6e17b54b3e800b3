"""A source's table as queries see it: under plain names, with exact types and scales multiplied in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from secondsource.graphstore.tables.column_names import identifiers, is_identifier, vocabulary
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.schema import ColumnKind, Doubt
from secondsource.tools.documents.sheets.headers import CENT, hints_at_scale, sheet_words, unit_and_scale


@dataclass(frozen=True)
class Field:
    header: str
    sql: str
    """An expression over the view's source, in DuckDB's dialect."""
    kind: ColumnKind
    unit: str = ""
    scaled: bool = False
    """The header's scale is already in the values."""
    name: str = ""
    derived: bool = False
    why_text: str = ""
    multiplied: bool = False
    """`sql` multiplies the values by a scale that the header or the title states."""
    zone: str = ""
    """As `Column.zone`."""
    comment: str = ""


@dataclass(frozen=True)
class Reference:
    """A declared foreign key, in the source's own names."""

    header: str
    target_title: str
    target_header: str
    """Empty for the target's key."""


@dataclass(frozen=True)
class View:
    title: str
    source: str
    """What follows FROM."""
    fields: tuple[Field, ...]
    caption: str = ""
    key: tuple[str, ...] = ()
    """The headers of a declared key."""
    references: tuple[Reference, ...] = ()
    warnings: tuple[str, ...] = ()
    name: str = ""
    doubts: tuple[Doubt, ...] = ()
    namespace: str = ""
    """As `Table.namespace`."""

    @property
    def select(self) -> str:
        columns = ", ".join(f"{field.sql} AS {quoted(field.name)}" for field in self.fields)
        return f"SELECT {columns} FROM {self.source}"

    def name_of(self, header: str) -> str | None:
        exact = (field.name for field in self.fields if header in (field.header, field.name))
        loose = (field.name for field in self.fields if header.lower() in (field.header.lower(), field.name))
        return next(exact, None) or next(loose, None)


def commented(fields: Sequence[Field], comments: Mapping[str, str | None]) -> tuple[Field, ...]:
    """The fields with their database's comments, which are given by header."""
    return tuple(replace(field, comment=comments.get(field.header) or "") for field in fields)


def named(views: Sequence[View]) -> list[View]:
    """The views with their names, units and derived columns."""
    names = identifiers([view.name or view.title for view in views], "table")
    return [
        _with_whole_units(replace(view, name=name, fields=_fields(view), doubts=_doubts(view)))
        for view, name in zip(views, names, strict=True)
    ]


def find_view(views: Sequence[View], title: str) -> View | None:
    exact = (view for view in views if title in (view.title, view.name))
    loose = (view for view in views if title.lower() in (view.title.lower(), view.name))
    return next(exact, None) or next(loose, None)


def multiplied(sql: str, scale: int) -> str:
    """The expression times a power of ten."""
    return f"({sql} * CAST({10**scale} AS DECIMAL(19, 0)))" if scale else sql


def _fields(view: View) -> tuple[Field, ...]:
    names = identifiers([field.header for field in view.fields])
    fields = [_measured(replace(field, name=name)) for field, name in zip(view.fields, names, strict=True)]
    first, last = (
        next((field for field in fields if field.name in listed and field.kind == "text"), None)
        for listed in (vocabulary("keys")["first_names"], vocabulary("keys")["last_names"])
    )
    if first and last and "full_name" not in names:
        joined = f"nullif(concat_ws(' ', {first.sql}, {last.sql}), '')"
        fields.append(Field("full name", joined, "text", name="full_name", derived=True))
    return tuple(fields)


def _doubts(view: View) -> tuple[Doubt, ...]:
    cure = "Spell it out, as in 'Sales (USD thousands)', or take it out of the header."
    of_scales = (
        Doubt(f"the header {field.header!r} may state a scale.", cure, (at,))
        for at, field in enumerate(view.fields)
        if field.kind == "number" and not field.scaled and hints_at_scale(field.header)
    )
    return *view.doubts, *of_scales


def _with_whole_units(view: View) -> View:
    """Adds `fee` beside `fee_cents`, since claims speak of either."""
    fields, doubts = list(view.fields), list(view.doubts)
    for at, field in enumerate(view.fields):
        currency, _, part = field.unit.rpartition(" ")
        if part != CENT:
            continue
        kept = (
            word
            for word in field.name.split("_")
            if word not in (*sheet_words("headers")["hundredths"], "in")
        )
        if (name := "_".join(kept)) and all(name != other.name for other in fields):
            added = (len(fields),)
            doubts = [
                replace(each, columns=each.columns + added) if at in each.columns else each for each in doubts
            ]
            fields.append(Field(name, f"({field.sql} * 0.01)", "number", currency, name=name, derived=True))
    return replace(view, fields=tuple(fields), doubts=tuple(doubts))


def _measured(field: Field) -> Field:
    if field.kind != "number" or is_identifier(field.name):
        return field
    unit, scale = unit_and_scale(field.header)
    sql = field.sql if field.scaled or field.unit == "%" else multiplied(field.sql, scale)
    return replace(field, sql=sql, unit=field.unit or unit, multiplied=field.multiplied or sql != field.sql)

"""Parquet and DuckDB files, which are queried where they lie."""

import glob
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from secondsource.graphstore.tables.catalog import Outline
from secondsource.graphstore.tables.profiling.declared_types import Family, typed_fields
from secondsource.graphstore.tables.profiling.measuring import Ask
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.views import Reference, View, commented
from secondsource.schemas.errors import StoreError

_FAMILIES: dict[Family, tuple[str, ...]] = {
    "text or date": ("VARCHAR",),
    "name": ("UUID", "ENUM", "TIME"),
    "integer": ("TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER"),
    "decimal": ("DECIMAL", "BIGINT", "UBIGINT", "HUGEINT", "UHUGEINT"),
    "float": ("FLOAT",),
    "double": ("DOUBLE",),
    "date": ("DATE",),
    "timestamp": ("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"),
    "zoned timestamp": ("TIMESTAMP WITH TIME ZONE",),
    "boolean": ("BOOLEAN",),
}
_FAMILY_OF = {sql_type: family for family, types in _FAMILIES.items() for sql_type in types}


def as_pattern(file: Path) -> str:
    """Escapes a path, since DuckDB takes each for a pattern."""
    return glob.escape(str(file))


def parquet_source(files: Sequence[Path]) -> str:
    paths = ", ".join(literal(as_pattern(file)) for file in files)
    options = "union_by_name = true" if len(files) > 1 else "hive_partitioning = false"
    return f"read_parquet([{paths}], {options})"


def view_of(title: str, source: str, ask: Ask) -> View:
    columns, warnings = [], []
    for header, sql_type, *_ in ask(f"DESCRIBE SELECT * FROM {source}"):
        if not sql_type.endswith("]") and (family := _FAMILY_OF.get(sql_type.partition("(")[0])):
            columns.append((header, family))
        else:
            warnings.append(f"skipped the column {header!r}, of type {sql_type[:40]}.")
    return View(title, source, typed_fields(source, columns, ask), warnings=tuple(warnings))


def attached_outlines(catalog: str, ask: Ask) -> list[Outline]:
    """Those of the tables and views of an attached DuckDB database."""
    here, prefix = f"database_name = {literal(catalog)}", "if(schema_name = 'main', '', schema_name || '.')"
    references = defaultdict(list)
    for title, target in ask(
        f"SELECT {prefix} || table_name, {prefix} || referenced_table FROM duckdb_constraints() "
        f"WHERE {here} AND constraint_type = 'FOREIGN KEY'"
    ):
        references[title].append(target)
    columns = ask(
        f"SELECT {prefix} || table_name, column_name FROM duckdb_columns() "
        f"WHERE {here} ORDER BY 1, column_index"
    )
    return [
        Outline(title, tuple(header for _, header in rows), references=tuple(references[title]))
        for title, rows in groupby(columns, lambda row: row[0])
    ]


def attached_views(
    catalog: str, ask: Ask, only: Collection[str] = (), read: Callable[[str, str, Ask], View] = view_of
) -> Iterator[View]:
    """The tables and views of an attached DuckDB file, or those with the titles in `only`.

    One that cannot be read has no fields.
    """
    here = f"database_name = {literal(catalog)}"
    constraints = ask(
        "SELECT schema_name, table_name, constraint_type, constraint_column_names, referenced_table, "
        f"referenced_column_names FROM duckdb_constraints() WHERE {here}"
    )
    listed = ask(
        f"SELECT schema_name, table_name, comment, false FROM duckdb_tables() WHERE {here} UNION ALL "
        f"SELECT schema_name, view_name, comment, true FROM duckdb_views() WHERE {here} ORDER BY 4, 1, 2"
    )
    comments: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for schema, name, header, comment in ask(
        f"SELECT schema_name, table_name, column_name, comment FROM duckdb_columns() WHERE {here} "
        "AND comment IS NOT NULL"
    ):
        comments[schema, name][header] = comment
    for schema, name, comment, is_view in listed:
        prefix = "" if schema == "main" else f"{schema}."
        if only and prefix + name not in only:
            continue
        source = f"{catalog}.{quoted(schema)}.{quoted(name)}"
        try:
            view = read(prefix + name, source, ask)
        except StoreError:
            if not is_view:
                raise
            yield View(prefix + name, source, (), warnings=("skipped: the view fails or reads other files.",))
            continue
        own = [constraint[2:] for constraint in constraints if constraint[:2] == (schema, name)]
        yield replace(
            view,
            fields=commented(view.fields, comments[schema, name]),
            caption=comment or "",
            namespace=schema,
            key=next((tuple(columns) for kind, columns, _, _ in own if kind == "PRIMARY KEY"), ()),
            references=tuple(
                Reference(columns[0], prefix + target, target_columns[0])
                for kind, columns, target, target_columns in own
                if kind == "FOREIGN KEY" and len(columns) == 1
            ),
        )

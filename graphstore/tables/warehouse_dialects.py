"""Rewrites a DuckDB query so that a warehouse gives it the same meaning, or fails.

sqlglot translates the syntax. Where the same words mean something else, a form of the warehouse's own is
written in their place. A dialect without forms is left to sqlglot.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import sqlglot
from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import UnsupportedError
from sqlglot.optimizer.annotate_types import TypeAnnotator, annotate_types
from sqlglot.optimizer.qualify import qualify

from secondsource.graphstore.tables.shorthands import DATE_PARTS, grouped_by_places
from secondsource.graphstore.tables.untrusted import stored_tables
from secondsource.graphstore.tables.views import View

_NTH = "CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(GROUP_CONCAT({0} ORDER BY {0}), ',', %s), ',', -1) AS DOUBLE)"
_PLACE = "(1 + (COUNT({0}) - 1) * {1})"
_BELOW, _ABOVE = _NTH % f"FLOOR{_PLACE}", _NTH % f"CEIL{_PLACE}"
_FORMS = {
    "mysql": {
        "moment": "CAST({0} AS DATETIME(6))",
        "double": "CAST({0} AS DOUBLE)",
        "float": "CAST({0} AS FLOAT)",
        "whole": "CAST(ROUND(CAST({0} AS DECIMAL(65, 20))) AS SIGNED)",
        "infinity": "1.7976931348623157e308",
        # A double would be rounded to even.
        "round": "ROUND(CAST({0} AS DECIMAL(65, 20)), {1})",
        "average": "AVG({0})",
        # MariaDB's own percentiles are only for windows. A list that is too long fails the query.
        "percentile": f"({_BELOW} * (1 - MOD({_PLACE}, 1)) + {_ABOVE} * MOD({_PLACE}, 1))",
        "nearest percentile": _NTH % "GREATEST(CEIL(COUNT({0}) * {1}), 1)",
        # These give text.
        "argmax": "GROUP_CONCAT(CASE WHEN ({1}) IS NOT NULL THEN {0} END ORDER BY {1} DESC LIMIT 1)",
        "argmin": "GROUP_CONCAT(CASE WHEN ({1}) IS NOT NULL THEN {0} END ORDER BY {1} LIMIT 1)",
        "make date": "CAST(CONCAT({0}, '-', {1}, '-', {2}) AS DATE)",
        "seconds": "(TIMESTAMPDIFF(MICROSECOND, {1}, {0}) * 0.000001)",
        "days": "DATEDIFF({0}, {1})",
        "add days": "DATE_ADD({0}, INTERVAL ({1}) DAY)",
        "ISODOW": "(WEEKDAY({0}) + 1)",
        "DOW": "(DAYOFWEEK({0}) - 1)",
        "DOY": "DAYOFYEAR({0})",
        "WEEK": "WEEK({0}, 3)",
        "start of YEAR": "MAKEDATE(YEAR({0}), 1)",
        "start of QUARTER": "(MAKEDATE(YEAR({0}), 1) + INTERVAL (QUARTER({0}) - 1) QUARTER)",
        "start of MONTH": "(DATE({0}) - INTERVAL (DAY({0}) - 1) DAY)",
        "start of WEEK": "(DATE({0}) - INTERVAL WEEKDAY({0}) DAY)",
        "start of DAY": "DATE({0})",
        "month name": "MONTHNAME({0})",
        "day name": "DAYNAME({0})",
        "matches": "({0} REGEXP {1})",
        "replace all": "REGEXP_REPLACE({0}, {1}, {2})",
        "position": "INSTR({0}, {1})",
    },
    "spark": {
        "moment": "CAST({0} AS TIMESTAMP_NTZ)",
        # A cast alone would cut the fraction off.
        "whole": "CAST(ROUND({0}) AS BIGINT)",
        "round": "ROUND({0}, {1})",
        # The average of decimals would be cut to four more places than they have.
        "average": "(CAST(SUM({0}) AS DOUBLE) / NULLIF(COUNT({0}), 0))",
        "percentile": "PERCENTILE({0}, {1})",
        "nearest percentile": "PERCENTILE_DISC({1}) WITHIN GROUP (ORDER BY {0})",
        "argmax": "MAX_BY({0}, CASE WHEN ({0}) IS NOT NULL THEN {1} END)",
        "argmin": "MIN_BY({0}, CASE WHEN ({0}) IS NOT NULL THEN {1} END)",
        "make date": "MAKE_DATE({0}, {1}, {2})",
        "seconds": "((UNIX_MICROS(CAST({0} AS TIMESTAMP)) - UNIX_MICROS(CAST({1} AS TIMESTAMP))) * 0.000001)",
        "days": "DATEDIFF({0}, {1})",
        "add days": "DATE_ADD({0}, CAST({1} AS INT))",
        "ISODOW": "(WEEKDAY({0}) + 1)",
        "DOW": "(DAYOFWEEK({0}) - 1)",
        "DOY": "DAYOFYEAR({0})",
        "WEEK": "WEEKOFYEAR({0})",
        **{f"start of {unit}": f"TRUNC({{0}}, '{unit}')" for unit in ("YEAR", "QUARTER", "MONTH", "WEEK")},
        "start of DAY": "CAST({0} AS DATE)",
        "month name": "DATE_FORMAT({0}, 'MMMM')",
        "day name": "DATE_FORMAT({0}, 'EEEE')",
        "zone": "CONVERT_TIMEZONE({1}, {2}, {0})",
        "matches": "({0} RLIKE {1})",
        "replace all": "REGEXP_REPLACE({0}, {1}, {2})",
        "position": "INSTR({0}, {1})",
    },
}
# From variances, which lose far fewer digits than sums of squares would.
_COVARIANCE = "((VAR_POP({0} + {1}) - VAR_POP({0} - {1})) / 4)"
_OF_PAIRS: dict[type[exp.Expr], str] = {
    exp.CovarPop: _COVARIANCE,
    exp.CovarSamp: f"({_COVARIANCE} * COUNT({{0}}) / NULLIF(COUNT({{0}}) - 1, 0))",
    exp.Corr: f"({_COVARIANCE} / NULLIF(STDDEV_POP({{0}}) * STDDEV_POP({{1}}), 0))",
    exp.RegrSlope: f"({_COVARIANCE} / NULLIF(VAR_POP({{1}}), 0))",
}
_NEEDING_FORMS: tuple[type[exp.Expr], ...] = (
    exp.PercentileCont, exp.PercentileDisc, exp.ArgMax, exp.ArgMin, exp.AnyValue, exp.IgnoreNulls,
    exp.TimeToStr, exp.DateFromParts, exp.IntDiv, exp.TryCast, *_OF_PAIRS,
)  # fmt: skip
"""sqlglot alone does not keep their meaning."""
_PLAIN_FORMAT = re.compile(r"(%[YymdHMSBbAa]|[-/:., ])+")
_SECONDS_IN = {"HOUR": 3600, "MINUTE": 60, "SECOND": 1}
_PLAIN_PARTS = ("YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE")
_SQL_TYPES = {"text": "TEXT", "number": "DOUBLE", "date": "TIMESTAMP", "boolean": "BOOLEAN"}
_MOMENTS = ("timestamp", "timestampntz", "datetime")
_EVERY_ROW = 2**63 - 1
_DAY = 86_400


def _whole_if(kind: type[exp.Expr], holds: Callable[[exp.Expr], bool]) -> dict[str, Any]:
    """A rule that types a node as a whole number where the test holds, and otherwise as sqlglot does."""

    def annotate(annotator: TypeAnnotator, node: exp.Expr) -> None:
        DuckDB.EXPRESSION_METADATA[kind]["annotator"](annotator, node)
        if holds(node):
            node.type = exp.DataType.build("bigint")

    return {"annotator": annotate}


_TYPING: dict[Any, Any] = {
    **DuckDB.EXPRESSION_METADATA,
    **dict.fromkeys((exp.ArgMax, exp.ArgMin), DuckDB.EXPRESSION_METADATA[exp.AnyValue]),
    **dict.fromkeys((exp.Median, *_OF_PAIRS), DuckDB.EXPRESSION_METADATA[exp.Stddev]),
    exp.Sum: _whole_if(exp.Sum, lambda node: node.this.is_type("boolean")),
    exp.Sub: _whole_if(exp.Sub, lambda node: node.this.is_type("date") and node.expression.is_type("date")),
    exp.Anonymous: _whole_if(exp.Anonymous, lambda node: node.name.lower() == "date_part"),
}
"""sqlglot's rules for types, and ours where it has none or differs from DuckDB."""


@dataclass(frozen=True)
class Translation:
    sql: str
    booleans: tuple[int, ...] = ()
    """The places of the outputs that are true or false, which some warehouses give as 1 or 0."""

    def read(self, row: tuple[Any, ...]) -> tuple[Any, ...]:
        """A row of the result, as DuckDB would give it."""
        return tuple(
            bool(value) if at in self.booleans and value is not None else value
            for at, value in enumerate(row)
        )


class Translator:
    """Translates queries over these views.

    Args:
        types: `Column.sql_type` by `Column.ref`, where it is known yet.
    """

    def __init__(
        self, dialect: str, views: Sequence[View] = (), types: Mapping[str, str] | None = None
    ) -> None:
        self._dialect, self._forms = dialect, _FORMS.get(dialect, {})
        self._views = {view.name: view for view in views}
        self._fields: dict[str, exp.Expr] = {}
        self.types = {
            view.name: {
                field.name: (types or {}).get(f"{view.name}.{field.name}") or _SQL_TYPES[field.kind]
                for field in view.fields
            }
            for view in views
        }

    def translate(self, query: exp.Expr) -> Translation:
        """Raises SqlglotError if the query cannot keep its meaning."""
        assert isinstance(query, exp.Query)
        named = {table.name.lower() for table in stored_tables(query)}
        schema: dict[str, object] = {name: self.types[name] for name in named & self.types.keys()}
        query = query.copy()
        for group in list(query.find_all(exp.Group)):
            if places := grouped_by_places(group):
                group.replace(places if places.expressions[0].is_int else None)
        for within in list(query.find_all(exp.WithinGroup)):
            _sorted_inside(within)
        query = qualify(query, dialect="duckdb", schema=schema)
        query = annotate_types(query, dialect="duckdb", schema=schema, expression_metadata=_TYPING)
        booleans = tuple(at for at, output in enumerate(query.selects) if output.is_type("boolean"))
        used = {(column.table, column.name) for column in query.find_all(exp.Column)}
        for table in list(stored_tables(query)):
            table.replace(self._standing_for(table, used))
        if self._dialect == "mysql":
            _refuse_what_mariadb_lacks(query)
            _limit_further_in(query)
            _sort_by_values(query)
            _place_empty_values(query)
        return Translation(self._written(self._rewritten(query)), booleans)

    def translate_plain(self, sql: str) -> str:
        """For a query on the warehouse's own tables, whose types are not known."""
        return self._written(self._rewritten(sqlglot.parse_one(sql, read="duckdb")))

    def _standing_for(self, table: exp.Table, used: set[tuple[str, str]]) -> exp.Expr:
        """A SELECT of those columns of a view that the query uses."""
        if not (view := self._views.get(table.name)) or table.alias_column_names:
            raise UnsupportedError(f"there is no table {table.sql('duckdb')[:80]}")
        fields = [field for field in view.fields if (table.alias, field.name) in used]
        outputs = [self._parsed(field.sql).as_(field.name, quoted=True) for field in fields]
        select = exp.select(*outputs or [exp.Literal.number(1).as_("one")])
        select.set("from_", exp.From(this=self._parsed(view.source, exp.Table)))
        if self._dialect == "mysql" and isinstance(table.parent, exp.Join):
            # A limit has the rows set aside and indexed. A join on a cast would compare every pair.
            select = select.limit(_EVERY_ROW, copy=False)
        return exp.Subquery(this=select, alias=table.args["alias"], joins=table.args.get("joins"))

    def _parsed(self, sql: str, into: type[exp.Expr] | None = None) -> exp.Expr:
        if sql not in self._fields:
            self._fields[sql] = exp.maybe_parse(sql, dialect="duckdb", into=into)
        return self._fields[sql].copy()

    def _rewritten(self, query: exp.Expr) -> exp.Expr:
        if not self._forms and (lacking := query.find(*_NEEDING_FORMS)):
            raise UnsupportedError(f"{lacking.sql('duckdb')[:80]!r} is not translated")
        for kept in list(query.find_all(exp.Filter)):
            _filter_inside(kept)
        # Innermost first, so that a rewritten node keeps its rewritten parts.
        for node in reversed(list(query.walk())):
            new = self._of_any(node)
            if new is None and self._forms:
                new = self._of_casts(node) or self._of_numbers(node) or self._of_text(node)
                new = new or self._of_dates(node) or self._of_spans(node) or self._of_statistics(node)
            if new is not None:
                new.type = node.type
                node.replace(new)
        return query

    def _written(self, node: exp.Expr) -> str:
        return node.sql(self._dialect, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)

    def _form(self, form: str, *parts: exp.Expr) -> exp.Expr:
        """The dialect's form of that name, or else this form, with the parts in their places."""
        return exp.Var(this=self._forms.get(form, form).format(*map(self._written, parts)))

    def _of_any(self, node: exp.Expr) -> exp.Expr | None:
        match node:
            case exp.Anonymous() if node.name.lower() == "nfc_normalize":
                return exp.paren(node.expressions[0])
            case exp.Chr():
                return exp.Literal.string(chr(int(node.expressions[0].name)))
            case exp.Count() if not node.this:
                return exp.Count(this=exp.Star())
            case exp.Div():
                left = self._cast(node.this, "double")
                return self._form("({0} / NULLIF({1}, 0))", left, node.expression)
        return None

    def _cast(self, value: exp.Expr, to: str) -> exp.Expr:
        return self._form(to, value) if to in self._forms else exp.cast(value, to)

    def _of_casts(self, node: exp.Expr) -> exp.Expr | None:
        if not isinstance(node, exp.Cast):
            return None
        value, to = node.this, node.to
        if isinstance(node, exp.TryCast) and value.is_type(*exp.DataType.TEXT_TYPES, "unknown"):
            raise UnsupportedError("TRY_CAST of text is not translated, so test it with regexp_matches")
        if value.is_string and value.name == "Infinity" and "infinity" in self._forms:
            return self._form("infinity")
        if to.is_type(*_MOMENTS):
            return self._form("moment", value)
        if to.is_type("double", "float"):
            return self._cast(value, "double" if to.is_type("double") else "float")
        if to.is_type(*exp.DataType.INTEGER_TYPES) and value.is_type(*exp.DataType.REAL_TYPES):
            return self._form("whole", value)
        if to.is_type(*exp.DataType.TEXT_TYPES):
            if value.is_type("boolean"):
                return self._form("CASE WHEN {0} THEN 'true' WHEN NOT ({0}) THEN 'false' END", value)
            return exp.cast(exp.paren(value), "text")
        if to.is_type("boolean") and value.is_type("boolean"):
            return exp.paren(value)
        if to.is_type("timestamptz", "boolean", "interval"):
            raise UnsupportedError(f"a cast to {to.sql()} is not translated")
        return None

    def _of_numbers(self, node: exp.Expr) -> exp.Expr | None:
        match node:
            case exp.Round():
                return self._form("round", node.this, node.args.get("decimals") or exp.Literal.number(0))
            case exp.Avg() if not isinstance(node.parent, exp.Window):
                return self._form("average", _number(node.this))
            case exp.Sum() if node.this.is_type("boolean"):
                return exp.Sum(this=exp.cast(node.this, "int"))
            case exp.Log() if not node.expression:
                return self._form("LOG10({0})", node.this)
            case exp.IntDiv():
                if not all(each.is_type(*exp.DataType.INTEGER_TYPES) for each in (node.left, node.right)):
                    raise UnsupportedError("// is translated only between integers, so use floor(a / b)")
                return self._form("(({0}) DIV ({1}))", node.left, node.right)
            case exp.CountIf() if not isinstance(node.parent, exp.Window):
                return self._form("SUM(CASE WHEN {0} THEN 1 WHEN NOT ({0}) THEN 0 END)", node.this)
            case exp.Stddev() | exp.StddevSamp():
                return self._form("STDDEV_SAMP({0})", node.this)
            case exp.Variance():
                return self._form("VAR_SAMP({0})", node.this)
            case exp.Greatest() | exp.Least():
                # An empty value is passed over, where MariaDB would give nothing.
                values = [node.this, *node.expressions]
                filled = [exp.Coalesce(this=value.copy(), expressions=values) for value in values]
                return exp.Anonymous(this=node.key.upper(), expressions=filled)
        return None

    def _of_statistics(self, node: exp.Expr) -> exp.Expr | None:
        """Aggregates that MariaDB lacks."""
        match node:
            case exp.Median():
                return self._form("percentile", _number(_aggregated(node)), exp.Literal.number(0.5))
            case exp.PercentileCont() | exp.PercentileDisc():
                share = node.expression
                if not (isinstance(share, exp.Literal) and share.is_number and 0 <= float(share.name) <= 1):
                    raise UnsupportedError("write a percentile as quantile_cont(x, 0.9)")
                form = "percentile" if isinstance(node, exp.PercentileCont) else "nearest percentile"
                return self._form(form, _number(_aggregated(node)), share)
            case exp.ArgMax() | exp.ArgMin():
                if node.args.get("count") or node.args.get("include_nulls"):
                    raise UnsupportedError("only plain arg_max(value, key) and arg_min are translated")
                picked = self._form(node.key, _aggregated(node), node.expression)
                return self._from_text(picked, node.this) if self._dialect == "mysql" else picked
            case exp.IgnoreNulls() if isinstance(node.this, exp.AnyValue):
                return self._form("MIN({0})", _aggregated(node.this))
            case exp.IgnoreNulls():
                raise UnsupportedError("IGNORE NULLS is not translated, so leave those rows out first")
        if formula := _OF_PAIRS.get(type(node)):
            pair = self._cast(_aggregated(node), "double"), self._cast(node.expression, "double")
            both = "(CASE WHEN {1} IS NOT NULL THEN {0} END)"
            return self._form(formula, self._form(both, *pair), self._form(both, *reversed(pair)))
        return None

    def _from_text(self, text: exp.Expr, like: exp.Expr) -> exp.Expr:
        """The text, as a value of the type that `like` has."""
        if like.is_type(*exp.DataType.TEXT_TYPES):
            return exp.cast(text, "text")
        if like.is_type(*exp.DataType.INTEGER_TYPES, "boolean", "date"):
            return exp.cast(text, "date" if like.is_type("date") else "bigint")
        if like.is_type(*exp.DataType.REAL_TYPES) or _is_time(like):
            return self._form("moment" if _is_time(like) else "double", text)
        raise UnsupportedError("the type of arg_max's or arg_min's value is unknown, so cast it")

    def _of_text(self, node: exp.Expr) -> exp.Expr | None:
        match node:
            case exp.ConcatWs():
                # Before Concat, of which it is a kind.
                return exp.Anonymous(
                    this="CONCAT_WS", expressions=[exp.cast(e, "text") for e in node.expressions]
                )
            case exp.Concat():
                texts = [self._form("COALESCE({0}, '')", exp.cast(each, "text")) for each in node.expressions]
                return exp.Anonymous(this="CONCAT", expressions=texts)
            case exp.RegexpLike() if not node.args.get("flag"):
                return self._form("matches", node.this, node.expression)
            case exp.RegexpReplace():
                return self._form("replace all", node.this, node.expression, node.args["replacement"])
            case exp.StrPosition():
                return self._form("position", node.this, node.args["substr"])
            case exp.Contains() | exp.StartsWith():
                test = "({0} > 0)" if isinstance(node, exp.Contains) else "({0} = 1)"
                return self._form(test, self._form("position", node.this, node.expression))
            case exp.EndsWith():
                return self._form("(RIGHT({0}, CHAR_LENGTH({1})) = {1})", node.this, node.expression)
            case exp.Substring() if node.text("start") == "0":
                raise UnsupportedError("substring counts from 1")
            case exp.Left() | exp.Right() | exp.Substring() if isinstance(
                node.args.get("length") or node.expression, exp.Neg
            ):
                raise UnsupportedError("a negative length is not translated, so subtract it from length(x)")
            case exp.RegexpLike():
                raise UnsupportedError("a pattern's flags are not translated")
            case exp.Like() | exp.ILike() if "\\" in node.expression.name:
                raise UnsupportedError("a backslash in a LIKE pattern is not translated")
        return None

    def _of_dates(self, node: exp.Expr) -> exp.Expr | None:
        if part := DATE_PARTS.get(type(node)):
            return self._part(part, node.this)
        match node:
            case exp.Extract():
                return self._part(node.name.upper(), node.expression)
            case exp.Anonymous() if node.name.lower() == "date_part":
                return self._part(node.expressions[0].name.upper(), node.expressions[1])
            case exp.TimeToUnix():
                return self._part("EPOCH", node.this)
            case exp.DateTrunc() | exp.TimestampTrunc():
                if (form := f"start of {node.text('unit').upper()}") not in self._forms:
                    raise UnsupportedError(f"the {form.lower()} is not translated")
                return self._form("moment", self._form(form, node.this))
            case exp.TimeToStr() if not _PLAIN_FORMAT.fullmatch(node.text("format")):
                raise UnsupportedError(
                    "strftime(x, format) may use only %Y %y %m %d %H %M %S %B %b %A %a and punctuation"
                )
            case exp.DateFromParts():
                return self._form("make date", *(node.args[part] for part in ("year", "month", "day")))
            case exp.Monthname() | exp.Dayname():
                return self._form("month name" if isinstance(node, exp.Monthname) else "day name", node.this)
            case exp.AtTimeZone() if isinstance(inner := node.this.unnest(), exp.AtTimeZone):
                return self._in_zone(inner.this, inner.args["zone"], node.args["zone"])
            case exp.AtTimeZone() if not isinstance(_around(node), exp.AtTimeZone):
                raise UnsupportedError("write (x AT TIME ZONE 'UTC') AT TIME ZONE 'the zone'")
        return None

    def _in_zone(self, moment: exp.Expr, source: exp.Expr, target: exp.Expr) -> exp.Expr:
        if "zone" in self._forms:
            return self._form("zone", moment, source, target)
        # MariaDB knows no zone's name until its owner loads them, and then gives an empty value unannounced.
        if not (source.is_string and source.name.upper() == "UTC" and target.is_string):
            raise UnsupportedError("a time can be converted only from 'UTC' to a named zone")
        changes, offsets = (", ".join(map(str, each)) for each in _offsets(target.name))
        place = f"INTERVAL(TIMESTAMPDIFF(SECOND, '1970-01-01', {{0}}), {changes})"
        return self._form(f"({{0}} + INTERVAL CAST(ELT({place}, {offsets}) AS SIGNED) SECOND)", moment)

    def _part(self, part: str, of: exp.Expr) -> exp.Expr:
        if part == "EPOCH":
            # `_of_spans` has left the difference of two times as it was.
            if isinstance(span := of.unnest(), exp.Sub) and _is_time(span.expression):
                return self._form("seconds", span.this, span.expression)
            return self._form("seconds", of, self._form("moment", exp.Literal.string("1970-01-01")))
        if part in _PLAIN_PARTS:
            return self._form(f"{part}({{0}})", of)
        if part not in ("ISODOW", "DOW", "DOY", "WEEK"):
            raise UnsupportedError(f"the {part.lower()} of a date is not translated")
        return self._form(part, of)

    def _of_spans(self, node: exp.Expr) -> exp.Expr | None:
        """Sums and differences of dates, which MariaDB would work out on their digits."""
        if isinstance(node, exp.DateDiff):
            return self._boundaries(node.text("unit").upper().removesuffix("S"), node.this, node.expression)
        if not isinstance(node, exp.Add | exp.Sub):
            return None
        left, right = node.this, node.expression
        if isinstance(left, exp.Interval) or isinstance(right, exp.Interval):
            return None
        if not (_is_time(left) or _is_time(right)):
            if left.is_type("unknown") or right.is_type("unknown"):
                raise UnsupportedError("the type of a sum's part is unknown, so cast it")
            return None
        outer = _around(node)
        if isinstance(outer, exp.TimeToUnix) or (outer and outer.name.upper() == "EPOCH"):
            return None
        if left.is_type("date") and right.is_type("date"):
            return self._form("days", left, right)
        if left.is_type("date") and right.is_type(*exp.DataType.INTEGER_TYPES):
            return self._form("add days", left, right if isinstance(node, exp.Add) else -right)
        raise UnsupportedError("use date_diff or an INTERVAL for arithmetic on times")

    def _boundaries(self, unit: str, end: exp.Expr, start: exp.Expr) -> exp.Expr:
        """How many days, months or the like begin between two times, as DuckDB counts them."""
        years = "(YEAR({0}) - YEAR({1}))"
        forms = {
            "DAY": "days",
            "MONTH": f"({years} * 12 + MONTH({{0}}) - MONTH({{1}}))",
            "QUARTER": f"({years} * 4 + QUARTER({{0}}) - QUARTER({{1}}))",
            "YEAR": years,
        }
        if seconds := _SECONDS_IN.get(unit):
            form = f"CAST(FLOOR({{0}} / {seconds}) - FLOOR({{1}} / {seconds}) AS DOUBLE)"
            return self._form("whole", self._form(form, self._part("EPOCH", end), self._part("EPOCH", start)))
        if unit not in forms:
            raise UnsupportedError(f"date_diff in {unit.lower()}s is not translated, so use epoch")
        return self._form(forms[unit], end, start)


@cache
def _offsets(name: str) -> tuple[list[int], list[int]]:
    """When a zone's offset changes from 1900 to 2100, and to what, in seconds. The first has always held."""
    try:
        zone = ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UnsupportedError(f"{name[:80]!r} is no time zone") from None

    def offset(second: int) -> int:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
        return int((moment.astimezone(zone).utcoffset() or timedelta()).total_seconds())

    days = range(-70 * 365 * _DAY, 131 * 365 * _DAY, _DAY)
    changes, offsets = [-_EVERY_ROW], [offset(days[0])]
    for day in days:
        if (later := offset(day + _DAY)) != offsets[-1]:
            changes.append(
                day + bisect_left(range(day, day + _DAY), True, key=lambda at: offset(at) == later)
            )
            offsets.append(later)
    return changes, offsets


def _around(node: exp.Expr) -> exp.Expr | None:
    outer = node.parent
    while isinstance(outer, exp.Paren):
        outer = outer.parent
    return outer


def _is_time(node: exp.Expr) -> bool:
    return node.is_type(*exp.DataType.TEMPORAL_TYPES)


def _number(node: exp.Expr) -> exp.Expr:
    if _is_time(node) or node.is_type(*exp.DataType.TEXT_TYPES):
        raise UnsupportedError("the average, median or percentile of dates or text is not translated")
    return node


def _aggregated(aggregate: exp.Expr) -> exp.Expr:
    """The first argument of an aggregate whose form is made of several others."""
    call = aggregate.parent if isinstance(aggregate.parent, exp.IgnoreNulls) else aggregate
    is_windowed = isinstance(call.parent, exp.Window) and call.arg_key == "this"
    if is_windowed or any(
        isinstance(each, exp.Distinct | exp.Order) for each in aggregate.iter_expressions()
    ):
        raise UnsupportedError(
            "a median, percentile, correlation, arg_max or any_value is not translated with OVER, DISTINCT "
            "or ORDER BY, so work it out in a subquery with GROUP BY"
        )
    value: exp.Expr = aggregate.this
    return value


def _sorted_inside(within: exp.WithinGroup) -> None:
    """Turns `percentile_cont(p) WITHIN GROUP (ORDER BY x)` into `quantile_cont(x, p)`."""
    aggregate, [key, *others] = within.this, within.expression.expressions
    if others or key.args.get("desc") or not isinstance(aggregate, exp.PercentileCont | exp.PercentileDisc):
        raise UnsupportedError("write a percentile as quantile_cont(x, 0.9)")
    aggregate.set("expression", aggregate.this)
    aggregate.set("this", key.this)
    within.replace(aggregate)


def _filter_inside(kept: exp.Filter) -> None:
    """Turns `sum(x) FILTER (WHERE c)` into `sum(CASE WHEN c THEN x END)`."""
    aggregate, condition = kept.this, kept.expression.this
    if isinstance(aggregate, exp.IgnoreNulls):
        raise UnsupportedError("use min or max with FILTER, in place of any_value")
    if not aggregate.this or isinstance(aggregate.this, exp.Star):
        aggregate.set("this", exp.Literal.number(1))
    first = aggregate.this
    for value in list(first.expressions) if isinstance(first, exp.Distinct) else [first]:
        chosen = exp.Case(ifs=[exp.If(this=condition.copy(), true=value.copy())])
        chosen.type = value.type
        value.replace(chosen)
    kept.replace(aggregate)


def _refuse_what_mariadb_lacks(query: exp.Expr) -> None:
    """Says how else to write it, which the server's own error would not."""
    for node in query.walk():
        match node:
            case exp.Join() if node.side == "FULL":
                # sqlglot would run the whole query once for each side, and so give two counts for one.
                raise UnsupportedError("there is no FULL JOIN, so LEFT JOIN each side to a UNION of the keys")
            case exp.Lag() | exp.Lead() if node.args.get("default"):
                raise UnsupportedError("lag and lead take no default, so use coalesce")
            case exp.Tuple() if isinstance(node.parent, exp.Distinct) and node.arg_key == "expressions":
                raise UnsupportedError("to count distinct pairs, count the rows of a SELECT DISTINCT")
            case exp.WindowSpec() if node.find(exp.Interval):
                raise UnsupportedError("a window's range cannot be an INTERVAL, so use ROWS or a self-join")


def _limit_further_in(query: exp.Expr) -> None:
    """Puts a SELECT around a subquery with a LIMIT, which MariaDB does not take directly after IN."""
    for test in list(query.find_all(exp.In)):
        if (inner := test.args.get("query")) and inner.this.args.get("limit"):
            inner.set("this", exp.select("*").from_(inner.this.subquery("_first", copy=False), copy=False))


def _sort_by_values(query: exp.Expr) -> None:
    """Sorts by what an alias names. MariaDB takes none in a test for empty values."""
    for select in query.find_all(exp.Select):
        outputs = {output.alias: output.this for output in select.selects if isinstance(output, exp.Alias)}
        for key in select.args["order"].expressions if select.args.get("order") else ():
            if isinstance(key.this, exp.Column) and not key.this.table and key.this.name in outputs:
                key.set("this", exp.paren(outputs[key.this.name]))


def _place_empty_values(query: exp.Expr) -> None:
    """Sorts first by whether a value is empty, where MariaDB would put such values at the other end."""
    for order in list(query.find_all(exp.Order)):
        keys = []
        for key in order.expressions:
            is_falling = bool(key.args.get("desc"))
            if bool(key.args.get("nulls_first")) == is_falling:
                is_empty = exp.paren(key.this).is_(exp.null())
                keys.append(exp.Ordered(this=is_empty, desc=is_falling, nulls_first=not is_falling))
                key.set("nulls_first", not is_falling)
            keys.append(key)
        order.set("expressions", keys)

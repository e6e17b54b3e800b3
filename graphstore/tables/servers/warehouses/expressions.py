"""Puts a warehouse's own forms in place of the functions and operators that it would read otherwise."""

import re

import sqlglot
from sqlglot import exp
from sqlglot.errors import UnsupportedError

from secondsource.graphstore.tables.servers.shorthands import DATE_PARTS
from secondsource.graphstore.tables.servers.warehouses.clauses import filter_inside
from secondsource.graphstore.tables.servers.warehouses.forms import (
    FORMS,
    NEEDING_FORMS,
    OF_PAIRS,
    zone_offsets,
)

_PLAIN_FORMAT = re.compile(r"(%[YymdHMSBbAa]|[-/:., ])+")
_SECONDS_IN = {"HOUR": 3600, "MINUTE": 60, "SECOND": 1}
_PLAIN_PARTS = ("YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE")
_MOMENTS = ("timestamp", "timestampntz", "datetime")


class Expressions:
    """A dialect without forms is left to sqlglot."""

    def __init__(self, dialect: str) -> None:
        self._dialect, self._forms = dialect, FORMS.get(dialect, {})

    def rewritten(self, query: exp.Expr) -> exp.Expr:
        if not self._forms and (lacking := query.find(*NEEDING_FORMS)):
            raise UnsupportedError(f"{lacking.sql('duckdb')[:80]!r} is not translated")
        for kept in list(query.find_all(exp.Filter)):
            filter_inside(kept)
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

    def written(self, node: exp.Expr) -> str:
        return node.sql(self._dialect, comments=False, unsupported_level=sqlglot.ErrorLevel.RAISE)

    def _form(self, form: str, *parts: exp.Expr) -> exp.Expr:
        """The dialect's form of that name, or else this form, with the parts in their places."""
        return exp.Var(this=self._forms.get(form, form).format(*map(self.written, parts)))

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
        if formula := OF_PAIRS.get(type(node)):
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
        changes, offsets = (", ".join(map(str, each)) for each in zone_offsets(target.name))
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

"""How each warehouse says what DuckDB means, where the same words would mean something else."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from sqlglot import exp
from sqlglot.errors import UnsupportedError

_NTH = "CAST(SUBSTRING_INDEX(SUBSTRING_INDEX(GROUP_CONCAT({0} ORDER BY {0}), ',', %s), ',', -1) AS DOUBLE)"
_PLACE = "(1 + (COUNT({0}) - 1) * {1})"
_BELOW, _ABOVE = _NTH % f"FLOOR{_PLACE}", _NTH % f"CEIL{_PLACE}"
FORMS = {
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
OF_PAIRS: dict[type[exp.Expr], str] = {
    exp.CovarPop: _COVARIANCE,
    exp.CovarSamp: f"({_COVARIANCE} * COUNT({{0}}) / NULLIF(COUNT({{0}}) - 1, 0))",
    exp.Corr: f"({_COVARIANCE} / NULLIF(STDDEV_POP({{0}}) * STDDEV_POP({{1}}), 0))",
    exp.RegrSlope: f"({_COVARIANCE} / NULLIF(VAR_POP({{1}}), 0))",
}
NEEDING_FORMS: tuple[type[exp.Expr], ...] = (
    exp.PercentileCont, exp.PercentileDisc, exp.ArgMax, exp.ArgMin, exp.AnyValue, exp.IgnoreNulls,
    exp.TimeToStr, exp.DateFromParts, exp.IntDiv, exp.TryCast, *OF_PAIRS,
)  # fmt: skip
"""sqlglot alone does not keep their meaning."""
_DAY = 86_400
_EVER = -(2**63 - 1)


@cache
def zone_offsets(name: str) -> tuple[list[int], list[int]]:
    """When a zone's offset changes from 1900 to 2100, and to what, in seconds. The first has always held."""
    try:
        zone = ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UnsupportedError(f"{name[:80]!r} is no time zone") from None

    def offset(second: int) -> int:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
        return int((moment.astimezone(zone).utcoffset() or timedelta()).total_seconds())

    days = range(-70 * 365 * _DAY, 131 * 365 * _DAY, _DAY)
    changes, offsets = [_EVER], [offset(days[0])]
    for day in days:
        if (later := offset(day + _DAY)) != offsets[-1]:
            changes.append(
                day + bisect_left(range(day, day + _DAY), True, key=lambda at: offset(at) == later)
            )
            offsets.append(later)
    return changes, offsets

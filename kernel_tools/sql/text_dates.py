"""Whether a query means a column of dates written as text to be dates, or the text itself."""

import re
from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.errors import QueryError
from kernel_tools.sql.clauses import by_position

_ISO_START = re.compile(r"\d{4}-\d\d")
_ON_TEXT = (
    *(exp.Substring, exp.Left, exp.Right, exp.SplitPart, exp.StrPosition, exp.Replace, exp.Trim),
    *(exp.StrToDate, exp.StrToTime, exp.Like, exp.ILike, exp.RegexpExtract),
)
_CONVERSIONS = (exp.TsOrDsToDate, exp.TsOrDsToTimestamp)
_ON_DATES = (
    *(exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.Min, exp.Max, exp.Ordered),
    *(*_CONVERSIONS, exp.Date, exp.DateDiff, exp.Extract),
)
_SQLITE_ON_DATES = ("date", "julianday", "datetime", "unixepoch")
_PASSING_ON = (exp.Paren, exp.Coalesce, exp.Nullif)
_MAKING_A_DATE = (
    *(exp.Query, exp.Interval, exp.Date, exp.DateAdd, exp.DateSub, exp.DateTrunc),
    *(*_CONVERSIONS, exp.TimestampTrunc, exp.StrToDate, exp.StrToTime),
)


def stays_text(name: str, tree: exp.Query) -> bool:
    """A query that takes such a date apart itself was written for the text as it is stored."""
    uses = list(_uses(name, tree))
    is_text = any(map(_takes_text, uses))
    if is_text and any(map(_takes_a_date, uses)):
        raise QueryError(
            f"{name} holds dates as text that does not sort by date. To compare or sort them, "
            "treat it as a date throughout, and write dates as 2025-01-31."
        )
    return is_text


def _uses(name: str, tree: exp.Query) -> Iterator[exp.Expr]:
    """What takes its value, under its own name or any other that the query gives it."""
    names = [name.lower()]
    for known in names:
        for column in (each for each in tree.find_all(exp.Column) if each.name.lower() == known):
            value: exp.Expr = column
            while isinstance(value.parent, _PASSING_ON):
                value = value.parent
            if isinstance(alias := value.parent, exp.Alias) and alias.alias.lower() not in names:
                names.append(alias.alias.lower())
            if value.parent and (select := value.parent_select):
                order = select.args.get("order")
                keys = order.expressions if order else ()
                yield from (key for key in keys if by_position(key.this, select) is value)
                yield value.parent


def _takes_text(use: exp.Expr) -> bool:
    if isinstance(use, exp.Predicate) and not isinstance(use, _ON_TEXT):
        parts = use.walk(prune=_makes_a_date)
        return any(part.is_string and not _ISO_START.match(part.name) for part in parts)
    return isinstance(use, _ON_TEXT) or _has_a_format(use)


def _takes_a_date(use: exp.Expr) -> bool:
    return _is_sqlites_own(use) or (isinstance(use, _ON_DATES) and not _has_a_format(use))


def _makes_a_date(value: exp.Expr) -> bool:
    """The literals in it, such as '-30 days', are not what the column is compared with."""
    is_iso = isinstance(value, exp.TimeToStr) and value.text("format").startswith("%Y-%m")
    return is_iso or _is_sqlites_own(value) or isinstance(value, _MAKING_A_DATE)


def _is_sqlites_own(call: exp.Expr) -> bool:
    return isinstance(call, exp.Anonymous) and call.name.lower() in _SQLITE_ON_DATES


def _has_a_format(use: exp.Expr) -> bool:
    return isinstance(use, _CONVERSIONS) and bool(use.args.get("format"))

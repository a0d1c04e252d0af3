"""Whether a query's dates were counted from the day it was written, and still hold.

The question may be in any language, so the query's own constants have to tell.
"""

import calendar
import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from sqlglot import exp

from evo_jupyter.evolution.key.scope import means_the_same_days, periods_named, reads_clock
from kernel_tools.signals.freshness import freshness_of
from kernel_tools.sql.query import Query
from kernel_tools.tools.toolbox import Toolbox

_MONTHS = "|".join([*calendar.month_name[1:], *calendar.month_abbr[1:]])
_DATE = re.compile(
    r"(?<!\d)(19|20)\d\d(\d\d){0,2}(?!\d)|^1\d{9}(000)*$|^\d\d?[/.-]\d\d?[/.-]\d\d$"
    rf"|^\W*({_MONTHS}|[QH][1-4])\W*$|^%?-?\d\d-(\d\d|%)$",
    re.IGNORECASE,
)
_CALENDAR_PART = re.compile(
    r"(?<![a-z])(year|quarter|month|week|day|extract|strftime|date_part|period"
    r"|jahr|quartal|monat|woche|année|trimestre|mois|semaine|año|mes|mês|semana)(?![a-z])|[年月週周]",
    re.IGNORECASE,
)
_QUARTER_DAYS = 92
_MIDNIGHT = re.compile(r"[ T](00:00(:00)?|23:59:59)(\.\d+)?$")


class Dating:
    def __init__(
        self, query: Query, question: str, unasked: Sequence[exp.Literal], written: date
    ) -> None:
        self._query, self._question, self._written = query, question, written
        self._literals = [literal.name for literal in unasked if _is_of_the_calendar(literal)]
        bounds = set(_period_bounds(question, written))
        self._is_unexplained = any(
            _MIDNIGHT.sub("", text).strip("%-").lower() not in bounds for text in self._literals
        )

    @property
    def depends_on_the_day(self) -> bool:
        return bool(self._literals) or reads_clock(self._query) or bool(self._periods)

    def holds_on(self, today: date) -> bool:
        if today == self._written:
            return True
        if self._is_unexplained:
            return False
        follows_clock = reads_clock(self._query) and not self._literals
        if follows_clock and today == date.today():
            return True
        is_readable = bool(self._periods) or not reads_clock(self._query)
        return is_readable and means_the_same_days(self._question, self._written, today)

    def newest_records(self, box: Toolbox) -> list[date | None]:
        """A date that the question does not explain may be that of "the latest month"."""
        sources = freshness_of(box, self._query).sources if self._is_unexplained else []
        return [source.as_of for source in sources]

    @property
    def _periods(self) -> Sequence[object]:
        return periods_named(self._question, self._written)


def _is_of_the_calendar(literal: exp.Literal) -> bool:
    if _DATE.search(literal.name):
        return True
    test = literal.find_ancestor(exp.Predicate, exp.Select)
    is_part = literal.name.isdigit() and not literal.find_ancestor(exp.Interval)
    return is_part and isinstance(test, exp.Predicate) and bool(_CALENDAR_PART.search(test.sql()))


def _period_bounds(question: str, today: date) -> Iterator[str]:
    """The ways in which a query may write the periods that the question is known to name."""
    for period in periods_named(question, today):
        if period.weekdays:
            yield from map(str, range(8))
            continue
        yield period.end.isoformat()
        first, last = period.start, period.end - timedelta(1)
        yield from (str(part) for day in (first, last) for part in (day, day.year))
        # The 4 of "month <= 4" is not explained by a year's having a fourth quarter.
        if (last - first).days < _QUARTER_DAYS:
            for day in (first, last):
                quarter = (day.month + 2) // 3
                forms = f"{day:%Y-%m %m %B %b %Y%m %Y%m%d} {day.month} {quarter} q{quarter}"
                yield from forms.lower().split()

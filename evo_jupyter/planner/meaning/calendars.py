"""Dates that a table keeps in parts: a column of years, one of months, and perhaps one of days."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

from evo_jupyter.planner import predicates
from evo_jupyter.planner.periods import MONTHS, Period
from evo_jupyter.planner.plan import NoPlanError, Ref, Test
from evo_jupyter.planner.tables import Tables, words_of
from kernel_tools.signals.days import DAY, period_around
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe


@dataclass(frozen=True)
class Calendar:
    year: Ref
    month: str
    """SQL for a number from 1 to 12."""
    day: str | None
    tables: Tables

    @classmethod
    def beside(cls, year: Ref, tables: Tables) -> Self | None:
        """`sale_year` goes with `sale_month`."""

        def part(*unit: str) -> Ref | None:
            name = {*words_of(year.name), *unit} - {"year"}
            refs = (r for r in tables.fields(year.place) if r != year)
            return next((r for r in refs if set(words_of(r.name)) - {"number"} == name), None)

        month = _month_number(part("month"), tables) if year.numeric else None
        day = part("day") or part("day", "month")
        return cls(year, month, _within(day, 31, tables), tables) if month else None

    @classmethod
    def behind(cls, time: Ref, tables: Tables) -> Self | None:
        """The one whose years and months make up this time."""
        years = () if time.column else tables.event_times(time.place)
        calendars = filter(None, (cls.beside(year, tables) for year in years))
        return next((each for each in calendars if time.sql.count(each.months.sql)), None)

    @property
    def months(self) -> Ref:
        return self._number(with_day=False)

    @cached_property
    def span(self) -> tuple[date, date]:
        """From its first month to its last."""
        number, table = self.months.sql, self.year.place.table
        sql = f"SELECT MIN({number}), MAX({number}) FROM {quoted(table)}"
        ends = probe(sql, [self.tables.box.by_name[table]])
        if not all(ends):
            raise NoPlanError(f"no row of {table} has both a year and a month.", final=True)
        first, last = (date(*divmod(end, 100), 1) for end in ends)
        return first, period_around(last, "month").end - DAY

    def during(self, period: Period, operator: str) -> Test:
        start, end = period.sides(operator)
        with_day = any(day and day.day != 1 for day in (start, end))
        if period.recurs or (with_day and not self.day):
            raise NoPlanError(f"{self.year.place.table} is dated by month, and no more finely.")
        first, last = self.span
        if (start and start > last) or (end and end <= first):
            covered = f"{self.year.place.table} runs from {first} to {last}"
            raise NoPlanError(f"the data does not cover {period}: {covered}.", final=True)
        form = "%Y%m%d" if with_day else "%Y%m"
        return predicates.during(self._number(with_day), period, operator, lambda d: f"{d:{form}}")

    def truncated(self, grain: str) -> Ref:
        if grain == "year":
            return self.year
        if grain not in ("month", "quarter") and not (grain == "day" and self.day):
            raise NoPlanError(
                f"{self.year.place.table} keeps its dates in parts, with no {grain}s."
            )
        month, day = (
            f"'-' || SUBSTRING(CAST(CAST(100 + {number} AS INTEGER) AS TEXT), 2)"
            for number in (self.month, self.day)
        )
        cases = " ".join(f"WHEN {self.month} <= {3 * n} THEN '-Q{n}'" for n in range(1, 5))
        part = {"month": month, "day": f"{month} || {day}", "quarter": f"CASE {cases} END"}[grain]
        sql = f"CAST(CAST({self.year.sql} AS INTEGER) AS TEXT) || {part}"
        return Ref(self.year.place, sql, grain, "time", "text", heading=grain)

    def _number(self, with_day: bool) -> Ref:
        """202403, or 20240315."""
        sql = f"{self.year.sql} * 100 + {self.month}"
        sql = f"({sql}) * 100 + {self.day}" if with_day else sql
        return Ref(self.year.place, sql, "date" if with_day else "month", "time", "integer")


def _month_number(ref: Ref | None, tables: Tables) -> str | None:
    profile = tables.profile(ref) if ref else None
    if not (ref and profile and profile.texts is not None):
        return _within(ref, 12, tables)
    held = {text.strip().lower() for text in profile.texts[:100].to_pylist()}
    if held <= {f"{number:02}" for number in range(1, 13)}:
        return f"CAST({ref.sql} AS INTEGER)"
    cases = " ".join(f"WHEN '{name}' THEN {n}" for name, n in MONTHS.items() if len(name) == 3)
    return (
        f"CASE LOWER(SUBSTRING(TRIM({ref.sql}), 1, 3)) {cases} END" if held <= {*MONTHS} else None
    )


def _within(ref: Ref | None, highest: int, tables: Tables) -> str | None:
    profile = tables.profile(ref) if ref and ref.numeric else None
    fits = profile and 1 <= (profile.low or 0) <= (profile.high or 0) <= highest
    return ref.sql if ref and fits else None

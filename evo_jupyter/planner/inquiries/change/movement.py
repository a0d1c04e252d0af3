"""Takes the words about change out of a question. What is left is for the planner to read."""

import re
from dataclasses import dataclass, field
from typing import cast

from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import PERIOD, Edit, Outline, Part
from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.tables import Tables
from kernel_tools.change.results import Direction
from kernel_tools.signals.days import Unit

_LEAD = (
    rf"(?:\b(?:{phrases.VERSUS}|from|between|since|to|and|with|in|on|for|of|during|over|the"
    r"|it was) +)*"
)
_SELECTS_ROWS = (
    r"^\W*(?:how many|number of|count|which|who|list)\b"
    r"|\baverage (?:\w+ly |annual )?(?:ℚ+ )?(?:growth|change|increase)"
)
_SOME_PERIOD = "this year"
"""Stands in for the period while the planner finds the column that it is about."""


@dataclass(frozen=True)
class Leading:
    """ "Which region grew the most"."""

    descending: bool
    by_percent: bool
    count: int


@dataclass
class Movement:
    subject: str = ""
    is_why: bool = False
    direction: Direction = "change"
    period: Period | None = None
    baseline: Period | None = None
    """What `period` is compared with, if that is named."""
    is_ordered: bool = False
    """The baseline is said to come first: "from December to January"."""
    keeps_baseline: bool = False
    """It is the baseline even if it comes later: "higher in March than in May"."""
    step: Unit | None = None
    """How far back the baseline lies: "year on year"."""
    grain: Unit | None = None
    """Set for a series."""
    is_grain_unsaid: bool = False
    leading: Leading | None = None
    groups: list[str] = field(default_factory=list)

    @property
    def is_within_years(self) -> bool:
        """It names a period or a step that a column of years cannot tell."""
        units = {self.step, None if self.is_grain_unsaid else self.grain} - {None, "year"}
        named = filter(None, (self.period, self.baseline))
        ends = (day for period in named for day in (period.start, period.end))
        return bool(units) or any((day.month, day.day) != (1, 1) for day in ends)


def read_movement(question: str, tables: Tables) -> Movement | None:
    """None for a question that is not about a change over time."""
    outline = Outline(question, tables)
    # After "than" a bare year is taken for a number, unless a period stands before it.
    if than := outline.find(r"(?<=ℙ than )(?=\d{4}\W*$)"):
        outline = Outline(outline.edited([(*than.span(), "in")]), tables)
    return _Reader(outline).read()


class _Reader:
    def __init__(self, outline: Outline) -> None:
        self._outline, self._found = outline, Movement()
        self._edits: list[Edit] = []
        self._periods = outline.of_kind(PERIOD)

    def read(self) -> Movement | None:
        outline, found = self._outline, self._found
        if why := self._take(outline.find(phrases.WHY)):
            found.is_why, found.groups = True, [outline.said(why, "by")] if why["by"] else []
            self._take(outline.find(r"\bcome from\b"))
        is_stepped, is_against = self._take_step(), self._take_the_one_before()
        if is_stepped and is_against:
            return None
        is_against |= self._are_set_against_each_other()
        has_moved = self._take_leading() or self._take_move(is_stepped or is_against)
        if not (has_moved or ((is_stepped or is_against) and not found.is_why)):
            return None
        self._take_grain()
        if not self._take_periods():
            return None
        groups = "".join(f" by {group}" for group in found.groups)
        subject = re.sub(r"^['’]s ", "", outline.edited(self._edits).rstrip("?.! "))
        found.subject = f"{subject}{groups}".strip()
        return found

    def _take(self, match: re.Match[str] | None) -> re.Match[str] | None:
        if match:
            self._edits.append((*match.span(), ""))
            self._periods = [
                p for p in self._periods if p.end <= match.start() or p.start >= match.end()
            ]
        return match

    def _take_step(self) -> bool:
        if match := self._take(re.search(phrases.STEPS, self._outline.text, re.IGNORECASE)):
            unit = match["unit"] or phrases.SHORT_STEPS[match["short"][0].lower()]
            self._found.step = cast(Unit, unit.lower())
        return bool(match)

    def _take_the_one_before(self) -> bool:
        pattern = (
            rf"\b(?:{phrases.VERSUS}|from|over|on|to|with|and) (?:in )?{phrases.THE_ONE_BEFORE}"
        )
        match = re.search(pattern, self._outline.text, re.IGNORECASE)
        says_so = self._outline.find(rf"\b(?:{phrases.VERSUS}|compare)|{phrases.MOVES}|growth")
        if match and says_so:
            self._take(match)
            unit = next(filter(None, match.groups())).lower()
            self._found.step = None if unit == "period" else cast(Unit, unit)
        return bool(match and says_so)

    def _are_set_against_each_other(self) -> bool:
        outline = self._outline
        if len(self._periods) > 1 and self._take(outline.find(r"^\W*(?:please )?compare\b")):
            return True
        against = outline.find_all(rf"\b{phrases.VERSUS} (?:(?:in|on|the|it was) )*(?=ℙ)")
        return any(match.end() == p.start for match in against for p in self._periods)

    def _take_leading(self) -> bool:
        outline = self._outline
        asked = outline.find(rf"^\W*(?:which|what) (?:(\d+) )?(ℕ+|{phrases.UNIT}s?)(?:['’]s)? ")
        most = outline.find(phrases.MOVED_MOST)
        if self._found.is_why or not (asked and most):
            return False
        self._take(asked)
        self._take(most)
        rises, by_percent = most["rise"] or most["up"], most["fast"] or most["rate"]
        self._found.leading = Leading(bool(rises), bool(by_percent), int(asked[1] or 1))
        if re.fullmatch(rf"{phrases.UNIT}s?", asked[2], re.IGNORECASE):
            self._found.grain = cast(Unit, asked[2].lower().removesuffix("s"))
        else:
            self._found.groups.append(outline.said(asked, 2))
        return True

    def _take_move(self, is_compared: bool) -> bool:
        """In "How many staff changed teams?" nothing has moved, so the opening has to fit."""
        outline, is_why = self._outline, self._found.is_why
        opening = outline.find(phrases.ASKS_HOW_IT_MOVED)
        patterns = (
            [] if outline.find(_SELECTS_ROWS) and not (is_compared or is_why) else [phrases.A_MOVE]
        )
        if is_why or opening:
            patterns += [phrases.MOVES, phrases.MOVING]
        if is_compared or (is_why and self._periods):
            patterns.append(phrases.STANDS)
        matches = [match for pattern in patterns for match in outline.find_all(pattern)[-1:]]
        if not (is_compared or is_why or len(self._periods) == 2):
            # Two things differ as well as two periods do.
            matches = [m for m in matches if not re.search("(?i)differ|compar", m[0])]
        if matches:
            start, end = matches[0].span()
            overlapping = (m for m in matches if m.start() < end and start < m.end())
            match = max(overlapping, key=lambda each: len(each[0]))
            self._take(match)
            self._found.direction = phrases.direction_in(match)
        if matches or is_compared:
            self._take(opening)
        return bool(matches)

    def _take_grain(self) -> None:
        if not self._found.is_why and (match := self._take(self._outline.find(phrases.GRAIN))):
            adverb = phrases.ADVERBS[match["adverb"][0].lower()] if match["adverb"] else None
            unit = match["unit"] or adverb or self._found.step
            self._found.grain = cast(Unit, (unit or "month").lower())
            self._found.is_grain_unsaid = not unit

    def _take_periods(self) -> bool:
        """The planner is left with one period, where the first stood."""
        outline, found, parts = self._outline, self._found, self._periods
        masked = outline.masked
        for start, end, _ in self._edits:
            masked = masked[:start] + "_" * (end - start) + masked[end:]
        leads = [re.search(f"{_LEAD}$", masked[: p.start], re.IGNORECASE) for p in parts]
        said = [lead[0].lower() if lead else "" for lead in leads]
        periods = _with_shared_year(parts)
        if len(periods) > 2 or any(period.weekdays for period in periods):
            return False
        if len(periods) == 2:
            found.keeps_baseline = bool(re.search("than|compared|relative", said[1]))
            found.is_ordered = bool(re.search(r"from|between", said[0]))
            found.baseline, found.period = periods[::-1] if found.keeps_baseline else periods
        elif periods and re.search(rf"{phrases.VERSUS}|since|from", said[0]):
            found.baseline = periods[0]
        elif periods:
            found.period = periods[0]
        anchor = found.period or found.baseline
        undated = (part.text for part in parts if part.period == anchor and part.period.any_year)
        stand_in = f"in {next(undated, _SOME_PERIOD)}"
        spans = [(p.start - len(lead), p.end) for p, lead in zip(parts, said, strict=True)]
        end = len(outline.text.rstrip("?.! "))
        for at, span in enumerate(spans or [(end, end)]):
            self._edits.append((*span, "" if at else stand_in))
        return True


def _with_shared_year(parts: list[Part]) -> list[Period]:
    """ "Q1 and Q2 2024", and "Q1 and Q2 in 2024", are both of that year."""
    periods = [part.period for part in parts]
    dated = [period for period in periods if not period.any_year]
    if len(dated) != 1 or len(periods) == 1:
        return periods
    (given,) = dated
    is_only_a_year = len(periods) == 3 and (given.end - given.start).days > 364
    return [
        period.in_year(given.start.year) if period.any_year else period
        for period in periods
        if not (is_only_a_year and period is given)
    ]

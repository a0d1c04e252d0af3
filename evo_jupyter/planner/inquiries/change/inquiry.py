"""Answers a question about change: why, one period against another, or growth step by step."""

from contextlib import suppress
from dataclasses import replace
from typing import get_args

from evo_jupyter.answer import Answer
from evo_jupyter.explained import explained
from evo_jupyter.planner import refusal
from evo_jupyter.planner.inquiries.change import comparison, series, spans
from evo_jupyter.planner.inquiries.change.movement import Leading, Movement, read_movement
from evo_jupyter.planner.inquiries.change.subject import (
    by_date,
    has_part_years,
    measures_of,
    over,
    picks_within_its_period,
    plan_subject,
)
from evo_jupyter.planner.inquiries.query import Planned
from evo_jupyter.planner.plan import NoPlanError, Plan, Ref
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from evo_jupyter.planner.wording import Wording
from evo_jupyter.sentences import spell
from kernel_tools.change.errors import NoDataError, NotComparableError
from kernel_tools.change.periods import MONTHS_IN, earlier_by, name_of, written
from kernel_tools.change.window import Window
from kernel_tools.change.wording import like_for_like
from kernel_tools.signals.days import DAY, Period, Unit, period_around
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.sql.rules import with_required_filters
from kernel_tools.tools.explain_change import ExplainChange
from kernel_tools.tools.toolbox import Result

_STEPS: dict[str, Unit] = {f"{unit} over {unit}": unit for unit in MONTHS_IN}


def answer_change(sentence: Sentence, tables: Tables) -> Answer | None:
    movement = read_movement(sentence.question, tables)
    if movement is None:
        return None
    question = sentence.question
    try:
        planned = plan_subject(movement.subject, tables)
        answer = planned if isinstance(planned, Answer) else _Inquiry(movement, planned).answer()
    except (NoPlanError, NotComparableError) as error:
        if options := getattr(error, "options", None):
            return refusal.ambiguous(question, str(error), options, "Name the one you mean.")
        return refusal.unknown(question, str(error), ["Reword it.", refusal.NAME_A_MODEL])
    except NoDataError as error:
        return refusal.unknown(question, str(error), ["Ask about periods that the data covers."])
    answer.question = question
    return answer


class _Inquiry:
    def __init__(self, movement: Movement, planned: Planned) -> None:
        self._movement, self._planned = movement, planned
        self._tables, self._box = planned.tables, planned.tables.box
        if movement.is_within_years or has_part_years(planned.candidates[0].plan, self._tables):
            self._planned = planned.changed(lambda plan: by_date(plan, self._tables))

    def answer(self) -> Answer:
        """The planner's own answer for one period settles the reading, and passes the checks."""
        grain = self._grain()
        planned = self._latest_year() if self._movement.is_why else self._planned
        planned = self._for_a_series(grain) if grain else planned
        planned = planned.changed(lambda plan: over(plan, self._later(plan, grain), self._tables))
        answer, plan = planned.run(), planned.candidates[0].plan
        if answer.status != "answered":
            return answer
        measures = measures_of(plan)
        groups = tuple(column for column in plan.columns if isinstance(column, Ref))
        if len(measures) != 1 or plan.outer or len(groups) + 1 != len(plan.columns):
            raise NoPlanError("a change is taken of one total, count, average or metric at a time.")
        ranking, leading = plan.ranking, self._movement.leading
        if ranking and (
            ranking.within or ranking.is_percent or leading or grain or self._movement.is_why
        ):
            raise NoPlanError("I cannot tell what is to be ranked in this change.")
        plan = replace(plan, columns=(*groups, *measures), order=(), ranking=None)
        if self._movement.is_why:
            return self._why(answer, plan, groups)
        if grain:
            return self._series(answer, plan, grain)
        top = Leading(ranking.descending, False, ranking.count) if ranking else None
        return self._comparison(answer, plan, top)

    def _latest_year(self) -> Planned:
        """Whoever asks why March was up means the last one."""
        planned, today = self._planned, self._box.today
        starts = [spans.start_of(each.plan) for each in planned.candidates]
        latest = max((start for start in starts if start <= today), default=starts[0])
        pairs = zip(planned.candidates, starts, strict=True)
        return replace(planned, candidates=[each for each, start in pairs if start == latest])

    def _for_a_series(self, grain: Unit) -> Planned:
        """A reading that picks the last day would pick one for the whole series."""
        every = self._planned.candidates
        plain = [each for each in every if not picks_within_its_period(each.plan)]
        if len(plain) < len(every):
            stored = spans.timeline_for(every[0].plan, self._tables).grain
            if not plain or stored != grain:
                raise NoPlanError(
                    f"this is taken each {stored}, and does not add up over a {grain}. "
                    "Ask for its average, or compare two periods."
                )
        return replace(self._planned, candidates=plain)

    def _grain(self) -> Unit | None:
        """Set when the question is about a series, and not about two periods."""
        movement = self._movement
        if movement.is_why:
            return None
        if movement.grain:
            self._set_against_baseline()
            stored = spans.timeline_for(self._planned.candidates[0].plan, self._tables).grain
            return stored if movement.is_grain_unsaid and stored in MONTHS_IN else movement.grain
        if not (movement.period or movement.baseline or movement.step):
            chosen = self._tables.settle(_STEPS)
            if len(chosen) > 1:
                raise NoPlanError("The question does not say over what time.", list(chosen))
            (movement.step,) = chosen.values()
        if not movement.step or (movement.leading and not movement.period):
            return None
        if not movement.period or movement.baseline:
            return movement.step
        period = Period(movement.period.start, movement.period.end)
        return movement.step if earlier_by(period, movement.step).end > period.start else None

    def _set_against_baseline(self) -> None:
        """ "By month in 2024 vs 2023" holds each month against the same month a year earlier."""
        movement, plan = self._movement, self._planned.candidates[0].plan
        if not (movement.period and movement.baseline) or movement.is_ordered or movement.step:
            return
        named = sorted((movement.baseline, movement.period), key=lambda period: period.start)
        earlier, later = (spans.dated(period, plan) for period in named)
        steps = [unit for unit in get_args(Unit) if earlier_by(later, unit) == earlier]
        # In "2024 against last year", last year may be 2024 by the calendar.
        steps = ["year"] if earlier == later else steps
        if not steps:
            raise NoPlanError(
                f"{earlier} and {later} can be compared as wholes, but not {movement.grain} by "
                f"{movement.grain}: they are not one week, month, quarter or year apart."
            )
        movement.period, movement.baseline, movement.step = named[1], None, steps[0]

    def _later(self, plan: Plan, grain: Unit | None) -> Period:
        if grain is None:
            return spans.two_periods(self._movement, plan, self._tables)[1]
        movement, days = self._movement, spans.timeline_for(plan, self._tables).days
        named = [spans.dated(p, plan) for p in (movement.baseline, movement.period) if p]
        start = min((period.start for period in named), default=days[0])
        last = max(p.end for p in named) - DAY if movement.period else days[-1]
        return Period(period_around(start, grain).start, period_around(last, grain).end)

    def _window(self, plan: Plan) -> Window:
        return Window(self._box, self._sql(plan), ONTOLOGY_DIALECT)

    def _sql(self, plan: Plan) -> str:
        return with_required_filters(Statement(plan, self._tables).sql, self._box)[0]

    def _why(self, answer: Answer, plan: Plan, groups: tuple[Ref, ...]) -> Answer:
        movement = self._movement
        before, after = spans.two_periods(movement, plan, self._tables)
        whole = replace(plan, columns=plan.columns[-1:], groups=())
        wording = Wording(whole, self._tables)
        call = ExplainChange(
            sql=self._sql(whole),
            before=written(before),
            expected=movement.direction,
            by=[self._name_of_group(ref) for ref in groups],
            text=wording.subject(),
        )
        answer.reading = f"{wording.reading()}, against {name_of(before)}"
        if not (movement.period or movement.baseline):
            answer.notes.append(f"No period was named, and {name_of(after)} is the last whole one.")
        return explained(answer, self._box, call, ONTOLOGY_DIALECT)

    def _name_of_group(self, ref: Ref) -> str:
        column = ref.column or ref.heading
        is_stored = self._box.by_name[ref.place.table].column_named(column)
        return f"{ref.place.table}.{column}" if is_stored else ref.name

    def _comparison(self, answer: Answer, plan: Plan, top: Leading | None) -> Answer:
        periods = spans.two_periods(self._movement, plan, self._tables)
        window, leading = self._window(plan), self._movement.leading
        gaps = [gap for period in periods[::-1] for gap in window.gaps_in(period)]
        groups = Statement(plan, self._tables).names[:-1]
        names = [name_of(period) for period in periods]
        key = self._key() if leading else "later" if top else f"ABS({comparison.CHANGE}) DESC"
        if gaps and not groups and (stretch := window.same_stretch(periods[0])):
            gaps.append(
                like_for_like(stretch, spell(window.run(window.over(stretch)).frame.iloc[0, 0]))
            )
        sides = [window.over(period) for period in periods]
        result = window.run(comparison.comparison_query(sides, groups, names, leading or top, key))
        wording = Wording(plan, self._tables)
        answer.reading = f"{wording.reading()}, against {names[0]}"
        return self._told(answer, result, wording.subject(), gaps, names)

    def _series(self, answer: Answer, plan: Plan, grain: Unit) -> Answer:
        step, leading = self._movement.step or grain, self._movement.leading
        lag = series.lag_of(grain, step)
        window = self._window(series.stepped(plan, grain, self._tables))
        window.gaps_in(window.period)
        days, shown = window.timeline.days, window.period
        reach = Period(period_around(days[0], grain).start, period_around(days[-1], grain).end)
        shown, wide = shown & reach, Period(earlier_by(shown, step).start, shown.end) & reach
        ends = (period_around(day, grain) for day in (shown.end - DAY, wide.start))
        gaps: dict[Period, list[str]] = {}
        for period in ends:
            with suppress(NoDataError):
                gaps[period] = window.gaps_in(period)
        for period in [period for period in gaps if leading and gaps[period]]:
            # A month that has only begun would always be the biggest drop.
            rest = Period(end=period.start) if period.end == shown.end else Period(period.end)
            shown, wide = shown & rest, wide & rest
            gaps[period].append("It is left out.")
        names = [grain, *Statement(plan, self._tables).names]
        sides = window.over(wide), window.over(shown)
        result = window.run(series.series_query(*sides, names, lag, leading, self._key()))
        if len(result.frame) > 1 and result.frame["change"].isna().all():
            raise NoDataError(f"No {grain} has records a {step} earlier. Name two to compare.")
        wording = Wording(plan, self._tables)
        answer.reading = f"{wording.reading()}, each {grain} against a {step} earlier"
        said = [gap for each in gaps.values() for gap in each]
        return self._told(answer, result, f"{wording.subject()}, {step} over {step}", said, None)

    def _key(self) -> str:
        leading = self._movement.leading
        return comparison.PERCENT if leading and leading.by_percent else comparison.CHANGE

    def _told(
        self, answer: Answer, result: Result, subject: str, gaps: list[str], names: list[str] | None
    ) -> Answer:
        sentence = comparison.describe(subject, result.frame, names, bool(self._movement.leading))
        answer.text = " ".join([sentence, *gaps])
        answer.df, answer.sql = result.frame, result.query.sql
        return answer

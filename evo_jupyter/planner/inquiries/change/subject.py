"""Plans what a question about change measures, over one period."""

from dataclasses import replace

from evo_jupyter.answer import Answer
from evo_jupyter.planner import predicates
from evo_jupyter.planner.inquiries.outline import NOUN, QUANTITY, Outline
from evo_jupyter.planner.inquiries.query import Planned, plan_query
from evo_jupyter.planner.meaning.calendars import Calendar
from evo_jupyter.planner.periods import Period as NamedPeriod
from evo_jupyter.planner.plan import Condition, Measure, NoPlanError, Plan, Ref, Test, tests_in
from evo_jupyter.planner.tables import Tables, is_additive, words_of
from evo_jupyter.planner.tokens import tokenize
from kernel_tools.ontology.records import Term
from kernel_tools.signals.days import Period
from kernel_tools.signals.events import dating_of

_TAKINGS = frozenset({"revenue", "sale", "turnover", "amount"})
_MAX_OPTIONS = 6
_GROUPED = r"\b(?:by|per|each) ℕ+(?:(?:,| and) ℕ+)*"


def plan_subject(subject: str, tables: Tables) -> Planned | Answer:
    """The Answer is a refusal. "Orders" are counted here, where elsewhere they are listed."""
    outline = Outline(subject, tables)
    if not outline.unplaced and not _names_a_measure(outline):
        subject = f"{_one_of(_usual_measures(tables), tables)} {_without_opening(outline)}"
    planned = plan_query(tokenize(subject), tables)
    if isinstance(planned, Answer):
        return planned
    plan = planned.candidates[0].plan
    if not measures_of(plan) and not plan.ranking:
        ways = _ways_to_total(plan, outline)
        subject = f"{ways[_one_of(list(ways), tables)]} {_without_opening(outline)}"
        return plan_query(tokenize(subject), tables)
    return planned


def measures_of(plan: Plan) -> list[Measure]:
    return [column for column in plan.columns if isinstance(column, Measure)]


def time_test(plan: Plan) -> Test:
    tests = [test for test in plan.conditions if isinstance(test, Test) and test.period]
    if len(tests) != 1 or tests[0].negated or not isinstance(tests[0].subject, Ref):
        raise NoPlanError("I cannot tell which date the change is over.")
    return tests[0]


def time_of(plan: Plan) -> Ref:
    subject = time_test(plan).subject
    assert isinstance(subject, Ref)
    return subject


def over(plan: Plan, period: Period, tables: Tables) -> Plan:
    time, named = time_of(plan), NamedPeriod(period.start, period.end)
    calendar = Calendar.behind(time, tables)
    test = calendar.during(named, "") if calendar else predicates.during(time, named)
    if calendar and test.subject != calendar.months:
        raise NoPlanError(f"{time.place.table} keeps its dates in parts. Compare whole months.")
    return _retimed(plan, time_test(plan), test)


def picks_within_its_period(plan: Plan) -> bool:
    """As one does that takes a level on the period's last day."""
    inner = (test.inner for test in tests_in(*plan.conditions) if test.inner)
    return any(time_test(plan) in each.conditions for each in inner)


def _retimed(plan: Plan, old: Test, new: Test) -> Plan:
    def moved(condition: Condition) -> Condition:
        if isinstance(condition, Test) and condition.inner:
            return replace(condition, inner=_retimed(condition.inner, old, new))
        return new if condition == old else condition

    return replace(plan, conditions=tuple(map(moved, plan.conditions)))


def has_part_years(plan: Plan, tables: Tables) -> bool:
    """Only its column of months can tell that the first or last year is incomplete."""
    calendar = Calendar.beside(time_of(plan), tables)
    return calendar is not None and [day.month for day in calendar.span] != [1, 12]


def by_date(plan: Plan, tables: Tables) -> Plan:
    """Where the planner chose a column of years, by the dates or months that stand beside it."""
    old, time = time_test(plan), time_of(plan)
    table = tables.box.by_name[time.place.table]
    dating = dating_of(tables.box, table) if time.numeric else None
    dates = [
        ref
        for ref in tables.fields(time.place)
        if dating and dating.table is table and ref.column == dating.column and not ref.numeric
    ]
    if not dates and (calendar := Calendar.beside(time, tables)):
        return _retimed(plan, old, replace(old, subject=calendar.months))
    if not (dates and old.period):
        return plan
    return _retimed(plan, old, predicates.during(dates[0], old.period))


def _names_a_measure(outline: Outline) -> bool:
    groups = [match.span() for match in outline.find_all(_GROUPED)]
    grouped = [part for span in groups for part in outline.of_kind(NOUN, span)]
    return bool(outline.find(r"\b(?:how many|number|count)\b")) or any(
        part not in grouped for part in outline.of_kind(NOUN + QUANTITY)
    )


def _without_opening(outline: Outline) -> str:
    opening = outline.find(r"^\W*(?:(?:what|is|was|are|were|show|me|the|our|we|there|it)\b\s*)*")
    return outline.text[opening.end() :] if opening else outline.text


def _usual_measures(tables: Tables) -> list[str]:
    """For "compare Q1 and Q2": the takings, if they are plain to see, or else every amount."""
    box = tables.box
    dated = [place for place in tables.places if dating_of(box, box.by_name[place.table])]
    metrics = [term.name for term in box.ontology.all(Term) if term.kind == "metric"]
    figures = [ref for place in dated for ref in tables.fields(place) if ref.kind == "measure"]
    amounts = [ref.name for ref in figures if is_additive(ref)]
    names = list(dict.fromkeys([*metrics, *amounts]))
    takings = [name for name in names if _TAKINGS.issuperset(words_of(name))]
    counts = [f"number of {tables.noun(place, many=True)}" for place in dated]
    levels = [f"average {ref.name}" for ref in figures]
    return takings if len(takings) == 1 else names or [*counts, *levels]


def _ways_to_total(plan: Plan, outline: Outline) -> dict[str, str]:
    """Each as an option to choose, with the words that make the planner read it so."""
    quantities = [part.item for part in outline.of_kind(QUANTITY)]
    shown = [item.ref for item in quantities if item.value in plan.columns]
    if not shown or not outline.find(r"^[^ℕ]*ℚ|^[^ℕ]*ℕ+ ℚ"):
        return {"count": "number of"}
    additive, name = is_additive(shown[0]), shown[0].name
    total, average = {f"total {name}": "sum of"}, {f"average {name}": "average"}
    return total | average if additive is None else total if additive else average


def _one_of(options: list[str], tables: Tables) -> str:
    settled = list(tables.settle(dict.fromkeys(options[:_MAX_OPTIONS])))
    if len(settled) != 1:
        raise NoPlanError("The question does not say which figure to compare.", settled)
    return settled[0]

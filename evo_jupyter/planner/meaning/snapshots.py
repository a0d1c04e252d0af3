"""A level, such as a population, does not add up over the times at which it was taken."""

from collections.abc import Iterator

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Measure, Plan, Ref, tests_in
from evo_jupyter.planner.tables import Tables, words_of

_FULL_ENOUGH = 0.8


def latest_or_all_times(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Where each shop has a row a day, the total stock may well be that of the last day."""
    yield clauses
    level = next(filter(None, map(_level_in, [*clauses.measures, clauses.rank])), None)
    is_by_time = any(noun.tag == "field" and noun.ref.kind == "time" for noun in clauses.nouns)
    for time in tables.event_times(level.place) if level and not is_by_time else ():
        if _dates_snapshots(time, tables):
            conditions = (item.condition for item in clauses.conditions if item.condition)
            within = tuple(c for c in conditions if all(t.subject == time for t in tests_in(c)))
            last = Plan(time.place, (Measure("max", time.place, time),), conditions=within)
            latest = Item("condition", 0, 0, condition=predicates.against(time, "=", last))
            yield clauses.plus("conditions", latest)


def _level_in(item: Item | None) -> Ref | None:
    if item is None:
        return None
    value = item.value
    is_total = value.function == "sum" if isinstance(value, Measure) else item.has(Mark.SUMMED)
    ref = value.ref if isinstance(value, Measure) else value
    is_level = isinstance(ref, Ref) and not lexicon.LEVELS.isdisjoint(words_of(ref.name))
    return ref if isinstance(ref, Ref) and is_total and is_level else None


def _dates_snapshots(time: Ref, tables: Tables) -> bool:
    """Nearly every value of some other column has one row at each time."""
    times = tables.profile(time)
    others = (ref for ref in tables.fields(time.place) if ref.kind in ("dimension", "key"))
    if times is None or times.distinct < 2:
        return False
    counts = (profile.distinct for ref in others if (profile := tables.profile(ref)))
    rows_each_time = times.filled / times.distinct
    return any(_FULL_ENOUGH * count <= rows_each_time <= count for count in counts if count > 1)

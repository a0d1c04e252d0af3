"""From clauses to plans. Several plans mean that the words have several fair readings."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.meaning import counts, times, totals
from evo_jupyter.planner.meaning.assemble import Assembler
from evo_jupyter.planner.meaning.coherence import coherent
from evo_jupyter.planner.meaning.parts import together, ways_to_part
from evo_jupyter.planner.meaning.request import settle_request
from evo_jupyter.planner.meaning.roles import share_roles
from evo_jupyter.planner.meaning.selections import ranking_as_a_condition
from evo_jupyter.planner.meaning.shares import share_of_a_whole
from evo_jupyter.planner.meaning.snapshots import latest_or_all_times
from evo_jupyter.planner.meaning.spellings import one_spelling
from evo_jupyter.planner.meaning.top import gather_ranking
from evo_jupyter.planner.plan import Plan
from evo_jupyter.planner.tables import Tables

Pass = Callable[[Clauses, Tables], Iterator[Clauses]]
"""Says something that the question leaves unsaid, once for each way of saying it."""

_WHAT_IS_MEASURED: Sequence[Pass] = (
    share_roles,
    share_of_a_whole,
    gather_ranking,
    counts.rows_per_group,
    counts.different_per_group,
    counts.unnamed_count,
    counts.how_often,
    counts.frequency,
    totals.on_average,
    totals.bare_quantities,
    totals.side_by_side,
)
_OVER_WHICH_ROWS: Sequence[Pass] = (
    times.date_by_events,
    times.date_grains,
    times.months_with_their_years,
    settle_request,
    counts.units_sold,
    counts.rows_or_tallies,
    totals.totals_per_owner,
    totals.running_totals,
    coherent,
    one_spelling,
    times.date_periods,
    latest_or_all_times,
    ranking_as_a_condition,
)


def interpret(clauses: Clauses, tables: Tables) -> list[Plan]:
    return [
        together(*plans)
        for reading in _spelt_out(clauses, _WHAT_IS_MEASURED, tables)
        for parts in ways_to_part(reading, tables)
        for plans in product(*(_plans(part, tables) for part in parts))
    ]


def _plans(part: Clauses, tables: Tables) -> list[Plan]:
    readings = _spelt_out(part, _OVER_WHICH_ROWS, tables)
    return [plan for reading in readings for plan in Assembler(reading, tables).plans()]


def _spelt_out(clauses: Clauses, passes: Sequence[Pass], tables: Tables) -> list[Clauses]:
    readings = [clauses]
    for spell_out in passes:
        readings = [after for before in readings for after in spell_out(before, tables)]
    return readings

"""From clauses to plans. Several plans mean that the words have several fair readings."""

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.meaning import counts, times, totals
from evo_jupyter.planner.meaning.assemble import Assembler
from evo_jupyter.planner.meaning.coherence import coherent
from evo_jupyter.planner.meaning.request import settle_request
from evo_jupyter.planner.meaning.roles import share_roles
from evo_jupyter.planner.meaning.selections import ranking_as_a_condition
from evo_jupyter.planner.meaning.shares import share_of_a_whole
from evo_jupyter.planner.meaning.spellings import one_spelling
from evo_jupyter.planner.meaning.top import gather_ranking
from evo_jupyter.planner.plan import Plan
from evo_jupyter.planner.tables import Tables

# Each pass says something that the question leaves unsaid, once for each way of saying it.
_PASSES = (
    share_roles,
    share_of_a_whole,
    gather_ranking,
    counts.rows_per_group,
    counts.unnamed_count,
    counts.how_often,
    counts.frequency,
    totals.on_average,
    totals.bare_quantities,
    totals.side_by_side,
    times.date_grains,
    settle_request,
    counts.units_sold,
    counts.rows_or_tallies,
    totals.totals_per_owner,
    coherent,
    one_spelling,
    times.date_periods,
    ranking_as_a_condition,
)


def interpret(clauses: Clauses, tables: Tables) -> list[Plan]:
    readings = [clauses]
    for spell_out in _PASSES:
        readings = [after for before in readings for after in spell_out(before, tables)]
    return [plan for reading in readings for plan in Assembler(reading, tables).plans()]

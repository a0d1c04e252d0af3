"""Merges a question's items by the rules, then sorts them by the part that they play."""

from evo_jupyter.planner.grammar.alternatives import ALTERNATIVES
from evo_jupyter.planner.grammar.bounds import BOUNDS
from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.grammar.comparisons import COMPARISONS
from evo_jupyter.planner.grammar.conditions import CONDITIONS, ENTITY_CONDITIONS
from evo_jupyter.planner.grammar.contents import CONTENTS
from evo_jupyter.planner.grammar.formulas import FORMULAS, SIDES
from evo_jupyter.planner.grammar.measures import MEASURES
from evo_jupyter.planner.grammar.nouns import NOUNS
from evo_jupyter.planner.grammar.peers import PEERS
from evo_jupyter.planner.grammar.quantities import in_stated_units
from evo_jupyter.planner.grammar.ranking import RANKING, with_sorting_last
from evo_jupyter.planner.grammar.sorter import Sorter
from evo_jupyter.planner.grammar.values import VALUES
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence

_RULES = (
    PEERS,
    NOUNS,
    SIDES,
    VALUES,
    BOUNDS,
    ENTITY_CONDITIONS,
    MEASURES,
    FORMULAS,
    CONDITIONS,
    COMPARISONS,
    CONTENTS,
    ALTERNATIVES,
    RANKING,
)


def parse(items: list[Item], sentence: Sentence, tables: Tables) -> Clauses:
    items = with_sorting_last(in_stated_units(items, tables))
    for rules in _RULES:
        items = rules.apply(items, tables)
    return Sorter(items, sentence, tables).sort()

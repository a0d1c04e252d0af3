"""Holds the built-in planner to the options that the user chose."""

import calendar
import re
from collections.abc import Sequence
from typing import Any, cast

from evo_jupyter.planner.choice import Candidate, likeliest_plans
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from evo_jupyter.planner.wording import Wording
from kernel_tools.ontology.records import Relation
from kernel_tools.ontology.store import Ontology

_DAY = rf"\d{{4}}(-\d\d-\d\d)?|({'|'.join(calendar.month_name[1:])}) \d{{4}}"
_PERIOD = re.compile(rf"\b({_DAY})( to ({_DAY}))?\b")


def chosen_plans(
    sentence: Sentence, items: list[Item], tables: Tables, choices: Sequence[str]
) -> list[Candidate]:
    """The likeliest plans, less those that the choices rule out."""
    try:
        candidates = likeliest_plans(sentence, items, tables)
    except NoPlanError as error:
        chosen = next((choice for choice in choices if choice in error.options), None)
        if chosen is None:
            raise
        passed_over = [option for option in error.options if option != chosen]
        tables.ontology = cast(Ontology, _WithoutWays(tables.ontology, passed_over))
        return chosen_plans(sentence, items, tables, [c for c in choices if c != chosen])
    return _of_chosen_reading(candidates, tables, choices) if choices else candidates


def _of_chosen_reading(
    candidates: list[Candidate], tables: Tables, choices: Sequence[str]
) -> list[Candidate]:
    readings = [(Wording(each.plan, tables).reading(), each) for each in candidates]
    if same := [each for reading, each in readings if reading in choices]:
        return same[:1]
    # A reading spells out "last month", and the choice outlives that month.
    undated = {_PERIOD.sub("", choice) for choice in choices}
    alike = [each for reading, each in readings if _PERIOD.sub("", reading) in undated]
    return alike if len(alike) == 1 else candidates


class _WithoutWays:
    """The ontology, but for some ways of joining two tables."""

    def __init__(self, ontology: Ontology, ways: Sequence[str]) -> None:
        self._ontology, self._ways = ontology, ways

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ontology, name)

    def join_paths(self, start: str, end: str) -> list[list[Relation]]:
        return [path for path in self._ontology.join_paths(start, end) if self._is_open(path)]

    def _is_open(self, path: Sequence[Relation]) -> bool:
        joins = [str(relation.join) for relation in path if relation.join]
        return not any(" and ".join(way) in self._ways for way in (joins, joins[::-1]))

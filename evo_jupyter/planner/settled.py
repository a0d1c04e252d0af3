"""Holds the planner to the reading that the user chose for an ambiguous question."""

import calendar
import re

from evo_jupyter.planner.choice import Candidate
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.wording import Wording

_DAY = rf"\d{{4}}(-\d\d-\d\d)?|({'|'.join(calendar.month_name[1:])}) \d{{4}}"
_PERIOD = re.compile(rf"\b({_DAY})( to ({_DAY}))?\b")


def as_settled(candidates: list[Candidate], tables: Tables) -> list[Candidate]:
    choices = tables.choices
    if not choices:
        return candidates
    readings = [(Wording(each.plan, tables).reading(), each) for each in candidates]
    if same := [each for reading, each in readings if reading in choices]:
        return same[:1]
    # A reading spells out "last month", and the choice outlives that month.
    undated = {_PERIOD.sub("", choice) for choice in choices}
    alike = [each for reading, each in readings if _PERIOD.sub("", reading) in undated]
    return alike if len(alike) == 1 else candidates

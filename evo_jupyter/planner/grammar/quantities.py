"""Turns a number in the question's unit into one in the column's."""

import re

from evo_jupyter.planner.items import Item
from evo_jupyter.planner.plan import Measure, NoPlanError, Ref, Value
from evo_jupyter.planner.tables import Tables, words_of
from kernel_tools.units import (
    CURRENCIES,
    MAGNITUDES,
    UNITS,
    Unit,
    magnitude_in,
    unit_in,
    unit_named,
)
from kernel_tools.words import name_words, plural, singular, word_set, words

_PERCENTAGES = word_set("percent percentage rate share discount")
_IN_MAGNITUDES = re.compile(rf"\bin ({'|'.join(MAGNITUDES)})s\b")


def as_stored(number: float, unit: str, subject: Value, tables: Tables) -> float:
    if isinstance(subject, Measure) and subject.function in ("share", "portion", "percent"):
        unit = "" if unit == "percent" else unit
    ref = subject.ref if isinstance(subject, Measure) else subject
    if not isinstance(ref, Ref):
        if unit not in ("", "time"):
            raise NoPlanError(f"nothing says that that is measured in {plural(unit)}.")
        return number
    scaled = number * _scale(unit, ref, tables) / _magnitude(number, ref, tables)
    if scaled == number:
        return number
    return int(scaled) if (scaled := float(f"{scaled:.12g}")).is_integer() else scaled


def without_stated_units(items: list[Item], tables: Tables) -> list[Item]:
    """ "In kg" adds nothing, where a quantity of the question is stored in them."""
    values = (item.value for item in items)
    refs = [value for value in values if isinstance(value, Ref)]

    def is_stated(word: str) -> bool:
        size = MAGNITUDES.get(singular(word))
        return any(unit_named(word) in _units(r, tables) or size == _size(r, tables) for r in refs)

    return [item for item in items if not (item.tag == "in_unit" and is_stated(item.meaning))]


def _units(ref: Ref, tables: Tables) -> set[Unit]:
    """The one in its name, or else those that its description speaks of."""
    if unit := unit_in(name_words(ref.column or "")) or unit_in(name_words(ref.name)):
        return {unit}
    described = (unit_named(word) for word in words(tables.description(ref)) if len(word) > 1)
    return set(filter(None, described))


def _scale(unit: str, ref: Ref, tables: Tables) -> float:
    name, asked, stored = set(words_of(ref.name)), unit_named(unit), _units(ref, tables)
    if not unit or asked in stored or (unit in ("old", "year") and "age" in name):
        return 1
    alike = [each for each in stored if asked and each.quantity == asked.quantity]
    if asked and len(alike) == 1:
        return asked.size / alike[0].size
    if asked in CURRENCIES and not stored & CURRENCIES and "cent" not in name:
        return 1
    if asked == UNITS["percent"] and name & _PERCENTAGES and (profile := tables.profile(ref)):
        return 0.01 if (profile.high or 0) <= 1 else 1
    if unit in name and not asked:
        return 1
    raise NoPlanError(f"nothing says that {ref.name} is measured in {plural(unit)}.")


def _magnitude(number: float, ref: Ref, tables: Tables) -> int:
    """In `budget_in_millions`, "above 5 million" is above 5, and so is "above 5"."""
    size, profile = _size(ref, tables), tables.profile(ref)
    return size if profile and abs(number) >= max(size / 10, profile.high or 0) else 1


def _size(ref: Ref, tables: Tables) -> int:
    described = _IN_MAGNITUDES.search(tables.description(ref).lower())
    return MAGNITUDES[described[1]] if described else magnitude_in(name_words(ref.column or ""))

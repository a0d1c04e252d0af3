"""Converts between the question's unit and the column's."""

import re

from evo_jupyter.planner.items import Item
from evo_jupyter.planner.lexicon import PERCENTAGES, QUALITIES
from evo_jupyter.planner.plan import Measure, NoPlanError, Ref, Value
from evo_jupyter.planner.tables import Tables, unit_of, words_of
from kernel_tools.units import (
    CURRENCIES,
    MAGNITUDES,
    UNITS,
    Unit,
    magnitude_in,
    unit_named,
    without_unit,
)
from kernel_tools.words import name_words, plural, singular, spoken, words

_IN_MAGNITUDES = re.compile(rf"\bin ({'|'.join(MAGNITUDES)})s\b")


def as_stored(number: float, unit: str, subject: Value, tables: Tables) -> float:
    if isinstance(subject, Measure) and subject.function in ("share", "portion", "percent"):
        unit = "" if unit == "percent" else unit
    ref = subject.ref if isinstance(subject, Measure) else subject
    if not isinstance(ref, Ref):
        if unit not in ("", "time"):
            raise NoPlanError(f"a count is not measured in {plural(unit)}.")
        return number
    scaled = number * _scale(number, unit, ref, tables) / _magnitude(number, ref, tables)
    if scaled == number:
        return number
    return int(scaled) if (scaled := float(f"{scaled:.12g}")).is_integer() else scaled


def in_one_unit(number: Item, unit: str) -> float | None:
    """For the first half of "between 30 minutes and 2 hours"."""
    if number.number is None or number.unit in ("", unit):
        return number.number
    own, other = unit_named(number.unit), unit_named(unit)
    if not (own and other and own.quantity == other.quantity):
        raise NoPlanError(f"{plural(number.unit)} cannot be converted to {plural(unit)}.")
    return number.number * own.size / other.size


def in_stated_units(items: list[Item], tables: Tables) -> list[Item]:
    """ "In kg" adds nothing to a quantity that is stored so, and converts one in grams."""
    for said in [item for item in items if item.tag == "in_unit"]:
        unit, size = unit_named(said.meaning), MAGNITUDES.get(singular(said.meaning))
        fields = [item for item in items if isinstance(item.value, Ref)]
        if any(unit in units_of(i.ref, tables) or size == _size(i.ref, tables) for i in fields):
            items = [item for item in items if item is not said]
        elif unit and (alike := [item for item in fields if can_be_in(unit, item.ref, tables)]):
            converted = {i: i.but(value=_converted(i.ref, said.meaning, tables)) for i in alike}
            items = [converted.get(item, item) for item in items if item is not said]
    return items


def can_be_in(unit: Unit, ref: Ref, tables: Tables) -> bool:
    stored = units_of(ref, tables) if ref.kind == "measure" else ()
    return [each.quantity for each in stored] == [unit.quantity]


def _converted(ref: Ref, unit: str, tables: Tables) -> Ref:
    asked, (stored,) = unit_named(unit), units_of(ref, tables)
    assert asked is not None
    factor = stored.size / asked.size
    scaling = f"* {factor:.12g}" if factor > 1 else f"/ {1 / factor:.12g}"
    name = ref.name.removeprefix(f"{ref.unit}s elapsed ")
    name = f"time elapsed {name}" if ref.unit else spoken(without_unit(name_words(name)))
    sql, heading = f"CAST({ref.sql} AS DOUBLE) {scaling}", unit if ref.unit else ""
    return Ref(ref.place, sql, f"{name} in {unit}", "measure", "number", None, heading, unit)


def units_of(ref: Ref, tables: Tables) -> set[Unit]:
    """The one in its name, or else those that its description speaks of."""
    if unit := unit_of(ref):
        return {unit}
    described = (unit_named(word) for word in words(tables.description(ref)) if len(word) > 1)
    return set(filter(None, described))


def _scale(number: float, unit: str, ref: Ref, tables: Tables) -> float:
    name, asked, stored = set(words_of(ref.name)), unit_named(unit), units_of(ref, tables)
    if unit == "pound" and (name & QUALITIES["weight"] or can_be_in(UNITS["lb"], ref, tables)):
        asked = UNITS["lb"]
    # Even `churn_pct` may hold fractions, which "above 10%" would never reach.
    is_percentage = number > 1 if asked in stored else name & PERCENTAGES
    if asked == UNITS["percent"] and is_percentage and (profile := tables.profile(ref)):
        return 0.01 if (profile.high or 0) <= 1 else 1
    if not unit or asked in stored or (unit in ("old", "year") and "age" in name):
        return 1
    alike = [each for each in stored if asked and each.quantity == asked.quantity]
    if asked and len(alike) == 1:
        return asked.size / alike[0].size
    if asked in CURRENCIES and not unit_of(ref) and not stored & CURRENCIES and "cent" not in name:
        return 1
    if unit in name and not asked:
        return 1
    reason = f"nothing says that {ref.name} is measured in {plural(unit)}."
    raise NoPlanError(f"{reason} Give the number in the column's own unit, with no unit named.")


def _magnitude(number: float, ref: Ref, tables: Tables) -> int:
    """In `budget_in_millions`, "above 5 million" is above 5, and so is "above 5"."""
    size, profile = _size(ref, tables), tables.profile(ref)
    return size if profile and abs(number) >= max(size / 10, profile.high or 0) else 1


def _size(ref: Ref, tables: Tables) -> int:
    described = _IN_MAGNITUDES.search(tables.description(ref).lower())
    return MAGNITUDES[described[1]] if described else magnitude_in(name_words(ref.column or ""))

"""Units of measurement, as questions say them and as the names of columns end in them."""

from typing import NamedTuple

from kernel_tools.words import Words, singular, word_set


class Unit(NamedTuple):
    quantity: str
    size: float
    """In the quantity's basic unit."""


_SIZES: dict[str, dict[str, float]] = {
    "length": {
        "mm millimeter millimetre": 0.001,
        "cm centimeter centimetre": 0.01,
        "m meter metre": 1,
        "km kilometer kilometre": 1000,
        "inch": 0.0254,
        "ft foot feet": 0.3048,
        "mi mile": 1609.344,
    },
    "weight": {
        "mg": 0.001,
        "g gram": 1,
        "kg kilo kilogram": 1000,
        "oz ounce": 28.349523125,
        "lb": 453.59237,
        "tonne": 1e6,
    },
    "duration": {
        "ms millisecond": 0.001,
        "s sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": 86_400,
        "week": 604_800,
    },
    "months": {"month": 1, "yr year": 12},
    "area": {"sqm m2": 1, "sqft": 0.092903, "km2 sqkm": 1e6, "acre": 4046.86, "ha hectare": 1e4},
    "speed": {"kph kmh": 1, "mph": 1.609344},
    "power": {"watt": 0.001, "kw kilowatt": 1, "mw megawatt": 1000, "gw gigawatt": 1e6},
    "energy": {"kwh": 1, "mwh": 1000, "gwh": 1e6},
    "volume": {"ml": 0.001, "liter litre": 1},
    "celsius": {"c celsius": 1},
    "fahrenheit": {"f fahrenheit": 1},
    "percent": {"% pct percent": 1},
    # Each is a quantity of its own, since no fixed rate converts it.
    **{
        listing: {listing: 1}
        for listing in ("usd dollar", "eur euro", "gbp pound", "cny yuan", "kb", "mb", "gb")
    },
}
UNITS = {
    spelling: Unit(quantity, size)
    for quantity, sizes in _SIZES.items()
    for listing, size in sizes.items()
    for spelling in listing.split()
}
CURRENCIES = frozenset(UNITS[code] for code in ("usd", "eur", "gbp", "cny"))
CURRENCY_SIGNS = {"$": "dollar", "€": "euro", "£": "gbp"}
MAGNITUDES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}

_SHORT_MAGNITUDES = {"k": 10**3, "m": 10**6, "mn": 10**6, "bn": 10**9}
_TIMED = word_set("time duration delay length runtime wait elapsed")
_ONLY_AFTER = {
    "m": word_set(
        "length height width depth distance elevation altitude diameter radius span len dist elev"
    ),
    "c": word_set("temperature point"),
    "f": word_set("temperature point"),
    "min": _TIMED,
    "s": _TIMED,
    "h": _TIMED,
    **dict.fromkeys(("second", "minute", "hour", "day", "week", "month", "year", "yr"), _TIMED),
}
"""`length_m` is in metres and `sales_m` is not. `birth_year` is no number of years."""


def unit_named(word: str) -> Unit | None:
    return UNITS.get(word) or UNITS.get(singular(word))


def unit_in(name: Words) -> Unit | None:
    """The unit that a column's name ends in, or else holds: `length_m`, `hours_played`."""
    for word in reversed(name):
        if (unit := unit_named(word)) and not _ONLY_AFTER.get(word, {word}).isdisjoint(name):
            return unit
    return None


def magnitude_in(name: Words) -> int:
    """What one stands for in `budget_in_billions` or `sales_k`."""
    *before, last = [w for w in name if unit_named(w) not in CURRENCIES] or [""]
    is_short = before and unit_in(name) in (None, *CURRENCIES)
    return MAGNITUDES.get(singular(last)) or (_SHORT_MAGNITUDES.get(last, 1) if is_short else 1)


def without_unit(name: Words) -> Words:
    """`price_in_euros` is a price."""
    ends_in_unit = name and unit_named(name[-1]) and unit_in(name) == unit_named(name[-1])
    core = name[:-1] if ends_in_unit or magnitude_in(name) > 1 else name
    core = core[:-1] if core != name and core[-1:] == ("in",) else core
    if core == name or "per" in core or set(core) <= {"number", "no", "of", "total", "count"}:
        return name
    return without_unit(core)

"""Rules that gather "at least 5" or "between March and May" before another claims a part."""

from evo_jupyter.planner.grammar.quantities import in_one_unit
from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import Item, Mark, is_time_of_day
from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables
from kernel_tools.words import singular

BOUNDS = Rules()


@BOUNDS.on("number unit")
def number_with_unit(tables: Tables, number: Item, unit: Item) -> Rewritten:
    """5 minutes"""
    return number.through(unit, unit=singular(unit.meaning.replace("%", "percent")))


@BOUNDS.on("between number &number")
def between_numbers(tables: Tables, word: Item, low: Item, high: Item) -> Rewritten:
    """between 5 and 10"""
    if high.led_by("and", "to"):
        unit = high.unit or low.unit
        least = in_one_unit(low, unit)
        return word.through(
            high, "bound", meaning="between", number=least, upper=high.number, unit=unit
        )
    return None


@BOUNDS.on("number number")
def from_one_number_to_another(tables: Tables, low: Item, high: Item) -> Rewritten:
    """from 5 to 10"""
    return between_numbers(tables, low, low, high) if high.lead == {"to"} else None


@BOUNDS.on("compare|since number")
def beyond_a_number(tables: Tables, word: Item, number: Item) -> Rewritten:
    """more than 5"""
    about = frozenset({"time"}) if word.tag == "since" else word.about
    return word.through(number, "bound", number=number.number, unit=number.unit, about=about)


@BOUNDS.on("number or_beyond")
def a_number_or_beyond(tables: Tables, number: Item, word: Item) -> Rewritten:
    """5 or more"""
    return number.through(word, "bound", meaning=word.meaning)


@BOUNDS.on("number entity|field or_beyond")
def a_number_of_things_or_beyond(tables: Tables, number: Item, noun: Item, word: Item) -> Rewritten:
    """5 orders or more"""
    return [number.but(tag="bound", meaning=word.meaning), noun.through(word)]


@BOUNDS.on("between period &period")
def between_periods(tables: Tables, word: Item, first: Item, last: Item) -> Rewritten:
    """between March and May 2025"""
    assert first.period and last.period
    start, end = first.period, last.period
    if start.clock or end.clock:
        return None
    if start.any_year and not end.any_year:
        start = start.in_year(end.start.year)
        start = start if start.start < end.end else start.in_year(end.start.year - 1)
    if not last.led_by("and", "to") or end.any_year != start.any_year or start.start >= end.end:
        return None
    return word.through(last, "period", period=Period(start.start, end.end, end.any_year))


@BOUNDS.on("period period")
def from_one_period_to_another(tables: Tables, first: Item, last: Item) -> Rewritten:
    """from 2020 to 2023"""
    return between_periods(tables, first, first, last) if last.lead == {"to"} else None


@BOUNDS.on("period since period")
def from_one_period_until_another(tables: Tables, first: Item, word: Item, last: Item) -> Rewritten:
    """from March through May"""
    is_range = word.meaning == "<=" and not word.lead
    return between_periods(tables, first, first, last.after("to")) if is_range else None


@BOUNDS.on("since field period")
def beyond_a_named_period(tables: Tables, word: Item, field: Item, period: Item) -> Rewritten:
    """after season 2010"""
    if field.ref.kind == "time" and not (field.lead or period.lead):
        return period.from_start_of(word, meaning=word.meaning, value=field.ref)
    return None


@BOUNDS.on("since|compare period")
def beyond_a_period(tables: Tables, word: Item, period: Item) -> Rewritten:
    """since March"""
    if word.tag == "compare" and not word.about and not word.value:
        return period.from_start_of(word, meaning=word.meaning).marked(Mark.NEEDS_FIELD)
    return period.from_start_of(word, meaning=word.meaning) if word.tag == "since" else None


@BOUNDS.on("period")
def by_a_deadline(tables: Tables, period: Item) -> Rewritten:
    """by March 31"""
    if period.lead != {"by"} or period.meaning or not period.period:
        return None
    if (period.period.end - period.period.start).days > 1:
        raise NoPlanError("“by” may mean during that period or up to it. Say “in” or “through”.")
    return period.but(meaning="<=").after()


@BOUNDS.on("period or_beyond")
def a_period_or_beyond(tables: Tables, period: Item, word: Item) -> Rewritten:
    """in 2020 or later"""
    return period.through(word, meaning=word.meaning)


@BOUNDS.on("field not period")
@BOUNDS.on("field period")
def dated_by_field(tables: Tables, field: Item, *rest: Item) -> Rewritten:
    """hired in 2003"""
    period = rest[-1]
    is_asked_for = field.led_by("ask", "by", "each", "per") and not field.has(Mark.VERBAL)
    if field.ref.kind != "time" or period.value or (is_asked_for and period.led_by("in", "of")):
        return None
    dated = period.from_start_of(field, value=field.ref).unmarked(Mark.NEEDS_FIELD)
    return [*rest[:-1], dated]


@BOUNDS.on("period period")
def day_and_time_of_one_event(tables: Tables, first: Item, second: Item) -> Rewritten:
    """shipped in March before noon"""
    is_same = first.value and not second.value and second.lead <= {"in"}
    if is_same and is_time_of_day(first) != is_time_of_day(second):
        return [first, second.but(value=first.value)]
    return None


@BOUNDS.on("entity number extreme")
def numbered_row_before_an_adverb(tables: Tables, entity: Item, number: Item, _: Item) -> Rewritten:
    """in "booked room 12 most recently", the number is not how many are wanted"""
    if not (number.lead or entity.has(Mark.PLURAL | Mark.VERBAL)):
        raise NoPlanError("I cannot tell what that number stands for.")
    return None


@BOUNDS.on("number extreme|most|common")
def how_many_of_the_best(tables: Tables, number: Item, word: Item) -> Rewritten:
    """the 3 highest"""
    return None if word.lead or number.unit else word.from_start_of(number, number=number.number)


@BOUNDS.on("nth extreme|most|common")
def one_place_of_the_best(tables: Tables, nth: Item, word: Item) -> Rewritten:
    """the second highest"""
    return None if word.lead else word.from_start_of(nth, number=nth.number).marked(Mark.NTH)


@BOUNDS.on("top|extreme number")
def top_how_many(tables: Tables, word: Item, number: Item) -> Rewritten:
    """top 3; top 10%"""
    is_percent = word.tag == "top" and number.unit == "percent"
    if number.lead or word.number or (number.unit and not is_percent):
        return None
    return word.through(number, number=number.number, unit=number.unit)


@BOUNDS.on("top extreme|most|common")
def top_of_the_best(tables: Tables, top: Item, word: Item) -> Rewritten:
    """top 3 most expensive"""
    if word.lead or top.unit:
        return None
    return word.from_start_of(top, number=word.number or top.number)

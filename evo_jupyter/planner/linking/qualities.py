"""Finds the columns that hold a quality, such as the height that "tallest" is about."""

from collections.abc import Iterator

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Measure, Place, Ref
from evo_jupyter.planner.tables import Tables, is_a_wait, words_of
from kernel_tools.abbreviations import abbreviates
from kernel_tools.units import unit_in
from kernel_tools.words import Words, name_words, singulars

IMPLIED = 1.8
"""The cost of a link to something that the words do not name."""


def link_adjective(span: Item, word: str, quality: str, tables: Tables) -> Iterator[Item]:
    """The tallest is the highest in each column that holds a height."""
    refs = holding(quality, tables)
    if quality == "age" and span.tag == "compare":
        refs += worked_out_ages(tables)
    if quality == "time" and word in ("oldest", "newest"):
        firsts = [r for r in tables.all_fields if r.kind == "time" and _is_a_first_day(r)]
        refs = [*firsts, *(ref for ref in refs if ref.place not in {r.place for r in firsts})]
    for ref in refs:
        item = as_field(span, ref, tables)
        if quality == "units":
            yield item.but(value=Measure("sum", ref.place, ref))
        elif quality == "profit":
            yield item.marked(Mark.SUMMED)
        elif not (quality == "time" and word == "oldest" and _has_an_age(ref.place, tables)):
            yield item
    for ref in tables.all_fields if quality == "age" and span.tag == "extreme" else ():
        if ref.kind == "time" and "birth" in words_of(ref.name):
            yield as_field(span, ref, tables).but(meaning=lexicon.OPPOSITE[span.meaning])


def holding(quality: str, tables: Tables) -> list[Ref]:
    if quality == "time":
        return [ref for place in tables.places for ref in tables.event_times(place)]
    if quality == "money":
        return [ref for place in tables.places if (ref := tables.amount(place))]
    kind, telling = "dimension" if quality == "location" else "measure", lexicon.QUALITIES[quality]
    refs = [ref for ref in tables.all_fields if ref.kind == kind]
    named = [ref for ref in refs if any(_ends_in(telling, name) for name in tables.names_of(ref))]
    places = {ref.place for ref in named}
    timed = (ref for ref in refs if quality == "length" and ref.place not in places)
    return [*named, *(ref for ref in timed if _is_in_units_of_time(ref) and not is_a_wait(ref))]


def _is_in_units_of_time(ref: Ref) -> bool:
    """`days` and `play_minutes` are lengths of time, where `minute` is a time of day."""
    last = name_words(ref.name)[-1:]
    unit = unit_in(last)
    return unit is not None and unit.quantity == "duration" and last != singulars(last)


def worked_out_ages(tables: Tables) -> list[Ref]:
    return [ref for place in tables.places if (ref := tables.age(place)) and not ref.column]


def _ends_in(telling: frozenset[str], name: Words) -> bool:
    said = [word for word in name if word not in ("sold", "ordered")]
    return any(head == word or abbreviates(head, word) for head in said[-1:] for word in telling)


def _is_a_first_day(time: Ref) -> bool:
    return not lexicon.FIRST_DAYS.isdisjoint(words_of(time.name))


def _has_an_age(place: Place, tables: Tables) -> bool:
    said = {word for ref in tables.fields(place) for word in words_of(ref.name)}
    return tables.is_person(place) or bool(said & {"age", "birth"})


def as_field(span: Item, ref: Ref, tables: Tables) -> Item:
    return span.but(value=ref, cost=IMPLIED, term=tables.term_of(ref))

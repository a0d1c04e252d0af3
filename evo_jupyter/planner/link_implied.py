"""Links words that point at a column or table without naming it: "tallest", "who", "sold"."""

from collections.abc import Iterator

from evo_jupyter.builder.naming import PERSON_WORDS
from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.lexicon import Entry
from evo_jupyter.planner.plan import Measure, Place, Ref
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence

_IMPLIED = 1.8
_OPPOSITE = {"max": "min", "min": "max"}


def link_adjective(span: Item, word: str, entry: Entry, tables: Tables) -> Iterator[Item]:
    """ "Tallest" as the highest value of each column that holds a height."""
    for ref in _holding(entry.about, tables):
        has_age = any({"age", "birth"} & {*words_of(f.name)} for f in tables.fields(ref.place))
        if entry.about == "time" and word == "oldest" and (tables.is_person(ref.place) or has_age):
            continue
        item = _about(span, ref, tables).but(tag=entry.tag, meaning=entry.meaning)
        if entry.about == "units":
            item = item.but(value=Measure("sum", ref.place, ref))
        yield item
    if entry.about == "age" and entry.tag == "extreme":
        for ref in _fields(tables):
            if ref.kind == "time" and "birth" in words_of(ref.name):
                item = _about(span, ref, tables)
                yield item.but(
                    tag=entry.tag, meaning=_OPPOSITE[entry.meaning], cost=_IMPLIED - 0.35
                )


def link_implied(sentence: Sentence, at: int, tables: Tables) -> Iterator[Item]:
    word, span = sentence.word(at), Item("field", at, at + 1)
    for phrase in ((word,), (word, sentence.word(at + 1))):
        if quality := lexicon.ASKS_FOR.get(phrase):
            marks = {
                "money": ("summed", "action"),
                "units": ("summed",),
                "salary": ("action",),
            }.get(quality, ())
            for ref in _holding(quality, tables):
                yield _about(span.but(end=at + len(phrase)), ref, tables).marked(*marks)
    if word in lexicon.SALE_VERBS:
        marks = ("verbal", "sale", *["sold"] * (word in ("sell", "sells", "sold")))
        for place in sale_tables(tables):
            yield _entity(span, place, tables, _IMPLIED - 0.2).marked(*marks)
    if word in ("rows", "records", "entries", "observations"):
        yield from (_entity(span, Place(name), tables, _IMPLIED) for name in tables.names)
    if word in ("people", "persons"):
        places = (Place(name) for name in tables.names)
        yield from (
            _entity(span, p, tables, _IMPLIED).marked("plural")
            for p in places
            if tables.is_person(p)
        )
    if sentence.opens_sentence(at):
        yield from _question_words(word, span, tables)


def sale_tables(tables: Tables) -> list[Place]:
    names = {name: words_of(tables.entity(name).name) for name in tables.names}
    return [Place(name) for name, said in names.items() if lexicon.SALE_TABLES.intersection(said)]


def _question_words(word: str, span: Item, tables: Tables) -> Iterator[Item]:
    if word == "when":
        for place in map(Place, tables.names):
            yield from (_about(span, ref, tables) for ref in tables.event_times(place))
        yield span.but(tag="when")
    elif word == "where":
        yield from (_about(span, ref, tables) for ref in _holding("location", tables))
    elif word == "who":
        yield span.but(tag="who")
        for place in map(Place, tables.names):
            is_person = tables.is_person(place)
            if is_person or tables.labels(place):
                yield _entity(span, place, tables, 2.0 if is_person else 2.8).marked("who")
            for ref in tables.fields(place):
                if ref.type == "text" and PERSON_WORDS.intersection(words_of(ref.name)[-1:]):
                    yield _about(span, ref, tables).but(cost=2.0).marked("who")


def _holding(quality: str, tables: Tables) -> list[Ref]:
    if quality == "time":
        return [ref for name in tables.names for ref in tables.event_times(Place(name))]
    if quality == "money":
        return [ref for name in tables.names if (ref := tables.amount(Place(name)))]
    kind = "dimension" if quality == "location" else "measure"
    ignored = {*lexicon.UNITS, "in", "sold", "ordered"} - lexicon.QUALITIES[quality]
    return [
        ref
        for ref in _fields(tables)
        if ref.kind == kind
        and lexicon.QUALITIES[quality].intersection(
            [word for word in words_of(ref.name) if word not in ignored][-1:]
        )
    ]


def _fields(tables: Tables) -> list[Ref]:
    return [ref for name in tables.names for ref in tables.fields(Place(name))]


def _about(span: Item, ref: Ref, tables: Tables) -> Item:
    term = tables.ontology.column_term(ref.place.table, ref.column or "")
    return span.but(value=ref, cost=_IMPLIED, term=term and term.id)


def _entity(span: Item, place: Place, tables: Tables, cost: float) -> Item:
    return span.but(tag="entity", place=place, cost=cost, term=tables.entity(place.table).id)

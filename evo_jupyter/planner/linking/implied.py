"""Links words that point at a column or table without naming it: "earns", "who", "sold"."""

import re
from collections.abc import Iterator

from evo_jupyter.builder.naming import PERSON_WORDS
from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.qualities import IMPLIED, as_field, holding, worked_out_ages
from evo_jupyter.planner.plan import Measure, Place, Ref
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.signals.timeline import timeline_of
from kernel_tools.units import unit_in, unit_named
from kernel_tools.words import name_words, singular

_PREFIX_LETTERS = 3
_DAILY = 0.6
_PERSON_ENDINGS = PERSON_WORDS | {"by", "to"}
_AFTER_COSTS = ("more", "less", "over", "under", "at", "between", "the")
_SORT_KEYS = frozenset({"number", "count", "total", "average", "their", "its"})
_AUXILIARIES = ("is", "are", "was", "were", "do", "does", "did", "s", "has", "have", "will", "can")
_PEOPLE = ("people", "persons", "everybody", "everyone")
_STAFF = frozenset({"employee", "staff", "worker"})
_MARKS = {"money": Mark.SUMMED | Mark.ACTION, "units": Mark.SUMMED, "salary": Mark.ACTION}


def link_implied(sentence: Sentence, at: int, tables: Tables) -> Iterator[Item]:
    word, span = sentence.word(at), Item("field", at, at + 1)
    for phrase in ((word,), (word, sentence.word(at + 1))):
        quality = lexicon.ASKS_FOR.get(phrase)
        for ref in holding(quality, tables) if quality else ():
            field = as_field(span.but(end=at + len(phrase)), ref, tables)
            field = field.marked(Mark.ACTION, word in lexicon.ASKING_VERBS)
            yield field.marked(_MARKS.get(quality or "", Mark.NONE))
    if word in ("age", "ages", "aged") or (word, sentence.word(at + 1)) == ("how", "old"):
        said = span.but(end=at + 1 + (word == "how"))
        yield from (as_field(said, ref, tables) for ref in worked_out_ages(tables))
    if word == "headcount":
        for place in (p for p in tables.places if _STAFF & tables.words_for(p.table)):
            yield _entity(span, place, tables, IMPLIED).as_measure(Measure("count", place))
    is_verb = sentence.word(at + 1) in _AFTER_COSTS or sentence.word(1) == "much"
    if word in ("cost", "costs") and is_verb:
        yield from (as_field(span, r, tables).marked(Mark.ACTION) for r in holding("price", tables))
    if word in lexicon.SALE_VERBS and not sorts(sentence, at):
        verb = span.marked(Mark.VERBAL | Mark.SALE).marked(Mark.SOLD, word.startswith("s"))
        yield from (_entity(verb, place, tables, IMPLIED - 0.2) for place in sale_tables(tables))
    if word in ("rows", "records", "entries", "observations", *_PEOPLE):
        places = (p for p in tables.places if word not in _PEOPLE or tables.is_person(p))
        yield from (_entity(span.marked(Mark.PLURAL), p, tables, IMPLIED) for p in places)
    if word in ("owner", "owners", "own", "owns", "owned"):
        owner = span.marked(Mark.VERBAL, not word.startswith("owner"))
        joins = (j for name in tables.names for j in tables.joins(name) if j.table == name)
        for join in filter(tables.is_ownership, joins):
            yield _entity(owner, Place(join.to_table, join), tables, IMPLIED - 0.6)
    if sentence.word(at - 1) == "per" and (unit := unit_named(word)) and word not in lexicon.GRAINS:
        # "Cost per kg" divides by the column that is in kilograms.
        stored = (r for r in tables.all_fields if unit_in(name_words(r.column or "")) == unit)
        yield from (as_field(span, r, tables).marked(Mark.SUMMED) for r in stored if r.numeric)
    if word == "days" and lexicon.BEFORE_A_COUNT & {sentence.word(at - 1), sentence.word(at - 2)}:
        daily = (ref for ref in holding("time", tables) if _is_daily(ref, tables))
        yield from (as_field(span.marked(Mark.PLURAL), ref, tables) for ref in daily)
    yield from _agents(word, span, tables)
    if opens_a_question(sentence, at):
        yield from _question_words(sentence, span, tables)


def opens_a_question(sentence: Sentence, at: int) -> bool:
    """As in "..., and where is it?", but not in "..., where it rains"."""
    is_second = sentence.word(at - 1) == "and" and sentence.word(at) != "who"
    return sentence.opens_sentence(at) or (is_second and sentence.word(at + 1) in _AUXILIARIES)


def sorts(sentence: Sentence, at: int) -> bool:
    """Nothing is bought in "ordered by the number of staff"."""
    after = [word for word in map(sentence.word, range(at + 1, at + 4)) if word != "the"]
    is_key = after[0:1] == ["by"] and not _SORT_KEYS.isdisjoint(after[1:2])
    return sentence.word(at) == "ordered" and (
        is_key or sentence.word(at - 1) in (",", "alphabetically")
    )


def link_numbered_rows(sentence: Sentence, at: int, tables: Tables) -> Iterator[Item]:
    """Rows numbered INC001, INC002 and so on are incidents, whatever their table is called."""
    word = sentence.word(at)
    is_plural = singular(word) != word
    is_a_noun = is_plural or sentence.word(at - 1) in ("which", "each", "per")
    for ref in tables.all_fields if is_a_noun and len(word) > _PREFIX_LETTERS + 1 else ():
        profile = tables.profile(ref)
        if profile and profile.texts is not None and profile.looks_unique and profile.filled > 2:
            numbered = re.compile(rf"{re.escape(word[:_PREFIX_LETTERS])}[-_]?\d+", re.IGNORECASE)
            if all(map(numbered.fullmatch, profile.texts[:20].to_pylist())):
                span = Item("entity", at, at + 1).marked(Mark.PLURAL, is_plural)
                yield _entity(span, ref.place, tables, IMPLIED)


def sale_tables(tables: Tables) -> list[Place]:
    return [p for p in tables.places if lexicon.SALE_TABLES & tables.words_for(p.table)]


def _question_words(sentence: Sentence, span: Item, tables: Tables) -> Iterator[Item]:
    word = sentence.word(span.start)
    if word in ("who", "when"):
        # A verb may say what is asked for: "who directed", "when was she hired".
        yield span.but(tag=word)
    is_a_question = sentence.word(span.end) in _AUXILIARIES
    if word in ("when", "where") and is_a_question:
        refs = holding("time" if word == "when" else "location", tables)
        yield from (as_field(span, ref, tables) for ref in refs)
    elif word == "who":
        who = span.marked(Mark.WHO)
        people = [_entity(who, p, tables, 2.0) for p in tables.places if tables.is_person(p)]
        people += (as_field(who, ref, tables).but(cost=2.0) for ref in _person_fields(tables))
        # Where nothing is known to be a person, it is whatever has a name.
        yield from people or (
            _entity(who, p, tables, 2.8) for p in tables.places if tables.labels(p)
        )


def _person_fields(tables: Tables) -> list[Ref]:
    texts = (
        ref for ref in tables.all_fields if ref.type == "text" and not tables.is_reference(ref)
    )
    return [ref for ref in texts if _PERSON_ENDINGS.intersection(words_of(ref.name)[-1:])]


def _agents(word: str, span: Item, tables: Tables) -> Iterator[Item]:
    """A committer is whoever the commits name."""
    agent = span.marked(Mark.AGENT).marked(Mark.PLURAL, word.endswith("s"))
    root = re.fullmatch(r"(\w{4,}?)(.)\2?[eo]rs?", word)
    for place in tables.places if root else ():
        is_events = root and root[1] + root[2] in tables.words_for(place.table)
        if is_events or (
            word.startswith("contributor") and "commit" in tables.words_for(place.table)
        ):
            yield from (
                as_field(agent, r, tables) for r in _person_fields(tables) if r.place == place
            )
            for join in tables.joins(place.table):
                if join.table == place.table and tables.is_person(Place(join.to_table)):
                    yield _entity(agent, Place(join.to_table, join), tables, IMPLIED)


def _is_daily(time: Ref, tables: Tables) -> bool:
    """Its table has readings for each day, so "how many days" counts dates and is no duration."""
    table = tables.box.by_name[time.place.table]
    is_the_only_time = [ref for ref in tables.fields(time.place) if ref.kind == "time"] == [time]
    line = timeline_of(table, time.column or "") if is_the_only_time else None
    is_dense = line and len(line.days) > _DAILY * (line.days[-1] - line.days[0]).days
    return bool(is_dense) and time.name in ("date", "day")


def _entity(span: Item, place: Place, tables: Tables, cost: float) -> Item:
    return span.but(tag="entity", place=place, cost=cost, term=tables.entity(place.table).id)

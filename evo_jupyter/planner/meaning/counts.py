"""Counts that a question implies: "how many are late", "orders by status", "the most common"."""

from collections.abc import Iterator

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.grammar.conditions import bounded
from evo_jupyter.planner.grammar.measures import aggregate, count_of, tally
from evo_jupyter.planner.items import COORDINATES, Item, Mark
from evo_jupyter.planner.lexicon import GRAINS
from evo_jupyter.planner.plan import (
    Measure,
    NoPlanError,
    Place,
    places_in,
)
from evo_jupyter.planner.tables import Tables, is_a_grade
from kernel_tools.abbreviations import readable
from kernel_tools.words import spoken


def rows_per_group(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Orders by status, and weekly orders, are counted. Payments by month are added up."""
    word = clauses.words.get("count") or clauses.words.get("spread")
    shown, group = clauses.shown, next(iter(clauses.groups), None)
    is_breakdown = group and (
        group.led_by("by", "per")
        or (group.tag == "grain" and not group.led_by("each"))
        or "spread" in clauses.words
    )
    are_rows = all(
        item.tag == "entity" and (len(shown) == 1 or item.has(Mark.PLURAL)) for item in shown
    )
    if not (group and is_breakdown and shown and are_rows) or clauses.measures or clauses.rank:
        yield clauses
    elif shown[0].has(Mark.EVERY) and not word:
        raise NoPlanError("I cannot tell whether to list them or to count them. Say “how many”.")
    elif group.is_quantity and not (group.ref.name in GRAINS or is_a_grade(group.ref, tables)):
        raise NoPlanError(f"I cannot tell whether to sort or to group by {group.ref.name}.")
    else:
        counts = (
            rows.as_measure(count_of(rows) if word else tally(rows.where, tables)) for rows in shown
        )
        yield clauses.without(*shown, word).plus("measures", *counts)


def different_per_group(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Both "unique users per day" and "daily active users" count them."""
    word, shown = clauses.words.get("distinct"), clauses.shown
    is_breakdown = any(g.tag == "grain" or g.led_by("by", "per") for g in clauses.groups)
    is_bare = not (clauses.measures or clauses.rank or "count" in clauses.words)
    if word and is_breakdown and is_bare and [noun.tag for noun in shown] == ["field"]:
        count = shown[0].as_measure(count_of(shown[0]))
        clauses = clauses.without(word, *shown).plus("measures", count)
    elif word and word.meaning == "active":
        raise NoPlanError("nothing says which of them are active. Define it as a filter.")
    yield clauses


def unnamed_count(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Both "how many are late" and "the distribution of status" count rows."""
    keys = (key.but(tag="count") for key in clauses.order if key.has(Mark.UNNAMED))
    by_count = None if clauses.measures or clauses.rank else next(keys, None)
    word = clauses.words.get("count") or clauses.words.get("spread") or by_count
    has_quantity = any(item.is_quantity for item in (*clauses.shown, *clauses.measures))
    if word is None:
        yield clauses
    elif word.tag == "spread" and has_quantity:
        if not clauses.groups:
            raise NoPlanError("the distribution of a quantity needs bins, which the planner lacks.")
        yield clauses.without(word)
    else:
        objects = (
            i for i in clauses.shown if i.start >= word.end and not i.lead & (COORDINATES | {"ask"})
        )
        if word.tag == "count" and any(objects):
            raise NoPlanError("I cannot tell what is to be counted.")
        count = word.as_measure(Measure("count", _rows_behind(clauses, tables)))
        count = count.after("and") if word.tag == "spread" or word is by_count else count
        yield clauses.without(word).plus("measures", count.marked(Mark.UNNAMED))


def how_often(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """The codes used more than 3 times are those with more than 3 rows."""
    if word := clauses.words.get("often"):
        counted = word.place or _rows_behind(clauses, tables)
        test = bounded(Measure("count", counted), word, tables)
        clauses = clauses.without(word, *(m for m in clauses.mentions if m.where == counted))
        clauses = clauses.plus("conditions", word.but(tag="condition", condition=test, place=None))
    yield clauses


def frequency(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """The most common status is the one with the most rows."""
    rank = clauses.rank
    if rank and not rank.value:
        counted = _rows_behind(clauses, tables)
        clauses = clauses.without(*(item for item in clauses.mentions if item.where == counted))
        clauses = clauses.plus("words", rank.but(value=Measure("count", counted)))
    yield clauses


def rows_or_tallies(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Where each row of `visits` has a `count`, the number of visits may well be its sum."""
    yield clauses
    for item in (*clauses.measures, *filter(None, [clauses.rank])):
        if isinstance(item.value, Measure) and item.value == Measure("count", item.where):
            # In `buses`, a column `bus` numbers the rows, and does not count them.
            stored = tables.box.by_name[item.where.table].stored_name
            names = ("count", "counts", tables.noun(item.where, True), spoken(readable(stored)))
            for ref in tables.fields(item.where):
                if ref.kind == "measure" and ref.name in names:
                    yield clauses.swapped({item: item.but(value=aggregate("sum", ref))})


def units_sold(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Books *sold* are every copy. Books *bought* may be that, or different books."""
    verbs = [item for item in clauses.mentions if item.has(Mark.SALE)]
    counts = [
        i for i in (*clauses.measures, *clauses.words.values()) if isinstance(i.value, Measure)
    ]
    is_plain = len(counts) == 1 and "distinct" not in clauses.words
    # In "how many shops sold tea", the shops do the selling.
    others = (i for i in (*clauses.conditions, *clauses.mentions) if i.tag != "period")
    has_object = verbs and any(i.start == verbs[0].end and not i.lead for i in others)
    is_sold = verbs and is_plain and not (has_object or tables.is_person(counts[0].where))
    units = list(_as_units(counts[0], tables)) if is_sold else []
    if not (units and verbs[0].has(Mark.SOLD)):
        yield clauses
    yield from (clauses.swapped({counts[0]: item}) for item in units)


def _as_units(count: Item, tables: Tables) -> Iterator[Item]:
    if count.measure.function == "count" and not count.has(Mark.DISTINCT):
        lines = [count.where] if count.has(Mark.UNNAMED) else tables.pointing_at(count.where)
        for ref in (ref for place in lines for ref in tables.fields(place)):
            if ref.name in ("quantity", "units"):
                yield count.but(value=Measure("sum", ref.place, ref))


def _name_its_rows(clauses: Clauses, place: Place, tables: Tables) -> bool:
    """The nouns tell its rows apart, so each would be counted once."""
    own = [noun for noun in clauses.nouns if noun.tag == "field" and noun.where == place]
    is_one = not clauses.mentions and any(item.has(Mark.LABEL) for item in clauses.conditions)
    return (is_one and not clauses.nouns) or any(
        tables.is_identifying(noun.ref) and tables.is_unique(noun.ref) for noun in own
    )


def _rows_behind(clauses: Clauses, tables: Tables) -> Place:
    """The table whose rows are counted when the question does not say."""
    mentioned = [item.where for item in clauses.mentions if not item.has(Mark.NAMED)]
    asked = [item.where for item in clauses.nouns if item.tag == "entity"]
    fields = [item.where for item in clauses.nouns if item.tag == "field"]
    tested = places_in(*(item.condition for item in clauses.conditions if item.condition))
    places = list(dict.fromkeys(mentioned or [*fields, *tested]))
    only = places[0] if len(places) == 1 else None
    is_listed = only and tables.pointing_at(only) and _name_its_rows(clauses, only, tables)
    if is_listed or (not mentioned and (asked or (only and tables.is_lookup(only)))):
        # The most common colour is the one that most rows point at.
        places = tables.pointing_at((asked or places)[0])
        if clauses.rank and clauses.rank.has(Mark.AGENT):
            # The most active is so in the largest record of events.
            dated = {
                p: tables.box.by_name[p.table].profile.rows for p in places if tables.event_times(p)
            }
            places = sorted(dated, key=dated.__getitem__)[-1:]
    elif not places:
        places = tables.places
    if len(places) != 1:
        raise NoPlanError("the question does not say what is to be counted.")
    return places[0]

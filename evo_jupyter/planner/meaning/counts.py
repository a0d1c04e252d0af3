"""Counts that a question implies: "how many are late", "orders by status", "the most common"."""

from collections.abc import Iterator

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.grammar.measures import aggregate
from evo_jupyter.planner.items import ATTACHES, COORDINATES, Item, Mark
from evo_jupyter.planner.plan import (
    Junction,
    Measure,
    NoPlanError,
    Place,
    is_aggregate,
    negate,
    places_in,
)
from evo_jupyter.planner.tables import Tables, is_additive


def share_of_rows(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """In "what percentage of orders in May were late", the stated condition is the part."""
    word = clauses.words.get("share")
    if word is None:
        yield clauses
        return
    conditions, unclear = clauses.conditions, NoPlanError("I cannot tell what is a share of what.")
    stated = [
        item for item in conditions if item.lead & (ATTACHES | {"is"}) or len(conditions) == 1
    ]
    narrowing = [item for item in clauses.mentions if not item.has(Mark.VERBAL | Mark.NAMED)]
    if len(stated) != 1 or len(clauses.shown) != 1 or clauses.measures or narrowing:
        raise unclear
    whole, parts = clauses.shown[0], conditions[conditions.index(stated[0]) :]
    tests = [negate(c) if part.has(Mark.NEGATED) else c for part in parts if (c := part.condition)]
    is_one_part = len(tests) == len(parts) and all(part.led_by("and") for part in parts[1:])
    is_countable = whole.tag == "entity" or (whole.is_quantity and is_additive(whole.ref))
    if not (is_one_part and is_countable) or any(map(is_aggregate, tests)):
        raise unclear
    where = tests[0] if len(tests) == 1 else Junction("AND", tuple(tests))
    share = Measure("share", whole.where, whole.ref if whole.value else None, where)
    yield clauses.without(word, whole, *parts, *clauses.mentions).plus(
        "measures", word.as_measure(share)
    )


def rows_per_group(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Orders by status are counted, and payments by month added up."""
    word = clauses.words.get("count") or clauses.words.get("spread")
    rows = clauses.shown[0] if len(clauses.shown) == 1 and clauses.groups else None
    if (
        not rows
        or rows.tag != "entity"
        or clauses.measures
        or clauses.rank
        or (not clauses.groups[0].led_by("by", "per") and "spread" not in clauses.words)
    ):
        yield clauses
    elif rows.has(Mark.EVERY) and not word:
        raise NoPlanError("I cannot tell whether to list them or to count them. Say “how many”.")
    elif clauses.groups[0].is_quantity:
        raise NoPlanError(
            f"I cannot tell whether to sort or to group by {clauses.groups[0].ref.name}."
        )
    else:
        amount = tables.amount(rows.where) if tables.is_money(rows.where) and not word else None
        measure = aggregate("sum", amount) if amount else Measure("count", rows.where)
        yield clauses.without(rows, word).plus("measures", rows.as_measure(measure))


def unnamed_count(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Both "how many are late" and "the distribution of status" count rows."""
    word = clauses.words.get("count") or clauses.words.get("spread")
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
        count = count.after("and") if word.tag == "spread" else count
        yield clauses.without(word).plus("measures", count.marked(Mark.UNNAMED))


def frequency(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """The most common status is the one with the most rows."""
    rank = clauses.rank
    if rank and not rank.value:
        counted = _rows_behind(clauses, tables)
        clauses = clauses.without(*(item for item in clauses.mentions if item.where == counted))
        clauses = clauses.plus("words", rank.but(value=Measure("count", counted)))
    yield clauses


def units_sold(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Tracks *sold* are every copy. Tracks *bought* may be that, or different tracks."""
    verbs = [item for item in clauses.mentions if item.has(Mark.SALE)]
    counts = [
        i for i in (*clauses.measures, *clauses.words.values()) if isinstance(i.value, Measure)
    ]
    is_plain = len(counts) == 1 and "distinct" not in clauses.words
    units = list(_as_units(counts[0], tables)) if verbs and is_plain else []
    if not (units and verbs[0].has(Mark.SOLD)):
        yield clauses
    yield from (clauses.swapped({counts[0]: item}) for item in units)


def _as_units(count: Item, tables: Tables) -> Iterator[Item]:
    if count.measure.function == "count" and not count.has(Mark.DISTINCT):
        lines = [count.where] if count.has(Mark.UNNAMED) else tables.pointing_at(count.where)
        for ref in (ref for place in lines for ref in tables.fields(place)):
            if ref.name in ("quantity", "units"):
                yield count.but(value=Measure("sum", ref.place, ref))


def _rows_behind(clauses: Clauses, tables: Tables) -> Place:
    """The table whose rows are counted when the question does not say."""
    mentioned = [item.where for item in clauses.mentions if not item.has(Mark.NAMED)]
    asked = [item.where for item in clauses.nouns if item.tag == "entity"]
    fields = [item.where for item in clauses.nouns if item.tag == "field"]
    tested = places_in(*(item.condition for item in clauses.conditions if item.condition))
    places = list(dict.fromkeys(mentioned or [*fields, *tested]))
    if not mentioned and (asked or (len(places) == 1 and tables.is_lookup(places[0]))):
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

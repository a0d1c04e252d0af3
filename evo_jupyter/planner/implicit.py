"""Says what a question leaves unsaid: "revenue by region" adds up, "orders by month" counts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product

from evo_jupyter.planner.clauses import Clauses
from evo_jupyter.planner.filters import time_columns
from evo_jupyter.planner.grammar_measures import aggregate
from evo_jupyter.planner.items import ATTACHES, COORDINATES, Item
from evo_jupyter.planner.joins import JoinTree
from evo_jupyter.planner.plan import (
    Junction,
    Measure,
    NoPlanError,
    Place,
    Ref,
    is_aggregate,
    moved,
    negate,
    places_in,
)
from evo_jupyter.planner.tables import Tables, is_additive

DEFAULT_TOP = 10
_GRAIN_SQL = {
    "year": "YEAR({0})",
    "quarter": "CAST(YEAR({0}) AS TEXT) || '-Q' || CAST(QUARTER({0}) AS TEXT)",
    "month": "STRFTIME({0}, '%Y-%m')",
    "week": "CAST(DATE_TRUNC('week', {0}) AS DATE)",
    "day": "CAST({0} AS DATE)",
    "hour": "HOUR({0})",
    "weekday": "CASE DAYOFWEEK({0}) WHEN 1 THEN 'Monday' WHEN 2 THEN 'Tuesday' WHEN 3 THEN "
    "'Wednesday' WHEN 4 THEN 'Thursday' WHEN 5 THEN 'Friday' WHEN 6 THEN 'Saturday' WHEN 0 THEN "
    "'Sunday' END",
}

Step = Callable[[Clauses, Tables], Iterable[Clauses]]


def spell_out(clauses: Clauses, tables: Tables) -> list[Clauses]:
    readings = [clauses]
    for step in (
        _roles,
        _top,
        _share,
        _count,
        _frequency,
        _sum,
        _side_by_side,
        _grains,
        _subject,
        _sold_units,
        _per_owner,
    ):
        readings = [after for before in readings for after in step(before, tables)]
    return readings


def _without(clauses: Clauses, *tags: str) -> dict[str, Item]:
    return {tag: item for tag, item in clauses.words.items() if tag not in tags}


def _measure(item: Item, measure: Measure) -> Item:
    return item.but(tag="measure", value=measure, place=None)


def _roles(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Once a table is named in one role, its other words are about that role too."""
    nouns = [*clauses.shown, *clauses.groups, *clauses.mentions]
    named = {item.where for item in nouns if item.tag == "entity"}
    roles = {
        place.table: place
        for place in named
        if place.via
        and place.via.table != place.table
        and [p.table for p in named].count(place.table) == 1
    }

    def in_role(item: Item) -> Item:
        if isinstance(item.value, Ref) and not item.where.via:
            return item.but(value=item.ref.at(roles.get(item.where.table, item.where)))
        place, *others = places_in(item.condition) if item.condition else [None]
        if item.condition and place and not (others or place.via or is_aggregate(item.condition)):
            return item.but(condition=moved(item.condition, roles.get(place.table, place)))
        return item

    parts = (
        list(map(in_role, part)) for part in (clauses.shown, clauses.groups, clauses.conditions)
    )
    shown, groups, conditions = parts
    yield replace(clauses, shown=shown, groups=groups, conditions=conditions)


def _side_by_side(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """ "How many male and female students" asks for each."""
    for item in clauses.conditions if clauses.measures else ():
        if ({"adjective", "all_of"} <= item.marks or "side_by_side" in item.marks) and item.test:
            field = item.but(
                tag="field", value=item.test.subject, condition=None, marks=frozenset()
            )
            either = item.but(marks=item.marks - {"all_of"})
            conditions = [either if other is item else other for other in clauses.conditions]
            clauses = replace(clauses, conditions=conditions, groups=[*clauses.groups, field])
    yield clauses


def _top(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """top 5 products by revenue; the 3 cheapest; which 2 cities have the most"""
    top, rank = clauses.words.get("top"), clauses.words.get("rank")
    by = [
        i for i in (*clauses.measures, *clauses.groups) if i.led_by("by", "in") and _is_quantity(i)
    ]
    if rank and by and (not rank.value or "implied" in rank.marks) and by[-1].start > rank.start:
        top, rank = rank, None
    if top is None:
        yield clauses
        return
    if rank is None:
        shown = [item for item in (*clauses.shown, *clauses.measures) if _is_quantity(item)]
        money = [i for i in clauses.groups if i.tag == "entity" and tables.is_money(i.where)]
        key = next(iter([*by[-1:], *clauses.order[:1], *money[-1:], *shown[-1:]]), None)
        value = key and (key.value or (key.place and tables.amount(key.place)))
        if key is None or not value:
            raise NoPlanError("the question does not say what to rank by. Add “by …”.")
        meaning = (key.meaning if key.tag == "order" else "") or top.meaning
        if not meaning:
            raise NoPlanError("the question does not say whether the highest or lowest are meant.")
        marks = key.marks | ({"summed"} if key.tag == "entity" else set())
        rank = key.but(
            tag="rank", value=value, place=None, meaning=meaning, marks=marks, number=None
        )
        clauses = replace(
            clauses,
            measures=[item for item in clauses.measures if item is not key],
            groups=[item for item in clauses.groups if item is not key],
            order=[item for item in clauses.order if item is not key],
        )
    several = any("plural" in item.marks for item in clauses.shown[:1])
    number = (
        top.number if top.number is not None else rank.number or (DEFAULT_TOP if several else 1)
    )
    yield replace(clauses, words=_without(clauses, "top") | {"rank": rank.but(number=number)})


def _is_quantity(item: Item) -> bool:
    return item.tag == "measure" or (item.tag == "field" and item.ref.kind == "measure")


def _share(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """what percentage of orders in May were late: the last condition is the part"""
    word = clauses.words.get("share")
    if word is None:
        yield clauses
        return
    stated = [item for item in clauses.conditions if item.lead & (ATTACHES | {"is"})]
    stated = stated or [item for item in clauses.conditions if len(clauses.conditions) == 1]
    whole = clauses.shown[0] if len(clauses.shown) == 1 and not clauses.measures else None
    if (
        not whole
        or (whole.tag != "entity" and not (whole.tag == "field" and is_additive(whole.ref)))
        or len(stated) != 1
        or not stated[0].condition
    ):
        raise NoPlanError("I cannot tell which part of which whole the percentage is about.")
    parts = [
        stated[0],
        *(i for i in clauses.conditions if i.start > stated[0].start and i.led_by("and")),
    ]
    later = [
        i
        for i in clauses.conditions
        if i.start > stated[0].start and i not in parts and i.condition
    ]
    tests = tuple(
        negate(i.condition) if "negated" in i.marks else i.condition for i in parts if i.condition
    )
    if (
        later
        or len(tests) < len(parts)
        or any(map(is_aggregate, tests))
        or (
            clauses.mentions
            and not all("verbal" in m.marks or "named" in m.marks for m in clauses.mentions)
        )
    ):
        raise NoPlanError("I cannot tell which part of which whole the percentage is about.")
    share = Measure(
        "share",
        whole.where,
        whole.ref if whole.value else None,
        where=tests[0] if len(tests) == 1 else Junction("AND", tests),
    )
    yield replace(
        clauses,
        shown=[],
        mentions=[],
        measures=[_measure(word, share)],
        conditions=[item for item in clauses.conditions if item not in parts],
        words=_without(clauses, "share"),
    )


def _count(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """how many are late; the distribution of status; orders by status"""
    word = clauses.words.get("count") or clauses.words.get("spread")
    shown, groups = clauses.shown, clauses.groups
    is_bare = not clauses.measures and "rank" not in clauses.words
    if (
        is_bare
        and groups
        and len(shown) == 1
        and shown[0].tag == "entity"
        and groups[0].led_by("by", "per")
    ) or (
        word and word.tag == "spread" and len(shown) == 1 and shown[0].tag == "entity" and groups
    ):
        if groups[0].tag == "field" and groups[0].ref.kind == "measure":
            raise NoPlanError(f"I cannot tell whether to sort or to group by {groups[0].ref.name}.")
        amount = (
            tables.amount(shown[0].where) if tables.is_money(shown[0].where) and not word else None
        )
        measure = aggregate("sum", amount) if amount else Measure("count", shown[0].where)
        words = _without(clauses, "count", "spread")
        yield replace(clauses, shown=[], measures=[_measure(shown[0], measure)], words=words)
    elif (
        word
        and word.tag == "spread"
        and (clauses.measures or any(map(_is_quantity, shown)))
        and groups
    ):
        yield replace(clauses, words=_without(clauses, "spread"))
    elif word:
        if word.tag == "count" and any(
            item.start >= word.end and not item.lead & (COORDINATES | {"ask"}) for item in shown
        ):
            raise NoPlanError("I cannot tell what is to be counted.")
        if word.tag == "spread" and any(map(_is_quantity, shown)):
            raise NoPlanError("the distribution of a quantity needs bins, which the planner lacks.")
        counted = _measure(word, Measure("count", _rows_behind(clauses, tables))).marked("unnamed")
        measures = [
            *clauses.measures,
            counted.but(lead=word.lead | COORDINATES if word.tag == "spread" else word.lead),
        ]
        yield replace(clauses, measures=measures, words=_without(clauses, "count", "spread"))
    else:
        yield clauses


def _rows_behind(clauses: Clauses, tables: Tables) -> Place:
    """The table whose rows are counted when the question does not say."""
    entities = [item.where for item in clauses.mentions if "named" not in item.marks]
    fields = [i.where for i in (*clauses.shown, *clauses.groups) if i.tag == "field"]
    tested = [p for item in clauses.conditions if item.condition for p in places_in(item.condition)]
    places = list(dict.fromkeys(entities or [*fields, *tested]))
    named = [i.where for i in (*clauses.shown, *clauses.groups) if i.tag == "entity"]
    if not entities and (named or (len(places) == 1 and _is_lookup(places[0], tables))):
        # The most common race is the one that most rows point at.
        target = (named or places)[0]
        joins = [target.via] if target.via else tables.joins(target.table)
        places = list({Place(join.table) for join in joins if join.to_table == target.table})
    elif not places:
        places = [Place(name) for name in tables.names]
    if len(places) != 1:
        raise NoPlanError("the question does not say what is to be counted.")
    return places[0]


def _is_lookup(place: Place, tables: Tables) -> bool:
    is_pointed_at = any(join.to_table == place.table for join in tables.joins(place.table))
    return is_pointed_at and len(tables.fields(place)) <= 2 and bool(tables.labels(place))


def _frequency(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """the most common status"""
    rank = clauses.words.get("rank")
    if rank and not rank.value:
        rank = rank.but(value=Measure("count", _rows_behind(clauses, tables)))
        mentions = [item for item in clauses.mentions if item.where != rank.where]
        clauses = replace(clauses, mentions=mentions, words=clauses.words | {"rank": rank})
    yield clauses


def _sum(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """revenue by region; how much was paid; how many units"""
    much = clauses.words.get("much")
    clauses = replace(clauses, words=_without(clauses, "much"))
    quantities = [item for item in clauses.shown if _is_quantity(item)]
    others = [item for item in clauses.shown if item not in quantities]
    if much and not quantities and not clauses.measures:
        raise NoPlanError("the question does not say how much of what.")
    rows = [
        item
        for item in (*others, *clauses.groups)
        if any(_stands_for_a_row(item, quantity, tables) for quantity in quantities)
    ]
    is_owned = bool(clauses.order and not clauses.groups) or any(
        m.led_by("of") and "plural" in m.marks and m.where == q.where
        for m in clauses.mentions
        for q in quantities
    )
    is_total = all(
        "summed" in q.marks
        or (
            is_additive(q.ref)
            and not is_owned
            and ("plural" not in q.marks or q.ref.name.endswith("s"))
        )
        for q in quantities
    )
    if not quantities or rows or ("rank" in clauses.words and not is_total):
        yield clauses
    elif (
        clauses.groups
        and any(g.tag == "grain" or g.led_by("by", "per") or is_total for g in clauses.groups)
    ) or (
        is_total
        and (clauses.measures or not others or all("summed" in q.marks for q in quantities))
    ):
        if "rank" in clauses.words and not others:
            yield clauses
            return
        functions = [
            ["sum"]
            if "summed" in q.marks or is_additive(q.ref)
            else ["avg"]
            if is_additive(q.ref) is False
            else ["sum", "avg"]
            for q in quantities
        ]
        for chosen in product(*functions):
            added = [
                _measure(q, aggregate(f, q.ref)) for q, f in zip(quantities, chosen, strict=True)
            ]
            yield replace(clauses, shown=others, measures=[*added, *clauses.measures])
    else:
        yield clauses


def _stands_for_a_row(noun: Item, quantity: Item, tables: Tables) -> bool:
    if noun.tag == "grain" or noun.where != quantity.where:
        return False
    return (
        noun.tag == "entity"
        or "owned" in noun.marks
        or (
            noun.ref.kind != "time"
            and tables.is_identifying(noun.ref)
            and tables.is_unique(noun.ref)
        )
    )


def _grains(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """by month, of whichever date the measured rows have"""
    grains = [item for item in (*clauses.shown, *clauses.groups) if item.tag == "grain"]
    unit = next((item.meaning for item in grains if item.meaning != "any"), "month")
    if not grains:
        yield clauses
        return
    if (
        not clauses.measures
        and "rank" not in clauses.words
        and not any(i.condition and is_aggregate(i.condition) for i in clauses.conditions)
        and any(g.meaning == "day" for g in grains)
    ):
        raise NoPlanError("I cannot tell which date is asked for.")
    dated = [item.ref for item in clauses.conditions if item.tag == "period" and item.value]
    about = (*clauses.words.values(), *clauses.measures, *clauses.mentions, *clauses.shown)
    places = [item.where for item in about if item.value or item.place]
    said = [item.ref for item in grains if item.value]
    for time in said[:1] or dated[:1] or time_columns(places, tables):
        truncated = {
            item: item.but(
                tag="field",
                value=_truncated(
                    time, item.meaning.replace("any", "year" if time.numeric else unit)
                ),
            )
            for item in grains
        }
        shown, groups = (
            [truncated.get(i, i) for i in part] for part in (clauses.shown, clauses.groups)
        )
        yield replace(clauses, shown=shown, groups=groups)


def _truncated(time: Ref, grain: str) -> Ref:
    if time.numeric:
        if grain != "year":
            raise NoPlanError(f"{time.name} holds whole years, so it has no {grain}s.")
        return time
    if grain == "hour" and time.type == "date":
        raise NoPlanError(f"{time.name} holds no time of day.")
    kind = "dimension" if grain == "weekday" else "time"
    return Ref(
        time.place, _GRAIN_SQL[grain].format(time.sql), f"{grain} of {time.name}", kind, "text"
    )  # type: ignore[arg-type]


def _subject(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """Makes sure that something is asked for, and that every noun has its part."""
    shown, groups, rank = clauses.shown, clauses.groups, clauses.words.get("rank")
    if "when" in clauses.words or ("who" in clauses.words and not shown):
        raise NoPlanError("I cannot tell which column “who” or “when” asks for.")
    if "outer" in clauses.words and not clauses.measures:
        raise NoPlanError("I cannot tell what is to be averaged.")
    if clauses.measures:
        counted = clauses.measures[0].where
        # "The average amount per order" is over all orders.
        groups = [
            g
            for g in groups
            if not (
                g.tag == "entity"
                and g.where == counted
                and clauses.measures[0].measure.function == "avg"
                and g.led_by("per")
            )
        ]
        is_listed = (
            all(
                m.lead & (COORDINATES | {"with", "ask"}) or m.start < shown[0].start
                for m in clauses.measures
            )
            if shown
            else True
        )
        if not is_listed and not rank:
            raise NoPlanError("I cannot tell how the list and the total belong together.")
    elif not rank:
        if any(
            item.led_by("by") and item.tag == "field" and item.ref.kind != "dimension"
            for item in groups
        ):
            raise NoPlanError("I cannot tell whether to sort or to group.")
        owned = {item.where for item in shown}
        leading = [
            g
            for g in groups
            if not (
                g.led_by("of")
                and g.tag == "entity"
                and g.where in owned
                and _is_named(shown, tables)
            )
        ]
        mentions = [
            *clauses.mentions,
            *(g.but(lead=frozenset({"of"})) for g in groups if g not in leading),
        ]
        clauses, shown, groups = replace(clauses, mentions=mentions), [*leading, *shown], []
    if rank and not shown and not clauses.measures:
        if (
            groups
            and isinstance(rank.value, Measure)
            and all(g.led_by("per", "by") for g in groups)
        ):
            shown, groups = groups, []
        elif isinstance(rank.value, Ref) and (rank.number or "implied" in rank.marks):
            shown = [
                rank.but(tag="field")
                if "implied" not in rank.marks
                else rank.but(tag="entity", place=rank.where, value=None)
            ]
    if not shown and not clauses.measures:
        raise NoPlanError("the question does not say what is to be shown.")
    yield replace(clauses, shown=shown, groups=groups)


def _is_named(shown: list[Item], tables: Tables) -> bool:
    return any(item.tag == "field" and tables.is_identifying(item.ref) for item in shown)


def _sold_units(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """ "How many tracks were sold" may count different tracks, or every copy."""
    sales = [item for item in clauses.mentions if "sale" in item.marks]
    counts = [
        i for i in (*clauses.measures, *clauses.words.values()) if isinstance(i.value, Measure)
    ]
    counted = counts[0] if sales and len(counts) == 1 and "distinct" not in clauses.words else None
    quantities = []
    if counted and counted.measure.function == "count" and "distinct" not in counted.marks:
        table = counted.where.table
        lines = [Place(join.table) for join in tables.joins(table) if join.to_table == table]
        # In "how many widgets", no noun says that rows are meant.
        lines = [counted.where] if "unnamed" in counted.marks else lines
        quantities = [
            r for line in lines for r in tables.fields(line) if r.name in ("quantity", "units")
        ]
    if not quantities or "sold" not in sales[0].marks:
        yield clauses
    for ref in quantities:
        assert counted is not None
        units = counted.but(value=Measure("sum", ref.place, ref))
        measures = [units if item is counted else item for item in clauses.measures]
        words = {tag: units if item is counted else item for tag, item in clauses.words.items()}
        yield replace(clauses, measures=measures, words=words)


def _per_owner(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    """The "average order value" adds up each order's payments before it takes the average."""
    owners = [item for item in clauses.mentions if "qualifier" in item.marks]
    for item, owner in product(clauses.measures, owners):
        ref = item.measure.ref
        is_part = owner.start == item.end - 2 and ref and is_additive(ref)
        if (
            ref
            and is_part
            and item.measure.function != "sum"
            and not JoinTree(owner.where, [ref.place], tables).is_single(ref.place)
        ):
            if len(clauses.measures) > 1 or clauses.groups or clauses.shown:
                raise NoPlanError(
                    f"each {tables.noun(owner.where)} has several {ref.name} values.", final=True
                )
            clauses = replace(
                clauses,
                measures=[_measure(item, aggregate("sum", ref))],
                groups=[owner],
                mentions=[other for other in clauses.mentions if other is not owner],
                words=clauses.words
                | {"outer": item.but(meaning=item.measure.function, value=None)},
            )
    yield clauses

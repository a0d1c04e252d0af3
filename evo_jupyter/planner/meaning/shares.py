"""What is a share of what: "the share of orders that were late", "share of sales by region"."""

from collections.abc import Iterator
from dataclasses import replace

from evo_jupyter.planner import predicates
from evo_jupyter.planner.grammar.alternatives import tested
from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import ATTACHES, Item, Mark
from evo_jupyter.planner.plan import (
    Junction,
    Measure,
    NoPlanError,
    adds_up,
    is_aggregate,
    narrowable,
    negate,
    places_in,
)
from evo_jupyter.planner.tables import Tables, is_additive

_UNCLEAR = "I cannot tell what is a share of what."


def share_of_a_whole(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    word = clauses.words.get("share")
    if word is None:
        yield clauses
        return
    whole, total = _whole(clauses, word, tables)
    clauses = _related_rows_as_a_condition(clauses, whole, tables)
    named = (*clauses.mentions, *clauses.shown)
    again = [noun for noun in named if noun.place == total.place and noun is not whole]
    parts = _parts(clauses, word, again)
    narrowing = (m for m in clauses.mentions if m not in (whole, *again))
    if any(not m.has(Mark.VERBAL | Mark.NAMED | Mark.QUALIFIER) for m in narrowing):
        raise NoPlanError(_UNCLEAR)
    rest = clauses.without(word, whole, *parts, *again, *clauses.mentions)
    if clauses.absences or any(part.has(Mark.UNDATED) for part in parts):
        raise NoPlanError(_UNCLEAR)
    if parts:
        found = ((part, tested(_dated(part, total, tables), tables)) for part in parts)
        tests = [negate(test) if part.has(Mark.NEGATED) else test for part, test in found if test]
        is_counted = total.function in ("count", "sum", "distinct")
        if len(tests) < len(parts) or any(map(is_aggregate, tests)) or not is_counted:
            raise NoPlanError(_UNCLEAR)
        where = tests[0] if len(tests) == 1 else Junction("AND", tuple(tests))
        share = Measure("share", total.place, total.ref, where)
        if word.meaning == "fraction" or total.function == "distinct":
            formula = "ratio" if word.meaning == "fraction" else "percent"
            share = Measure(formula, total.place, operands=(replace(total, where=where), total))
        yield _ranked_by(word.as_measure(share), rest)
    elif clauses.groups and not clauses.rank and total.function != "distinct":
        portion = Measure("portion", total.place, operands=(total,))
        yield rest.plus("measures", word.as_measure(total), word.as_measure(portion))
    else:
        raise NoPlanError(_UNCLEAR)


def _whole(clauses: Clauses, word: Item, tables: Tables) -> tuple[Item | None, Measure]:
    """The noun that names it, if one does, and its measure."""
    asked = [item for item in (*clauses.shown, *clauses.measures) if item.start > word.start]
    asked = asked or [m for m in clauses.mentions if m.led_by("of") and m.start > word.start][:1]
    # "Revenue share by region", or "revenue and share by region".
    before = (i for i in (*clauses.shown, *clauses.measures) if i.is_quantity)
    is_listed = word.lead == {"and"} and all(c.start < word.start for c in clauses.conditions)
    asked = asked or [i for i in before if i.end == word.start - is_listed]
    among = [item for item in (*clauses.shown, *clauses.mentions) if item.tag == "entity"]
    whole, others = next(iter(asked or among), None), asked[1:]
    if whole is None:
        places = {*places_in(*(item.condition for item in clauses.conditions if item.condition))}
        places = places or {group.where for group in clauses.groups if group.value}
        if len(places) == 1:
            return None, Measure("count", places.pop())
    elif others or not (
        whole.led_by("of") or not whole.lead or not asked or whole.start < word.start
    ):
        pass
    elif whole.tag == "entity":
        return whole, Measure("count", whole.where)
    elif whole.tag == "field" and whole.is_quantity and is_additive(whole.ref) is not False:
        if is_additive(whole.ref) or not whole.has(Mark.PLURAL):
            return whole, Measure("sum", whole.where, whole.ref)
    elif whole.tag == "field" and whole.has(Mark.PLURAL) and tables.is_unique(whole.ref):
        return whole, Measure("count", whole.where)
    elif whole.tag == "field" and whole.has(Mark.PLURAL) and whole.ref.kind == "key":
        return whole, Measure("distinct", whole.where, whole.ref)
    elif whole.tag == "measure" and adds_up(whole.measure) and whole.measure.function != "distinct":
        return whole, narrowable(whole.measure)
    raise NoPlanError(_UNCLEAR)


def _related_rows_as_a_condition(clauses: Clauses, whole: Item | None, tables: Tables) -> Clauses:
    """In "the share of orders that have a return", or "no return", that is what makes the part."""
    absent = [item for scope in clauses.absences for item in scope]
    others = [item for item in (*clauses.mentions, *absent) if item is not whole]
    if not whole or [item.tag for item in (whole, *others)] != ["entity", "entity"]:
        return clauses
    (other,) = others
    link = tables.link_between(other.where, whole.where)
    # A later condition or period may be about either table.
    is_last = all(item.start < other.start for item in clauses.conditions)
    is_said_of_it = absent or other.lead & (ATTACHES | {"is"}) or other.has(Mark.VERBAL)
    if not (link and is_last and is_said_of_it) or other.has(Mark.QUALIFIER):
        return clauses
    test = predicates.referred_to(link[1], link[0])
    part = Item("condition", other.start, other.end, condition=negate(test) if absent else test)
    return clauses.without(other).but(absences=[]).plus("conditions", part.after("with"))


def _parts(clauses: Clauses, word: Item, again: list[Item]) -> list[Item]:
    """The conditions that make the part. The others narrow the whole, and the part with it."""
    # "Among Peru's orders" sets the scene, before the word or after it.
    scene = min((m.start for m in again if m.start > word.start), default=None)
    # In "the online share of orders", the part stands before the word.
    own = [c for c in clauses.conditions if c.end > word.start - (not word.lead)]
    if scene is not None:
        own = [c for c in own if c.end < scene or (c.end == scene and not c.led_by("in", "of"))]
    stated = [c for c in own if c.lead & (ATTACHES | {"is", "does"}) or c.has(Mark.PREDICATE)]
    if stated:
        first, *following = own[own.index(stated[0]) :]
        if not all(item.led_by("and") for item in following):
            raise NoPlanError(_UNCLEAR)
        return [first, *following]
    if clauses.groups:
        # A share by group, "in May" or "in Peru", is of what there was then and there.
        own = [c for c in own if not c.led_by("in", "from")]
    if len(own) > 1 and scene is None:
        raise NoPlanError(_UNCLEAR)
    return own


def _dated(part: Item, total: Measure, tables: Tables) -> Item:
    """ "Were placed on weekends" is about the rows' own time."""
    is_stated = part.tag == "period" and not part.value and part.led_by("is", "made")
    times = tables.event_times(total.place) if is_stated else []
    is_plain = len(times) == 1 and tables.is_plain_time(times[0])
    return part.but(value=times[0]) if is_plain else part


def _ranked_by(share: Item, clauses: Clauses) -> Clauses:
    """ "The highest percentage of late orders" ranks by that share."""
    top = clauses.words.get("top")
    if top and top.end == share.start and top.meaning and not top.unit:
        rank = top.but(tag="rank", value=share.value)
        return clauses.without(top).plus("words", rank)
    return clauses.plus("measures", share)

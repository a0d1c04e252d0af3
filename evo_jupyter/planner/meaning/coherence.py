"""Rejects readings that are grammatical but that nobody would mean."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import COORDINATES, Item, Mark
from evo_jupyter.planner.joins import JoinTree, is_single
from evo_jupyter.planner.lexicon import PERSONAL
from evo_jupyter.planner.plan import Measure, NoPlanError, Place, Ref, Test, places_in, tests_in
from evo_jupyter.planner.tables import Tables, words_of


def coherent(clauses: Clauses, tables: Tables) -> Iterator[Clauses]:
    _fields_belong_to_their_owner(clauses, tables)
    _names_are_of_things(clauses, tables)
    _a_column_is_not_its_table(clauses, tables)
    _conditions_stay_with_their_noun(clauses, tables)
    _traits_are_their_own(clauses, tables)
    _amounts_are_their_own(clauses, tables)
    _a_rate_has_rows_to_miss(clauses)
    _rows_are_told_apart(clauses)
    _nothing_is_both_there_and_absent(clauses)
    _roles_are_clear(clauses)
    _nothing_is_asked_twice(clauses)
    _the_answer_is_not_given(clauses, tables)
    _the_sort_keys_end_clearly(clauses)
    yield clauses


def _fields_belong_to_their_owner(clauses: Clauses, tables: Tables) -> None:
    """In "the names and ids of the shops", both are the shops' own, or of what they point at."""
    counted = [
        i.but(tag="field", value=i.measure.ref)
        for i in clauses.measures
        if i.has(Mark.GENERIC) and i.measure.ref
    ]
    nouns = sorted(
        [*clauses.shown, *clauses.mentions, *clauses.groups, *counted],
        key=lambda i: i.start + (i.has(Mark.QUALIFIER)) / 2,
    )
    listed: list[Item] = []
    for noun in nouns:
        if noun.tag == "field" and noun in (*clauses.shown, *counted):
            listed = [*listed, noun] if noun.lead & COORDINATES else [noun]
            continue
        if noun in clauses.shown and noun.lead and noun.lead <= COORDINATES:
            continue
        if noun.tag == "entity" and noun.led_by("of"):
            for field in listed:
                if _is_generic(field, noun, tables):
                    raise NoPlanError(
                        f"{tables.noun(noun.where, many=True)} have no {field.ref.name}."
                    )
        listed = []


def _is_generic(field: Item, owner: Item, tables: Tables) -> bool:
    """A bare "name" or "id" means the owner's. Other fields may be found further away."""
    if not field.has(Mark.GENERIC) or field.ref.kind == "measure":
        return False
    if field.where == owner.where:
        # The id of an order item is not its `order_id`.
        is_own = tables.is_identifying(field.ref) or not (
            tables.key(owner.where) or tables.labels(owner.where)
        )
        return tables.is_reference(field.ref) and not is_own and len(tables.key(owner.where)) < 2
    path = JoinTree(owner.where, [field.where], tables).path_to(field.where)
    if tables.is_identifying(field.ref) or field.ref.kind == "key":
        return any(edge.join.cardinality != "one_to_one" for edge in path)
    return any(edge.multiplies for edge in path)


def _names_are_of_things(clauses: Clauses, tables: Tables) -> None:
    """ "The name of every city" is the city, and not the name of whatever is in it."""
    for name, field in pairwise(clauses.nouns):
        is_name = name.tag == "field" and name.has(Mark.GENERIC) and tables.is_identifying(name.ref)
        is_its_owner = field.tag == "field" and (field.led_by("of") or field.lead == {"in"})
        if is_name and is_its_owner and field.value != name.value:
            raise NoPlanError(f"{field.ref.name} has no {name.ref.name}.")


def _a_column_is_not_its_table(clauses: Clauses, tables: Tables) -> None:
    """In "the fee and the date", on a table of fees, the fee is the column of that name."""
    for noun in clauses.shown if len(clauses.shown) > 1 else ():
        if noun.tag == "entity" and not tables.labels(noun.where):
            own = tables.amount(noun.where)
            if own and own.name == tables.noun(noun.where):
                raise NoPlanError(f"I cannot tell whether the {own.name} or its row is meant.")


def _conditions_stay_with_their_noun(clauses: Clauses, tables: Tables) -> None:
    """In "students who took a course in Physics", it is the course that is in that department."""
    first = min((*clauses.shown, *clauses.measures), key=lambda item: item.start)
    things = [m for m in clauses.mentions if not m.has(Mark.VERBAL | Mark.QUALIFIER | Mark.NAMED)]
    for item in clauses.conditions:
        noun = max((m for m in things if m.end <= item.start), key=lambda m: m.end, default=None)
        if not (noun and item.test and item.test.equals) or item.lead & COORDINATES:
            continue
        place = item.test.subject.place
        if noun.where in (first.where, place) or place == first.where or noun.led_by("of"):
            continue
        tree = JoinTree(first.where, [noun.where, place], tables)
        passes = noun.where in (edge.near for edge in tree.path_to(place))
        if (
            not passes
            and place in tables.ancestors(noun.where)
            and tree.is_single(place)
            and not tree.is_single(noun.where)
        ):
            raise NoPlanError(f"I cannot tell whose {tables.noun(place)} is meant.")


def _traits_are_their_own(clauses: Clauses, tables: Tables) -> None:
    """Female doctors are not those who have a female patient."""
    nouns = [i for i in (*clauses.measures, *clauses.nouns, *clauses.mentions) if not i.condition]
    named = {noun.where for noun in nouns if noun.place or noun.value}
    for item in clauses.conditions:
        ref = item.test.subject if item.test else None
        if not isinstance(ref, Ref) or ref.place in named or ref.place.via:
            continue
        if PERSONAL.isdisjoint(words_of(ref.name)[:1]) or not tables.is_person(ref.place):
            continue
        for place in filter(tables.is_person, named):
            if not is_single(place, ref.place, tables):
                reason = f"{tables.noun(place, many=True)} have no {ref.name} of their own."
                raise NoPlanError(reason)


def _amounts_are_their_own(clauses: Clauses, tables: Tables) -> None:
    """The amount of the returns is not that of their orders, nor an order's price its product's."""
    named = {noun.where for noun in (*clauses.nouns, *clauses.mentions)}
    for item, owner in product(clauses.measures, clauses.mentions):
        ref, place = item.measure.ref, owner.where
        if (
            not ref
            or ref.kind != "measure"
            or ref.place == place
            or not _is_of(item, owner, clauses)
        ):
            continue
        is_shared = is_single(place, ref.place, tables) and not is_single(ref.place, place, tables)
        if is_shared and ref.place not in named:
            ways = f"each {tables.noun(ref.place)} once, or once for each {tables.noun(place)}"
            raise NoPlanError(f"I cannot tell whether to count {ways}.")
        for own in tables.fields(place):
            if own.kind == "measure" and own.name.endswith(f" {ref.name}"):
                raise NoPlanError(f"I cannot tell whether {ref.name} or {own.name} is meant.")


def _is_of(measure: Item, owner: Item, clauses: Clauses) -> bool:
    """As in "the amount of the late orders"."""
    adjectives = (c for c in clauses.conditions if c.end == owner.start and not owner.lead)
    first = next(adjectives, owner)
    return first.led_by("of") and 0 < first.start - measure.end <= 2 and not owner.has(Mark.VERBAL)


def _a_rate_has_rows_to_miss(clauses: Clauses) -> None:
    """Only returns have a reason, so the return rate of each reason would be 100%."""
    tested = places_in(*(item.condition for item in clauses.conditions if item.condition))
    used = {*tested, *(noun.where for noun in clauses.nouns)}
    for item in (*clauses.measures, *filter(None, [clauses.rank])):
        part = item.value.where if isinstance(item.value, Measure) else None
        if isinstance(part, Test) and part.inner and not part.within and part.inner.root in used:
            raise NoPlanError("I cannot tell what is a share of what.")


def _nothing_is_both_there_and_absent(clauses: Clauses) -> None:
    for scope in clauses.absences:
        absent = {item.where for item in scope if item.tag == "entity"}
        tests = places_in(*(item.condition for item in scope if item.condition))
        later = {m.where for m in clauses.mentions if m.start > scope[0].start}
        if later & {*absent, *tests} or (
            not tests and absent & {m.where for m in clauses.mentions}
        ):
            raise NoPlanError("I cannot tell how far the negation reaches.")


def _rows_are_told_apart(clauses: Clauses) -> None:
    """A value that repeats has several rows, so none of them is "the player with the most"."""
    tests = [*clauses.tested_totals, *filter(None, [clauses.rank])]
    for noun in clauses.mentions:
        if noun.has(Mark.BY_COLUMN) and any(item.start > noun.start for item in tests):
            raise NoPlanError("I cannot tell whether single rows or their totals are meant.")


def _roles_are_clear(clauses: Clauses) -> None:
    """ "Teams that have home games" could be the home team or either team."""
    asked = {item.where for item in (*clauses.shown, *clauses.measures)}
    used = {
        *asked,
        *(item.where for item in clauses.groups),
        *places_in(*(i.condition for i in clauses.conditions if i.condition)),
    }
    for item in clauses.mentions:
        role = item.where
        if role.via and role not in used and (item.has(Mark.VERBAL) or not item.led_by("with")):
            raise NoPlanError("I cannot tell of whom that is said.")
        is_another = role not in used and any(p.via and p.table == role.table for p in used)
        if role.via and role.via.table != role.table and (is_another or Place(role.table) in asked):
            raise NoPlanError(f"I cannot tell in which role {role.table} is meant.")


def _nothing_is_asked_twice(clauses: Clauses) -> None:
    for first, second in combinations([*clauses.shown, *clauses.measures], 2):
        is_same = first.value and first.value == second.value
        if is_same and second.lead & COORDINATES and not second.led_by("ask", "stop", "each"):
            raise NoPlanError("two words of the question would stand for the same column.")


def _the_sort_keys_end_clearly(clauses: Clauses) -> None:
    """In "names sorted by age and their city", the city may be a second key or a second column."""
    for key, item in product(clauses.order, clauses.shown):
        is_next = key.value and item.start > key.start and item.led_by("and")
        if is_next and not item.led_by("ask", "stop", "comma"):
            raise NoPlanError("I cannot tell where the list of what to sort by ends.")


def _the_answer_is_not_given(clauses: Clauses, tables: Tables) -> None:
    """Nobody asks for the name of the product whose name is X."""
    fixed = {
        test.subject
        for item in clauses.conditions
        if item.condition and not item.has(Mark.NEGATED | Mark.EITHER)
        for test in tests_in(item.condition)
        if test.equals and not test.negated and not item.members
    }
    asked: list[Ref] = []
    for item in (*clauses.shown, *clauses.measures):
        if isinstance(item.value, Measure) and item.value.function != "distinct":
            return
        value = item.value.ref if isinstance(item.value, Measure) else item.value
        asked += [value] if isinstance(value, Ref) else []
        if (
            item.tag == "entity"
            and not item.has(Mark.NAMED)
            and (item.where.via or item.has(Mark.WHO))
        ):
            asked += tables.labels(item.where)
        elif item.tag == "entity":
            return
    if asked and fixed.issuperset(asked):
        raise NoPlanError(f"the question would ask for the {asked[0].name} that it states.")

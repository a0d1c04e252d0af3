"""Rules for noun phrases: which table a field belongs to, and which noun is the head."""

from evo_jupyter.planner.grammar.rules import Rewritten, Rules
from evo_jupyter.planner.items import COORDINATES, Item, Mark
from evo_jupyter.planner.plan import Junction, moved, places_in
from evo_jupyter.planner.tables import Tables

NOUNS = Rules()


@NOUNS.on("name_of field|entity|grain")
def name_of_a_thing(tables: Tables, words: Item, noun: Item) -> Rewritten:
    """the names of the cities"""
    if words.meaning == "amount":
        return noun.from_start_of(words) if noun.is_quantity else None
    is_named = noun.ref.type == "text" if noun.tag == "field" else words.meaning != "kind"
    if words.meaning == "full" and (noun.tag != "entity" or len(tables.labels(noun.where)) != 2):
        return None
    if (
        words.meaning == "kind"
        and noun.tag == "field"
        and (tables.is_identifying(noun.ref) or noun.has(Mark.ARTICLE))
    ):
        return None
    if (
        is_named
        and not words.lead & COORDINATES
        and (noun.tag != "entity" or tables.labels(noun.where))
    ):
        return noun.but(start=words.start, lead=words.lead | noun.lead)
    return None


@NOUNS.on("name_of distinct field|entity")
def name_of_different_things(tables: Tables, words: Item, distinct: Item, noun: Item) -> Rewritten:
    """the names of different cities"""
    named = name_of_a_thing(tables, words, noun)
    return [distinct.from_start_of(words), noun] if named else None


@NOUNS.on("comparative field than")
def comparison_around_its_noun(tables: Tables, word: Item, noun: Item, than: Item) -> Rewritten:
    """a higher price than"""
    if noun.is_quantity and not (noun.lead or than.lead):
        return [noun.from_start_of(word), than.but(tag="compare", meaning=word.meaning)]
    return None


@NOUNS.on("name_of condition entity")
def name_of_a_described_thing(tables: Tables, words: Item, value: Item, noun: Item) -> Rewritten:
    """the names of late parcels"""
    named = None if noun.lead else name_of_a_thing(tables, words, noun)
    return [named, value.after()] if isinstance(named, Item) else None


@NOUNS.on("entity rows")
def rows_of_a_table(tables: Tables, entity: Item, rows: Item) -> Rewritten:
    """order records"""
    return entity.through(rows).marked(Mark.PLURAL)


@NOUNS.on("rows entity")
def rows_in_a_table(tables: Tables, rows: Item, entity: Item) -> Rewritten:
    """rows in df"""
    return entity.from_start_of(rows).marked(Mark.PLURAL)


@NOUNS.on("everything entity")
def all_about(tables: Tables, everything: Item, entity: Item) -> Rewritten:
    """information about customers"""
    return entity.from_start_of(everything).marked(Mark.WHOLE)


@NOUNS.on("entity everything")
def all_details(tables: Tables, entity: Item, everything: Item) -> Rewritten:
    """customer details"""
    return entity.through(everything).marked(Mark.WHOLE)


@NOUNS.on("entity|field entity|field")
def the_same_thing_twice(tables: Tables, first: Item, second: Item) -> Rewritten:
    """the job title, where either word would do; but not "total amount", which adds up"""
    same = (first.place, first.value) == (second.place, second.value)
    is_said_twice = same and not second.lead and not first.has(Mark.GENERIC)
    return first.through(second, marks=second.marks) if is_said_twice else None


@NOUNS.on("entity &entity field")
def two_qualifiers(tables: Tables, first: Item, second: Item, head: Item) -> Rewritten:
    """the customer and supplier names"""
    if second.lead != {"and"} or second.has(Mark.ARTICLE) or head.lead or first.has(Mark.PLURAL):
        return None
    same = tables.column(first.where, head.ref.column or "")
    if same and head.has(Mark.PLURAL) and head.where.table == second.where.table:
        return [first.but(tag="field", value=same, place=None), second, head]
    return None


@NOUNS.on("field|entity grain")
def period_of_a_date(tables: Tables, noun: Item, grain: Item) -> Rewritten:
    """by hire year; per order month"""
    if grain.lead or grain.meaning == "any" or not noun.led_by("by", "per", "each"):
        return None
    times = [noun.ref] if noun.tag == "field" else tables.event_times(noun.where)
    is_adverb = grain.has(Mark.ADVERB)
    if len(times) != 1 or times[0].kind != "time" or noun.has(Mark.PLURAL) or is_adverb:
        return None
    return grain.from_start_of(noun, value=times[0])


@NOUNS.on("entity entity|field|measure")
def qualifier(tables: Tables, entity: Item, head: Item) -> Rewritten:
    """customer country: the customer only says which country is meant"""
    if (
        head.lead
        or entity.has(Mark.VERBAL | Mark.WHO)
        or head.has(Mark.VERBAL | Mark.ACTION | Mark.ARTICLE)
    ):
        return None
    if entity.has(Mark.PLURAL) and (
        head.tag == "entity" or head.where in tables.pointing_at(entity.where)
    ):
        return None
    if head.tag == "field" and head.where.table == entity.where.table:
        head = head.but(value=head.ref.at(entity.where))
        if entity.has(Mark.PLURAL) or tables.is_identifying(head.ref):
            head = head.marked(Mark.OWNED)
        return head.from_start_of(entity)
    return [head.from_start_of(entity), entity.after("of").marked(Mark.QUALIFIER)]


# Again, for a noun that was a compound: "the kinds of customer status".
NOUNS.on("name_of field")(name_of_a_thing)


@NOUNS.on("entity|field field")
def whose_name(tables: Tables, owner: Item, field: Item) -> Rewritten:
    """cities whose name: it is their own name, and not that of some other table"""
    if not (field.has(Mark.GENERIC) and field.lead == {"with"} and "name" in field.ref.name):
        return None
    if owner.tag == "field":
        is_a_name = owner.ref.type == "text" and not owner.has(Mark.GENERIC)
        is_own = owner.has(Mark.PLURAL) and not tables.is_reference(owner.ref)
        return [owner, field.but(value=owner.ref)] if is_a_name and is_own else None
    labels = tables.labels(owner.where)
    if len(labels) == 1 and field.where.table != owner.where.table:
        return [owner, field.but(value=labels[0])]
    return None


@NOUNS.on("field entity")
def field_of_a_role(tables: Tables, field: Item, role: Item) -> Rewritten:
    """the name of the manager"""
    if role.where.via and role.led_by("of") and field.where.table == role.where.table:
        return [field.but(value=field.ref.at(role.where)), role]
    return None


@NOUNS.on("condition condition")
def full_name(tables: Tables, first: Item, last: Item) -> Rewritten:
    """Ada Lovelace, from a first name and a last name"""
    if first.test and last.test and not last.lead and first.test.subject != last.test.subject:
        labels = tables.labels(first.test.subject.place)
        if first.test.subject in labels and last.test.subject in labels:
            both = Junction("AND", (first.test, last.test))
            return first.through(last, condition=both, marks=Mark.FULL_NAME)
    return None


@NOUNS.on("entity condition")
def role_then_value(tables: Tables, role: Item, value: Item) -> Rewritten:
    """home city is Oslo; reports to Ada"""
    # In "who manages Ada", Ada is the one who is managed.
    if role.has(Mark.VERBAL) and not value.lead:
        return None
    if value.lead <= {"is", "named", "of", "by", "to"} and (placed := _in_role(value, role)):
        # A role that opens the question is what is asked for: "the manager of Ada".
        return None if value.led_by("of") and role.led_by("ask") else placed.from_start_of(role)
    return None


@NOUNS.on("condition entity")
def value_then_role(tables: Tables, value: Item, role: Item) -> Rewritten:
    """Oslo as home city"""
    is_self_join = role.where.via and role.where.via.table == role.where.table
    placed = (
        None if role.lead or (is_self_join and not role.has(Mark.VERBAL)) else _in_role(value, role)
    )
    return placed and placed.through(role)


def _in_role(value: Item, role: Item) -> Item | None:
    assert value.condition is not None
    place, *others = places_in(value.condition)
    if not role.where.via or others or place.via or place.table != role.where.table:
        return None
    return value.but(condition=moved(value.condition, role.where), marks=role.marks & Mark.VERBAL)

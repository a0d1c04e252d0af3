"""What a term can be in a question: a table, a field, a measure, a condition or a role."""

from collections.abc import Iterator

from evo_jupyter.builder.naming import CODE_WORDS, without_id
from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.linking.names import Names
from evo_jupyter.planner.plan import Measure, Place, Ref
from evo_jupyter.planner.tables import Tables, ref_of, words_of
from kernel_tools.ontology.records import Join, Mapping, Term
from kernel_tools.ontology.search import forms
from kernel_tools.words import Words

Sense = tuple[Item, Names]


def senses(
    span: Item, phrase: Words, term: Term, mapping: Mapping, tables: Tables
) -> Iterator[Sense]:
    names, place = forms(term), Place(mapping.table)
    if term.kind == "entity":
        versions = frozenset(word for name in names for word in name if _marks_a_version(word))
        # "Tags" are the rows of `tags` sooner than those of `post_tags`, which link to them.
        only_links = not tables.labels(place) and len(tables.pointed_at(place)) > 1
        cost = span.cost + 0.5 * (only_links and phrase not in names)
        yield span.but(tag="entity", place=place, cost=cost), Names(names, versions)
        return
    ref = ref_of(term, mapping)
    if term.kind == "metric":
        yield span.as_measure(Measure("metric", place, ref)), Names(names)
    elif term.kind == "filter":
        yield span.but(tag="condition", condition=predicates.holds(ref)), Names(names)
    else:
        yield from _of_column(span, phrase, ref, names, tables)


def _of_column(
    span: Item, phrase: Words, ref: Ref, names: tuple[Words, ...], tables: Tables
) -> Iterator[Sense]:
    table, field = ref.place.table, span.but(tag="field", value=ref)
    joins = tables.joins(table) if ref.kind != "measure" else []
    pointers = [join for join in joins if (join.table, join.columns) == (table, (ref.column,))]
    named_as_code = bool(CODE_WORDS.intersection(names[0]))
    is_opaque = bool(pointers) and (ref.numeric or named_as_code)
    unsaid = lexicon.UNSAID | tables.words_for(table)
    # A reference is asked for as such only by its full name. Else what it points at is meant.
    if not is_opaque or CODE_WORDS.intersection(phrase):
        yield field, Names(names, unsaid)
    elif not named_as_code:
        yield field.but(cost=field.cost + 1), Names(names, unsaid)
    role = without_id(names[0])
    for join in pointers:
        if _names_a_role(role, join, tables):
            if set(phrase) <= tables.words_for(join.to_table):
                continue
            unsaid = tables.words_for(join.to_table) | {"to", "by", "representative"}
            yield span.but(tag="entity", place=Place(join.to_table, join)), Names((role,), unsaid)
        elif is_opaque and role not in forms(tables.entity(table)):
            yield span.but(tag="entity", place=Place(join.to_table)), Names((role,))


def _names_a_role(role: Words, join: Join, tables: Tables) -> bool:
    """`home_city_id` says which city it points at. `city_id` does not."""
    is_plain = set(role) <= tables.words_for(join.table) | tables.words_for(join.to_table)
    is_named_as_key = words_of(join.columns[0]) == words_of(join.to_columns[0])
    return join.table == join.to_table or not (is_plain or is_named_as_key)


def _marks_a_version(word: str) -> bool:
    return word in lexicon.VERSION_WORDS or any(map(str.isdigit, word))

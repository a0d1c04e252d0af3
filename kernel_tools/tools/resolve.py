"""What a phrase stands for: a term or a stored value, with its mapping, rules and evidence."""

from collections.abc import Iterator, Sequence

from kernel_tools.ontology.records import Constraint, Evidence, Relation, Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.ontology.store import Ontology
from kernel_tools.signals.supersession.chains import chains_from
from kernel_tools.sources.values import values_of
from kernel_tools.tools.additions import additions, is_added
from kernel_tools.tools.browse import browse
from kernel_tools.tools.results import Resolution
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words, name_words, stem, words

Meaning = tuple[Term, Sequence[str]]
"""A term, and the values of it that are meant."""


def resolve(box: Toolbox, mention: str) -> Resolution:
    """Exact names come first, then stored values, then parts of names, typos and prefixes."""
    box.build(mention)
    limits = box.ontology.tool("resolve").limits
    exact: list[Meaning] = [(term, ()) for term in terms_named(box, mention)]
    exact = exact or list(_holding(box, mention))
    similar = [hit.term for hit in browse(box, mention)] if words(mention) else []
    meanings: list[Meaning] = exact or [(t, ()) for t in similar if _covers(box, t, mention)]
    ranked = {term.id: term for term in (*(term for term, _ in meanings), *similar)}
    others = list(ranked.values())[bool(meanings) :][: limits["meanings"]]
    nearest = [f"{term.name} ({box.ontology.meaning(term.id)[1].table})" for term in others]
    if not meanings:
        return Resolution(mention=mention, nearest=nearest)
    term, values = meanings[0]
    resolution = describe(box.ontology, mention, term, values)
    resolution.nearest = nearest
    relations = sorted(box.ontology.relations(term.id), key=lambda r: r.kind == "composition")
    built_in = [each for each in relations if not is_added(each)][: limits["related"]]
    resolution.related += (_line(box.ontology, each) for each in built_in)
    resolution.related += former_definitions(box.ontology, term)
    return resolution


def describe(ontology: Ontology, mention: str, term: Term, values: Sequence[str]) -> Resolution:
    limits = ontology.tool("resolve").limits
    _, mapping = ontology.meaning(term.id)
    return Resolution(
        mention=mention,
        term=term.name,
        kind=term.kind,
        description=term.description,
        mapping=mapping.but(values=mapping.values[: limits["values"]]),
        values=list(values[: limits["values"]]),
        constraints=ontology.attached(term.id, Constraint),
        evidence=ontology.attached(term.id, Evidence)[: limits["related"]],
        related=additions(ontology, term),
        superseded=[chain.signal() for chain in chains_from(ontology.successions, term.id)],
    )


def terms_named(box: Toolbox, mention: str) -> list[Term]:
    """Terms with exactly this name, which may be written `table.column`."""
    owner, _, column = mention.rpartition(".")
    if owner in box.by_name and (stored := box.by_name[owner].column_named(column)):
        return list(filter(None, [box.ontology.column_term(owner, stored)]))
    phrase = normal(name_words(mention))
    found = (box.ontology.meaning(key) for key in sorted(box.ontology.index.called(phrase)))
    terms = [term for term, mapping in found if mapping.table in box.by_name]
    return sorted(terms, key=lambda t: (t.origin != "user", t.kind != "entity", t.kind == "key"))


def _holding(box: Toolbox, mention: str) -> Iterator[Meaning]:
    for table in box.built:
        index = values_of(table)
        index.look_beyond_sample(table, [mention])
        for match in index.find(words(mention)):
            if term := box.ontology.column_term(table.name, match.column):
                yield term, match.values


def _covers(box: Toolbox, term: Term, mention: str) -> bool:
    """Every word of the mention is, loosely, a word of one of the term's names or its table's."""
    entity = box.ontology.entity_of(box.ontology.meaning(term.id)[1].table)
    known: Words = tuple(w for t in (term, entity) if t for form in forms(t) for w in form)

    def is_known(word: str) -> bool:
        spellings = {stem(word), *map(stem, box.ontology.index.respell(word))}
        return any(stem(k) in spellings or (len(word) > 2 and k.startswith(word)) for k in known)

    return all(map(is_known, normal(name_words(mention))))


def former_definitions(ontology: Ontology, term: Term) -> list[str]:
    edges = (edge for edge in ontology.successions.before(term.id) if edge.old.kind == "absent")
    return [f"until {edge.date}: {edge.old.name}" for edge in edges]


def _line(ontology: Ontology, relation: Relation) -> str:
    if relation.join:
        return f"{relation.join} ({relation.join.shape})"
    source, target = (ontology.meaning(key)[0].name for key in (relation.source, relation.target))
    return f"{source} —{relation.kind}→ {target}"

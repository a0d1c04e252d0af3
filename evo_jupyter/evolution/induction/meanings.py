"""What an unknown phrase of a taught question could stand for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp

from evo_jupyter.evolution.edits.content import AddAlias, AddDefinition
from evo_jupyter.evolution.edits.edit import Edit
from evo_jupyter.evolution.edits.schema import AddIdiom
from evo_jupyter.evolution.induction.reading import Element, Expression, TaughtQuery
from evo_jupyter.planner import lexicon
from kernel_tools.ontology.search import forms
from kernel_tools.sql.names import quoted
from kernel_tools.words import Words, spoken

_KEY, _NOTHING, _GLUE = 0.3, 0.5, 0.9
_WORDS_FOR: tuple[tuple[type[exp.Expr], str, set[str]], ...] = (
    (exp.Count, "number of", {"count", "most", "common", "spread"}),
    (exp.Sum, "total", {"aggregate", "much"}),
    (exp.Avg, "average", {"aggregate"}),
    (exp.Max, "highest", {"extreme"}),
    (exp.Min, "lowest", {"extreme"}),
    (exp.Limit, "highest", {"extreme", "most", "common", "top"}),
    (exp.Limit, "lowest", {"extreme", "most", "common", "top"}),
    (exp.Order, "sorted by", {"sort", "direction", "extreme", "most", "common", "top"}),
    (exp.Distinct, "distinct", {"distinct"}),
    (exp.Group, "for each", {"each", "by", "per", "most", "common", "compare", "extreme"}),
    (exp.GT, "more than", {"compare", "since"}),
    (exp.LT, "less than", {"compare", "since"}),
    (exp.GTE, "at least", {"compare", "since", "or_beyond"}),
    (exp.LTE, "at most", {"compare", "since", "or_beyond"}),
    (exp.Not, "not", {"not", "missing"}),
    (exp.NEQ, "not", {"not"}),
    (exp.Like, "containing", {"like"}),
)
"""What a query may do, the planner's words for it, and the tags of other words that ask for it."""


@dataclass(frozen=True)
class Meaning:
    text: str
    """Words that the planner knows, to try in the phrase's place."""
    edit: Callable[[str], Edit]
    """Makes a phrase mean this."""
    explains: frozenset[str] = frozenset()
    cost: float = 0.0
    order: int | None = None
    """The place of its column in the query."""
    is_idiom: bool = False
    is_definition: bool = False


def needs(taught: TaughtQuery) -> dict[str, float]:
    """What is still to be explained, each with what it is worth."""
    worth = {e.term.id: 1.0 if e.is_needed else 0.4 for e in taught.elements if e.missing}
    worth |= {each.sql: 1.5 for each in (*taught.unsaid_conditions, *taught.formulas)}
    return worth | {kind.__name__: 0.8 for kind, _ in _unasked(taught)}


def meanings(taught: TaughtQuery) -> list[Meaning]:
    return [*_names(taught), *_definitions(taught), *_idioms(taught)]


def _names(taught: TaughtQuery) -> Iterator[Meaning]:
    lacking = [element for element in taught.elements if element.missing]
    found: dict[Words, tuple[float, int | None]] = {}
    for at, element in enumerate(lacking):
        for cost, name in _parts_of_name(element, taught):
            place = None if element.term.kind == "entity" else at
            if name not in found or (cost, place is not None) < (found[name][0], True):
                found[name] = cost, place
    for name, (cost, place) in found.items():
        explained = frozenset(e.term.id for e in lacking if {*e.missing} <= {*name})
        yield Meaning(spoken(name), _alias_of(spoken(name)), explained, cost, place)


def _parts_of_name(element: Element, taught: TaughtQuery) -> Iterator[tuple[float, Words]]:
    """The missing words, the whole name, and the name without its table's."""
    name, entity = element.name, taught.box.ontology.entity_of(element.table)
    of_table = {word for form in forms(entity) for word in form} if entity else set()
    own = tuple(word for word in name if word not in of_table)
    parts = [(0.0, element.missing), (0.1, name), (0.1, own)]
    parts += ((0.3, (word,)) for word in element.missing)
    for cost, part in parts:
        is_a_stretch = any(name[at : at + len(part)] == part for at in range(len(name)))
        if part and is_a_stretch and not {*part}.isdisjoint(element.missing):
            yield cost + _KEY * (element.term.kind == "key"), part


def _alias_of(means: str) -> Callable[[str], Edit]:
    return lambda phrase: AddAlias(phrase=phrase, means=means)


def _definitions(taught: TaughtQuery) -> Iterator[Meaning]:
    """Each is tried under a made-up name, until a phrase is found for it."""
    for at, (cost, table, sql, parts) in enumerate(_definable(taught)):
        explained = {name for part in parts for name in (part.sql, *part.columns)}
        explained |= {type(n).__name__ for part in parts for n in part.node.walk()}
        explained |= {f.sql for f in taught.formulas if any(f.sql in part.sql for part in parts)}
        name = f"zq{chr(ord('a') + at % 26) * 2}x"
        yield Meaning(name, _defined(table, sql), frozenset(explained), cost, is_definition=True)


def _definable(taught: TaughtQuery) -> Iterator[tuple[float, str, str, list[Expression]]]:
    conditions = taught.unsaid_conditions
    together = " AND ".join(
        f"({c.sql})" if isinstance(c.node, exp.Or) else c.sql for c in conditions
    )
    for condition in conditions:
        yield 0.2, _home([condition]), condition.sql, [condition]
    if len(conditions) > 1:
        yield 0.3, _home(conditions), together, conditions
    for formula in taught.formulas:
        if not formula.node.find(exp.AggFunc):
            yield 0.4, _home([formula]), formula.sql, [formula]
    unasked = tuple(kind for kind, _ in _unasked(taught))
    for value in taught.aggregates:
        home = next(iter([*value.tables, *taught.tables]))
        if conditions:
            sql = f"SELECT {value.sql} FROM {quoted(home)} WHERE {together}"
            yield 0.25, home, sql, [value, *conditions]
        # With no "total" beside it, "takings" is the sum, and not the column that is summed.
        is_measure = isinstance(value.node, exp.Sum | exp.Avg) or value.node.find(exp.Distinct)
        is_implied = is_measure and isinstance(value.node, unasked)
        if is_implied or any(formula.sql in value.sql for formula in taught.formulas):
            yield 0.3, _home([value]), value.sql, [value]


def _home(parts: list[Expression]) -> str:
    """Of several tables, the definition's own rule picks the one that leads to the others."""
    tables = {table for part in parts for table in part.tables}
    return tables.pop() if len(tables) == 1 else ""


def _defined(table: str, sql: str) -> Callable[[str], Edit]:
    return lambda phrase: AddDefinition(name=phrase, table=table, sql=sql)


def _idioms(taught: TaughtQuery) -> Iterator[Meaning]:
    def idiom(means: str, cost: float, *explained: str) -> Meaning:
        def edit(phrase: str) -> Edit:
            return AddIdiom(table=taught.tables[0], said=phrase, means=means)

        return Meaning(means, edit, frozenset(explained), cost, is_idiom=True)

    yield from (idiom(means, 0.5, kind.__name__) for kind, means in _unasked(taught))
    yield idiom("", _NOTHING)
    yield from (idiom(glue, _GLUE) for glue in ("with", "in"))


def _unasked(taught: TaughtQuery) -> Iterator[tuple[type[exp.Expr], str]]:
    said = [token.word for token in taught.sentence.tokens]
    spans = (range(a, a + n) for a in range(len(said)) for n in range(1, 5))
    phrases = (tuple(said[span.start : span.stop]) for span in spans)
    tags = {entry.tag for phrase in phrases for entry in lexicon.KEYWORDS.get(phrase, ())}
    for kind, means, asking in _WORDS_FOR:
        if taught.query.tree.find(kind) and tags.isdisjoint(asking):
            yield kind, means

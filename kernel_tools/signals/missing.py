"""A look-up that finds its row, but not the fact asked of it: no owner is recorded."""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.abbreviations import readable
from kernel_tools.signals.events import labels_of
from kernel_tools.sources.base import Table
from kernel_tools.sql.clauses import conjuncts
from kernel_tools.sql.lineage import Origin
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query
from kernel_tools.sql.run import probe
from kernel_tools.tools.toolbox import Result, Toolbox
from kernel_tools.words import spoken, stem, words

_ASKS_FOR_A_FACT = ("who", "whom", "when", "where")
_BEFORE_THE_FACT = ("is", "was", "the")


def missing_fact(box: Toolbox, result: Result, question: str) -> str | None:
    """Why a result without the asked fact is no answer. None when it is one: nothing matches."""
    query, frame = result.query, result.frame
    if len(frame) > 1:
        return None
    has_values = bool(frame.notna().any(axis=None))
    asks_for_a_fact = words(question)[:1] in [(word,) for word in _ASKS_FOR_A_FACT]
    is_padded = has_values and asks_for_a_fact and frame.isna().any(axis=None)
    if (has_values and not is_padded) or query.tree.find(exp.Count, exp.Not):
        return None
    shown = [
        origin
        for output in query.tree.selects
        for column in output.find_all(exp.Column)
        if (origin := query.lineage.origin_of(column))
    ]
    for table, tests in _named_rows(query).items():
        name = " ".join(test.expression.name for _, test in tests)
        where = " AND ".join(
            f"{quoted(o.column)} = {t.expression.sql(ONTOLOGY_DIALECT)}" for o, t in tests
        )
        used = [o.column for _, o in query.lineage.columns if o.through is tests[0][0].through]
        counts = ", ".join(["COUNT(*)", *(f"COUNT({quoted(column)})" for column in used)])
        rows, *filled = probe(f"SELECT {counts} FROM {quoted(table.name)} WHERE {where}", [table])
        if rows != 1:
            continue
        empty = [column for column, count in zip(used, filled, strict=True) if not count]
        # A model may put other columns beside the one that was asked for.
        if asked := [column for column in empty if not is_padded or _is_asked(column, question)]:
            return f"No {_spoken(asked[0])} is recorded for {name}."
        if is_padded:
            continue
        if shown and (len(frame) or (asks_for_a_fact and not _are_members(box, shown[0], table))):
            return f"No {_what_is_shown(box, shown[0])} is recorded for {name}."
    return None


def _is_asked(column: str, question: str) -> bool:
    """By the word after "who" or "when": "Who owns it?" asks for the owner."""
    verbs = [stem(word) for word in words(question)[1:4] if word not in _BEFORE_THE_FACT][:1]
    return any(len(verb) > 2 and _spoken(column).startswith(verb) for verb in verbs)


def _named_rows(query: Query) -> dict[Table, list[tuple[Origin, exp.EQ]]]:
    """Each table's tests of the form `column = literal`, if no other kind of filter is at work."""
    named: dict[Table, list[tuple[Origin, exp.EQ]]] = {}
    for test in _filters(query):
        origin = query.lineage.origin_of(test.this)
        if not (origin and isinstance(test, exp.EQ) and isinstance(test.expression, exp.Literal)):
            return {}
        named.setdefault(origin.table, []).append((origin, test))
    return named if len(named) == 1 else {}


def _filters(query: Query) -> Iterator[exp.Expr]:
    for where in query.tree.find_all(exp.Where):
        for test in conjuncts(where):
            is_join = isinstance(test, exp.EQ) and isinstance(test.expression, exp.Column)
            if not (is_join or test.args.get("query")):
                yield test


def _are_members(box: Toolbox, shown: Origin, table: Table) -> bool:
    """People who point at a team or a manager are all on record, so "nobody" is an answer."""
    joins = box.joins_of(table.name)
    return shown.column in labels_of(box, shown.table) and any(
        (j.table, j.to_table) == (shown.table.name, table.name) for j in joins
    )


def _what_is_shown(box: Toolbox, shown: Origin) -> str:
    entity = box.ontology.entity_of(shown.table.name)
    if entity and shown.column in labels_of(box, shown.table):
        alias = shown.through.alias
        return _spoken(alias) if len(alias) > 3 else entity.name
    return _spoken(shown.column)


def _spoken(column: str) -> str:
    return spoken(tuple(word for word in readable(column) if word != "id")) or column

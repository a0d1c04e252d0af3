"""The codes that a column held when something was defined on them, as a probe to run again."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from kernel_tools.ontology.records import Evidence, Mapping
from kernel_tools.sources.base import Table
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare, prepare_tree
from kernel_tools.sql.run import run
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import parsed

CODES = "/codes/"
"""In the id of such Evidence, before the column's name."""
MAX_CODES = 20
"""A column with more holds names and not codes, and a new name changes no meaning."""

Code = str | int


def code_probes(box: Toolbox, table: Table, sql: str) -> Iterator[tuple[str, str, str]]:
    """The column, claim and probe for each column of codes that `sql` picks values of."""
    tested = {(c.table, c.name): None for test in code_tests(parsed(sql)) for c in _columns(test)}
    for owner, column in tested:
        home = box.by_name[owner] if owner else table
        term = box.ontology.column_term(home.name, column)
        if term and _holds_codes(box.ontology.meaning(term.id)[1], home):
            name, source = quoted(column), quoted(home.name)
            every = f"SELECT DISTINCT {name} FROM {source} LIMIT {MAX_CODES + 2}"
            codes = run(prepare(every, [home], ONTOLOGY_DIALECT))[0].drop_null().to_pylist()
            if 0 < len(codes) <= MAX_CODES:
                listed = ", ".join(map(literal, sorted(codes)))
                probe = f"SELECT COUNT(*) FROM {source} WHERE NOT {name} IN ({listed})"
                yield f"{home.name}.{column}", f"{home.name}.{column} holds only {listed}", probe


def new_codes(proof: Evidence, tables: Sequence[Table]) -> list[Code]:
    tree = parse_query(proof.probe, ONTOLOGY_DIALECT)
    assert isinstance(tree, exp.Select)
    (column,) = _columns(tree)
    listing = tree.select(column.copy(), append=False).distinct().limit(MAX_CODES)
    return sorted(run(prepare_tree(listing, tables))[0].to_pylist())


def code_tests(expression: exp.Expr) -> list[exp.Expr]:
    """Its comparisons of one column with fixed values."""
    return [
        test
        for test in expression.find_all(exp.EQ, exp.NEQ, exp.In)
        if isinstance(test.this, exp.Column)
        and not test.find_ancestor(exp.Select).args.get("from_")  # type: ignore[union-attr]
        and all(isinstance(each, exp.Literal) for each in test.expressions or [test.expression])
    ]


def _columns(node: exp.Expr) -> list[exp.Column]:
    return list(node.find_all(exp.Column))


def _holds_codes(mapping: Mapping, table: Table) -> bool:
    seen = table.profile.columns[mapping.columns[0]]
    is_plain = mapping.value_type in ("text", "integer") and not mapping.private
    return is_plain and seen.distinct <= MAX_CODES and seen.distinct < seen.filled

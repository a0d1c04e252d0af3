"""What sqlglot leaves undone, so that one query means the same in every database."""

from sqlglot import exp

_LACKING: dict[str, tuple[type[exp.Expr], ...]] = {
    "sqlite": (exp.PercentileCont, exp.Corr),
    "mysql": (exp.Median, exp.PercentileCont, exp.Corr),
}


def fitted(tree: exp.Expr, dialect: str) -> exp.Expr:
    """Edits `tree` so that it can be written in `dialect`. A second fitting changes nothing."""
    if dialect == "duckdb":
        return tree
    from kernel_tools.sql.dialects import functions, grammar, statistics

    if dialect in _LACKING:
        statistics.with_windowed_statistics(tree, _LACKING[dialect])
    if dialect != "sqlite":
        grammar.with_plain_grammar(tree, dialect)
    return functions.with_own_functions(tree, dialect)

"""What sqlglot leaves undone, so that one query means the same in every database."""

from sqlglot import exp

from kernel_tools.sql.dialects.functions import with_own_functions
from kernel_tools.sql.dialects.grammar import with_plain_grammar
from kernel_tools.sql.dialects.statistics import with_windowed_statistics

_LACKING: dict[str, tuple[type[exp.Expr], ...]] = {
    "sqlite": (exp.PercentileCont,),
    "mysql": (exp.Median, exp.PercentileCont),
}


def fitted(tree: exp.Expr, dialect: str) -> exp.Expr:
    """Edits `tree` so that it can be written in `dialect`. A second fitting changes nothing."""
    if dialect == "duckdb":
        return tree
    if dialect in _LACKING:
        with_windowed_statistics(tree, _LACKING[dialect])
    if dialect != "sqlite":
        with_plain_grammar(tree, dialect)
    return with_own_functions(tree, dialect)

"""SQL with holes in it."""

from functools import lru_cache

import sqlglot
from sqlglot import exp


def filled(template: str, dialect: str, **parts: exp.Expr) -> exp.Expr:
    """`filled("ABS(x)", "mysql", x=node)`: each column named for a part becomes a copy of it."""
    whole = exp.Paren(this=_parsed(template, dialect).copy())
    for hole in [column for column in whole.find_all(exp.Column) if column.name in parts]:
        part = parts[hole.name].copy()
        needs_brackets = isinstance(part, exp.Binary) and isinstance(hole.parent, exp.Binary)
        hole.replace(exp.Paren(this=part) if needs_brackets else part)
    return whole.this.pop()  # type: ignore[no-any-return]


@lru_cache(maxsize=1024)
def _parsed(template: str, dialect: str) -> exp.Expr:
    return sqlglot.parse_one(template, dialect)

"""The rows that are explored, and the values of each row that can be compared."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from sqlglot import exp, parse_one

from evo_jupyter.exploration.periods import Calendar
from evo_jupyter.planner.sql.naming import distinct
from kernel_tools.sources.base import Table
from kernel_tools.sql.names import identifier, literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT

Label = str | int | float | bool
OTHERS = "all others"


@dataclass(frozen=True)
class Facet:
    name: str
    role: Literal["measure", "dimension", "text"]
    sql: str
    columns: frozenset[tuple[str, str]]
    """The tables and columns that it is made of."""
    joins: tuple[str, ...] = ()
    units: int | None = None
    """For a joined table's column, how many rows that table has."""
    is_duration: bool = False
    is_wanted: bool = False
    """The goal names it."""
    is_proposed: bool = False

    def is_apart_from(self, other: "Facet") -> bool:
        """Two facets made of one column go together by construction."""
        return self.columns.isdisjoint(other.columns)

    def equals(self, label: Label) -> str:
        return f"{self.sql} = {literal(label)}"

    def against_others(self, label: Label) -> str:
        return f"CASE WHEN {self.equals(label)} THEN {literal(str(label))} ELSE '{OTHERS}' END"

    def having(self, label: Label) -> str:
        return f"{self.name} {label}"


@dataclass(frozen=True)
class Subject:
    table: Table
    noun: str
    """Its rows, in the plural."""
    facets: tuple[Facet, ...]
    row_name: str | None
    """The column by which a reader would tell one row."""
    calendar: Calendar | None = None
    joins: tuple[str, ...] = ()
    """Those that reach its time."""
    clustering: float = 1
    """How many rows share one event, as the lines of an order share its date."""
    conditions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    """The facets for which there was no room."""
    period: str = ""
    """The goal's period, if the rows are limited to it."""
    subset: str = ""
    """Which of the table's rows these are, where the goal or a model has narrowed them."""
    is_drilled: bool = False
    """Nobody named the subset: it is a group that stood out."""

    def narrowed(self, condition: str, subset: str) -> "Subject":
        return replace(self, conditions=(*self.conditions, condition), subset=subset)

    def within(self, facet: Facet, labels: Iterable[Label], name: Label) -> "Subject":
        condition = f"({' OR '.join(map(facet.equals, labels))})"
        narrowed = self.narrowed(condition, facet.having(name))
        return replace(narrowed, joins=(*self.joins, *facet.joins))

    def select(
        self,
        outputs: Sequence[tuple[str, str]],
        facets: Iterable[Facet],
        where: Sequence[str] = (),
        tail: str = "",
    ) -> str:
        """Each output is a heading and its SQL."""
        joins = dict.fromkeys([*self.joins, *(join for facet in facets for join in facet.joins)])
        headings = distinct([heading(name) for name, _ in outputs])
        listed = (f"{sql} AS {quoted(n)}" for n, (_, sql) in zip(headings, outputs, strict=True))
        conditions = " AND ".join([*self.conditions, *where])
        tree = parse_one(
            f"SELECT {', '.join(listed)} FROM {' '.join([quoted(self.table.name), *joins])}"
            f"{' WHERE ' * bool(conditions)}{conditions} {tail}",
            ONTOLOGY_DIALECT,
        )
        # With one table, the query reads better without its name before every column.
        for column in () if joins else tree.find_all(exp.Column):
            column.set("table", None)
        return tree.sql(ONTOLOGY_DIALECT)


def heading(name: str) -> str:
    """Short enough for any database."""
    return "_".join(name.split())[:60]


def qualified(expression: exp.Expr, table: Table) -> str | None:
    """None for an expression that reaches beyond the table's own row."""
    expression = expression.copy()
    columns = list(expression.find_all(exp.Column))
    is_own = all(c.table in ("", table.name) and table.column_named(c.name) for c in columns)
    if not (columns and is_own) or expression.find(exp.Query, exp.AggFunc, exp.Window):
        return None
    for column in columns:
        column.set("table", identifier(table.name))
    sql = expression.sql(ONTOLOGY_DIALECT)
    return f"({sql})" if isinstance(expression, exp.Binary | exp.Predicate | exp.Not) else sql


def columns_in(expression: exp.Expr, table: Table) -> frozenset[tuple[str, str]]:
    names = (table.column_named(column.name) for column in expression.find_all(exp.Column))
    return frozenset((table.name, name) for name in names if name)

"""How rows and values flow through a query's joins, aliases, subqueries and CTEs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from kernel_tools.sources.base import Table
from kernel_tools.sql.clauses import branches, merges_rows
from kernel_tools.sql.ctes import inlined
from kernel_tools.sql.lineage import cte_named
from kernel_tools.sql.query import Query, table_named


@dataclass(eq=False)
class Relation:
    """One item of a FROM clause."""

    node: exp.Expr
    select: exp.Select
    table: Table | None

    @property
    def name(self) -> str:
        return self.table.name if self.table else self.node.alias_or_name or "a subquery"

    @cached_property
    def body(self) -> exp.Query | None:
        inner = self.node.unnest() if isinstance(self.node, exp.Subquery) else None
        return inner if isinstance(inner, exp.Query) and not self.node.args.get("pivots") else None

    @cached_property
    def passes_on(self) -> exp.Select | None:
        """Its SELECT, if that hands on the rows of its own FROM clause without merging any."""
        body = self.body
        if not isinstance(body, exp.Select) or not body.args.get("from_"):
            return None
        is_opaque = body.args.get("distinct") or self.node.alias_column_names or merges_rows(body)
        return None if is_opaque else body


@dataclass(frozen=True)
class Field:
    relation: Relation
    name: str
    """In lower case."""

    @property
    def stored(self) -> str | None:
        return self.relation.table.column_named(self.name) if self.relation.table else None


Value = exp.Expr | Field


class Flow:
    def __init__(self, query: Query) -> None:
        self.query = query
        self.tree = inlined(query.tree)
        self.selects = list(self.tree.find_all(exp.Select))
        self._relations = {id(select): list(self._read_by(select)) for select in self.selects}
        self._outputs: dict[int, list[tuple[str, Value]]] = {}

    def relations(self, select: exp.Expr) -> list[Relation]:
        return self._relations.get(id(select), [])

    def layers(self, select: exp.Select) -> list[exp.Select]:
        """The SELECT, and the subqueries that pass their rows on to it."""
        inner = filter(None, (relation.passes_on for relation in self.relations(select)))
        return [select, *(layer for each in inner for layer in self.layers(each))]

    def leaves(self, select: exp.Select) -> list[Relation]:
        """The tables and merged subqueries whose rows are combined into the SELECT's rows."""
        return [
            relation
            for layer in self.layers(select)
            for relation in self.relations(layer)
            if not relation.passes_on and not _only_filters(relation)
        ]

    @cached_property
    def consumers(self) -> list[exp.Select]:
        """The SELECTs that do more with their rows than pass them on."""
        inner = {id(r.passes_on) for each in self._relations.values() for r in each}
        return [select for select in self.selects if id(select) not in inner]

    def outputs(self, select: exp.Expr) -> list[tuple[str, Value]]:
        """By name, with `*` spelled out."""
        if id(select) not in self._outputs:
            self._outputs[id(select)] = list(self._spelled_out(select))
        return self._outputs[id(select)]

    def names(self, relation: Relation) -> list[str]:
        given = relation.node.alias_column_names
        if relation.table:
            names = list(relation.table.columns)
        elif relation.body:
            names = [name for name, _ in self.outputs(next(branches(relation.body)))]
        elif isinstance(rows := relation.node.unnest(), exp.Values):
            names = [f"col{at}" for at in range(len(rows.expressions[0].expressions))]
        else:
            cte = cte_named(relation.node) if isinstance(relation.node, exp.Table) else None
            names = (cte.alias_column_names or cte.named_selects) if cte else []
        return [name.lower() for name in (*given, *names[len(given) :])]

    def meaning(self, column: exp.Column) -> Value | None:
        """The field, or the aliased output, that a name stands for."""
        name, qualifier, select = column.name.lower(), column.table.lower(), column.parent_select
        while select:
            for relation in self.relations(select):
                if qualifier == relation.node.alias_or_name.lower() != "" or (
                    not qualifier and self.has(relation, name)
                ):
                    return Field(relation, name)
            for output in () if qualifier else select.selects:
                if output.alias.lower() == name:
                    # An alias may use only those before it, which also rules out a cycle.
                    holder = column.find_ancestor(exp.Alias, exp.Select)
                    if not isinstance(holder, exp.Alias) or _comes_before(output, holder):
                        return output.unalias()
            select = select.parent_select
        return None

    def has(self, relation: Relation, name: str) -> bool:
        if relation.table and not relation.node.alias_column_names:
            return relation.table.column_named(name) is not None
        return name in self.names(relation)

    def behind(self, field: Field) -> list[Value]:
        """What a subquery or VALUES list puts in a field: one value for each branch or row."""
        relation = field.relation
        if relation.table or field.name not in (names := self.names(relation)):
            return []
        at, source = names.index(field.name), relation.node.unnest()
        if isinstance(source, exp.Values):
            return [value for row in source.expressions for value in row.expressions[at : at + 1]]
        sides = branches(relation.body) if relation.body else ()
        return [value for side in sides for _, value in self.outputs(side)[at : at + 1]]

    def settled(self, value: Value) -> Value:
        """A name followed to a leaf's field, or to the expression that computes it."""
        if isinstance(value, Field):
            inner = self.behind(value) if value.relation.passes_on else []
            return self.settled(inner[0]) if inner else value
        if isinstance(value, exp.Paren):
            return self.settled(value.this)
        meaning = self.meaning(value) if isinstance(value, exp.Column) else None
        return value if meaning is None else self.settled(meaning)

    def fields(self, value: Value) -> set[Field]:
        """The fields of leaves that a value is computed from."""
        value = self.settled(value)
        if isinstance(value, Field):
            return {value}
        return {field for part in value.iter_expressions() for field in self.fields(part)}

    def _read_by(self, select: exp.Select) -> Iterator[Relation]:
        clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
        for node in (clause.this for clause in clauses if clause):
            table = None
            if isinstance(node, exp.Table) and not (node.args.get("pivots") or cte_named(node)):
                table = table_named(node, list(self.query.reads))
            yield Relation(node, select, table)

    def _spelled_out(self, select: exp.Expr) -> Iterator[tuple[str, Value]]:
        for output in select.expressions:
            if not (isinstance(output, exp.Star | exp.Column) and output.is_star):
                yield output.alias_or_name.lower(), output.unalias()
                continue
            star = output if isinstance(output, exp.Star) else output.this
            dropped = {column.name.lower() for column in star.args.get("except_") or ()}
            replaced = {each.alias.lower(): each.this for each in star.args.get("replace") or ()}
            for relation in self.relations(select):
                if output.text("table").lower() in ("", relation.node.alias_or_name.lower()):
                    kept = (name for name in self.names(relation) if name not in dropped)
                    yield from ((n, replaced.get(n, Field(relation, n))) for n in kept)


def _only_filters(relation: Relation) -> bool:
    join = relation.node.parent
    return isinstance(join, exp.Join) and join.is_semi_or_anti_join


def _comes_before(output: exp.Expr, other: exp.Expr) -> bool:
    return output.parent is not other.parent or (output.index or 0) < (other.index or 0)

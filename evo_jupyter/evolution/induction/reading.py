"""What a taught query uses that its question does not say in words that the ontology knows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp

from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.edits.edit import place_of, unlearnt_forms
from evo_jupyter.evolution.edits.tool import private_literals
from evo_jupyter.evolution.key.scope import periods_named
from evo_jupyter.evolution.reach import stems
from evo_jupyter.evolution.templates import number_at
from evo_jupyter.planner.tokens import tokenize
from kernel_tools.ontology.records import Term
from kernel_tools.ontology.search import forms
from kernel_tools.sql.clauses import conjuncts
from kernel_tools.sql.lineage import Origin
from kernel_tools.sql.names import identifier
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words, stem


@dataclass(frozen=True)
class Element:
    """A table or a column that the query uses."""

    term: Term
    table: str
    name: Words
    """That of its names which the question comes nearest to."""
    missing: Words
    is_needed: bool
    """A question would hardly leave it unsaid, as it would a table that only links two others."""


@dataclass(frozen=True)
class Expression:
    node: exp.Expr
    sql: str
    """With each column qualified by its table's name, as a definition takes it."""
    tables: tuple[str, ...]
    columns: frozenset[str]
    """The ids of their terms."""


class TaughtQuery:
    def __init__(self, case: Case, unplaced: Sequence[str], box: Toolbox) -> None:
        assert case.query
        self.case, self.query, self.box = case, case.query, box
        self.sentence = tokenize(case.question)
        self.tables = list(dict.fromkeys(table.name for _, table in self.query.lineage.tables))
        box.build(" ".join(self.tables))
        self._private = {id(literal) for _, literal in private_literals(box, self.query)}
        self.said = stems(case.question) - stems(*unplaced)

    def lacking(self) -> list[str]:
        unsaid = [each.term for each in self.elements if each.missing and each.is_needed]
        # Beside one of its columns, a table goes without saying.
        unsaid = [term for term in unsaid if term.kind != "entity"] or unsaid
        named = [place_of(self.box, term) for term in unsaid]
        # A model is told this, so it names columns and no values.
        kinds = (("a condition on", self.unsaid_conditions), ("a formula of", self.formulas))
        expressions = [
            f"{kind} {' and '.join(dict.fromkeys(c.name for c in each.node.find_all(exp.Column)))}"
            for kind, found in kinds
            for each in found
        ]
        joins = [
            f"{a.table.name}.{a.column} = {b.table.name}.{b.column}" for a, b in self.new_joins
        ]
        return list(dict.fromkeys([*expressions, *joins, *named]))

    @cached_property
    def elements(self) -> list[Element]:
        """Columns in the order in which the query has them, and then tables."""
        ontology, found = self.box.ontology, dict[str, Element]()
        written = self.query.tree.find_all(exp.Column, bfs=False)
        for column, origin in ((c, o) for c in written if (o := self.query.lineage.origin_of(c))):
            term = ontology.column_term(origin.table.name, origin.column)
            if term and not self._joins_on(column) and term.id not in found:
                found[term.id] = self._element(term, origin.table.name, _is_asked_for(column))
        shown = {element.table for element in found.values()}
        for name in self.tables:
            if entity := ontology.entity_of(name):
                is_needed = name in shown or len(self.tables) <= 2
                found[entity.id] = self._element(entity, name, is_needed)
        return list(found.values())

    @cached_property
    def unsaid_conditions(self) -> list[Expression]:
        """Conditions on rows whose values the question does not give."""
        wheres = (where.this for where in self.query.tree.find_all(exp.Where))
        parts = (part for where in wheres for part in conjuncts(where))
        plain = (part for part in parts if not part.find(exp.Select) and not self._joins_on(part))
        found = (self._expression(part) for part in plain if not self._is_stated(part))
        return [each for each in found if each]

    @cached_property
    def aggregates(self) -> list[Expression]:
        found = (self._expression(node) for node in self._values() if node.find(exp.AggFunc))
        return list({each.sql: each for each in found if each}.values())

    @cached_property
    def formulas(self) -> list[Expression]:
        """Values that are computed from a row, and are not just a column."""
        arithmetic = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Pow, exp.Case)
        nodes = (
            n for n in self.query.tree.find_all(*arithmetic) if not n.find_ancestor(*arithmetic)
        )
        found = (self._expression(n) for n in nodes if not n.find_ancestor(exp.Where))
        return [each for each in found if each]

    @cached_property
    def new_joins(self) -> list[tuple[Origin, Origin]]:
        known = {
            frozenset([(join.table, own), (join.to_table, theirs)])
            for table in self.tables
            for relation in self.box.ontology.joins_of(table)
            if (join := relation.join)
            for own, theirs in join.pairs
        }
        pairs = filter(None, map(self._ends, self.query.tree.find_all(exp.EQ)))
        return [
            (a, b)
            for a, b in pairs
            if frozenset([(a.table.name, a.column), (b.table.name, b.column)]) not in known
        ]

    def is_said(self, literal: exp.Literal) -> bool:
        if (text := stems(literal.name)) <= stems(self.case.question) and text:
            return True
        numbers = (number_at(self.sentence, at) for at in range(len(self.sentence.tokens)))
        return literal.is_number and float(literal.name) in numbers

    def _element(self, term: Term, table: str, is_needed: bool) -> Element:
        def missing(name: Words) -> Words:
            return tuple(word for word in name if stem(word) not in self.said)

        said = [name for name in forms(term) if not missing(name)]
        names = said or unlearnt_forms(self.box, term)
        name = min(names, key=lambda name: len(missing(name)) - len(name))
        return Element(term, table, name, missing(name), is_needed)

    def _ends(self, node: exp.Expr | None) -> tuple[Origin, Origin] | None:
        if not isinstance(node, exp.EQ):
            return None
        a, b = map(self.query.lineage.origin_of, (node.this, node.expression))
        return (a, b) if a and b and a.through is not b.through else None

    def _joins_on(self, node: exp.Expr) -> bool:
        return bool(self._ends(node) or self._ends(node.parent))

    def _is_stated(self, condition: exp.Expr) -> bool:
        expression = self._expression(condition)
        terms = (
            [self.box.ontology.meaning(key)[0] for key in expression.columns] if expression else []
        )
        if any(term.kind == "time" for term in terms) and periods_named(
            self.case.question, self.case.today
        ):
            return True
        if literals := list(condition.find_all(exp.Literal)):
            return any(map(self.is_said, literals))
        return not any(self._element(term, "", True).missing for term in terms)

    def _values(self) -> Iterator[exp.Expr]:
        for select in self.query.tree.find_all(exp.Select):
            yield from (output.unalias() for output in select.expressions)
            yield from (key.this for key in (select.args.get("order") or exp.Order()).expressions)
            having = select.args.get("having")
            yield from (part.this for part in conjuncts(having and having.this) if part.this)

    def _expression(self, node: exp.Expr) -> Expression | None:
        """None if it reads anything but stored columns, or would store a private value."""
        origins = [self.query.lineage.origin_of(column) for column in node.find_all(exp.Column)]
        is_private = any(id(each) in self._private for each in node.find_all(exp.Literal))
        if is_private or not all(origins) or node.find(exp.Select, exp.Window):
            return None
        copy, known = node.copy(), list(filter(None, origins))
        for column, origin in zip(list(copy.find_all(exp.Column)), known, strict=True):
            column.set("table", identifier(origin.table.name))
            column.set("db", None)
        dialects = {table.engine.dialect for table in self.box.tables}
        sql = copy.sql(dialects.pop() if len(dialects) == 1 else ONTOLOGY_DIALECT, comments=False)
        terms = (self.box.ontology.column_term(each.table.name, each.column) for each in known)
        tables = tuple(dict.fromkeys(origin.table.name for origin in known))
        return Expression(node, sql, tables, frozenset(term.id for term in terms if term))


def _is_asked_for(column: exp.Column) -> bool:
    """A value gives away the column that it is sought in, and a key is grouped by unasked."""
    compared = column.parent if isinstance(column.parent, exp.EQ | exp.In) else None
    is_implied = compared and any(each.is_string for each in compared.find_all(exp.Literal))
    return not is_implied and not column.find_ancestor(exp.Group)

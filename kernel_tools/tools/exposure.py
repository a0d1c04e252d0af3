"""Which columns of a result may carry values of private columns.

It fails closed: a column is shown only if everything that flows into it is known to be public.
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sql.clauses import branches
from kernel_tools.sql.query import Query

_COUNTS = (exp.Count, exp.CountIf, exp.ApproxDistinct)
_UNNAMED_COLUMNS = (exp.Star, exp.Columns, exp.PositionalColumn)
# Engines tell two columns of one name apart by a suffix.
_SUFFIX = re.compile(r"([_:]\d*)+$")


def is_private(ontology: Ontology, table: Table, column: str) -> bool:
    """A column without a term has never been judged, so it counts as private."""
    term = ontology.column_term(table.name, column)
    return term is None or ontology.meaning(term.id)[1].private


class Exposure:
    def __init__(self, ontology: Ontology, query: Query) -> None:
        self._tree = query.tree
        self._private: set[str] = set()
        self._public: set[str] = set()
        self._whole_rows: set[str] = set()
        for node, table in query.lineage.tables:
            private = {c.lower() for c in table.columns if is_private(ontology, table, c)}
            self._private |= private
            self._public |= {column.lower() for column in table.columns} - private
            if private:
                self._whole_rows.add(node.alias_or_name.lower())
        merges = any(j.args.get("using") or j.method for j in self._tree.find_all(exp.Join))
        self._known_public = {
            id(column)
            for column, origin in query.lineage.columns
            if not is_private(ontology, origin.table, origin.column)
            and not (merges and not column.table and column.name.lower() in self._private)
        }

    @property
    def reads_private(self) -> bool:
        """Anywhere in the query, so that an error from the engine might quote a private value."""
        return bool(self._private) and any(map(self._may_name_private, self._tree.walk()))

    def hidden(self, names: Sequence[str]) -> list[bool]:
        """For each column of the result, whether its values must be kept from a model."""
        if not self.reads_private:
            return [False] * len(names)
        self._settle_aliases()
        if any(_renames_by_position(n) or self._spreads_struct(n) for n in self._tree.walk()):
            self._known_public, self._public = set(), set()
        sides = list(branches(self._tree))
        if any(_has_open_width(b) or len(b.selects) != len(names) for b in sides):
            return [not self._is_public(name) for name in names]
        outputs = zip(*(branch.selects for branch in sides), strict=False)
        return [any(map(self._carries_private, alike)) for alike in outputs]

    def _may_name_private(self, node: exp.Expr) -> bool:
        if isinstance(node, (*_UNNAMED_COLUMNS, exp.Pivot)):
            return not isinstance(node.parent, exp.Count)
        if isinstance(node, exp.Table):
            return bool(node.alias_column_names)
        if isinstance(node, exp.Join):
            return node.method == "NATURAL"
        return (
            isinstance(node, exp.Identifier)
            and not isinstance(node.parent, exp.Table | exp.TableAlias)
            and node.arg_key != "alias"
            and id(node.parent) not in self._known_public
            and node.name.lower() in self._private | self._whole_rows
        )

    def _settle_aliases(self) -> None:
        """A name is public if nothing that goes by it, anywhere in the query, is private."""
        given = [(alias.alias.lower(), alias.this) for alias in self._tree.find_all(exp.Alias)]
        for union in self._tree.find_all(exp.SetOperation):
            for alike in zip(*(branch.selects for branch in branches(union)), strict=False):
                given += [(alike[0].alias_or_name.lower(), output) for output in alike]
        self._public |= {name for name, _ in given}
        self._whole_rows |= {alias.name.lower() for alias in self._tree.find_all(exp.TableAlias)}
        while found := {n for n, value in given if self._carries_private(value)} - self._private:
            self._private |= found

    def _is_public(self, name: str) -> bool:
        name = name.lower()
        is_private = {name, _SUFFIX.sub("", name)} & self._private or name in self._whole_rows
        return name in self._public and not is_private

    def _is_private_field(self, column: exp.Column) -> bool:
        """In `a.b`, `a` may be a struct as well as a table."""
        return any(part.name.lower() in self._private for part in column.parts[:-1])

    def _spreads_struct(self, node: exp.Expr) -> bool:
        owner = node.parent if isinstance(node, exp.Star) else None
        is_field = isinstance(owner, exp.Column) and self._is_private_field(owner)
        return is_field or isinstance(owner, exp.Dot)

    def _carries_private(self, node: exp.Expr) -> bool:
        if _only_counts(node):
            return False
        if isinstance(node, _UNNAMED_COLUMNS):
            return True
        if isinstance(node, exp.Column):
            is_public = self._is_public(node.name) and not self._is_private_field(node)
            return not (is_public or id(node) in self._known_public)
        if isinstance(node, exp.Identifier):
            return node.arg_key != "alias" and not self._is_public(node.name)
        inputs = node.selects if isinstance(node, exp.Select) else node.iter_expressions()
        return any(map(self._carries_private, inputs))


def _only_counts(node: exp.Expr) -> bool:
    """COUNT(x), a FILTER clause, a rank, or the condition in SUM(CASE WHEN ... THEN 1 END)."""
    if isinstance(node, exp.Predicate):
        return isinstance(node.find_ancestor(exp.AggFunc, exp.Select), exp.Sum | exp.Avg)
    if isinstance(node, exp.Window):
        return isinstance(node.this, (*_COUNTS, exp.RowNumber, exp.Rank, exp.DenseRank))
    return isinstance(node, (*_COUNTS, exp.Where))


def _has_open_width(branch: exp.Query) -> bool:
    return any(output.is_star or output.find(exp.Columns) for output in branch.selects)


def _renames_by_position(node: exp.Expr) -> bool:
    """After these, a name no longer says which column it stands for."""
    if isinstance(node, exp.SetOperation):
        return bool(node.args.get("by_name")) or any(map(_has_open_width, branches(node)))
    if isinstance(node, exp.TableAlias):
        return bool(node.columns)
    unnests = (exp.Unnest, exp.Explode)
    return isinstance(node, (exp.Pivot, exp.Columns, exp.PositionalColumn, *unnests))

"""Which superseded rows a result rests on, and the same query without them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp

from kernel_tools.errors import QueryError
from kernel_tools.signals.supersession.registers import Register, as_text, register_of
from kernel_tools.signals.supersession.vocabulary import direction_of
from kernel_tools.sources.base import Table
from kernel_tools.sources.documents.tables import PassageTable
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query, prepare
from kernel_tools.sql.run import run
from kernel_tools.tools.toolbox import Result, Toolbox
from kernel_tools.words import name_words

_MAX_CELLS_SEARCHED = 10_000


@dataclass(frozen=True)
class RowsUsed:
    register: Register
    keys: list[str]
    """Of all the table's rows that the result rests on."""
    matching: Sequence[str] = ()
    """Those too that a LIMIT cuts off, which move up when others are left out."""
    column: str = ""
    """Their key, as the query would write it."""
    by_name: bool = False
    by_topic: bool = False
    """They are listed for meeting a condition that is not their name, status or date."""


def rows_used(box: Toolbox, result: Result) -> Iterator[RowsUsed]:
    """For each table of the query that has superseded rows."""
    for node, read in result.query.lineage.tables:
        table = read.parent if isinstance(read, PassageTable) else read
        if not table or not box.ontology.successions.keys_in(table.name):
            continue
        if register := register_of(box.ontology, table):
            try:
                yield _Use(result, node, read, register).rows(box)
            except QueryError:
                yield RowsUsed(register, _shown(result, register))


def without_rows(query: Query, left_out: Iterable[tuple[RowsUsed, list[str]]]) -> str:
    tree, dialect = query.tree.copy(), written_in(query)
    assert isinstance(tree, exp.Select)
    for used, keys in left_out:
        # An outer join may have found no row at all.
        kept = f"{used.column} NOT IN ({used.register.literals(keys)}) OR {used.column} IS NULL"
        tree.where(kept, dialect=dialect, copy=False)
    return tree.sql(dialect)


def written_in(query: Query) -> str:
    """The dialect that gives the same query again: its engine's, or else the ontology's."""
    dialect = query.engine.dialect
    with suppress(QueryError):
        if dialect == ONTOLOGY_DIALECT or (
            prepare(query.tree.sql(dialect), list(query.reads), dialect).sql == query.sql
        ):
            return dialect
    return ONTOLOGY_DIALECT


class _Use:
    """One place in a query where the table is read."""

    def __init__(self, result: Result, node: exp.Table, table: Table, register: Register) -> None:
        self._result, self._node, self._table, self._register = result, node, table, register
        self._tree = result.query.tree
        self._columns = [
            (c, o.column) for c, o in result.query.lineage.columns if o.through is node
        ]

    def rows(self, box: Toolbox) -> RowsUsed:
        tree, register = self._tree, self._register
        if not isinstance(tree, exp.Select) or self._node.parent_select is not tree:
            return RowsUsed(register, self._pinned_keys() or _shown(self._result, register))
        key = f"{quoted(self._node.alias_or_name)}.{quoted(register.key)}"
        counts = tree.args.get("group") or any(
            not each.find_ancestor(exp.Window)
            for out in tree.selects
            for each in out.find_all(exp.AggFunc)
        )
        is_shown = tree.is_star or any(self._is_under(c, "expressions") for c, _ in self._columns)
        pinned = self._pinned_keys()
        if counts or not (is_shown or pinned):
            return RowsUsed(register, pinned or _shown(self._result, register))
        keys = self._keys(tree, key, box)
        is_picked = bool(tree.args.get("where")) and not pinned and not self._is_about_standing()
        by_topic = is_picked and self._table.name == register.table
        by_name = bool(pinned) and register.key not in self._tested()
        uncut = tree.copy()
        cuts = [uncut.args.pop(clause, None) for clause in ("limit", "offset", "qualify")]
        matching = self._keys(uncut, key, box) if by_topic and any(cuts) else keys
        return RowsUsed(register, keys, matching, key, by_name, by_topic)

    def _keys(self, tree: exp.Select, key: str, box: Toolbox) -> list[str]:
        dialect = written_in(self._result.query)
        probe = tree.select(f"{key} AS superseded_key", dialect=dialect).sql(dialect)
        found = run(prepare(probe, box.tables, dialect)).columns[-1].drop_null()
        return list(dict.fromkeys(map(as_text, found.to_pylist())))

    def _pinned_keys(self) -> list[str]:
        """Of the rows that the query asks for by key or by name."""
        register, rows = self._register, []
        for column, name in self._columns:
            test = column.find_ancestor(exp.Predicate)
            if isinstance(test, exp.EQ | exp.In) and not isinstance(test.parent, exp.Not):
                for value in (literal.name for literal in test.find_all(exp.Literal)):
                    if name == register.key or (register.holds_documents and name == "number"):
                        rows += register.keyed(value)
                    elif name in register.labels:
                        rows += register.named(value)
        return list(dict.fromkeys(row.key for row in rows))

    def _tested(self) -> set[str]:
        return {name for column, name in self._columns if self._is_under(column, "where")}

    def _is_about_standing(self) -> bool:
        profile = self._table.profile.columns
        return any(profile[name].temporal for name in self._tested()) or any(
            name == self._register.status or direction_of(name) or "superseded" in name_words(name)
            for _, name in self._columns
        )

    def _is_under(self, node: exp.Expr, clause: str) -> bool:
        while node.parent is not None and node.parent is not self._tree:
            node = node.parent
        return node.arg_key == clause


def _shown(result: Result, register: Register) -> list[str]:
    """The rows whose name or code stands in the result, where the query hides which it read."""
    cells = result.frame.head(_MAX_CELLS_SEARCHED // len(result.frame.columns)).to_numpy().flat
    texts = dict.fromkeys(cell for cell in cells if isinstance(cell, str) and not cell.isdigit())
    return [row.key for text in texts for row in register.keyed(text) or register.named(text)]

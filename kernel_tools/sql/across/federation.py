"""Runs a query across engines: each database sends its rows, and DuckDB does the rest."""

import unicodedata
from collections.abc import Collection
from contextlib import closing
from functools import partial

import pyarrow as pa
from sqlglot import exp

from kernel_tools.sources.arrow import ArrowEngine
from kernel_tools.sources.base import Engine, Reads
from kernel_tools.sql.across.staging import Staging
from kernel_tools.sql.clauses import twins_in
from kernel_tools.sql.dialects.spelling import rename_table
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.lineage import Lineage, trace_lineage
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query, table_named
from kernel_tools.sql.true_types import give_true_types


def prepare_across(tree: exp.Query, lineage: Lineage, reads: Reads) -> Query:
    # Columns get their types as they are fetched. This only refuses those that cannot have one.
    give_true_types(tree, lineage, twins_in(tree.copy(), tree))
    twins = twins_in(shown := tree.copy(), tree)
    for node, table in lineage.tables:
        rename_table(twins[id(node)], table.name)
    for column, origin in lineage.columns:
        if column.db:
            twins[id(column)].replace(exp.column(column.this, origin.through.alias_or_name))
    sql = shown.sql(ONTOLOGY_DIALECT, pretty=True, comments=False, copy=False)
    return Query(sql, tree, lineage, Federation([table.engine for table in reads]), reads)


class Federation(Engine):
    dialect = ONTOLOGY_DIALECT

    def __init__(self, engines: Collection[Engine]) -> None:
        super().__init__(max(engine.timeout for engine in engines))
        in_memory = (engine for engine in engines if isinstance(engine, ArrowEngine))
        self._in_memory = next(in_memory, None)
        self.transfers: list[str] = []
        """What it has fetched, in words that hold no value."""

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        if self._in_memory:
            return self._fetch_into(self._in_memory, sql, reads, max_rows)
        with closing(ArrowEngine(self.timeout)) as own:
            return self._fetch_into(own, sql, reads, max_rows)

    def _fetch_into(self, local: ArrowEngine, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        tree = parse_query(sql, self.dialect)
        for text in (each for each in tree.find_all(exp.Literal) if each.is_string):
            text.set("this", unicodedata.normalize("NFC", text.name))
        lineage = trace_lineage(tree, partial(table_named, tables=list(reads)))
        staging = Staging(tree, lineage, reads, local)
        self.transfers += staging.fetch_all()
        staged = {}
        for number, (node, table) in enumerate(lineage.tables, 1):
            rename_table(node, name := f"{table.name} #{number}")
            staged[name] = staging.rows[id(node)]
        # Only now, since it copies parts of the query, with any tables in them.
        for subtotals in staging.subtotals:
            subtotals.add_up()
        return local.fetch_from(staged, tree.sql(self.dialect, copy=False), max_rows)

    def release(self) -> None:
        """The catalog releases the engines that it is made of."""

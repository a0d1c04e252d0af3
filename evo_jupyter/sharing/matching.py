"""Finds the connected tables and columns that a file's names stand for."""

from collections import defaultdict
from collections.abc import Sequence

from sqlglot import exp

from evo_jupyter.builder.naming import entity_words
from evo_jupyter.sharing.conflicts import form
from kernel_tools.ontology.exchange.model import Described, ExchangeError, Model
from kernel_tools.sources.base import Table
from kernel_tools.sql.names import identifier
from kernel_tools.words import name_words, spoken


class Matching:
    """Only spelling may differ: `raw_orders` and `orders` are different stages of the data."""

    def __init__(self, model: Model, tables: Sequence[Table]) -> None:
        self._model = model
        self._stages = {form(spoken(entity_words(table))): table.name for table in tables}
        self._by_spelling: dict[str, dict[Table, None]] = defaultdict(dict)
        for table in tables:
            for name in (table.name, table.stored_name):
                self._by_spelling[_spelling(name)][table] = None
        self.tables: dict[str, Table] = {}
        self.unmatched: dict[str, str] = {}
        """The other keys, each with the reason."""
        claims = defaultdict(list)
        for key, described in model.tables.items():
            try:
                claims[self._stored(described)].append(key)
            except ExchangeError as error:
                self.unmatched[key] = str(error)
        for table, keys in claims.items():
            # A dbt source and the model that is built from it often share a name.
            best = max(keys, key=lambda key: _fit(model.tables[key], table))
            for key in keys:
                if key.lower() == best.lower():
                    self.tables[key] = table
                else:
                    self.unmatched[key] = f"The connected {table.name} is taken to be {best}."

    def table(self, key: str) -> Table:
        if key in self.unmatched:
            raise ExchangeError(f"It needs the table {key}, which is not connected.")
        return self.tables.get(key) or self._stored(Described([key]))

    def sql(self, tree: exp.Expr, home: Table | None) -> exp.Expr:
        """A copy with the names that the catalog has."""
        tree = tree.copy()
        nodes = [node for node in tree.find_all(exp.Table) if node.name in self._model.tables]
        inner = {node.name for node in nodes}
        for column in tree.find_all(exp.Column):
            if column.find_ancestor(exp.Select) and column.table not in inner:
                continue
            if owner := self.table(column.table) if column.table else home:
                column.set("this", identifier(column_in(owner, column.name)))
                column.set("table", identifier(owner.name) if column.table else None)
        for node in nodes:
            node.set("this", identifier(self.table(node.name).name))
        return tree

    def _stored(self, described: Described) -> Table:
        for name in described.names:
            found = list(self._by_spelling.get(_spelling(name), ()))
            schema = described.schema.lower()
            found = [t for t in found if schema and t.schema.lower() == schema] or found
            found = [t for t in found if t.name.lower() == name.lower()] * (len(found) > 1) or found
            if len(found) > 1:
                raise ExchangeError(f"It could be any of {', '.join(t.name for t in found[:8])}.")
            if found:
                return found[0]
        if stage := self._stages.get(form(described.names[-1])):
            raise ExchangeError(f"It is not connected. If {stage} is it, connect that by its name.")
        raise ExchangeError("No connected table has that name.")


def column_in(table: Table, name: str) -> str:
    if stored := table.column_named(name):
        return stored
    alike = [column for column in table.columns if _spelling(column) == _spelling(name)]
    if len(alike) != 1:
        raise ExchangeError(f"{table.name} has no column {name}.")
    return alike[0]


def _fit(described: Described, table: Table) -> tuple[bool, int]:
    in_schema = bool(table.schema) and described.schema.lower() == table.schema.lower()
    return in_schema, sum(1 if table.column_named(name) else -1 for name in described.columns)


def _spelling(name: str) -> str:
    return "".join(name_words(name)) or name

"""Makes a file's descriptions, names, keys and joins into the documentation of connected tables."""

from collections.abc import Collection, Iterator

from evo_jupyter.builder.documented import documented_joins
from evo_jupyter.builder.joins import prove
from evo_jupyter.sharing.conflicts import form
from evo_jupyter.sharing.matching import Matching, column_in
from evo_jupyter.sharing.screening import holds_secret
from kernel_tools.ontology.documentation import Documentation, Meaning, Reference, by_binding
from kernel_tools.ontology.exchange.model import Described, ExchangeError, Model
from kernel_tools.sources.base import Table
from kernel_tools.sql.uniqueness import needs_a_vast_scan, uniqueness
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words


class Documenter:
    """`taken` are the names of the user's own definitions."""

    def __init__(
        self, box: Toolbox, model: Model, matching: Matching, taken: Collection[Words]
    ) -> None:
        self._box, self._model, self._matching, self._taken = box, model, matching, taken
        self._table_names = {form(table.stored_name) for table in box.tables}
        self.joins: list[str] = []

    def records(self, place: str) -> list[Documentation]:
        """Without the keys and joins that the data refutes.

        Those that take a scan of a vast table are left to the builder, for when they are needed.
        """
        for key, reason in self._matching.unmatched.items():
            self._model.leave_out(f"the table {key}", reason)
        tables = self._matching.tables.items()
        made = (self._record(self._model.tables[key], table, place) for key, table in tables)
        kept = (
            each.but(keys=tuple(self._keys(each)), references=tuple(self._references(each)))
            for each in by_binding(made).values()
        )
        return [e for e in kept if e.columns or e.keys or e.references or e.table != Meaning()]

    def _record(self, described: Described, table: Table, place: str) -> Documentation:
        model, binding = self._model, self._box.ontology.binding_of(table).id
        columns: dict[str, Meaning] = {}
        keys, references = [], []
        names = {form(column) for column in table.columns}
        for name, said in described.columns.items():
            with model.attempting(f"the column {table.name}.{name}"):
                column = _stored(table, name)
                said = self._screened(said, f"{table.name}.{column}", column, names)
                columns[column] = columns.get(column, Meaning()) | said
        for key in described.keys:
            with model.attempting(f"the key {', '.join(key)} of {table.name}"):
                keys.append(tuple(_stored(table, name) for name in key))
        for given in described.references:
            with model.attempting(_join_label(table.name, given)):
                other = self._matching.table(given.to_table)
                own = tuple(_stored(table, name) for name in given.columns)
                theirs = tuple(_stored(other, name) for name in given.to_columns)
                references.append(Reference(columns=own, to_table=other.name, to_columns=theirs))
        whole = self._screened(described.meaning, table.name, table.stored_name, self._table_names)
        return Documentation(
            id=f"{binding}/documentation/{place}",
            binding=binding,
            name=table.name,
            table=whole.model_copy(update={"private": False}),
            columns={column: said for column, said in columns.items() if said != Meaning()},
            keys=tuple(dict.fromkeys(keys)),
            references=tuple(dict.fromkeys(references)),
        )

    def _screened(self, said: Meaning, what: str, name: str, others: set[Words]) -> Meaning:
        aliases = []
        for alias in (alias for alias in said.aliases if form(alias) != form(name)):
            if form(alias) in others or form(alias) in self._taken:
                self._model.leave_out(f"the name “{alias}” for {what}", "It names something else.")
            else:
                aliases.append(alias)
        if is_secret := holds_secret(said.description):
            reason = "It holds what looks like a password or a key."
            self._model.leave_out(f"the description of {what}", reason)
        description = "" if is_secret else said.description
        return Meaning(description=description, aliases=tuple(aliases), private=said.private)

    def _keys(self, said: Documentation) -> Iterator[tuple[str, ...]]:
        table = self._box.by_name[said.name]
        for key in said.keys:
            with self._model.attempting(f"the key {', '.join(key)} of {said.name}"):
                if not key or not (needs_a_vast_scan(table, key) or uniqueness(table, key)):
                    raise ExchangeError("Its values repeat in your data.")
                yield key

    def _references(self, said: Documentation) -> Iterator[Reference]:
        table = self._box.by_name[said.name]
        for each in said.references:
            with self._model.attempting(_join_label(said.name, each)):
                self._box.progress(f"Probing the joins of {said.name}")
                alone = said.but(references=(each,))
                candidate = next(documented_joins(table, alone, self._box.by_name), None)
                if candidate is None:
                    raise ExchangeError("Its two sides do not pair up.")
                if not (table.profile.is_vast or candidate.to_table.profile.is_vast):
                    if (proven := prove(candidate)) is None:
                        raise ExchangeError("In your data its target repeats, or no row matches.")
                    self.joins.append(str(proven.join))
                yield each


def _stored(table: Table, name: str) -> str:
    try:
        return column_in(table, name)
    except ExchangeError:
        raise ExchangeError("The connected table has no such column.") from None


def _join_label(table: str, reference: Reference) -> str:
    return f"the join from {table}.{', '.join(reference.columns)} to {reference.to_table}"

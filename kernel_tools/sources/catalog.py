"""Every table that questions may use, under one set of names."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import chain, count
from os import PathLike

from pydantic import BaseModel

from kernel_tools.errors import SourceError
from kernel_tools.sources.arrow import MemoryEngine
from kernel_tools.sources.base import ColumnNote, Source, Table
from kernel_tools.sources.connections import (
    connected_source,
    is_connection,
    is_spark_frame,
    resolved,
    same_target,
    spark_frames_in,
    spark_variable,
)
from kernel_tools.sources.documents.tables import PassageTable, passage_tables
from kernel_tools.sources.frames import FrameSource, frames_in, is_frame
from kernel_tools.sources.reading import Conventions
from kernel_tools.spelling import most_like

SUPPORTED = (
    "a DataFrame, a CSV, Excel, JSON or Parquet file, a document, a folder or pattern of them, "
    "a SQLite or DuckDB file or connection, a database URL, a SQLAlchemy engine, or Spark"
)


class Connected(BaseModel):
    name: str
    kind: str
    tables: list[str]
    notes: list[str] = []

    def __str__(self) -> str:
        more = f" and {len(self.tables) - 12} more" if len(self.tables) > 12 else ""
        listing = f"{self.name} ({self.kind}): {', '.join(self.tables[:12])}{more}"
        return "\n".join([listing, *self.notes])


class Catalog:
    """The connected sources, and the DataFrames of a namespace, which need no connecting."""

    def __init__(self, namespace: Mapping[str, object], timeout: float) -> None:
        self._namespace = namespace
        self._timeout = timeout
        self._memory = MemoryEngine(timeout, self._look_again)
        self._connected: dict[str, Source] = {}
        self._variables: dict[str, Source] = {}
        self._variable_conventions: dict[str, Conventions] = {}
        self._descriptions: dict[tuple[str, str], ColumnNote] = {}
        self._tables: dict[str, Table] = {}
        self._listed: object = None
        self.revision = 0
        """Counts the changes to `tables` and their names."""
        self._unreadable: dict[str, str] = {}

    @property
    def tables(self) -> list[Table]:
        return list(self._tables.values())

    @property
    def sources(self) -> list[Source]:
        return [*self._connected.values(), *self._variables.values()]

    @property
    def problems(self) -> list[str]:
        """Why sources that were connected cannot be read just now."""
        return list(self._unreadable.values())

    def get(self, name: str) -> Table | None:
        return self._tables.get(name.lower())

    def __getitem__(self, name: str) -> Table:
        return self._tables[name.lower()]

    def connect(self, target: object, name: str | None, conventions: Conventions) -> Connected:
        target = resolved(target)
        if isinstance(target, str | PathLike):
            return self._connect_path(target, name, conventions)
        if is_connection(target):
            others = [s.name for s in self.sources if not same_target(s, target)]
            source = connected_source(
                target, lambda wanted: name or _free_name(wanted, others), self._timeout
            )
        elif is_frame(target):
            name = name or _free_name("df", (source.name for source in self.sources))
            source = FrameSource(name, target, self._memory, conventions)
        else:
            raise SourceError(f"Cannot connect a {type(target).__name__}. Connect {SUPPORTED}.")
        return self._add(source, target, conventions)

    def _connect_path(
        self, target: str | PathLike[str], name: str | None, conventions: Conventions
    ) -> Connected:
        from kernel_tools.sources.descriptions import descriptions_near, read_descriptions
        from kernel_tools.sources.files import bare_name
        from kernel_tools.sources.paths import path_of, source_at

        path = path_of(target)
        others = (s.name for s in self._connected.values() if getattr(s, "path", None) != path)
        name = name or _free_name(bare_name(path), others)
        source = source_at(path, name, self._memory, conventions)
        self._descriptions |= (described := read_descriptions(path))
        if described and (path.is_file() or not source.tables()):
            tables = sorted({table for table, _ in described})
            return Connected(name=path.name, kind="column descriptions", tables=tables)
        self._descriptions |= descriptions_near(path)
        return self._add(source, target, conventions)

    def _add(self, source: Source, target: object, conventions: Conventions) -> Connected:
        source.conventions = conventions
        try:
            if not source.tables():
                raise SourceError(" ".join([f"{source.name} holds no tables.", *source.notes]))
        finally:
            source.release()
        for earlier in [s.name for s in self._connected.values() if same_target(s, target)]:
            self._connected.pop(earlier).close()
        is_variable = self._namespace.get(source.name) is target and not source.name.startswith("_")
        if is_variable and (is_frame(target) or is_spark_frame(target)):
            # It stays a variable, so that rebinding the name is still seen.
            self._variable_conventions[source.name] = conventions
            self._variables.pop(source.name, None)
        else:
            self._connected[source.name] = source
        self.refresh()
        return self.describe(self._connected.get(source.name) or self._variables[source.name])

    def describe(self, source: Source) -> Connected:
        tables = [
            t.name for t in self.tables if t.source is source and not isinstance(t, PassageTable)
        ]
        notes = [self._unreadable[source.name]] if source.name in self._unreadable else source.notes
        return Connected(name=source.name, kind=source.kind, tables=tables, notes=notes)

    def refresh(self) -> None:
        """Notice new, changed and vanished tables. Cheap when nothing has changed."""
        self._find_variables()
        self._unreadable = {}
        listed = []
        for source in self.sources:
            try:
                listed.append(list(source.tables()))
            except SourceError as error:
                self._unreadable[source.name] = str(error)
        state = listed, [table.stored_name for tables in listed for table in tables]
        if state != self._listed:
            # Naming changes the tables, so after an interrupt it must be done again.
            self._listed, self.revision = None, self.revision + 1
            self._tables, self._listed = _named(listed), state

    def select(self, names: Iterable[str]) -> list[Table]:
        """The tables that these names of sources or tables stand for; all, for no names."""
        chosen: list[Table] = []
        for name in names:
            if name in self._unreadable:
                raise SourceError(self._unreadable[name])
            of_source = [table for table in self.tables if table.source.name == name]
            found = of_source or [table for table in self.tables if _is_called(table, name)]
            if not found:
                known = {*self._connected, *(table.name for table in self.tables)}
                nearest = ", ".join(most_like(name, sorted(known), 5))
                raise SourceError(
                    f"No source or table is called {name}. Known: {nearest or 'none'}."
                )
            chosen += found
        chosen += [table for table in passage_tables(self.tables) if table.parent in chosen]
        return list(dict.fromkeys(chosen)) or self.tables

    def note_on(self, table: Table, column: str) -> ColumnNote:
        for owner in (table.stored_name.lower(), "data_dictionary"):
            if note := self._descriptions.get((owner, column.lower())):
                return note
        return table.column_notes.get(column, ColumnNote())

    @property
    def described_columns(self) -> int:
        return len(self._descriptions)

    def release(self) -> None:
        for source in self._connected.values():
            source.release()

    def close(self) -> None:
        for source in self._connected.values():
            source.close()
        self._memory.close()

    def _look_again(self) -> None:
        try:
            self.refresh()
        finally:
            self.release()

    def _find_variables(self) -> None:
        connected = {id(s.frame) for s in self._connected.values() if isinstance(s, FrameSource)}
        known, self._variables = self._variables, {}
        for name, frame in frames_in(self._namespace):
            if id(frame) not in connected:
                source = known.get(name)
                if not isinstance(source, FrameSource) or source.frame is not frame:
                    conventions = self._variable_conventions.get(name, Conventions())
                    source = FrameSource(name, frame, self._memory, conventions)
                self._variables[name] = source
        self._find_spark_frames(known)
        for name in known.keys() - self._variables.keys():
            self._memory.forget(known[name])

    def _find_spark_frames(self, known: Mapping[str, Source]) -> None:
        for name, frame in spark_frames_in(self._namespace):
            if not any(same_target(source, frame) for source in self._connected.values()):
                is_known = name in known and same_target(known[name], frame)
                self._variables[name] = (
                    known[name] if is_known else spark_variable(name, frame, self._timeout)
                )


def _named(listed: Iterable[list[Table]]) -> dict[str, Table]:
    """Give the tables of each source their names, and key them by those."""
    named: dict[str, Table] = {}
    for tables in listed:
        # Among schemas of which none is the default, none has a claim to the bare name.
        in_schemas = Counter(table.stored_name.lower() for table in tables if table.schema)
        for table in sorted(tables, key=lambda table: table.schema):
            table.name = table.stored_name
            if table.name.lower() in named or (table.schema and in_schemas[table.name.lower()] > 1):
                source = table.source
                prefix = "frame" if source.kind == "DataFrame" else table.schema or source.name
                table.name = _free_name(f"{prefix}_{table.name}", named)
            named[table.name.lower()] = table
    return named


def _is_called(table: Table, name: str) -> bool:
    owners = (table.source.name, table.schema, *table.stored_in)
    spellings = (table.name, table.source.name, *(f"{o}.{table.stored_name}" for o in owners))
    return name.lower() in map(str.lower, spellings)


def _free_name(wanted: str, taken: Iterable[str]) -> str:
    used = {name.lower() for name in taken}
    candidates = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
    return next(name for name in candidates if name.lower() not in used)

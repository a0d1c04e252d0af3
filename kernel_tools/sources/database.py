"""Tables that stay in a database file and are queried there."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from sqlglot import exp

from kernel_tools.abbreviations import readable
from kernel_tools.errors import SourceError
from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.base import Engine, Source, Table, file_stamp
from kernel_tools.sources.profile import (
    SAMPLE_ROWS,
    ColumnProfile,
    Profile,
    profile_column,
    value_type,
)
from kernel_tools.sql.names import literal, quoted
from kernel_tools.words import word_set

_MISSING = ("", "-", "?", "n/a", "na", "nan", "nil", "none", "null", "#n/a")
_SHAPES: dict[ValueType, str] = {
    "integer": r"^-?(0|[1-9]\d{0,14})$",
    "number": r"^-?(0|[1-9]\d{0,14})?(\.\d+)?([eE][-+]\d+)?$",
    "date": r"^\d{4}-\d\d-\d\d$",
    "timestamp": r"^\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?$",
}
# A column with at least this share of numbers is numeric, and the rest are faults in it.
_NEARLY_ALL = 0.9
_CODE_NAMES = word_set("zip postal postcode code id key sku ref phone ticket")


@dataclass(eq=False, kw_only=True)
class DatabaseTable(Table):
    _typed_sql: dict[str, str | None] = field(default_factory=dict, init=False, repr=False)
    _stored_as_text: set[str] = field(default_factory=set, init=False, repr=False)

    def typed_sql(self, column: str) -> str | None:
        if column not in self._typed_sql:
            kind = self.profile.columns[column].type
            self._typed_sql[column] = self._find_typed_sql(column, kind)
        return self._typed_sql[column]

    def source_finder(self) -> Callable[[], Source | None]:
        return lambda: self.source

    @abstractmethod
    def _misfit_sql(self, column: str, kind: ValueType) -> str | None:
        """A condition that finds the values which are not of this kind, if there can be any."""

    @abstractmethod
    def _cast_sql(self, value: str, kind: ValueType) -> str: ...

    def _find_typed_sql(self, column: str, kind: ValueType) -> str | None:
        condition = self._misfit_sql(column, kind) if kind in _SHAPES else None
        if condition is None:
            return None
        found = self._select(f"DISTINCT CAST({quoted(column)} AS TEXT)", f"WHERE {condition}", 50)
        value = "x"
        for misfit in sorted(found[0].to_pylist()):
            if misfit.strip().lower() not in _MISSING:
                expected = "numbers" if kind in ("integer", "number") else "dates"
                raise SourceError(
                    f"{self.name}.{column} holds {misfit[:40]!r} among its {expected}, so it "
                    "cannot be added up, compared or sorted safely. Correct or clear that value."
                )
            value = f"NULLIF({value}, {literal(misfit)})"
        if column in self._stored_as_text:
            value = self._cast_sql(value, kind)
        return None if value == "x" else value

    def _profile(self) -> Profile:
        sample = self._select("*", "", SAMPLE_ROWS + 1)
        rows = len(sample)
        if rows > SAMPLE_ROWS:
            rows = self._select("COUNT(*)", "", 1)[0][0].as_py()
        columns = zip(self.columns, sample[:SAMPLE_ROWS].columns, strict=True)
        return Profile(rows, {name: self._profile_column(name, data) for name, data in columns})

    def _profile_column(self, name: str, sample: pa.ChunkedArray) -> ColumnProfile:
        if pa.types.is_dictionary(sample.type):
            sample = sample.cast(sample.type.value_type)
        stored = profile_column(name, sample, value_type(sample.type))
        if stored.texts is None:
            return stored
        texts = pc.utf8_trim_whitespace(stored.texts)
        texts = texts.filter(pc.invert(pc.is_in(pc.utf8_lower(texts), pa.array(_MISSING))))
        fitting = {kind: texts.filter(_matches(texts, shape)) for kind, shape in _SHAPES.items()}
        kind = max(fitting, key=lambda kind: len(fitting[kind]))
        is_code = len(texts.filter(_matches(texts, r"^0\d+$"))) > 0
        # A code with a letter or a dash in it is no fault, so such a column is simply text.
        is_code |= len(fitting[kind]) < len(texts) and not _CODE_NAMES.isdisjoint(readable(name))
        if is_code or not 0 < len(fitting[kind]) >= _NEARLY_ALL * len(texts):
            return stored
        self._stored_as_text.add(name)
        if kind in ("date", "timestamp"):
            return replace(stored, type=kind, texts=None)
        numbers = profile_column(name, fitting[kind].cast(pa.float64()), kind)
        return replace(numbers, filled=stored.filled, distinct=stored.distinct)

    def _select(self, what: str, where: str, max_rows: int) -> pa.Table:
        table = exp.table_(self.stored_name, db=self.schema or None, quoted=True).sql()
        return self.engine.fetch(f"SELECT {what} FROM {table} {where}", {}, max_rows)


def _matches(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, pattern)


class DatabaseSource(Source):
    """A database file, whose tables are listed again when it or its write-ahead log changes."""

    log_suffix: str

    def __init__(self, name: str, path: Path, engine: Engine) -> None:
        super().__init__(name)
        self.path = path
        self.engine = engine
        self._stamp: object = None
        self._tables: list[Table] = []

    def tables(self) -> list[Table]:
        stamp = [file_stamp(file) for file in self.files()]
        if stamp != self._stamp:
            self._tables, self._stamp = self._list_tables(), stamp
        return self._tables

    def files(self) -> list[Path]:
        log = self.path.with_name(self.path.name + self.log_suffix)
        return [self.path, log] if log.exists() and log.stat().st_size > 0 else [self.path]

    @abstractmethod
    def _list_tables(self) -> list[Table]: ...

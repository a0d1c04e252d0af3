"""Tables that stay in a database and are queried there."""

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
from kernel_tools.sources.base import Engine, Reads, Source, Table, file_stamp
from kernel_tools.sources.profile import (
    SAMPLE_ROWS,
    ColumnProfile,
    Profile,
    profile_column,
    value_type,
)
from kernel_tools.sources.reading.cells import any_match
from kernel_tools.sources.reading.text import MARKERS
from kernel_tools.sources.written_dates import DIALECTS, Layout, layout_of
from kernel_tools.sql.dialects import fitted
from kernel_tools.sql.dialects.spelling import quote_names
from kernel_tools.sql.dialects.templates import filled
from kernel_tools.sql.names import literal
from kernel_tools.words import word_set

_MISSING = ("", *MARKERS)
SHAPES: dict[ValueType, str] = {
    "integer": r"^-?(0|[1-9]\d{0,14})$",
    "number": r"^-?((0|[1-9]\d{0,14})(\.\d+)?|\.\d+)([eE][-+]\d+)?$",
    "date": r"^\d{4}-\d\d-\d\d$",
    "timestamp": r"^\d{4}-\d\d-\d\d([ T]\d\d:\d\d.*)?$",
}
# A column with at least this share of numbers is numeric, and the rest are faults in it.
_NEARLY_ALL = 0.9
_TYPE_NAMES = {"integer": "BIGINT", "number": "DOUBLE", "date": "DATE", "timestamp": "TIMESTAMP"}
_CODE_NAMES = word_set("zip postal postcode code id key sku ref phone ticket")


@dataclass(eq=False, kw_only=True)
class DatabaseTable(Table):
    _typed_sql: dict[str, str | None] = field(default_factory=dict, init=False, repr=False)
    _stored_as_text: set[str] = field(default_factory=set, init=False, repr=False)
    _layouts: dict[str, Layout] = field(default_factory=dict, init=False, repr=False)
    _holding_nan: set[str] = field(default_factory=set, init=False, repr=False)

    def read_sql(self, column: str, within: exp.Expr) -> str | None:
        # Profiling comes first, since it finds out what the columns hold.
        is_numeric = self.profile.columns[column].numeric
        value = self._plain_sql(column, within)
        # As in a frame, NaN is a missing value. Left in, it would turn every sum into NaN.
        if is_numeric and column in self._holding_nan:
            return f"NULLIF({value or 'x'}, 'NaN')"
        return value

    def is_rewritten(self, column: str) -> bool:
        return self.profile.columns[column].temporal and column in self._layouts

    def typed_sql(self, column: str) -> str | None:
        if column not in self._typed_sql:
            kind = self.profile.columns[column].type
            self._typed_sql[column] = self._find_typed_sql(column, kind)
        return self._typed_sql[column]

    def files(self) -> list[Path]:
        return self.source.files() if isinstance(self.source, DatabaseSource) else []

    def source_finder(self) -> Callable[[], Source | None]:
        return lambda: self.source

    @property
    def stored_as(self) -> exp.Table:
        parts = zip(
            ("this", "db", "catalog"), (self.stored_name, *self.stored_in[::-1]), strict=False
        )
        return exp.Table(**{part: self._identifier(name) for part, name in parts})

    def select(self, query: exp.Select, max_rows: int) -> pa.Table:
        """Runs a SELECT without a FROM on this table as it is stored, and edits it to do so."""
        dialect, used = self.engine.dialect, {column.name for column in query.find_all(exp.Column)}
        reads: Reads = {self: self.columns if query.is_star or query.find(exp.Var) else used}
        query = query.from_(self.stored_as, copy=False).limit(max_rows, copy=False)
        quote_names(query, self.engine.needs_quotes)
        return self.engine.fetch(fitted(query, dialect).sql(dialect, copy=False), reads, max_rows)

    def _plain_sql(self, column: str, within: exp.Expr | None) -> str | None:
        """SQL that makes a plain type of one peculiar to the engine. The sample has no `within`."""
        return None

    def _identifier(self, name: str) -> exp.Identifier:
        return exp.Identifier(this=name, quoted=self.engine.needs_quotes(name))

    @abstractmethod
    def _misfit_sql(self, column: str, kind: ValueType) -> str | None:
        """A condition in its engine's dialect that finds values not of this kind, if any can be."""

    def _out_of_layout_sql(self, column: str, layout: Layout) -> str:
        return self._unlike_sql(column, layout.shape)

    def _unlike_sql(self, column: str, shape: str) -> str:
        condition = f"TRIM(x) = '' OR NOT REGEXP_MATCHES(TRIM(x), {literal(shape)})"
        stored = exp.column(self._identifier(column))
        dialect = self.engine.dialect
        return fitted(filled(condition, "duckdb", x=stored), dialect).sql(dialect)

    def _cast_sql(self, value: str, kind: ValueType) -> str:
        # Only a sample showed whole numbers, and a cast to an integer would round the rest.
        exact = "number" if kind == "integer" and not self.profile.complete else kind
        named = exp.DataType.build(_TYPE_NAMES[exact], dialect="duckdb")
        cast = exp.Cast(this=exp.var(value), to=named)
        return cast.sql(self.engine.dialect)

    def _find_typed_sql(self, column: str, kind: ValueType) -> str | None:
        if layout := self._layouts.get(column):
            if layout.doubt:
                raise SourceError(f"In {self.name}: {layout.doubt}")
            condition: str | None = self._out_of_layout_sql(column, layout)
        else:
            condition = self._misfit_sql(column, kind) if kind in SHAPES else None
        if condition is None:
            return None
        misfits = exp.select(exp.cast(exp.column(column), "text")).where(exp.var(condition))
        found = self.select(misfits.distinct(), 50)
        value = "x"
        for misfit in sorted(found[0].to_pylist()):
            if misfit.strip().lower() not in _MISSING:
                expected = "numbers" if kind in ("integer", "number") else "dates"
                raise SourceError(
                    f"{self.name}.{column} holds {misfit[:40]!r} among its {expected}, so it "
                    "cannot be added up, compared or sorted safely. Correct or clear that value."
                )
            value = f"NULLIF({value}, {literal(misfit)})"
        if layout:
            value = layout.sql(value, self.engine.dialect)
        elif column in self._stored_as_text:
            value = self._cast_sql(value, kind)
        return None if value == "x" else value

    def _profile(self) -> Profile:
        sample = self._sample(SAMPLE_ROWS + 1)
        rows, is_vast = self._count_rows() if len(sample) > SAMPLE_ROWS else (len(sample), False)
        columns = zip(self.columns, sample[:SAMPLE_ROWS].columns, strict=True)
        profiles = {name: self._profile_column(name, data) for name, data in columns}
        return Profile(rows, profiles, is_vast)

    def _sample(self, max_rows: int) -> pa.Table:
        return self.select(exp.select(exp.Star()), max_rows)

    def _count_rows(self) -> tuple[int, bool]:
        """With whether they were too many to count."""
        return int(self.select(exp.select(exp.Count(this=exp.Star())), 1)[0][0].as_py()), False

    def _profile_column(self, name: str, sample: pa.ChunkedArray) -> ColumnProfile:
        if pa.types.is_dictionary(sample.type):
            sample = sample.cast(sample.type.value_type)
        if pa.types.is_floating(sample.type) and pc.any(is_nan := pc.is_nan(sample)).as_py():
            self._holding_nan.add(name)
            sample = pc.if_else(is_nan, None, sample)
        stored = profile_column(name, sample, value_type(sample.type))
        if stored.texts is None:
            return stored
        texts = pc.utf8_trim_whitespace(stored.texts)
        texts = texts.filter(pc.invert(pc.is_in(pc.utf8_lower(texts), pa.array(_MISSING))))
        can_parse, conventions = self.engine.dialect in DIALECTS, self.source.conventions
        if can_parse and (layout := layout_of(name, texts, _NEARLY_ALL, conventions)):
            self._layouts[name] = layout
            return replace(stored, type="timestamp" if layout.time else "date", texts=None)
        fitting = {
            kind: texts.filter(pc.match_substring_regex(texts, shape))
            for kind, shape in SHAPES.items()
        }
        kind = max(fitting, key=lambda kind: len(fitting[kind]))
        is_code = any_match(texts, r"0\d+")
        # A code with a letter or a dash in it is no fault, so such a column is simply text.
        is_code |= len(fitting[kind]) < len(texts) and not _CODE_NAMES.isdisjoint(readable(name))
        if is_code or not 0 < len(fitting[kind]) >= _NEARLY_ALL * len(texts):
            return stored
        self._stored_as_text.add(name)
        if kind in ("date", "timestamp"):
            return replace(stored, type=kind, texts=None)
        numbers = profile_column(name, fitting[kind].cast(pa.float64()), kind)
        return replace(numbers, filled=stored.filled, distinct=stored.distinct)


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

    def release(self) -> None:
        self.engine.release()

    def files(self) -> list[Path]:
        log = self.path.with_name(self.path.name + self.log_suffix)
        return [self.path, log] if log.exists() and log.stat().st_size > 0 else [self.path]

    @abstractmethod
    def _list_tables(self) -> list[Table]: ...

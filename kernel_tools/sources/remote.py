"""A table on a server or in Spark, which may be far too large to read through."""

import re
from dataclasses import dataclass, field

import pyarrow as pa
from sqlglot import exp

from kernel_tools.ontology.records import ValueType
from kernel_tools.sources.database import SHAPES
from kernel_tools.sources.live import LiveTable
from kernel_tools.sources.profile import MAX_SCANNED_ROWS
from kernel_tools.sql.dialects.templates import filled

_MAX_SAMPLED_CHARACTERS = 1000
_KINDS: list[tuple[str, pa.DataType]] = [
    (r".*(\[\]|<.*)|interval.*month", pa.null()),
    (r"interval.*", pa.duration("us")),
    (r"bool.*", pa.bool_()),
    (r"(tiny|small|medium|big|byte)?int(eger|\d+)?\b.*|year.*|bit.*", pa.int64()),
    (r"(numeric|number|decimal|float|double|real|money).*", pa.float64()),
    (r"(timestamp|(small)?datetime).*", pa.timestamp("us")),
    (r"date", pa.date32()),
    (r"(\w*(char|text|string)|enum|set\b|uuid|uniqueidentifier|name|inet|cidr|mac).*", pa.string()),
]


@dataclass(eq=False, kw_only=True)
class RemoteTable(LiveTable):
    types: dict[str, str]
    """As the engine names them, in lower case."""
    estimated_rows: int = field(default=0, compare=False)

    @staticmethod
    def _is_sought(within: exp.Expr | None) -> bool:
        """Compared with given values, where the column's own collation and index should serve."""
        is_test = isinstance(within, exp.EQ | exp.NEQ | exp.In | exp.Like | exp.ILike | exp.Is)
        return is_test and within is not None and len(list(within.find_all(exp.Column))) == 1

    @staticmethod
    def _is_factor(within: exp.Expr | None) -> bool:
        """Multiplied by another column, which the engine would do in the width of the two."""
        return isinstance(within, exp.Mul) and len(list(within.find_all(exp.Column))) > 1

    def _sample(self, max_rows: int) -> pa.Table:
        """Long texts are cut, and of documents and blobs only their presence is fetched."""
        outputs, dialect = [], self.engine.dialect
        kinds = [_arrow_type(self.types[name]) for name in self.columns]
        for name, kind in zip(self.columns, kinds, strict=True):
            plain = self._plain_sql(name, None) or "x"
            if kind == pa.null():
                plain = "CASE WHEN x IS NOT NULL THEN 1 END"
            elif kind == pa.string():
                plain = f"SUBSTRING({plain}, 1, {_MAX_SAMPLED_CHARACTERS})"
            outputs.append(filled(plain, dialect, x=exp.column(name, quoted=True)))
        sample = self.select(exp.select(*outputs), max_rows)
        return pa.table(list(map(_as_declared, sample.columns, kinds)), names=list(self.columns))

    def _count_rows(self) -> tuple[int, bool]:
        if self.select(exp.select("1").offset(MAX_SCANNED_ROWS), 1):
            return max(self.estimated_rows, MAX_SCANNED_ROWS + 1), True
        return super()._count_rows()

    def _misfit_sql(self, column: str, kind: ValueType) -> str | None:
        if column not in self._stored_as_text:
            return None
        return self._unlike_sql(column, SHAPES["number" if kind == "integer" else kind])


def _arrow_type(declared: str) -> pa.DataType:
    return next((kind for pattern, kind in _KINDS if re.fullmatch(pattern, declared)), pa.null())


def _as_declared(values: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if kind == pa.null():
        return values.cast(pa.string()).cast(pa.binary())
    # With no value to go by, a driver's rows do not show the type.
    return values.cast(kind) if values.type == pa.null() else values

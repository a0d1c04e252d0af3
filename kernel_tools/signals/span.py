"""The stretch of time that a column covers."""

from dataclasses import dataclass
from datetime import date
from weakref import WeakKeyDictionary

from kernel_tools.sources.base import Table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.sql.run import run


@dataclass(frozen=True)
class Span:
    first: date
    last: date


_spans: WeakKeyDictionary[Table, dict[str, Span | None]] = WeakKeyDictionary()


def time_span(table: Table, column: str) -> Span | None:
    """None for a column with no dates in it."""
    known = _spans.setdefault(table, {})
    if column not in known:
        sql = f"SELECT MIN({quoted(column)}), MAX({quoted(column)}) FROM {quoted(table.name)}"
        ends = run(prepare(sql, [table], ONTOLOGY_DIALECT)).columns
        try:
            known[column] = Span(*(date.fromisoformat(str(end[0].as_py())[:10]) for end in ends))
        except ValueError:
            known[column] = None
    return known[column]

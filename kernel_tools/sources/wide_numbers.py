"""DuckDB's widest whole numbers, which its own Arrow export wraps round or leaves as raw bytes."""

from contextlib import suppress

import duckdb
import pyarrow as pa

from kernel_tools.sources.result_size import table_from

_WIDE = ("UHUGEINT", "BIGNUM")
_BATCH_ROWS = 100_000


def exact_table(relation: duckdb.DuckDBPyRelation) -> pa.Table:
    """They travel as digits. Inside a list or a struct, or past 76 of them, they stay so."""
    types = list(map(str, relation.types))
    wide = {at for at, kind in enumerate(types) if any(name in kind for name in _WIDE)}
    if not wide:
        return table_from(relation.to_arrow_reader(_BATCH_ROWS))
    outputs = (f"#{at + 1}{'::VARCHAR' if at in wide else ''}" for at in range(len(types)))
    columns = table_from(relation.project(", ".join(outputs)).to_arrow_reader(_BATCH_ROWS)).columns
    for at in wide:
        with suppress(pa.ArrowInvalid):
            columns[at] = columns[at].cast(pa.decimal256(76, 0))
    return pa.table(columns, relation.columns)

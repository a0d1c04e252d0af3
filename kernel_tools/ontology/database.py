"""An embedded, in-memory Kùzu database. Only this module imports Kùzu."""

import sys
from contextlib import closing
from importlib import import_module
from importlib.metadata import distributions
from typing import Any

import pyarrow as pa

# Ladybug continues Kùzu. Both in one process crash it, so one that the user has is preferred.
_HAS_LADYBUG = any(distributions(name="ladybug"))
ENGINE = "ladybug" if _HAS_LADYBUG and "kuzu" not in sys.modules else "kuzu"
kuzu = import_module(ENGINE)


class GraphDatabase:
    def __init__(self) -> None:
        # Kùzu's defaults reserve 8 TB of address space for each database.
        self._database = kuzu.Database(":memory:", buffer_pool_size=1 << 30, max_db_size=1 << 32)
        self._connection = self.connect()

    def connect(self) -> Any:
        return kuzu.Connection(self._database, num_threads=1)

    def run(self, query: str, **parameters: object) -> Any:
        return self._connection.execute(query, parameters)

    def copy(self, label: str, rows: pa.Table) -> None:
        # Ladybug keeps each prepared COPY, 14 MB of it, for as long as its connection is open.
        with closing(self.connect()) as connection:
            connection.execute(f"COPY `{label}` FROM $rows", {"rows": rows})

    def close(self) -> None:
        self._connection.close()
        self._database.close()

"""An embedded, in-memory Kùzu database. Only this module imports Kùzu."""

import sys
from collections.abc import Iterable
from concurrent.futures import Future, wait
from contextlib import closing
from functools import partial
from importlib import import_module
from importlib.metadata import distributions
from threading import Thread
from typing import Any

import pandas as pd
import pyarrow as pa

from kernel_tools.sources.deadline import settle

# Ladybug continues Kùzu. Both in one process crash it, so one that the user has is preferred.
_HAS_LADYBUG = any(distributions(name="ladybug"))
ENGINE = "ladybug" if _HAS_LADYBUG and "kuzu" not in sys.modules else "kuzu"
kuzu = import_module(ENGINE)
_MAX_CREATED_ROWS = 5_000


class GraphDatabase:
    def __init__(self, definitions: Iterable[str]) -> None:
        # Kùzu's defaults reserve 8 TB of address space for each database.
        self._database = kuzu.Database(
            ":memory:", buffer_pool_size=1 << 30, max_db_size=1 << 32, max_num_threads=1
        )
        self._connection = kuzu.Connection(self._database, num_threads=1)
        self._prepared: dict[str, Any] = {}
        # A node table takes milliseconds to make, and meanwhile the caller can read its data.
        self._defined: Future[None] = Future()
        define = partial(self._define, ";".join(definitions))
        # No daemon, since Kùzu must not be running while the process ends.
        Thread(target=settle, args=(self._defined, define), daemon=False).start()

    def connect(self) -> Any:
        self._defined.result()
        return kuzu.Connection(self._database, num_threads=1)

    def run(self, query: str, **parameters: object) -> Any:
        self._defined.result()
        return self._connection.execute(query, parameters)

    def look_up(self, query: str, **parameters: str) -> list[Any]:
        """The rows of a query that is run again and again, and so is parsed only once."""
        if query not in self._prepared:
            self._defined.result()
            self._prepared[query] = kuzu.PreparedStatement(self._connection, query, parameters)
        rows: list[Any] = self._connection.execute(self._prepared[query], parameters).get_all()
        return rows

    def copy(self, label: str, rows: pa.Table) -> None:
        self._load(f"COPY `{label}` FROM $rows", rows)

    def add_nodes(self, label: str, rows: pa.Table) -> None:
        """A COPY of nodes takes 25 MB however few they are, and the process keeps most of it."""
        if len(rows) > _MAX_CREATED_ROWS:
            return self.copy(label, rows)
        given = [f"c{at}" for at in range(rows.num_columns)]
        fields = ", ".join(f"`{a}`: {b}" for a, b in zip(rows.column_names, given, strict=True))
        query = f"LOAD FROM $rows CREATE (:`{label}` {{{fields}}})"
        return self._load(query, rows.rename_columns(given))

    def close(self) -> None:
        wait([self._defined])
        self._prepared.clear()
        self._connection.close()
        self._database.close()

    def _define(self, script: str) -> None:
        # Its results are dropped at once: one that outlived the database would crash the process.
        self._connection.execute(script)

    def _load(self, query: str, rows: pa.Table) -> None:
        # Given anything but a pandas frame, Kùzu imports Polars to see if it is one of those.
        frame = rows.to_pandas(types_mapper=pd.ArrowDtype)
        # Ladybug keeps each prepared COPY, 14 MB of it, for as long as its connection is open.
        with closing(self.connect()) as connection:
            connection.execute(query, {"rows": frame})

"""An embedded, in-memory Kùzu database. Only this module imports Kùzu."""

import sys
from typing import Any

if sys.version_info >= (3, 14):
    import ladybug as kuzu
else:
    import kuzu


class GraphDatabase:
    def __init__(self) -> None:
        # Kùzu's defaults reserve 8 TB of address space for each database.
        self._database = kuzu.Database(":memory:", buffer_pool_size=1 << 30, max_db_size=1 << 32)
        self._connection = self.connect()

    def connect(self) -> Any:
        return kuzu.Connection(self._database, num_threads=1)

    def run(self, query: str, **parameters: object) -> Any:
        return self._connection.execute(query, parameters)

    def close(self) -> None:
        self._connection.close()
        self._database.close()

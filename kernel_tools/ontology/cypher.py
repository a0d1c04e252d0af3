"""A user's Cypher query, which may only read the graph."""

import re

import pandas as pd

from kernel_tools.errors import OntologyError
from kernel_tools.ontology.database import GraphDatabase
from kernel_tools.sources.deadline import run_with_deadline

_QUOTED_OR_COMMENT = re.compile(
    r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\r\n]*|/\*.*?\*/""", re.DOTALL
)
_READING_START = re.compile(r"\s*(MATCH|OPTIONAL|RETURN|UNWIND|WITH|CALL)\b", re.IGNORECASE)
# A read-only transaction stops writes, but not these, which reach files or change settings.
_NOT_READING = re.compile(
    r"\bLOAD\s+(FROM|WITH)\b|\bCALL\b(?!\s+(show_tables|table_info|show_connection)\s*\()|;\s*\S",
    re.IGNORECASE,
)
_TIMEOUT_SECONDS = 30


def read_only(database: GraphDatabase, query: str) -> pd.DataFrame:
    bare = _QUOTED_OR_COMMENT.sub(" ", query)
    if not _READING_START.match(bare) or _NOT_READING.search(bare):
        raise OntologyError("`cypher` runs one query that reads the graph, such as MATCH.")
    connection = database.connect()

    def read() -> pd.DataFrame:
        connection.execute("BEGIN TRANSACTION READ ONLY")
        # Through Arrow, since Kùzu's own rows crash the process on a date that Python lacks.
        result = connection.execute(query).get_as_arrow()
        connection.execute("ROLLBACK")
        rows = zip(*(column.to_pylist() for column in result.columns), strict=True)
        return pd.DataFrame(list(rows), columns=result.column_names)

    try:
        return run_with_deadline(read, connection.interrupt, _TIMEOUT_SECONDS)
    except (RuntimeError, OverflowError) as error:
        hint = " Change the ontology with `define`." if "read-only" in str(error) else ""
        raise OntologyError(f"{error}{hint}") from error

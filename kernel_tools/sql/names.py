"""Names and values written into SQL, so that they stay names and values."""

import re
from functools import lru_cache

from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB

from kernel_tools.words import word_set

_PLAIN = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Reserved by DuckDB or SQLite, beyond the words that sqlglot's tokenizer knows.
_RESERVED = word_set(
    "add analyse analyze array asymmetric at authorization autoincrement both by cast check"
    " collation columns concurrently current_catalog current_role deferrable do foreign freeze"
    " generated group initially leading nothing order placing primary raise struct symmetric to"
    " trailing transaction try_cast unpack user variadic verbose"
)
_HARMLESS_KEYWORDS = frozenset({"date", "time", "text", "year", "number", "comment", "format"})


@lru_cache(maxsize=1 << 16)
def quoted(name: str) -> str:
    """The name as an identifier, in quotes only where it needs them."""
    lower = name.lower()
    is_keyword = name.upper() in DuckDB.Tokenizer.KEYWORDS and lower not in _HARMLESS_KEYWORDS
    if _PLAIN.fullmatch(name) and not is_keyword and lower not in _RESERVED:
        return name
    return '"' + name.replace('"', '""') + '"'


def identifier(name: str) -> exp.Identifier:
    return exp.Identifier(this=name, quoted=quoted(name) != name)


def literal(value: str | float | bool) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return str(value).upper()

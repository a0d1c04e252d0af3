"""Finds what must not travel, and lists the literal values that do."""

import re
from collections.abc import Iterator
from pathlib import Path

import sqlglot
from sqlglot import TokenType

from evo_jupyter.agent.redaction import redacted
from evo_jupyter.sharing.contents import Contents, Item
from kernel_tools.ontology.records import Supersession

# Other rooted text, such as '/api/orders', is as likely to be a value in the data.
_PATH = re.compile(
    r"(?<![\w/.])/(?:home|Users|root|mnt|media|Volumes|tmp|var|srv|opt|etc)/\w"
    r"|\b[A-Za-z]:\\\w|\\\\\w+\\\w|\bfile://"
)
_PASSWORD = re.compile(
    r"://[^\s/:]+:[^\s@]+@"
    r"|(?:password|passwd|pwd|secret|(?:api|access|auth)[ _-]?(?:key|token))\"?\s*[:=]\s*['\w]",
    re.IGNORECASE,
)
_LITERALS = (TokenType.STRING, TokenType.NUMBER)


def why_withheld(item: Item, workspace: Path) -> str | None:
    folders = [f"{folder}" for folder in (workspace.parent, Path.home()) if len(folder.parts) > 2]
    for text in _texts(item.model_dump(mode="json")):
        if _PATH.search(text) or any(folder in text for folder in folders):
            return "an absolute path"
        if holds_secret(text):
            return "what looks like a password or a key"
    return None


def holds_secret(text: str) -> bool:
    return _PASSWORD.search(text) is not None or _holds_key(text)


def literals(contents: Contents) -> list[str]:
    found: list[str] = []
    for item in (*contents.items(), *(part for each in contents.patches for part in each.records)):
        if isinstance(item, Supersession):
            ends = (end for end in (item.old, item.by) if end.key)
            found += (repr(text) for end in ends for text in (end.key, end.name))
        elif sql := getattr(item, "sql", None):
            found += _in_sql(sql)
    return sorted(set(found))


def _holds_key(text: str) -> bool:
    """`redacted` also takes out addresses and "Basic membership", which are no secrets."""
    plain = text.replace("://", " ")
    if not any(map(str.isdigit, plain)):
        return False
    return any(map(str.isdigit, "".join(set(plain.split()) - set(redacted(plain).split()))))


def _in_sql(sql: str) -> list[str]:
    try:
        tokens = sqlglot.tokenize(sql, "sqlite")
    except sqlglot.errors.TokenError:
        return [sql]
    return [sql[token.start : token.end + 1] for token in tokens if token.token_type in _LITERALS]


def _texts(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _texts(part)

"""A table's rows as things that can be superseded, found by key or by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from kernel_tools.errors import SourceError
from kernel_tools.ontology.ids import ROW
from kernel_tools.ontology.records import Replaceable, Term
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sources.documents.tables import DocumentTable
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.sql.run import run
from kernel_tools.words import Words, name_words, word_set, words

MAX_ROWS = 200_000
_STATUS = word_set("status state 态")
_NOT_BEGINNINGS = word_set(
    "superseded replaced retired until to end ended expires expiry due updated review"
)
_PREFIXED_NUMBER = re.compile(r"(?:([^\W\d_]+)[-_ ]*)?#?(\d+)")


@dataclass(frozen=True)
class Row:
    key: str
    label: str
    status: str
    day: date | None
    number: str = ""
    """What people cite it by, as 566 or 0015. A surrogate id is not cited."""
    aliases: tuple[str, ...] = ()


class Register:
    def __init__(self, table: Table, entity: Term, key: str, labels: Sequence[str]) -> None:
        self.table, self.entity, self.key, self.labels = table.name, entity, key, labels
        self.holds_documents = isinstance(table, DocumentTable)
        self._is_numeric = table.profile.columns[key].numeric
        columns = table.profile.columns.values()
        texts = (column.name for column in columns if column.type == "text")
        self.status = next((c for c in texts if _STATUS.intersection(name_words(c)[-1:])), None)
        times = [c.name for c in columns if c.temporal and _may_date_a_row(table, c.name)]
        day = "date" if "date" in times else next(iter(times), None)
        cited = _cited_as(table)
        is_cited = name_words(key)[-1:] != ("id",) and key not in labels and not cited
        self.rows: dict[str, Row] = {}
        for value, status, when, *label in read_rows(table, [key, self.status, day, *labels]):
            if text := as_text(value):
                number, *aliases = cited.get(text, [text if is_cited else ""])
                name = " ".join(filter(None, map(as_text, label)))
                self.rows[text] = Row(text, name, status or "", as_day(when), number, (*aliases,))

    def source(self, row: Row) -> Replaceable:
        if self.holds_documents and row.number:
            name = f"{row.number}: {row.label}"
        elif row.number or not row.label:
            name = f"{self.entity.name} {row.key}" + (f": {row.label}" if row.label else "")
        else:
            name = row.label
        return Replaceable(
            id=f"{self.entity.id}{ROW}{row.key}",
            kind="document" if self.holds_documents else "record",
            name=name,
            table=self.table,
            key=row.key,
            status=row.status,
        )

    def keyed(self, text: str) -> list[Row]:
        row = self.rows.get(text)
        return [row] if row else self._by_key.get(_comparable(text), [])

    def named(self, text: str) -> list[Row]:
        return self._by_label.get(words(text), [])

    def numbered(self, text: str, prefixes: Iterable[str] | None = None) -> list[Row]:
        """The rows that "ADR-15" or "#15" cites, with one of these prefixes or with any."""
        match = _PREFIXED_NUMBER.fullmatch(text.strip())
        if not match or (match[1] and prefixes is not None and match[1].lower() not in prefixes):
            return []
        return self.keyed(match[2]) or self._by_number.get(_comparable(match[2]), [])

    @property
    def naming_columns(self) -> str:
        return ", ".join(map(quoted, dict.fromkeys([self.key, *self.labels])))

    def literals(self, keys: Iterable[str]) -> str:
        return ", ".join(key if self._is_numeric else literal(key) for key in keys)

    @cached_property
    def _by_key(self) -> dict[Words, list[Row]]:
        rows = self.rows.values()
        return _index((_comparable(n), r) for r in rows for n in (r.key, r.number, *r.aliases))

    @cached_property
    def _by_number(self) -> dict[Words, list[Row]]:
        return _index((_comparable(row.key)[-1:], row) for row in self.rows.values())

    @cached_property
    def _by_label(self) -> dict[Words, list[Row]]:
        return _index((words(row.label), row) for row in self.rows.values())


def register_of(ontology: Ontology, table: Table) -> Register | None:
    """None for a table that is too large, or whose rows nothing tells apart."""
    entity = ontology.entity_of(table.name)
    if entity is None or table.profile.rows > MAX_ROWS:
        return None
    known: Register | None = table.facts.get(Register)
    if known is None or known.entity != entity:
        labels = ontology.meaning(entity.id)[1].columns
        if not (key := key_of(ontology, table)):
            return None
        known = table.facts[Register] = Register(table, entity, key, labels)
    return known


def key_of(ontology: Ontology, table: Table) -> str | None:
    entity = ontology.entity_of(table.name)
    if entity is None:
        return None
    proven = [rule.columns[0] for rule in ontology.keys_of(table.name) if len(rule.columns) == 1]
    others = (table.columns[0], *ontology.meaning(entity.id)[1].columns)
    unique = (name for name in others if table.profile.columns[name].looks_unique)
    return next(iter(proven), None) or next(unique, None)


def read_rows(table: Table, columns: Sequence[str | None]) -> list[tuple[Any, ...]]:
    """None stands for a column that the table lacks."""
    outputs = (f"{quoted(c) if c else 'NULL'} AS c{at}" for at, c in enumerate(columns))
    sql = f"SELECT {', '.join(outputs)} FROM {quoted(table.name)} LIMIT {MAX_ROWS}"
    result = run(prepare(sql, [table], ONTOLOGY_DIALECT))
    return list(zip(*(column.to_pylist() for column in result.columns), strict=True))


def as_text(value: object) -> str:
    """pandas turns whole numbers beside a missing value into floats."""
    if isinstance(value, list):
        return ", ".join(map(as_text, value))
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    return "" if value is None else str(value).strip()


def as_day(value: object) -> date | None:
    try:
        return date.fromisoformat(str(value)[:10])
    except ValueError:
        return None


def is_readable(table: Table, column: str) -> bool:
    try:
        table.typed_sql(column)
    except SourceError:
        return False
    return True


def _may_date_a_row(table: Table, column: str) -> bool:
    return _NOT_BEGINNINGS.isdisjoint(name_words(column)) and is_readable(table, column)


def _cited_as(table: Table) -> dict[str, list[str]]:
    """For each document its number, then the other names that links and front matter give it."""
    cited = {}
    for document in table.documents if isinstance(table, DocumentTable) else ():
        file = PurePosixPath(document.path)
        cited[document.path] = [
            document.number,
            file.name,
            file.stem,
            document.fields.get("id", ""),
        ]
    return cited


def _comparable(text: str) -> Words:
    return tuple(word.lstrip("0") or "0" if word.isdigit() else word for word in words(text))


def _index(entries: Iterable[tuple[Words, Row]]) -> dict[Words, list[Row]]:
    index: dict[Words, dict[str, Row]] = defaultdict(dict)
    for name, row in entries:
        if name:
            index[name][row.key] = row
    return {name: list(rows.values()) for name, rows in index.items()}

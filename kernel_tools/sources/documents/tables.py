"""Documents as tables: one row a document, and one row a passage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa

from kernel_tools.sources.arrow import ArrowTable
from kernel_tools.sources.base import Table
from kernel_tools.sources.documents.document import Document
from kernel_tools.sources.documents.search import Found, PassageIndex
from kernel_tools.sources.reading import Conventions, Typed, type_text
from kernel_tools.sql.names import literal, quoted

_MAX_FIELDS = 60
PASSAGE_COLUMNS = ("title", "heading", "quote", "location", "path")


@dataclass(eq=False, kw_only=True)
class _OfDocuments(ArrowTable):
    folder: Path
    documents: Sequence[Document]

    def files(self) -> list[Path]:
        return self._files

    @cached_property
    def _files(self) -> list[Path]:
        return [self.folder / document.path for document in self.documents]


@dataclass(eq=False, kw_only=True)
class DocumentTable(_OfDocuments):
    conventions: Conventions

    def _read_column(self, name: str) -> Typed:
        values = _texts(_facts(document).get(name) for document in self.documents)
        if name in ("title", "path"):
            return Typed(values)
        return type_text(name, values, self.conventions)


@dataclass(eq=False, kw_only=True)
class PassageTable(_OfDocuments):
    """SQL can read it, but it gets no terms, so that no question about data is drawn to it."""

    parent: DocumentTable | None

    @cached_property
    def index(self) -> PassageIndex:
        return PassageIndex(self._entries)

    def quoting(self, found: Sequence[Found]) -> str:
        """The query that returns these passages, in this order."""
        places = [literal(each.location) for each in found]
        ranks = " ".join(f"WHEN {place} THEN {rank}" for rank, place in enumerate(places))
        order = f" ORDER BY CASE location {ranks} END" if len(places) > 1 else ""
        return (
            f"SELECT title, quote, location FROM {quoted(self.name)} "
            f"WHERE location IN ({', '.join(places)}){order}"
        )

    @cached_property
    def _entries(self) -> list[Found]:
        return [Found(each, passage) for each in self.documents for passage in each.passages]

    def _read_column(self, name: str) -> Typed:
        at = PASSAGE_COLUMNS.index(name)
        return Typed(_texts(_passage_row(entry)[at] for entry in self._entries))


def passage_tables(tables: Iterable[Table]) -> list[PassageTable]:
    return [table for table in tables if isinstance(table, PassageTable)]


def document_columns(documents: Sequence[Document]) -> tuple[str, ...]:
    names = dict.fromkeys(name for document in documents for name in _facts(document))
    return tuple(names)[:_MAX_FIELDS]


def _facts(document: Document) -> dict[str, str]:
    own = {"title": document.title, "path": document.path}
    number = {"number": str(int(document.number))} if document.number else {}
    return own | number | document.fields | own


def _passage_row(entry: Found) -> tuple[str, ...]:
    document, passage = entry.document, entry.passage
    heading = " > ".join(passage.headings)
    return document.title, heading, passage.quote, entry.location, document.path


def _texts(values: Iterable[str | None]) -> pa.ChunkedArray:
    return pa.chunked_array([list(values)], pa.string())

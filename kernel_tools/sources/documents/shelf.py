"""The documents of one source. A file is read again when it changes."""

import re
from collections.abc import Sequence
from pathlib import Path

from kernel_tools.errors import SourceError
from kernel_tools.sources.arrow import MemoryEngine
from kernel_tools.sources.base import Source, Table, file_stamp
from kernel_tools.sources.documents.document import Document
from kernel_tools.sources.documents.reader import read_document
from kernel_tools.sources.documents.tables import (
    PASSAGE_COLUMNS,
    DocumentTable,
    PassageTable,
    document_columns,
)
from kernel_tools.sources.reading import Conventions

MAX_DOCUMENTS = 5_000
_NOT_PROSE = re.compile(r"(licen[cs]e|copying|notice|requirements|robots|cmakelists)([-_.].*)?")
_ABOUT_THE_FOLDER = re.compile(r"readme.*|sources?|changelog|changes|contributing|authors|citation")


class Shelf:
    def __init__(
        self, source: Source, folder: Path, engine: MemoryEngine, conventions: Conventions
    ) -> None:
        self.notes: list[str] = []
        self._source, self._folder = source, folder
        self._engine, self._conventions = engine, conventions
        self._read: dict[tuple[Path, tuple[int, ...]], Document | SourceError] = {}
        self._beside_data = False
        self._tables: list[Table] = []

    def tables(self, files: Sequence[Path], beside_data: bool) -> list[Table]:
        if beside_data:
            files = [file for file in files if not _NOT_PROSE.fullmatch(file.stem.lower())]
        if len(files) > MAX_DOCUMENTS:
            self.notes = [f"Left out: the documents, since there are more than {MAX_DOCUMENTS:,}."]
            self._read, self._tables = {}, []
            return []
        states = [(file, file_stamp(file)) for file in files]
        if states != list(self._read) or beside_data != self._beside_data:
            read = {state: self._read.get(state) or self._document(state[0]) for state in states}
            documents = [each for each in read.values() if isinstance(each, Document)]
            self.notes = [f"Left out: {e}" for e in read.values() if isinstance(e, SourceError)]
            self.notes += (note for document in documents for note in document.notes)
            self._tables = self._as_tables(documents, beside_data) if documents else []
            self._read, self._beside_data = read, beside_data
        return self._tables

    def _document(self, file: Path) -> Document | SourceError:
        try:
            return read_document(file, file.relative_to(self._folder).as_posix())
        except SourceError as error:
            if self._source.kind == "file":
                raise
            return error

    def _as_tables(self, documents: list[Document], beside_data: bool) -> list[Table]:
        listed = _collection(documents) if beside_data else documents
        name = _name_of(listed) if beside_data else self._source.name
        parent = None
        if listed:
            parent = DocumentTable(
                source=self._source,
                engine=self._engine,
                stored_name=name,
                columns=document_columns(listed),
                primary_key=("path",),
                folder=self._folder,
                documents=listed,
                conventions=self._conventions,
            )
        passages = PassageTable(
            source=self._source,
            engine=self._engine,
            stored_name=f"{name}_passages",
            columns=PASSAGE_COLUMNS,
            folder=self._folder,
            documents=documents,
            parent=parent,
        )
        return [parent, passages] if parent else [passages]


def _collection(documents: list[Document]) -> list[Document]:
    """A README or a lone note beside data is searched, but it makes no table to rival the data."""
    own = [d for d in documents if not _ABOUT_THE_FOLDER.fullmatch(Path(d.path).stem.lower())]
    is_lone_note = len(own) == 1 and not own[0].fields and "/" not in own[0].path
    return [] if is_lone_note else own


def _name_of(documents: list[Document]) -> str:
    folders = {Path(document.path).parent.name for document in documents}
    return (folders.pop() if len(folders) == 1 else "") or "documents"

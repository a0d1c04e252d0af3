"""One Markdown, text, PDF or Word file, read into its fields and passages."""

import re
import unicodedata
from pathlib import Path

from kernel_tools.errors import SourceError
from kernel_tools.sources.documents.document import Document, Passage
from kernel_tools.sources.documents.front_matter import front_matter
from kernel_tools.sources.documents.passages import passages_of, split_passages
from kernel_tools.sources.documents.pdf import pdf_paragraphs
from kernel_tools.sources.documents.word import word_paragraphs
from kernel_tools.sources.reading.packing import as_text, reading

MAX_DOCUMENT_BYTES = 2_000_000
MAX_PAGED_BYTES = 100_000_000
_PAGED = {".pdf": pdf_paragraphs, ".docx": word_paragraphs, ".doc": word_paragraphs}
_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".rst", *_PAGED)
# `0004-dns.md` and `ADR-12.md` are numbered, and `2024-05-01-notes.md` is dated.
_NUMBERED = re.compile(r"(?!\d{4}-\d\d-\d\d)(?:[A-Za-z]{2,4}[-_ ]?)?(\d{1,5})(?:[-_ .]|$)")
_NUMBER_IN_TITLE = re.compile(r"(?:[A-Za-z]{2,4}[-_ ]?#?)?(\d+)\s*[.:：–—-]\s+")
_STATED = re.compile(
    r"^[\s>|*_+-]*(status|date|状态|日期)[*_\s]*[:：|][*_\s]*([^|\n]+)",
    re.IGNORECASE | re.MULTILINE,
)
_IN_ENGLISH = {"状态": "status", "日期": "date"}
_STATUS_WORDS = re.compile(
    r"(?:[^\W\d_]+ ){0,2}?[^\W\d_]+(?= by\b| on\b| in fav|\s*[^\w\s]|\s+\d|\s*$)", re.MULTILINE
)


def is_document_file(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def read_document(file: Path, path: str) -> Document:
    notes: list[str] = []
    with reading(file.name):
        fields, heading, passages = _contents(file, notes)
    opening = "\n".join(passage.quote for passage in passages if not passage.headings)
    for name, value in _STATED.findall(opening):
        fields.setdefault(_english(name), value.strip("*_ "))
    under_status = [p for p in passages if [_english(h) for h in p.headings[-1:]] == ["status"]]
    status_text = "\n".join(filter(None, [fields.pop("status", ""), *_quotes(under_status)]))
    if status := _STATUS_WORDS.match(re.sub(r"\A[\W_]+", "", status_text)):
        fields["status"] = status[0].capitalize()
        passages = [passage for passage in passages if passage not in under_status[:1]]
    number = match[1] if (match := _NUMBERED.match(file.stem)) else ""
    title = fields.pop("title", "") or heading or re.sub(r"[-_]+", " ", file.stem)
    if number and (repeated := _NUMBER_IN_TITLE.match(title)):
        title = title[repeated.end() :]
    said = [p for p in passages if p.headings or _STATED.sub("", p.quote).strip()]
    return Document(path, title, number, fields, status_text, said, [f"{path}: {n}" for n in notes])


def _contents(file: Path, notes: list[str]) -> tuple[dict[str, str], str, list[Passage]]:
    """Its front matter, its opening heading and its passages."""
    read = _PAGED.get(file.suffix.lower())
    limit = MAX_PAGED_BYTES if read else MAX_DOCUMENT_BYTES
    if file.stat().st_size > limit:
        raise SourceError(f"such a document may hold {limit // 10**6} MB at most")
    data = file.read_bytes()
    if read:
        return {}, *passages_of(read(data, notes))
    lines = re.split(r"\r\n?|\n", unicodedata.normalize("NFC", as_text(data, notes)))
    fields, taken, is_sound = front_matter(lines)
    if not is_sound:
        notes.append("Its front matter is not valid YAML, so only `name: value` lines were read.")
    return fields, *split_passages([""] * taken + lines[taken:])


def _english(name: str) -> str:
    name = name.strip("*_:： ").lower()
    return _IN_ENGLISH.get(name, name)


def _quotes(passages: list[Passage]) -> list[str]:
    return [passage.quote for passage in passages]

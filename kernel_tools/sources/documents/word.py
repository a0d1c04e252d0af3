"""The text of a Word document, as headings, paragraphs and tables."""

import io
import re
from collections.abc import Iterator
from typing import Any

from kernel_tools.errors import SourceError
from kernel_tools.sources.documents.passages import Paragraph
from kernel_tools.sources.reading import packing

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_SPACES = {f"{_W}tab": " ", f"{_W}br": " ", f"{_W}cr": " ", f"{_W}noBreakHyphen": "-"}
# Tracked removals, and the second copy that Word keeps of a text box.
_UNSEEN = re.compile(r".*\}(del|moveFrom|Fallback|pPr)")


def word_paragraphs(data: bytes, notes: list[str]) -> list[Paragraph]:
    import docx

    if not data.startswith(b"PK"):
        raise SourceError("it has a password, or is in the old .doc format. Save it as plain .docx")
    packing.open_archive(io.BytesIO(data))
    try:
        document = docx.Document(io.BytesIO(data))
        body = document.element.body
        styles = {style.style_id: style.name or "" for style in document.styles}
    except Exception as error:  # A damaged file fails in any way at all.
        raise SourceError(f"it is damaged, or not a Word file ({str(error)[:80]})") from error
    paragraphs: list[Paragraph] = []
    counted = {"paragraph": 0, "table": 0}
    for block in _children(body, "p", "tbl"):
        is_table = block.tag == f"{_W}tbl"
        style = "" if is_table else styles.get(block.style, "").lower()
        text = _table_text(block) if is_table else _text(block)
        if text and not style.startswith("toc"):
            heading = re.fullmatch(r"title|heading (\d)", style)
            kind = "table" if is_table else "paragraph"
            counted[kind] += not heading
            level = 1 + int(heading[1] or 0) if heading else 0
            is_item = not is_table and ("list" in style or bool(block.xpath("w:pPr/w:numPr")))
            paragraphs.append(Paragraph(text, level, f"{kind} {counted[kind]}", is_item))
    if not paragraphs:
        notes.append("It has no text.")
    return paragraphs


def _children(parent: Any, *tags: str) -> Iterator[Any]:
    """Also those inside content controls, which python-docx's own lists pass over."""
    for child in parent:
        if child.tag in [_W + tag for tag in tags]:
            yield child
        elif child.tag in (f"{_W}sdt", f"{_W}sdtContent", f"{_W}ins"):
            yield from _children(child, *tags)


def _table_text(table: Any) -> str:
    rows = ([_text(cell) for cell in _children(row, "tc")] for row in _children(table, "tr"))
    return "\n".join(" | ".join(cells) for cells in rows if any(cells))


def _text(element: Any) -> str:
    """With tracked changes accepted. python-docx's own `text` leaves insertions out."""
    return " ".join("".join(_pieces(element)).split())


def _pieces(element: Any) -> Iterator[str]:
    for child in element:
        if child.tag == f"{_W}t":
            yield child.text or ""
        elif not _UNSEEN.fullmatch(str(child.tag)):
            yield " " if child.tag == f"{_W}p" else _SPACES.get(child.tag, "")
            yield from _pieces(child)

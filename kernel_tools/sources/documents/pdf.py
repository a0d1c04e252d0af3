"""The text of a PDF, as headings and paragraphs."""

import io
import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import hypot
from typing import Any

from kernel_tools.errors import SourceError
from kernel_tools.sources.documents.passages import Paragraph
from kernel_tools.sources.reading.packing import HAS_PASSWORD
from kernel_tools.words import CJK

MAX_PAGES = 2_000
_ENDS_SENTENCE = re.compile(r"""[.!?:。！？：]["'”’)]?$""")
_BULLET = re.compile(r"[•▪◦‣*–-] |\d+[.)] ")
_STARTS_ITEM = re.compile(rf"{_BULLET.pattern}|[^\W\d_]+: ")
_LIGATURE = re.compile("[\ufb00-\ufb06]")

# pypdf reports each flaw that it works around on stderr.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


@dataclass
class _Line:
    text: str = ""
    size: float = 0.0
    is_bold: bool = True


def pdf_paragraphs(data: bytes, notes: list[str]) -> list[Paragraph]:
    import pypdf

    try:
        reader = pypdf.PdfReader(io.BytesIO(data))
        if len(reader.pages) > MAX_PAGES:
            raise SourceError(f"it has more than the limit of {MAX_PAGES:,} pages")
        pages = [_lines(page) for page in reader.pages]
        scanned = [at + 1 for at, page in enumerate(reader.pages) if not pages[at] and page.images]
    except SourceError:
        raise
    except pypdf.errors.FileNotDecryptedError as error:
        raise SourceError(HAS_PASSWORD) from error
    except Exception as error:  # A damaged file fails in any way at all.
        raise SourceError(f"it is damaged, or not a PDF ({str(error)[:80]})") from error
    if not any(pages):
        raise SourceError("it has no text, so it is probably scanned. Run OCR on it first")
    if scanned:
        listed = ", ".join(map(str, scanned[:10])) + (" and more" if scanned[10:] else "")
        notes.append(f"Not searched, as a picture with no text: page {listed}.")
    return list(_paragraphs(_without_running_heads(pages)))


def _lines(page: Any) -> list[_Line]:
    lines = [_Line()]

    def visit(text: str, user: list[float], own: list[float], font: Any, size: float) -> None:
        for at, piece in enumerate(text.split("\n")):
            if at:
                lines.append(_Line())
            line = lines[-1]
            line.text += piece
            if piece.strip():
                line.size = max(line.size, round(size * hypot(*own[2:4]) * hypot(*user[2:4]), 1))
                line.is_bold &= "bold" in str((font or {}).get("/BaseFont", "")).lower()

    page.extract_text(visitor_text=visit)
    for line in lines:
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), line.text)
        line.text = " ".join(text.encode(errors="replace").decode().split())
    return [line for line in lines if line.text]


def _without_running_heads(pages: list[list[_Line]]) -> list[list[_Line]]:
    """Page numbers, and the lines that open or close most pages. One may also be the title."""

    def shape(line: _Line) -> str:
        return re.sub(r"(?i)(?<=page )\d+|^\d+$|^\d+ ?(?=/)", "0", line.text)

    edges = [page[:2] + page[2:][-2:] for page in pages]
    counts = Counter(each for edge in edges for each in set(map(shape, edge)))
    running = {each for each, count in counts.items() if count >= max(3, 0.6 * len(pages))}
    unwanted = {id(line) for edge in edges for line in edge if shape(line) in running}
    unwanted -= {id(line) for line in pages[0][:2] if shape(line) == line.text}
    return [[line for line in page if id(line) not in unwanted] for page in pages]


def _paragraphs(pages: list[list[_Line]]) -> Iterator[Paragraph]:
    """A PDF has only lines, so type size marks a heading, and a short line ends a paragraph."""
    lines = [(number, line) for number, page in enumerate(pages, 1) for line in page]
    sizes: Counter[float] = Counter()
    for _, line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    larger = sorted((size for size in sizes if size > body * 1.1), reverse=True)
    lengths = sorted(len(line.text) for _, line in lines)
    full = lengths[len(lengths) * 9 // 10]
    words = set(re.findall(r"\w+-\w+", " ".join(line.text for _, line in lines).lower()))
    counted: Counter[int] = Counter()
    text, level, page, before = "", 0, 0, ""
    for number, line in [*lines, (0, _Line())]:
        own = larger.index(line.size) + 1 if line.size in larger else 0
        if not own and line.is_bold and len(line.text) < 0.8 * full:
            own = 0 if _ENDS_SENTENCE.search(line.text) else len(larger) + 2
        is_closed = _ENDS_SENTENCE.search(before) is not None
        is_short = len(before) < (0.85 if is_closed else 0.5) * full
        is_item = _STARTS_ITEM.match(line.text) and (is_closed or len(before) < 0.85 * full)
        is_parted = not own and (is_short or is_item or (is_closed and number != page))
        if text and (own != level or is_parted or not line.text):
            counted[page] += not level
            place = f"page {page}, paragraph {counted[page]}"
            yield Paragraph(text, level, place, is_item=_BULLET.match(text) is not None)
            text = ""
        if not text:
            level, page = own, number
        text, before = _continued(text, line.text, words), line.text


def _continued(text: str, line: str, hyphenated: set[str]) -> str:
    if (cut := re.search(r"[^\W\d_]+-$", text[-40:])) and (rest := re.match(r"[a-z]\w*", line)):
        keeps_hyphen = (cut[0] + rest[0]).lower() in hyphenated
        return (text if keeps_hyphen else text[:-1]) + line
    is_unspaced = not text or (re.match(f"[{CJK}，。]", text[-1]) and re.match(f"[{CJK}]", line))
    return text + line if is_unspaced else f"{text} {line}"

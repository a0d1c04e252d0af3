"""A text cut into passages, each with the headings above it and the lines that it stands on."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from kernel_tools.sources.documents.document import Passage

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_PASSAGE_CHARACTERS = 1200
_PICTURES = re.compile(r"(\s*\[?!\[[^\]]*\]\([^)]*\)(\]\([^)]*\))?)+")

Place = Callable[[int, int], str]
"""Names the stretch from one line to another, both counted from 0."""


@dataclass(frozen=True)
class Paragraph:
    """Of a document that has no lines to count."""

    text: str
    level: int
    """Of a heading, from 1; otherwise 0."""
    place: str
    is_item: bool = False


@dataclass(frozen=True)
class _Block:
    start: int
    end: int
    level: int = 0
    headings: tuple[str, ...] = ()
    """Those above it. For a heading, its own text."""


def split_passages(lines: Sequence[str]) -> tuple[str, list[Passage]]:
    """The heading that opens the Markdown, if one does, and the passages below it."""
    tokens = _parser().parse("\n".join(lines))
    blocks = []
    for at, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr" or token.content.startswith("<!--"):
            continue
        block = _Block(token.map[0], token.map[1])
        if token.type == "heading_open":
            heading = " ".join(tokens[at + 1].content.split())
            block = replace(block, level=int(token.tag[1]), headings=(heading,))
        blocks.append(block)
    return _passages(blocks, lines, lambda a, b: f"{a + 1}-{b + 1}" if b > a else f"{a + 1}")


def passages_of(paragraphs: Sequence[Paragraph]) -> tuple[str, list[Passage]]:
    """The same for a PDF or a Word document."""
    lines: list[str] = []
    places: list[str] = []
    blocks: list[_Block] = []
    is_list = False
    for each in paragraphs:
        text = unicodedata.normalize("NFC", each.text)
        start = blocks.pop().start if is_list and each.is_item and not each.level else len(lines)
        lines += text.split("\n")
        places += [each.place] * (len(lines) - len(places))
        blocks.append(_Block(start, len(lines), each.level, (text,) if each.level else ()))
        is_list = each.is_item and not each.level
    title, passages = _passages(blocks, lines, lambda first, _: places[first])
    return title, list(_told_apart(passages))


def _passages(
    blocks: Sequence[_Block], lines: Sequence[str], place: Place
) -> tuple[str, list[Passage]]:
    title = ""
    above: dict[int, str] = {}
    body: list[_Block] = []
    for block in blocks:
        if not block.level:
            block = replace(block, headings=tuple(above.values()))
            if body and _introduces(body[-1], block, lines):
                block = replace(block, start=body.pop().start)
            body.append(block)
        elif not title and not above and (block.level == 1 or not body):
            title = block.headings[0]
        else:
            above = {level: text for level, text in above.items() if level < block.level}
            above[block.level] = block.headings[0]
    return title, [passage for block in body for passage in _cut(block, lines, place)]


def _told_apart(passages: Sequence[Passage]) -> Iterator[Passage]:
    """A passage is quoted by its place, so the pieces of a long table need one each."""
    seen: Counter[str] = Counter()
    for passage in passages:
        seen[passage.place] += 1
        part = seen[passage.place]
        yield replace(passage, place=f"{passage.place}, part {part}") if part > 1 else passage


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable("table").disable("inline")


def _introduces(first: _Block, second: _Block, lines: Sequence[str]) -> bool:
    """A line such as "The steps are:" means nothing without what follows."""
    ends_open = lines[first.end - 1].rstrip().endswith((":", "："))
    return ends_open and first.headings == second.headings


def _cut(block: _Block, lines: Sequence[str], place: Place) -> Iterator[Passage]:
    held: list[tuple[int, str]] = []
    size = 0
    for number, line in enumerate(lines[block.start : block.end], block.start):
        is_long = len(line) > MAX_PASSAGE_CHARACTERS
        for piece in textwrap.wrap(line, MAX_PASSAGE_CHARACTERS) if is_long else [line]:
            if size + len(piece) > MAX_PASSAGE_CHARACTERS:
                yield from _passage(block, held, place)
                held, size = [], 0
            held.append((number, piece))
            size += len(piece) + 1
    yield from _passage(block, held, place)


def _passage(block: _Block, held: Sequence[tuple[int, str]], place: Place) -> Iterator[Passage]:
    if filled := [number for number, line in held if line.strip()]:
        quote = "\n".join(line for _, line in held).strip()
        if not _PICTURES.fullmatch(quote):
            yield Passage(block.headings, quote, place(filled[0], filled[-1]))

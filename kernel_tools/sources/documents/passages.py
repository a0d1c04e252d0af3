"""A text cut into passages, each with the headings above it and the lines that it stands on."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_PASSAGE_CHARACTERS = 1200
_PICTURES = re.compile(r"(\s*\[?!\[[^\]]*\]\([^)]*\)(\]\([^)]*\))?)+")


@dataclass(frozen=True)
class Passage:
    headings: tuple[str, ...]
    quote: str
    first_line: int
    last_line: int


@dataclass(frozen=True)
class _Block:
    headings: tuple[str, ...]
    start: int
    end: int


def split_passages(lines: Sequence[str]) -> tuple[str, list[Passage]]:
    """The heading that opens the text, if one does, and the passages below it."""
    tokens = _parser().parse("\n".join(lines))
    title = ""
    above: dict[str, str] = {}
    blocks: list[_Block] = []
    for at, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr" or token.content.startswith("<!--"):
            continue
        if token.type == "heading_open":
            heading = " ".join(tokens[at + 1].content.split())
            if not title and not above and (token.tag == "h1" or not blocks):
                title = heading
            else:
                above = {tag: text for tag, text in above.items() if tag < token.tag}
                above[token.tag] = heading
            continue
        block = _Block(tuple(above.values()), *token.map)
        if blocks and _introduces(blocks[-1], block, lines):
            block = replace(block, start=blocks.pop().start)
        blocks.append(block)
    return title, [passage for block in blocks for passage in _cut(block, lines)]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt().enable("table").disable("inline")


def _introduces(first: _Block, second: _Block, lines: Sequence[str]) -> bool:
    """A line such as "The steps are:" means nothing without what follows."""
    ends_open = lines[first.end - 1].rstrip().endswith((":", "："))
    return ends_open and first.headings == second.headings


def _cut(block: _Block, lines: Sequence[str]) -> Iterator[Passage]:
    held: list[tuple[int, str]] = []
    size = 0
    for number, line in enumerate(lines[block.start : block.end], block.start + 1):
        is_long = len(line) > MAX_PASSAGE_CHARACTERS
        for piece in textwrap.wrap(line, MAX_PASSAGE_CHARACTERS) if is_long else [line]:
            if size + len(piece) > MAX_PASSAGE_CHARACTERS:
                yield from _passage(block, held)
                held, size = [], 0
            held.append((number, piece))
            size += len(piece) + 1
    yield from _passage(block, held)


def _passage(block: _Block, held: Sequence[tuple[int, str]]) -> Iterator[Passage]:
    if filled := [number for number, line in held if line.strip()]:
        quote = "\n".join(line for _, line in held).strip()
        if not _PICTURES.fullmatch(quote):
            yield Passage(block.headings, quote, filled[0], filled[-1])

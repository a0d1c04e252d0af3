"""Changes one entry in a key's text.

Only that entry's lines make the round trip. A whole file would come back re-indented, and without
the comments that follow a removed entry.
"""

import re
from collections.abc import Sequence
from io import StringIO
from textwrap import dedent, indent

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import LiteralScalarString

from evo_jupyter.evolution.key.entries import FORMAT, Entry
from evo_jupyter.evolution.key.reading import KeyText

_NEVER_FOLD = 1_000_000


def with_entries(text: KeyText, new: Sequence[Entry], replacing: Sequence[int]) -> str:
    """The new ones take the place of the first entry replaced, or go last."""
    lines = [line.rstrip("\r\n") + "\n" for line in text.lines]
    listing = text.node("questions")
    if not text.key.questions:
        return _with_empty_listing(text, lines, _all_written(new, "", "  ")) if new else ""
    assert isinstance(listing, yaml.SequenceNode)
    if listing.flow_style:
        text.fail(listing.start_mark.line, "to change this key, start each entry with a dash")
    spans = _spans(listing, lines)
    margin = lines[spans[0].start].partition("-")[0]
    if new and not replacing:
        lines.insert(spans[-1].stop, _all_written(new, "", margin))
    for at in sorted(replacing, reverse=True):
        old = "".join(lines[spans[at]])
        lines[spans[at]] = [_all_written(new, old, margin)] if at == replacing[0] else []
    return "".join(lines)


def _with_empty_listing(text: KeyText, lines: list[str], written: str) -> str:
    if listing := text.node("questions"):
        at, line = listing.start_mark.line, lines[listing.start_mark.line]
        before, after = line[: listing.start_mark.column], line[listing.end_mark.column :]
        lines[at] = before.rstrip() + after + written
        return "".join(lines)
    version = "" if text.node("format") else f"format: {FORMAT}\n"
    return "".join([*lines, version, "questions:\n", written])


def _spans(listing: yaml.SequenceNode, lines: list[str]) -> list[slice]:
    """Each entry's lines, from its dash, without the comments and blank lines that follow it."""
    starts = []
    for item in listing.value:
        above = range(item.start_mark.line, -1, -1)
        starts.append(next(at for at in above if lines[at].lstrip().startswith("-")))
    spans = []
    for start, stop in zip(starts, [*starts[1:], listing.end_mark.line], strict=True):
        while re.match(r"\s*(#|$)", lines[stop - 1]):
            stop -= 1
        spans.append(slice(start, stop))
    return spans


def _all_written(entries: Sequence[Entry], old: str, margin: str) -> str:
    """The first keeps the comments and the layout of the `old` lines."""
    return "".join(_written(entry, "" if at else old, margin) for at, entry in enumerate(entries))


def _written(entry: Entry, old: str, margin: str) -> str:
    round_trip = YAML()
    round_trip.preserve_quotes, round_trip.width = True, _NEVER_FOLD
    try:
        (fields,) = round_trip.load(dedent(old)) or [CommentedMap()]
    except (YAMLError, ValueError):
        # An alias of something outside these lines, or a date that no calendar has.
        fields = CommentedMap()
    new = entry.model_dump(exclude_defaults=True)
    if "\n" in new.get("sql", ""):
        new["sql"] = LiteralScalarString(new["sql"] + "\n")
    if entry.tables:
        new["tables"] = {name: _on_one_line(columns) for name, columns in entry.tables.items()}
    for name in fields.keys() - new.keys():
        del fields[name]
    for at, (name, value) in enumerate(new.items()):
        if name not in fields:
            fields.insert(at, name, value)
        elif fields[name] != value and name not in ("quiet", "superseded"):
            fields[name] = value
    stream = StringIO()
    round_trip.dump([fields], stream)
    return indent(stream.getvalue(), margin)


def _on_one_line(names: list[str]) -> CommentedSeq:
    listed = CommentedSeq(names)
    listed.fa.set_flow_style()
    return listed

"""Draws views as plain text."""

from itertools import zip_longest
from textwrap import indent, wrap

from evo_jupyter.cells import PROSE_WIDTH
from evo_jupyter.view.model import AnswerView, Column, Entry, Signal, Span, Table

_MISSING = "(missing)"


def draw_answer(view: AnswerView, *, unfolded: bool = False) -> str:
    blocks = [
        _lines(view.sentence, view.reason, view.reading),
        view.python,
        draw_table(view.table) if view.table else "",
        _lines(*(f"Note: {_spans(note)}" for note in view.notes)),
        *map(_signal, view.signals),
        *(
            f"{finding.badge}\n{indent(draw_answer(finding, unfolded=unfolded), '  ')}"
            for finding in view.findings or ()
        ),
        *(
            _lines(f"{bullets.title}:", *(f"  - {_spans(item)}" for item in bullets.items))
            for bullets in view.advice
        ),
        *(
            f"{fold.title}:\n{indent(draw_entries(fold.entries), '  ')}"
            for fold in view.folds
            if fold.id == "sql" or (unfolded and fold.id != "python")
        ),
        view.usage,
    ]
    return "\n\n".join(filter(None, blocks))


def draw_table(table: Table) -> str:
    names = [column.name for column in table.columns]
    rows = [
        list(line)
        for row in table.rows
        for line in zip_longest(*map(_cell_lines, row, table.columns), fillvalue="")
    ]
    widths = [max(map(_width, cells)) for cells in zip(names, *rows, strict=True)]

    def line(cells: list[str]) -> str:
        padded = []
        for cell, width, column in zip(cells, widths, table.columns, strict=True):
            gap = " " * (width - _width(cell))
            padded.append(gap + cell if column.numeric else cell + gap)
        return "  ".join(padded).rstrip()

    rule = ["-" * width for width in widths]
    return _lines("\n".join(map(line, [names, rule, *rows])), table.caption)


def draw_entries(entries: list[Entry]) -> str:
    return "\n".join(map(_entry, entries))


def _cell_lines(cell: str | None, column: Column) -> list[str]:
    if cell is None or not column.prose:
        return [_MISSING if cell is None else cell]
    return [piece for line in cell.split("\n") for piece in wrap(line, PROSE_WIDTH) or [""]]


def _signal(signal: Signal) -> str:
    table = indent(draw_table(signal.table), "  ") if signal.table else ""
    return _lines(_labelled(signal.title, signal.text).rstrip(), table)


def _entry(entry: Entry) -> str:
    facts = _lines(*(_labelled(fact.label, fact.text) for fact in entry.facts))
    if not entry.title:
        return facts
    return _lines(entry.title + (f" ({entry.aside})" if entry.aside else ""), indent(facts, "  "))


def _labelled(label: str, text: str) -> str:
    if not label:
        return text
    return f"{label}:\n{indent(text, '  ')}" if "\n" in text else f"{label}: {text}"


def _spans(spans: list[Span]) -> str:
    return "".join(f"`{span.text}`" if span.code else span.text for span in spans)


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))


def _width(text: str) -> int:
    if text.isascii() and text.isprintable():
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))

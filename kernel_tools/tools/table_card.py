"""One table as a model is shown it: its columns, their types, labels and descriptions."""

from collections.abc import Mapping as Lookup

from kernel_tools.ontology.records import Mapping
from kernel_tools.signals.events import event_time
from kernel_tools.signals.timeline import timeline_of
from kernel_tools.sources.arrow import ArrowTable
from kernel_tools.sources.base import Table
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sql.names import quoted
from kernel_tools.tools.additions import additions
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import column_type, labels, remark, rules
from kernel_tools.words import name_words

_ROOM_FOR_REMAINDER = 50
_WORTH_SAYING = 0.99


def table_card(box: Toolbox, table: Table, characters: int, relevance: Lookup[str, float]) -> str:
    """In a wide table, keys and the columns of the most relevant terms come first.

    The others are named while there is room, and are described if room is left after that.
    """
    heading, keys = _heading(box, table)
    brief, full, scores = {}, {}, {}
    for column in table.columns:
        if term := box.ontology.column_term(table.name, column):
            mapping = box.ontology.meaning(term.id)[1]
            is_cryptic = len(term.name) > len(" ".join(name_words(column))) + 2
            meaning = term.description or (f"perhaps {term.name}" if is_cryptic else "")
            brief[column] = f"\n  {quoted(column)} {_kind(table, column, mapping)}"
            added = "".join(f"; {fact}" for fact in additions(box.ontology, term))
            full[column] = brief[column] + labels(box, mapping.values) + added + remark(meaning)
            scores[column] = relevance.get(term.id, 0)
    first = sorted(brief, key=lambda c: (c not in keys, -scores[c], full[c] == brief[c]))
    wanted = [(c, full[c] if scores[c] and c not in keys else brief[c]) for c in first]
    room = characters - len(heading) - _ROOM_FOR_REMAINDER
    lines: dict[str, str] = {}
    for column, line in [*wanted, *((column, full[column]) for column in first)]:
        for choice in (line, lines.get(column, brief[column])):
            if (growth := len(choice) - len(lines.get(column, ""))) <= room:
                lines[column], room = choice, room - growth
                break
    left_out = len(brief) - len(lines)
    remainder = f"\n  … {left_out:,} more columns; find them with browse" if left_out else ""
    return heading + "".join(lines[c] for c in table.columns if c in lines) + remainder


def _kind(table: Table, column: str, mapping: Mapping) -> str:
    profile = table.profile
    filled, rows = profile.columns[column].filled, min(profile.rows, SAMPLE_ROWS)
    if profile.complete and not filled:
        return "always null"
    gaps = f", {1 - filled / rows:.0%} null" if filled <= _WORTH_SAYING * rows else ""
    return column_type(mapping) + gaps


def _span(box: Toolbox, table: Table) -> list[str]:
    """A model cannot tell "last year" from "the latest year" without it."""
    column = event_time(box, table)
    is_cheap = table.profile.complete or isinstance(table, ArrowTable)
    if not column or not is_cheap or is_private(box.ontology, table, column):
        return []
    timeline = timeline_of(table, column)
    ends = (timeline.literal(timeline.days[at]) for at in (0, -1)) if timeline else ()
    return [f"{quoted(column)} from {' to '.join(ends)}"] if timeline else []


def _heading(box: Toolbox, table: Table) -> tuple[str, set[str]]:
    """The first line, and the columns that identify, name or join the table's rows."""
    entity = box.ontology.entity_of(table.name)
    if entity is None:
        return f"Table {quoted(table.name)}", set()
    unique = box.ontology.keys_of(table.name)
    keys = {*box.ontology.meaning(entity.id)[1].columns, *(c for u in unique for c in u.columns)}
    for relation in box.ontology.joins_of(table.name):
        if join := relation.join:
            keys.update(join.columns if join.table == table.name else join.to_columns)
    facts = [table.engine.dialect, table.profile.size]
    facts += [*(f"key {rule.sql}" for rule in unique), *_span(box, table), *rules(box, entity)]
    facts += additions(box.ontology, entity)
    return f"Table {quoted(table.name)} ({'; '.join(facts)}){remark(entity.description)}", keys

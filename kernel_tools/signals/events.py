"""Which tables record events, and which column says when each happened."""

from dataclasses import dataclass

from kernel_tools.ontology.records import Join
from kernel_tools.signals import vocabulary
from kernel_tools.signals.timeline import time_storage
from kernel_tools.signals.vocabulary import thing_named, words_in
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sources.documents.tables import DocumentTable
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import stem

_MOSTLY_FILLED = 0.5
_EVENTS_EACH = 3


@dataclass(frozen=True)
class Dating:
    """The column that dates a table's rows: its own, or its parent's through `join`."""

    table: Table
    column: str
    join: Join | None = None


def event_time(box: Toolbox, table: Table) -> str | None:
    """The table's own column that says when its rows happened. A lookup table has none."""
    times = past_times(table)
    return times[0] if times and not is_lookup(box, table) else None


def dating_of(box: Toolbox, table: Table) -> Dating | None:
    """Like `event_time`, but the lines of an order are dated by their order."""
    if column := event_time(box, table):
        return Dating(table, column)
    parents = [
        Dating(parent, column, join)
        for join in box.joins_of(table.name)
        if join.table == table.name
        and (column := event_time(box, parent := box.by_name[join.to_table]))
    ]
    if not parents or is_lookup(box, table):
        return None
    own = set(words_in(table.stored_name))
    return max(parents, key=lambda p: (thing_named(p.table.name) in own, p.table.profile.rows))


@once_per_table
def past_times(table: Table) -> list[str]:
    """The columns that record something which took place, the likeliest event time first."""
    times = [
        name
        for name, column in table.profile.columns.items()
        if column.filled
        and time_storage(column)
        and not _is_a_stamp(table, name)
        and vocabulary.NEVER_EVENTS.isdisjoint(words_in(name))
        and not any(word in name for word in vocabulary.NEVER_EVENTS if not word.isascii())
    ]
    fullest = max((table.profile.columns[name].filled for name in times), default=0)
    return sorted(times, key=lambda name: _unlikeliness(table, name, fullest))


def is_lookup(box: Toolbox, table: Table) -> bool:
    """It lists things, such as customers, rather than what happened to them."""
    if isinstance(table, DocumentTable) or words_in(table.stored_name)[:1] == ("dim",):
        return True
    if thing_named(table.stored_name) in vocabulary.HAPPENINGS:
        return False
    children = [
        box.by_name[join.table]
        for join in box.joins_of(table.name)
        if join.to_table == table.name != join.table
    ]
    labels, times = labels_of(box, table), past_times(table)
    return (
        bool(labels and children)
        or bool(times and _is_a_beginning(table, times[0]))
        or any(_records_events_of(child, table) for child in children)
        or _is_named_as_a_list(table, labels, bool(children))
    )


def labels_of(box: Toolbox, table: Table) -> tuple[str, ...]:
    """The columns that name one of its rows."""
    entity = box.ontology.entity_of(table.name)
    return box.ontology.meaning(entity.id)[1].columns if entity else ()


def _records_events_of(child: Table, parent: Table) -> bool:
    """Whatever the two are called, many dated rows for each of the parent's are what it did."""
    return bool(past_times(child)) and child.profile.rows >= _EVENTS_EACH * parent.profile.rows


def _is_named_as_a_list(table: Table, labels: tuple[str, ...], is_pointed_at: bool) -> bool:
    """`sales_by_region` is named for a listed thing too, but has no one row for each."""
    first = table.profile.columns[table.columns[0]]
    is_keyed = first.looks_unique and words_in(first.name)[-1:] in (("id",), ("key",))
    if thing_named(table.stored_name) in vocabulary.LISTED_THINGS:
        is_named = any(table.profile.columns[label].looks_unique for label in labels)
        return is_keyed or is_named or is_pointed_at
    return is_keyed and thing_named(first.name) in vocabulary.LISTED_THINGS and bool(labels)


def _is_a_stamp(table: Table, column: str) -> bool:
    """One `last_update` on every row says when the table was loaded."""
    is_late = not vocabulary.AFTERMATH.isdisjoint(_said_beyond_the_table(table, column))
    return is_late and table.profile.columns[column].distinct == 1 and table.profile.complete


def _unlikeliness(table: Table, name: str, fullest: int) -> tuple[bool, ...]:
    column, said = table.profile.columns[name], _said_beyond_the_table(table, name)
    return (
        column.filled < _MOSTLY_FILLED * fullest,
        _is_a_beginning(table, name),
        not vocabulary.AFTERMATH.isdisjoint(said),
        not column.temporal,
        not said <= vocabulary.PLAIN_TIMES,
        # `order_date` is when it happened, and `created_at` is when it was written down.
        "created" in said,
    )


def _is_a_beginning(table: Table, column: str) -> bool:
    return not vocabulary.BEGINNINGS.isdisjoint(_said_beyond_the_table(table, column))


def _said_beyond_the_table(table: Table, column: str) -> set[str]:
    """In `shipments`, `shipped_at` says no more than `at`."""
    own = [stem(word) for word in words_in(table.stored_name)]
    return {
        word
        for word in words_in(column)
        if not any(noun.startswith(stem(word)[:6]) for noun in own)
    }

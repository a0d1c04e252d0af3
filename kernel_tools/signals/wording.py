"""The signals in plain words."""

from collections.abc import Sequence

from kernel_tools.signals.activity import most_active_lately
from kernel_tools.signals.results import Activity

LEADERS = 10
"""How far down a ranking it is worth saying who has gone quiet."""

_MAX_NAMED = 3


def quiet_leaders(rows: Sequence[Activity]) -> list[Activity]:
    return [row for row in rows[:LEADERS] if row.stale and row.in_result]


def activity_note(rows: Sequence[Activity]) -> str | None:
    """None when none of the leaders has gone quiet."""
    quiet = quiet_leaders(rows)
    if not quiet:
        return None
    first, *others = quiet
    but = "has the most, but was" if first.leads else "has gone quiet, and was"
    parts = [f"{first.name} {but} last seen {first.last_seen}"]
    if others:
        named = ", ".join(row.name for row in others[:_MAX_NAMED])
        more = f" and {len(others) - _MAX_NAMED} more" if len(others) > _MAX_NAMED else ""
        parts.append(f"also quiet: {named}{more}")
    if active := most_active_lately(rows):
        parts.append(f"most active lately: {', '.join(row.name for row in active)}")
    return f"{'; '.join(parts)}."


def change_note(table: str, rows_then: int, rows_now: int) -> str:
    size = f" (from {rows_then:,} to {rows_now:,} rows)" if rows_then != rows_now else ""
    return f"The data in {table} has changed since this question was last answered{size}."

"""Whether an entry is about the data at hand, and still holds for it."""

from collections.abc import Iterable
from datetime import date

from sqlglot import exp

from evo_jupyter.evolution.key.entries import Entry
from evo_jupyter.planner.periods import Period, periods_at
from evo_jupyter.planner.tokens import tokenize
from kernel_tools.ontology.binding import bind
from kernel_tools.ontology.records import Binding
from kernel_tools.ontology.search import normal
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import Query
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words


def is_about(entry: Entry, box: Toolbox) -> bool:
    """Its tables are here, by name and by columns: two notebooks may both have a `df`."""
    present = _present(box)
    for name, columns in entry.tables.items():
        taught_on = Binding(id="", name=name, columns=tuple(columns))
        if name not in present or bind(present[name], [taught_on]) is not taught_on:
            return False
    return True


def is_still_unknown(entry: Entry, box: Toolbox) -> bool:
    """Its columns are all here, and no table or column since is named by the question."""
    if not entry.tables:
        return True
    present = _present(box)
    if any(not {*columns} <= {*present[n].columns} for n, columns in entry.tables.items()):
        return False
    then = _words(name for table, columns in entry.tables.items() for name in (table, *columns))
    now = _words(name for table in box.tables for name in (table.name, *table.columns))
    return (now - then).isdisjoint(_words([entry.question]))


def means_the_same_days(question: str, then: date, now: date) -> bool:
    return periods_named(question, then) == periods_named(question, now)


def reads_clock(query: Query | None) -> bool:
    if query is None:
        return False
    clock = query.tree.find(exp.CurrentDate, exp.CurrentTimestamp)
    return bool(clock) or any(
        literal.name.lower() == "now" for literal in query.tree.find_all(exp.Literal)
    )


def _present(box: Toolbox) -> dict[str, Table]:
    return {table.name: table for table in (*box.tables, *box.set_aside)}


def periods_named(question: str, today: date) -> list[Period]:
    """The longest readings only: the "March" of "March 2024" does not move with the year."""
    sentence, periods, at = tokenize(question), [], 0
    while at < len(sentence.tokens):
        found = list(periods_at(sentence, at, today))
        at = max((end for end, _ in found), default=at + 1)
        periods += [period for end, period in found if end == at]
    return periods


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in normal(name_words(name))}

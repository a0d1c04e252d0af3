"""The key's entries that are about the data at hand, each with its right result."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from evo_jupyter.evolution.digest import digest
from evo_jupyter.evolution.grading.expected import Expected, expected_of, expected_rows
from evo_jupyter.evolution.grading.verdict import in_brief
from evo_jupyter.evolution.key.entries import Entry, Key
from evo_jupyter.evolution.key.scope import is_about, is_still_unknown
from kernel_tools.errors import EvoError
from kernel_tools.sql.query import Query, prepare
from kernel_tools.tools.toolbox import Toolbox


@dataclass(frozen=True, eq=False)
class Case:
    entry: Entry
    today: date
    expected: Expected | None
    """None for a question that has no answer."""
    query: Query | None = None

    @property
    def question(self) -> str:
        return self.entry.question

    @cached_property
    def digest(self) -> str:
        result = in_brief(self.expected.frame) if self.expected else ""
        return digest(self.entry.model_dump_json(), result)


def applies(entry: Entry, box: Toolbox) -> bool:
    return is_about(entry, box) and (not entry.unknown or is_still_unknown(entry, box))


def case_of(entry: Entry, key: Key, box: Toolbox) -> Case:
    """Raises an EvoError if the entry's SQL fails."""
    today = entry.today or key.today or box.today
    if entry.sql:
        expected = expected_of(entry.sql, unused(box, today))
        return Case(entry, today, expected, prepare(entry.sql, box.tables))
    return Case(entry, today, None if entry.rows is None else expected_rows(entry.rows))


def gradable(key: Key, box: Toolbox) -> Iterator[Case | Entry]:
    """An entry whose SQL fails is given as it is."""
    latest = {entry.question: entry for entry in key.questions if applies(entry, box)}
    for entry in latest.values():
        try:
            yield case_of(entry, key, box)
        except EvoError:
            yield entry


@contextmanager
def trial_of(key: Key, box: Toolbox, is_near: Callable[[str], bool]) -> Iterator[Iterator[Case]]:
    """The cases to run in the midst of other work, which gets its overlay back afterwards."""
    worn = box.ontology.overlay
    near = key.model_copy(update={"questions": [e for e in key.questions if is_near(e.question)]})
    try:
        yield (case for case in gradable(near, box) if isinstance(case, Case))
    finally:
        box.ontology.wear(worn)


def unused(box: Toolbox, today: date) -> Toolbox:
    """No run may see the key's result, or an earlier run's."""
    return replace(box, today=today, trace=[], results=[], progress=lambda _: None)

"""What a table says of replacement: in columns such as `superseded_by`, or as a link table."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kernel_tools.signals.supersession.claims import Claim
from kernel_tools.signals.supersession.registers import as_day, as_text, is_readable, read_rows
from kernel_tools.signals.supersession.vocabulary import (
    direction_of,
    is_partial,
    is_unaccepted,
)
from kernel_tools.sources.base import Table
from kernel_tools.words import name_words, word_set

_ON_THE_SUBJECT = re.compile(r"super[sc]e[ds]|replac|succes[s]ion|successor|obsolet|overrul")
_OLD = word_set("old from superseded replaced predecessor previous prior obsolete original")
_NEW = word_set("new to superseding replacing replacement successor next by")
_DETAILS = word_set("on at date reason note status approved created cost price")
_YES = word_set("true yes y 1")


def pointing_columns(table: Table) -> list[str]:
    return [column for column in table.columns if direction_of(column)]


def link_columns(table: Table) -> tuple[str, str] | None:
    """The old end and the new end, if each row of the table is one replacement."""
    if not any(_ON_THE_SUBJECT.search(name.lower()) for name in (table.name, *table.columns)):
        return None
    ends = [(c, set(name_words(c))) for c in table.columns if not is_detail(c)]
    new = [c for c, said in ends if said & _NEW]
    old = [c for c, said in ends if said & _OLD and c not in new]
    # `old_price` and `new_price` beside a `replacement_cost` are no link.
    if old and new and any(_ON_THE_SUBJECT.search(n.lower()) for n in (table.name, old[0], new[0])):
        return old[0], new[0]
    return None


def claims_in_column(table: Table, key: str, column: str, is_link: bool = False) -> Iterator[Claim]:
    direction = direction_of(column)
    assert direction is not None
    # A `replaced_by` may be the fitter who did the work, but `superseded_by` has one meaning.
    certain = "super" in column.lower() and direction == "replaced_by"
    for claim in _claims(table, key, column, is_link):
        yield replace(claim, direction=direction, certain=certain)


def claims_in_links(table: Table, old: str, new: str) -> Iterator[Claim]:
    return _claims(table, old, new, is_link=True)


def _claims(table: Table, key: str, column: str, is_link: bool) -> Iterator[Claim]:
    def detail(*kinds: str) -> str | None:
        """Beside other facts about a row, only a name such as `superseded_on` is about this."""
        fitting = (c for c in table.columns if set(kinds).intersection(name_words(c)))
        about = (c for c in fitting if is_link or _ON_THE_SUBJECT.search(c.lower()))
        return next((c for c in about if c != column and is_readable(table, c)), None)

    details = [
        detail("reason", "note", "comment", "why"),
        detail("date", "on", "at"),
        detail("status", "state"),
        detail("scope", "extent", "kind", "type"),
        detail("partial"),
    ]
    for own, other, reason, day, status, extent, part in read_rows(table, [key, column, *details]):
        if as_text(other) and not isinstance(other, bool):
            yield Claim(
                as_text(own),
                "replaced_by",
                as_text(other),
                as_text(reason) or f"Recorded in {table.name}.{column}",
                as_day(day),
                partial=is_partial(f"{column} {status} {extent}") or as_text(part).lower() in _YES,
                proposed=is_unaccepted(as_text(status)),
                certain=False,
                column=column,
            )


def is_detail(column: str) -> bool:
    return not _DETAILS.isdisjoint(name_words(column))

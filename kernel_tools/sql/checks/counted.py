"""Whose rows a question wants counted. COUNT(*) over a join does not say."""

import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.flow import Field, Relation
from kernel_tools.sql.grain import Grain
from kernel_tools.words import name_words, stem, word_set, words

_QUANTITY = r"(?:\d+|one|two|three|four|five|six|seven|eight|nine|ten|a single)"
_CUE = re.compile(
    r"\b(?:how many|(?:numbers?|counts?|amount) of|count|(?P<comparison>"
    rf"(?:than|least|most|exactly) {_QUANTITY}|{_QUANTITY} or (?:more|fewer|less)"
    r"|most|fewest|least|multiple))\b"
)
_LEADING = word_set("the all of our total common frequent popular different distinct unique")
_ENDING = word_set(
    "a an and are as at by can did do does each for from had has have in is of on or per that the"
    " their there to was were what where which who whose with"
    " across after among before between during ever into never no not over under within without"
)
_OCCASIONS = frozenset(map(stem, ("times", "often", "frequently", "once", "twice", "records")))
_MAX_PHRASE_WORDS = 3


class Counted:
    def __init__(self, inspection: Inspection, grain: Grain) -> None:
        self._inspection, self._grain = inspection, grain
        self.leaves: set[Relation] = set()
        """For "how many orders", the leaf that is the table of orders."""
        self.in_each_group: set[Relation] = set()
        """Those that "the most orders" or "over two orders" counts, which no group stands for."""
        self.has_unplaced = False
        for phrase, head, compares in _counted_phrases(inspection.question):
            fits = {leaf: _fit(inspection, grain, leaf, phrase, head) for leaf in grain.leaves}
            best = {leaf for leaf, fit in fits.items() if fit == max(fits.values()) > 0}
            self.leaves |= best
            self.in_each_group |= best if compares and max(fits.values()) > 1 else set()
            self.has_unplaced |= not best and bool(phrase - _OCCASIONS)

    def mentions(self, leaf: Relation, beside: Relation | None = None) -> bool:
        """The question has a word of its name, which is not also one of `beside`'s."""
        own, shared = (
            set().union(*_names(self._inspection, r)) if r else set() for r in (leaf, beside)
        )
        return not (own - shared).isdisjoint(self._inspection.stems)


def _counted_phrases(question: str) -> Iterator[tuple[set[str], set[str], bool]]:
    """Its words, those that may name the thing, and whether groups are compared by it."""
    text = " ".join(words(question))
    for cue in _CUE.finditer(text):
        following = text[cue.end() :].split()
        rest = dropwhile(_LEADING.__contains__, following)
        phrase = list(takewhile(lambda word: word not in _ENDING, rest))[:_MAX_PHRASE_WORDS]
        # In "how many customers ordered", the plural is the last word that names a thing.
        end = next((at for at, word in enumerate(phrase, 1) if word.endswith("s")), 0)
        compares = bool(cue["comparison"] and end) and following[0] == phrase[0]
        stems = list(map(stem, phrase[: end or None]))
        # "Customer visits" are not customers, though "customer records" are.
        yield (
            set(stems),
            set(stems[-1:] if end and stems[-1] not in _OCCASIONS else stems),
            compares,
        )


def _names(inspection: Inspection, leaf: Relation) -> list[set[str]]:
    entity = inspection.box.ontology.entity_of(leaf.name) if leaf.table else None
    return list(map(_stems, (leaf.name, *((entity.name, *entity.aliases) if entity else ()))))


def _fit(
    inspection: Inspection, grain: Grain, leaf: Relation, phrase: set[str], head: set[str]
) -> int:
    """A whole name beats part of one, which beats the name of a column."""
    if leaf.table is None:
        return 0
    names = _names(inspection, leaf)
    if any(name & head and name <= phrase for name in names):
        return 3
    if any(name & head for name in names):
        return 2
    joined = grain.join_fields
    columns = (c for c in leaf.table.columns if Field(leaf, c.lower()) not in joined)
    return any(_stems(column) & head for column in columns)


def _stems(name: str) -> set[str]:
    return set(map(stem, name_words(name)))

"""Whose rows a question wants counted. COUNT(*) over a join does not say."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from itertools import chain, dropwhile, takewhile

from sqlglot import exp

from kernel_tools.sql.checks.comparisons import comparisons
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.flow import Field, Relation
from kernel_tools.sql.grain import Grain
from kernel_tools.words import Words, name_words, stem, word_set, words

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
_MIN_ABBREVIATION = 4
# In "count the number of orders" and "the least number of orders", the second cue names the thing.
_ANOTHER_CUE = re.compile(r" (?:the )?(?:total )?(?:numbers?|counts?|amount) of\b")
_MEMBERS = re.compile(r"\b(staff|faculty|crew) members?\b")


class _Fit(IntEnum):
    """What of a table the counted word is."""

    NONE = auto()
    COLUMN = auto()
    """The name of a column, or a value that the query asks a column for."""
    PART_OF_NAME = auto()
    END_OF_NAME = auto()
    """A `team_coach` is a coach, and a `coach_licence` is not."""
    WHOLE_NAME = auto()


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
            closest = max(fits.values())
            best = {leaf for leaf, fit in fits.items() if fit == closest > _Fit.NONE}
            self.leaves |= best
            self.in_each_group |= best if compares and closest > _Fit.COLUMN else set()
            self.has_unplaced |= not best and bool(phrase - _OCCASIONS)

    def mentions(self, leaf: Relation, beside: Relation | None = None) -> bool:
        """The question has a word of its name, which is not also one of `beside`'s."""
        own, shared = (
            set().union(*_names(self._inspection, r)) if r else set() for r in (leaf, beside)
        )
        return not (own - shared).isdisjoint(self._inspection.stems)


def _counted_phrases(question: str) -> Iterator[tuple[set[str], set[str], bool]]:
    """Its words, those that may name the thing, and whether groups are compared by it."""
    text = _MEMBERS.sub(r"\1s", " ".join(words(question)))
    for cue in _CUE.finditer(text):
        if _ANOTHER_CUE.match(text, cue.end()):
            continue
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


def _names(inspection: Inspection, leaf: Relation) -> list[Words]:
    entity = inspection.box.ontology.entity_of(leaf.name) if leaf.table else None
    return list(map(_stems, (leaf.name, *((entity.name, *entity.aliases) if entity else ()))))


def _fit(
    inspection: Inspection, grain: Grain, leaf: Relation, phrase: set[str], head: set[str]
) -> _Fit:
    if leaf.table is None:
        return _Fit.NONE
    names = _names(inspection, leaf)
    if fitting := [name for name in names if head.intersection(name)]:
        if any(map(phrase.issuperset, fitting)):
            return _Fit.WHOLE_NAME
        return _Fit.END_OF_NAME if any(n[-1] in head for n in fitting) else _Fit.PART_OF_NAME
    short = [name[0] for name in names if len(name) == 1 and len(name[0]) >= _MIN_ABBREVIATION]
    if any(word.startswith(tuple(short)) for word in head):
        return _Fit.COLUMN
    joined = grain.join_fields
    columns = (c for c in leaf.table.columns if Field(leaf, c.lower()) not in joined)
    values = (
        each.literal.name
        for each in comparisons(inspection.flow)
        if isinstance(each.node, exp.EQ) and each.operands[0].table is leaf.table
    )
    is_held = any(head.intersection(_stems(text)) for text in chain(columns, values))
    return _Fit.COLUMN if is_held else _Fit.NONE


def _stems(name: str) -> Words:
    return tuple(map(stem, name_words(name)))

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
    rf"\b(?:how many|(?:numbers?|counts?|amount) of|count|(?:than|least|most|exactly) {_QUANTITY}"
    rf"|{_QUANTITY} or (?:more|fewer|less)|most|fewest|least)\b"
)
_LEADING = word_set("the all of our total common frequent popular different distinct unique")
_ENDING = word_set(
    "a an and are as at by can did do does each for from had has have in is of on or per that the"
    " their there to was were what where which who whose with"
)
_MAX_PHRASE_WORDS = 3


def counted_leaves(inspection: Inspection, grain: Grain) -> set[Relation]:
    """For "how many orders", the leaf that is the table of orders."""
    counted: set[Relation] = set()
    for phrase in _counted_phrases(inspection.question):
        fits = {leaf: _fit(inspection, grain, leaf, phrase) for leaf in grain.leaves}
        best = max(fits.values())
        counted.update(leaf for leaf, fit in fits.items() if fit == best > 0)
    return counted


def _counted_phrases(question: str) -> Iterator[set[str]]:
    text = " ".join(words(question))
    for cue in _CUE.finditer(text):
        rest = dropwhile(_LEADING.__contains__, text[cue.end() :].split())
        phrase = list(takewhile(lambda word: word not in _ENDING, rest))[:_MAX_PHRASE_WORDS]
        # In "how many customers ordered", the plural is the last word that names a thing.
        end = next((at for at, word in enumerate(phrase, 1) if word.endswith("s")), len(phrase))
        yield set(map(stem, phrase[:end]))


def _fit(inspection: Inspection, grain: Grain, leaf: Relation, phrase: set[str]) -> int:
    """A whole name beats part of one, which beats the name of a column."""
    if leaf.table is None:
        return 0
    entity = inspection.box.ontology.entity_of(leaf.name)
    names = [
        _stems(name) for name in (leaf.name, *((entity.name, *entity.aliases) if entity else ()))
    ]
    if any(name and name <= phrase for name in names):
        return 3
    if any(name & phrase for name in names):
        return 2
    joined = grain.join_fields
    columns = (c for c in leaf.table.columns if Field(leaf, c.lower()) not in joined)
    return any(_stems(column) & phrase for column in columns)


def _stems(name: str) -> set[str]:
    return set(map(stem, name_words(name)))

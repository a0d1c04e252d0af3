"""The phrases of a question that name a term or a stored value."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from kernel_tools.ontology.records import Mapping, Term
from kernel_tools.ontology.search import JOINING_WORDS
from kernel_tools.sources.values import values_of
from kernel_tools.tools.resolve import describe, terms_named
from kernel_tools.tools.results import Resolution
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import WORD, word_set, words

_MAX_PHRASE_WORDS = 10
_GRAMMAR = word_set(
    "a all an and any are as at be by did do does each for from had has have how i in is it many"
    " me much my no not of on or our per that the there this to us was we were what when where"
    " which who with"
)


@dataclass(frozen=True)
class Sense:
    term: Term
    mapping: Mapping
    values: tuple[str, ...] = ()
    """The stored spellings, when the phrase is a value of the term."""


@dataclass(frozen=True)
class Mention:
    text: str
    senses: Sequence[Sense]


def find_mentions(box: Toolbox, question: str) -> list[Mention]:
    """In the question's order. A phrase inside a longer one that was found is left out."""
    question = unicodedata.normalize("NFC", question)
    phrases = dict(_phrases(question))
    senses = {phrase: _terms(box, phrase) for phrase in phrases.values()}
    for table in box.built:
        index = values_of(table)
        index.look_beyond_sample(table, senses)
        for phrase, found in senses.items():
            for match in index.find(words(phrase)):
                if term := box.ontology.column_term(table.name, match.column):
                    found.append(Sense(*box.ontology.meaning(term.id), match.values))
    mentions, reached = {}, 0
    for (_, end), phrase in phrases.items():
        if senses[phrase] and end > reached:
            mentions[phrase], reached = Mention(phrase, senses[phrase]), end
    return list(mentions.values())


def resolutions(
    box: Toolbox, mentions: Sequence[Mention], tables: Collection[str]
) -> list[Resolution]:
    """Each mention in the sense that it has in `tables`."""
    found = []
    for mention in mentions:
        if sense := next((s for s in mention.senses if s.mapping.table in tables), None):
            found.append(describe(box.ontology, mention.text, sense.term, sense.values))
    return found


def _phrases(question: str) -> Iterator[tuple[tuple[int, int], str]]:
    """From left to right, and the longest first."""
    tokens = list(WORD.finditer(question))
    for at, first in enumerate(tokens):
        for last in reversed(tokens[at : at + _MAX_PHRASE_WORDS]):
            phrase = question[first.start() : last.end()]
            # In capitals, "IN" and "US" are codes.
            is_code = phrase.isupper() and len(phrase) > 1
            is_small_number = phrase.isdigit() and len(phrase) < 3
            if is_code or not (is_small_number or _GRAMMAR.issuperset(words(phrase))):
                yield (first.start(), last.end()), phrase


def _terms(box: Toolbox, phrase: str) -> list[Sense]:
    parts = words(phrase)
    if len(parts) > 1 and parts[0] in JOINING_WORDS:
        return []
    terms = terms_named(box, phrase)
    if not terms and len(parts) == 1:
        terms = [t for word in box.ontology.index.respell(parts[0]) for t in terms_named(box, word)]
    return [Sense(*box.ontology.meaning(term.id)) for term in terms]

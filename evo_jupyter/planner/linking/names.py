"""How well a phrase names a term. The looser the match, the more it costs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product

from evo_jupyter.planner import lexicon
from kernel_tools.ontology.search import TermIndex
from kernel_tools.words import Words, stem

EXACT, ALIAS, SHORTENED, LOOSE = 1.0, 1.1, 1.4, 1.9
AS_VERB = 0.6
_REORDERED, _REPHRASED, _SYNONYM, _TYPO, _CUT = 0.2, 0.8, 0.9, 1.2, 0.5
_MAX_SHORTENINGS = 20
_DOER = re.compile(r"(\w{4,})[eo]r")
_NOUN_ENDINGS = ("er", "r", "or", "ee", "ment", "y")


@dataclass(frozen=True)
class Wording:
    """A phrase to look up, and what it cost to get it from the words that were typed."""

    words: Words
    penalty: float = 0.0
    columns_only: bool = False
    is_verb: bool = False
    in_full: bool = False
    """It counts only as a whole name of several words."""


@dataclass(frozen=True)
class Names:
    """The names of one sense of a term, and the words of them that may go unsaid."""

    forms: tuple[Words, ...]
    unsaid: frozenset[str] = frozenset()

    def cost(self, phrase: Words) -> float | None:
        costs = (self._cost(phrase, form, is_alias=at > 0) for at, form in enumerate(self.forms))
        return min(filter(None, costs), default=None)

    def cost_as_verb(self, phrase: Words) -> float | None:
        """By roots alone: "hired" for `hire_date`."""
        roots = Names(tuple(map(_roots, self.forms)), frozenset(map(stem, self.unsaid)))
        cost = roots.cost(_roots(phrase))
        return cost and cost + AS_VERB

    def _cost(self, phrase: Words, name: Words, is_alias: bool) -> float | None:
        said, left_out = set(phrase), set(name) - set(phrase)
        if not said <= set(name) or len(phrase) > len(name):
            return None
        if not left_out:
            return (ALIAS if is_alias else EXACT) + _REORDERED * (phrase != name)
        says_enough = (
            said - self.unsaid or said & {name[-1], "type", "date"} or not left_out & lexicon.UNSAID
        )
        if left_out <= self.unsaid and says_enough:
            return SHORTENED
        # "Price" may be the unit price, but "sales" is not the sales tax.
        head = next((word for word in reversed(name) if word not in self.unsaid), name[-1])
        return LOOSE if said & {head, name[-1]} else None


def verb_wordings(verb: str) -> Iterator[Wording]:
    """What a verb may point at: "directed" at `director`, and "leave" at `left`."""
    roots = dict.fromkeys(
        (verb.removesuffix("ed"), verb.removesuffix("d"), stem(verb), verb.removesuffix("s"))
    )
    nouns = [root + ending for root in roots for ending in _NOUN_ENDINGS if len(root) > 2]
    for noun in dict.fromkeys([*nouns, *lexicon.DOERS.get(stem(verb), ())]):
        yield Wording(tuple(noun.split("_")), AS_VERB, is_verb=True)


def wordings(phrase: Words, index: TermIndex) -> Iterator[Wording]:
    """The phrase itself, and the phrase with one word swapped for a synonym or respelt."""
    yield Wording(phrase)
    if "in" in phrase[1:-1]:
        yield Wording(tuple(word for word in phrase if word != "in"), _REORDERED)
    if len(phrase) == 1 and (doer := _DOER.fullmatch(phrase[0])):
        yield Wording((f"{doer[1]}ed", "by"), _REPHRASED, columns_only=True)
    if phrase in lexicon.REPHRASINGS:
        yield Wording(lexicon.REPHRASINGS[phrase], _REPHRASED, columns_only=True)
    for at, word in enumerate(phrase):
        # "Total cost" adds up `cost_amount`, and is not another name for it.
        for other, penalty in () if word == "total" and phrase[at + 1 :] else _swaps(word, index):
            yield Wording((*phrase[:at], other, *phrase[at + 1 :]), penalty)


def shortenings(phrase: Words, short: Mapping[str, list[tuple[str, bool]]]) -> Iterator[Wording]:
    """The phrase with words cut as the data cuts them. `short` says whether each cut is sure."""
    ways = product(*(short.get(word) or [(word, True)] for word in phrase))
    for way in islice(ways, _MAX_SHORTENINGS) if short.keys() & phrase else ():
        cut, sure = zip(*way, strict=True)
        yield Wording(cut, _CUT, in_full=not all(sure))


def _swaps(word: str, index: TermIndex) -> Iterator[tuple[str, float]]:
    for group in lexicon.SYNONYMS:
        if word in group:
            yield from ((other, _SYNONYM) for other in sorted(group - {word}))
    if (word,) not in lexicon.KEYWORDS and not index.named_with([word]):
        yield from ((known, _TYPO) for known in index.respell(word) if is_slip(word, known))


def is_slip(typed: str, known: str) -> bool:
    """One letter changed often makes another real word: prize and price, county and country."""
    if sorted(typed) == sorted(known):
        # So does a swap of the first two: altitude and latitude.
        return typed[0] == known[0]
    same_ends = typed[:2] == known[:2] and typed[-1] == known[-1]
    return same_ends and (len(known) > 6 + (len(typed) != len(known)) or set(typed) == set(known))


def _roots(phrase: Words) -> Words:
    return tuple(map(stem, phrase))

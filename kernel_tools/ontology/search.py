"""A word index over the terms. It is a cache: the graph holds the truth."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations

from kernel_tools.abbreviations import expand
from kernel_tools.ontology.records import Term
from kernel_tools.spelling import fewest_edits_from
from kernel_tools.words import Words, name_words, singulars, stem, words

JOINING_WORDS = frozenset({"of", "the", "a", "an"})
_DESCRIBED_WEIGHT, _PROMINENCE = 0.3, 0.2

Fit = tuple[float, bool]
"""The share of a term's name that was asked for, and whether the term is prominent."""


@lru_cache(maxsize=1 << 16)
def normal(phrase: Words) -> Words:
    """The form in which phrases are compared: full words, singular, without "of" or "the"."""
    full = singulars(expand(singulars(phrase)))
    # A final "a" is a label, as in "plan a".
    kept = [w for at, w in enumerate(full, 1) if w not in JOINING_WORDS or at == len(full)]
    return tuple(kept)


@lru_cache(maxsize=1 << 16)
def _forms(names: tuple[str, ...]) -> tuple[Words, ...]:
    spellings = (split(name) for name in names for split in (name_words, words))
    return tuple(dict.fromkeys(normal(spelling) for spelling in spellings if spelling))


def forms(term: Term) -> tuple[Words, ...]:
    """Each way of naming the term, its own name first."""
    return _forms((term.name, *term.aliases))


class TermIndex:
    def __init__(self) -> None:
        self._named: dict[str, set[str]] = defaultdict(set)
        self._described: dict[str, set[str]] = defaultdict(set)
        self._called: dict[Words, set[str]] = defaultdict(set)
        self._fits: dict[str, dict[Fit, set[str]]] = defaultdict(lambda: defaultdict(set))
        """For each word, its terms by how they fit when no other word of theirs is asked for."""
        self._spellings: Counter[str] = Counter()
        self._terms: dict[str, Term] = {}
        self._prominent: set[str] = set()
        self.hidden: frozenset[str] = frozenset()

    def add(self, term: Term) -> None:
        self._terms[term.id] = term
        self._spellings.update(_name_words(term))
        for posting in self._postings(term):
            posting.add(term.id)

    def remove(self, term: Term) -> None:
        del self._terms[term.id]
        for word in _name_words(term):
            self._spellings[word] -= 1
            if not self._spellings[word]:
                del self._spellings[word]
        for posting in self._postings(term):
            posting.discard(term.id)

    def called(self, phrase: Words) -> set[str]:
        """The terms that have a name of just these words, in any order."""
        return self._called.get(tuple(sorted(phrase)), set()) - self.hidden

    def named_with(self, phrase: Iterable[str]) -> set[str]:
        """The terms that have the root of each of these words in one of their names."""
        postings = sorted((self._named.get(stem(word), set()) for word in phrase), key=len)
        return postings[0].intersection(*postings[1:]) - self.hidden if postings else set()

    def respell(self, word: str) -> list[str]:
        """The known words that `word` is most likely a slip of the keys for."""
        if len(word) < 5 or not word.isalpha():
            return []
        return fewest_edits_from(word, self._spellings.keys(), most=1 + (len(word) > 8))

    def rank(self, text: str) -> Counter[str]:
        """Scores of the terms that share words with `text`. Rare words count for more."""
        scores: Counter[str] = Counter()
        for _, terms, rarity in self._matches(set(normal(name_words(text)))):
            for term in terms - self.hidden:
                scores[term] += rarity  # type: ignore[assignment]
        return scores

    def best(self, text: str) -> Iterator[tuple[str, float]]:
        """The terms of `rank`, the best first. Those with less of their name left over gain.

        Only terms that match twice are scored one by one. The rest, of which a common word has
        thousands, come in classes of one score, and a class is opened only when it is reached.
        """
        asked = set(normal(name_words(text)))
        matches = self._matches(asked)
        twice = {key for (_, a, _), (_, b, _) in combinations(matches, 2) for key in a & b}
        by_score: dict[float, list[set[str]]] = defaultdict(list)
        for word, terms, rarity in matches:
            for fit, alike in self._classes(word, terms):
                by_score[rarity * boost(fit)].append(alike)
        scored: dict[float, list[str]] = defaultdict(list)
        for key in twice - self.hidden:
            rarity = sum(rarity for _, terms, rarity in matches if key in terms)
            scored[rarity * boost(_fit(self._terms[key], asked))].append(key)
        for score in sorted({*by_score, *scored}, reverse=True):
            keys = [*set().union(*by_score[score]).difference(twice, self.hidden), *scored[score]]
            heapq.heapify(keys)
            while keys:
                yield heapq.heappop(keys), score

    def _matches(self, asked: set[str]) -> list[tuple[str, set[str], float]]:
        """The terms that each word is in the names of, or describes, and what that is worth."""
        found = []
        for word in sorted(asked):
            named = self._named.get(stem(word)) or self._loosely_named(word)
            described = self._described.get(stem(word))
            for terms, weight in ((named, 1.0), (described, _DESCRIBED_WEIGHT)):
                if terms:
                    found.append(
                        (word, terms, weight * math.log(1 + len(self._terms) / len(terms)))
                    )
        return found

    def _classes(self, word: str, terms: set[str]) -> Iterable[tuple[Fit, set[str]]]:
        spelt = self._fits.get(word, {}) if terms is self._named.get(stem(word)) else {}
        if sum(map(len, spelt.values())) == len(terms):
            return spelt.items()
        rest = terms.difference(*spelt.values())
        prominent = rest & self._prominent
        return [*spelt.items(), ((0, True), prominent), ((0, False), rest - prominent)]

    def _postings(self, term: Term) -> Iterator[set[str]]:
        for word in _name_words(term):
            yield self._named[stem(word)]
            yield self._fits[word][_fit(term, {word})]
        yield from (self._called[tuple(sorted(form))] for form in forms(term) if form)
        yield from (self._described[stem(word)] for word in words(term.description))
        if _is_prominent(term):
            yield self._prominent

    def _loosely_named(self, word: str) -> set[str]:
        similar = self.respell(word) or [
            known for known in self._spellings if len(word) > 2 and known.startswith(word)
        ]
        return {term for known in similar for term in self._named[stem(known)]}


def boost(fit: Fit) -> float:
    covered, is_prominent = fit
    return 1 + covered + _PROMINENCE * is_prominent


def _fit(term: Term, asked: set[str]) -> Fit:
    covered = max((len(asked.intersection(f)) / len(f) for f in forms(term) if f), default=0)
    return covered, _is_prominent(term)


def _is_prominent(term: Term) -> bool:
    return term.origin != "builder" or term.kind == "entity"


def _name_words(term: Term) -> set[str]:
    return {word for form in forms(term) for word in form}

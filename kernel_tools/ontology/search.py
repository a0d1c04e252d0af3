"""A word index over the terms. It is a cache: the graph holds the truth."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from kernel_tools.abbreviations import expand
from kernel_tools.ontology.records import Term
from kernel_tools.words import Words, name_words, singulars, stem, words

JOINING_WORDS = frozenset({"of", "the", "a", "an"})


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
        self._spellings: Counter[str] = Counter()
        self._size = 0
        self.hidden: frozenset[str] = frozenset()

    def add(self, term: Term) -> None:
        self._size += 1
        for word in _name_words(term):
            self._named[stem(word)].add(term.id)
            self._spellings[word] += 1
        for word in words(term.description):
            self._described[stem(word)].add(term.id)

    def remove(self, term: Term) -> None:
        self._size -= 1
        for word in _name_words(term):
            self._named[stem(word)].discard(term.id)
            self._spellings[word] -= 1
            if not self._spellings[word]:
                del self._spellings[word]
        for word in words(term.description):
            self._described[stem(word)].discard(term.id)

    def named_with(self, phrase: Iterable[str]) -> set[str]:
        """The terms that have the root of each of these words in one of their names."""
        postings = sorted((self._named.get(stem(word), set()) for word in phrase), key=len)
        return postings[0].intersection(*postings[1:]) - self.hidden if postings else set()

    def respell(self, word: str) -> list[str]:
        """The known words that `word` is most likely a slip of the keys for."""
        if len(word) < 5 or not word.isalpha():
            return []
        near = process.extract(
            word, self._spellings.keys(), scorer=OSA.distance, score_cutoff=1 + (len(word) > 8)
        )
        return [known for known, distance, _ in near if distance == near[0][1]]

    def rank(self, text: str) -> Counter[str]:
        """Scores of the terms that share words with `text`. Rare words count for more."""
        scores: Counter[str] = Counter()
        for word in set(normal(name_words(text))):
            named = self._named.get(stem(word)) or self._loosely_named(word)
            for terms, weight in ((named, 1.0), (self._described.get(stem(word), set()), 0.3)):
                rarity = weight * math.log(1 + self._size / len(terms)) if terms else 0
                for term in terms - self.hidden:
                    scores[term] += rarity  # type: ignore[assignment]
        return scores

    def _loosely_named(self, word: str) -> set[str]:
        similar = self.respell(word) or [
            known for known in self._spellings if len(word) > 2 and known.startswith(word)
        ]
        return {term for known in similar for term in self._named[stem(known)]}


def _name_words(term: Term) -> set[str]:
    return {word for form in forms(term) for word in form}

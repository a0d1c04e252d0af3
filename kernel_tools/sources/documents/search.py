"""Full-text search over passages, ranked by SQLite's BM25."""

import re
import sqlite3
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kernel_tools.sources.documents.document import Document, Passage
from kernel_tools.words import CJK, stem, words

_WEIGHTS = "4.0, 2.0, 1.0"
"""Of a word in the title, in a heading, and in the passage itself."""
_MAX_FOUND = 2000
_LINK_TARGET = re.compile(r"(?<=\])\([^)\s]*\)")
_CONCLUSION = re.compile(r"decision( outcome)?|summary|决定|决策", re.IGNORECASE)
_NOTICE = re.compile(r"super[sc]ede[ds]", re.IGNORECASE)
_UNSPACED = re.compile(f"[{CJK}]{{2,}}")


@dataclass(frozen=True)
class Found:
    document: Document
    passage: Passage
    score: float = 0.0

    @property
    def location(self) -> str:
        return f"{self.document.path}:{self.passage.place}"


class PassageIndex:
    """Words are folded and stemmed as everywhere else, so SQLite only has to split on spaces."""

    def __init__(self, entries: Sequence[Found]) -> None:
        self._entries = entries
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute(
            "CREATE VIRTUAL TABLE said USING fts5(title, headings, quote, tokenize=ascii)"
        )
        texts = (
            (e.document.title, " ".join(e.passage.headings), _LINK_TARGET.sub("", e.passage.quote))
            for e in entries
        )
        self._database.executemany(
            "INSERT INTO said (rowid, title, headings, quote) VALUES (?, ?, ?, ?)",
            ((at, *map(roots, parts)) for at, parts in enumerate(texts)),
        )

    def with_all(self, wanted: Sequence[str]) -> list[Found]:
        """The passages that hold every word, counting their title and headings. Best first."""
        return self._matching(" AND ".join(c for word in wanted for c in _conditions(word)))

    def with_any(self, wanted: Sequence[str]) -> list[Found]:
        return self._matching(" OR ".join(c for word in wanted for c in _conditions(word)))

    def with_phrase(self, phrase: str) -> list[Found]:
        return self._matching(f'{{headings quote}}: "{roots(phrase)}"')

    def _matching(self, query: str) -> list[Found]:
        if not query:
            return []
        rows = self._database.execute(
            f"SELECT rowid, -bm25(said, {_WEIGHTS}) AS score FROM said WHERE said MATCH ? "
            f"ORDER BY score DESC, rowid LIMIT {_MAX_FOUND}",
            [query],
        )
        found = (_scored(self._entries[at], score) for at, score in rows)
        return sorted(found, key=lambda each: -each.score)


def _scored(entry: Found, score: float) -> Found:
    """What a record decides says more than its background, or than a notice of replacement."""
    passage = entry.passage
    weight = 1.3 if any(map(_CONCLUSION.fullmatch, passage.headings)) else 1
    return Found(
        entry.document, passage, score * (0.5 if _NOTICE.search(passage.quote) else weight)
    )


def roots(text: str) -> str:
    return " ".join(map(stem, words(text)))


def _conditions(word: str) -> list[str]:
    """Chinese marks no ends of words, so each character must be found beside a neighbour."""
    if not _UNSPACED.fullmatch(word):
        return [f'"{roots(word)}"'] if words(word) else []
    pairs = [f'"{roots(a + b)}"' for a, b in pairwise(word)]
    return [f"({' OR '.join(pairs[max(at - 1, 0) : at + 1])})" for at in range(len(word))]

"""Finding the stored values that a phrase names, whatever its case, accents or punctuation."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from kernel_tools.errors import QueryTimeoutError
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sources.profile import MAX_SCANNED_ROWS
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.sql.run import run
from kernel_tools.words import Words, singulars, word_set, words

MAX_INDEXED_VALUES = 50_000
"""A column with more distinct values is searched in its source, for each question."""
_MAX_LABELS = 300
_RANK_IN_FRONT = re.compile(r"\d+\s*[-–.:)]\s*[^\W\d]")
_LEGAL_FORMS = word_set("inc ltd llc plc gmbh corp")
_MAX_VALUE_CHARACTERS = 200


@dataclass(frozen=True)
class ValueMatch:
    column: str
    values: tuple[str, ...]
    """Every stored spelling."""
    exact: bool
    """False when only the same words were found, in another order or number."""


class ValueIndex:
    """A cache of one table's text values."""

    def __init__(self, table: Table) -> None:
        self._by_words: dict[Words, dict[str, set[str]]] = defaultdict(dict)
        self._by_bag: dict[frozenset[str], dict[str, set[str]]] = defaultdict(dict)
        self._by_column: dict[str, set[str]] = defaultdict(set)
        self._words: set[str] = set()
        self._sampled: list[str] = []
        self._too_many: list[str] = []
        self._searched: set[str] = set()
        self._listed_in_full: set[str] = set()
        self._searched_in_full: dict[str, set[str]] = defaultdict(set)
        for name, column in table.profile.columns.items():
            if column.texts is not None:
                is_open_ended = not table.profile.complete and column.distinct > column.filled / 2
                if not is_open_ended:
                    self._add(name, column.texts.to_pylist())
                if not table.profile.complete:
                    (self._too_many if is_open_ended else self._sampled).append(name)

    def find(self, phrase: Words) -> Iterator[ValueMatch]:
        exact = self._by_words.get(phrase, {})
        for column, values in exact.items():
            yield ValueMatch(column, tuple(sorted(values)), exact=True)
        for column, values in self._by_bag.get(_bag(phrase), {}).items():
            if column not in exact and len({words(value) for value in values}) == 1:
                yield ValueMatch(column, tuple(sorted(values)), exact=False)

    def shares_a_word_with(self, said: Words) -> bool:
        """If not, `find` has nothing for any stretch of these words."""
        return not (self._words.isdisjoint(said) and self._words.isdisjoint(singulars(said)))

    def of_column(self, column: str) -> set[str]:
        return self._by_column[column]

    def look_beyond_sample(self, table: Table, phrases: Iterable[str]) -> None:
        """Make `find` exact for these phrases in a table that was only sampled.

        In a vast table, a column is read to its end only if its first rows hold the phrase.
        """
        phrases = list(phrases)
        while self._sampled:
            self._list(table, self._sampled[-1], in_full=not table.profile.is_vast)
            self._sampled.pop()
        new = {phrase.lower() for phrase in phrases} - self._searched if self._too_many else set()
        for column in self._too_many if new else ():
            self._search(table, column, new, in_full=not table.profile.is_vast)
        self._searched |= new
        # The query is about to read such a column anyway, and must miss none of the spellings.
        for phrase in phrases if table.profile.is_vast else ():
            for column in {match.column for match in self.find(words(phrase))}:
                self._read_through(table, column, [phrase])

    def look_to_the_end(self, table: Table, phrases: Collection[str]) -> None:
        """For words that nothing else explains, since they may first occur late in a vast table."""
        self.look_beyond_sample(table, phrases)
        # They may also be a mere slip, which must not end in an error.
        with suppress(QueryTimeoutError):
            for name, column in table.profile.columns.items():
                if table.profile.is_vast and column.texts is not None:
                    self._read_through(table, name, phrases)

    def _read_through(self, table: Table, column: str, phrases: Collection[str]) -> None:
        if column not in self._too_many and column not in self._listed_in_full:
            self._list(table, column, in_full=True)
            self._listed_in_full.add(column)
        new = {phrase.lower() for phrase in phrases} - self._searched_in_full[column]
        if new and column in self._too_many:
            self._search(table, column, new, in_full=True)
            self._searched_in_full[column] |= new

    def _list(self, table: Table, column: str, in_full: bool) -> None:
        values = _distinct(table, column, "TRUE", in_full)
        self._add(column, values[:MAX_INDEXED_VALUES])
        if len(values) > MAX_INDEXED_VALUES:
            self._too_many.append(column)

    def _search(self, table: Table, column: str, phrases: set[str], in_full: bool) -> None:
        # SQLite lowers ASCII letters only, so other capitals are asked for by name.
        spellings = {s for phrase in phrases for s in (phrase, phrase.title(), phrase.upper())}
        wanted = ", ".join(f"LOWER({literal(spelling)})" for spelling in sorted(spellings))
        condition = f"LOWER(TRIM(CAST({quoted(column)} AS TEXT))) IN ({wanted})"
        self._add(column, _distinct(table, column, condition, in_full))

    def _add(self, column: str, values: list[str]) -> None:
        self._by_column[column].update(values)
        are_labels = len(values) <= _MAX_LABELS and column not in self._too_many
        for value in values:
            if len(value) <= _MAX_VALUE_CHARACTERS and (phrase := words(value)):
                self._by_words[phrase].setdefault(column, set()).add(value)
                self._words.update(phrase)
                if are_labels:
                    self._words.update(singulars(phrase))
                    self._by_bag[_bag(phrase)].setdefault(column, set()).add(value)
        for value, phrase in _shortened(values) if are_labels else ():
            self._by_bag[_bag(phrase)].setdefault(column, set()).add(value)


@once_per_table
def values_of(table: Table) -> ValueIndex:
    return ValueIndex(table)


def _shortened(labels: list[str]) -> Iterator[tuple[str, Words]]:
    """Labels without a rank in front or a stock ending: "2 - High", "Oak Ltd", "Ash Bank"."""
    phrases = {label: phrase for label in labels if len(phrase := words(label)) > 1}
    endings = Counter(phrase[-1] for phrase in set(phrases.values()))
    for label, phrase in phrases.items():
        if _RANK_IN_FRONT.match(label):
            yield label, phrase[1:]
        elif phrase[-1] in _LEGAL_FORMS or (endings[phrase[-1]] > 2 and phrase[-1].isalpha()):
            yield label, phrase[:-1]


@lru_cache(maxsize=1024)
def _bag(phrase: Words) -> frozenset[str]:
    # Order matters among numbers: "1-2" is not "2-1".
    ordered = any(word.isdigit() for word in phrase) or len(set(phrase)) < len(phrase)
    return frozenset([" ".join(singulars(phrase))] if ordered else singulars(phrase))


def _distinct(table: Table, column: str, condition: str, in_full: bool) -> list[str]:
    name, rows = quoted(column), quoted(table.name)
    rows = rows if in_full else f"(SELECT {name} FROM {rows} LIMIT {MAX_SCANNED_ROWS})"
    sql = f"SELECT DISTINCT {name} FROM {rows} WHERE {condition} LIMIT {MAX_INDEXED_VALUES + 1}"
    found = run(prepare(sql, [table], ONTOLOGY_DIALECT))[0].drop_null()
    return [str(value) for value in found.to_pylist()]

"""Which tables of a large catalog a question may be about, judged from names alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from evo_jupyter.builder.join_candidates import JoinSuggester, words_pointing_at
from kernel_tools.abbreviations import readable
from kernel_tools.ontology.search import normal
from kernel_tools.sources.base import Table
from kernel_tools.words import name_words, stem

_MAX_NAMED = 12
_MAX_NEIGHBOURS = 30
_TABLE_NAME_WEIGHT = 4


class Relevance:
    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        self._in_name: dict[str, set[Table]] = defaultdict(set)
        self._in_columns: dict[str, set[Table]] = defaultdict(set)
        self._place = {table: place for place, table in enumerate(tables)}
        self._neighbours = cache(self._find_neighbours)
        # A warehouse has far fewer parts of names than names, and reading one is slow.
        by_part: dict[str, list[Table]] = defaultdict(list)
        for table in tables:
            for word in readable(table.name):
                self._in_name[stem(word)].add(table)
            for part in "_".join(table.columns).split("_"):
                by_part[part].append(table)
        for part, holders in by_part.items():
            for word in readable(part):
                self._in_columns[stem(word)].update(holders)

    def about(self, text: str) -> list[Table]:
        named = self.named(text)
        found, asked_for = named + self._around(named), self._asked_for(text, named)
        return [t for t in found if not t.on_demand or t in asked_for or asked_for & {*named[:1]}]

    def named(self, text: str) -> list[Table]:
        scores: dict[Table, float] = defaultdict(float)
        # Numbers come last: they only tell apart tables that words have already found.
        for word in sorted(_stems(text), key=str.isdigit):
            for index, weight in ((self._in_name, _TABLE_NAME_WEIGHT), (self._in_columns, 1)):
                for table in (holders := index.get(word, set())):
                    if table in scores or not word.isdigit():
                        scores[table] += weight / len(holders)
        ranked = sorted(scores, key=lambda table: (-scores[table], self._place[table]))
        # Far weaker matches share only a common word with the question.
        return [t for t in ranked[:_MAX_NAMED] if scores[t] * 10 >= scores[ranked[0]]]

    def holders(self, text: str) -> list[set[Table]]:
        """For each word that is in some table's name or columns, the tables that have it."""
        each = (self._in_name.get(w, set()) | self._in_columns.get(w, set()) for w in _stems(text))
        return list(filter(None, each))

    def _asked_for(self, text: str, named: list[Table]) -> set[Table]:
        """Tables read on demand that are named in full, or by a word that no other table has."""
        stems = _stems(text)
        found = {t for t in named if t.on_demand and stems >= set(map(stem, readable(t.name)))}
        for holders in self.holders(text):
            found |= holders if all(table.on_demand for table in holders) else set()
        return found

    def _around(self, named: list[Table]) -> list[Table]:
        """The tables through which the named ones might be joined, nearest first."""
        found: list[Table] = []
        frontier = named
        for _ in range(2):
            links = Counter(other for table in frontier for other in self._neighbours(table))
            new = links.keys() - {*named, *found}
            frontier = sorted(new, key=lambda table: (-links[table], self._place[table]))
            frontier = frontier[: _MAX_NEIGHBOURS - len(found)]
            found += frontier
        return found

    def _find_neighbours(self, table: Table) -> set[Table]:
        suggester = self._suggester
        holders = (self._in_columns.get(stem(word), ()) for word in words_pointing_at(table))
        suspects = suggester.declaring(table).union(*holders)
        return suggester.parents(table) | {t for t in suspects if table in suggester.parents(t)}

    @cached_property
    def _suggester(self) -> JoinSuggester:
        return JoinSuggester(self.tables)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in normal(name_words(text))}

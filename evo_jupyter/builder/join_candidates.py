"""Joins worth probing, suggested by declarations, by names and by distinctive values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from evo_jupyter.builder.keys import likely_key, row_key
from evo_jupyter.builder.naming import (
    CODE_WORDS,
    PERSON_WORDS,
    entity_words,
    initialled_id,
    is_id,
    is_initialled_id,
    label_columns,
    without_id,
)
from kernel_tools.abbreviations import readable
from kernel_tools.sources.arrow import ArrowTable
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.words import Words, singulars, word_set

_CUSTOMERS = frozenset({"customer", "user", "client", "buyer", "member", "subscriber"})
_STAFF = frozenset({"employee", "person", "staff", "user", "worker", "engineer", "salesperson"})
_ROLES = PERSON_WORDS | {"by", "assigned"}
_LINK_WORDS = word_set(
    "depend dependency dependent on upstream downstream require required callee caller"
)
_SUPERIORS = frozenset({"manager", "parent", "supervisor", "boss", "report"})
# A key that more tables than this share says nothing about which of them is meant.
_MAX_RIVALS = 6
_SHORTEST_ENDING = 4


class Grounds(IntEnum):
    """Why a join is suggested, strongest first."""

    DECLARED = 0
    NAME = 1
    PART_OF_NAME = 2
    SYNONYM = 3
    VALUES = 4


@dataclass(frozen=True)
class Candidate:
    table: Table
    columns: tuple[str, ...]
    to_table: Table
    to_columns: tuple[str, ...]
    grounds: Grounds

    @property
    def is_across(self) -> bool:
        return self.table.engine is not self.to_table.engine


class JoinSuggester:
    """Name matching reads no rows, so it also serves to choose which tables to build."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self._tables = tables
        self._by_stored_name = {(t.source, t.stored_in, t.stored_name.lower()): t for t in tables}
        self._by_last_word: dict[str, list[Table]] = defaultdict(list)
        self._by_first_column: dict[Words, list[Table]] = defaultdict(list)
        self._by_initialled_id: dict[str, list[Table]] = defaultdict(list)
        self._by_ending: dict[str, list[Table]] = defaultdict(list)
        self._by_declared_parent: dict[str, set[Table]] = defaultdict(set)
        self._parents: dict[Table, set[Table]] = {}
        for table in tables:
            entity = entity_words(table)
            self._by_last_word[entity[-1]].append(table)
            self._by_first_column[_words(table.columns[0])].append(table)
            if (initialled := initialled_id(entity)) in map(str.lower, table.columns):
                self._by_initialled_id[initialled].append(table)
            for foreign in table.foreign_keys:
                self._by_declared_parent[foreign.to_table.lower()].add(table)
        for word, named in self._by_last_word.items():
            for ending in _endings(word):
                self._by_ending[ending] += named

    def parents(self, table: Table) -> set[Table]:
        if table not in self._parents:
            named = {other for c in table.columns for other, _ in self._named_by(table, c)}
            self._parents[table] = named | {each.to_table for each in self._declared(table)}
        return self._parents[table]

    def declaring(self, parent: Table) -> set[Table]:
        """The tables with a foreign key to one of this name."""
        return self._by_declared_parent.get(parent.stored_name.lower(), set())

    def candidates(self, table: Table) -> Iterator[Candidate]:
        declared = list(self._declared(table))
        yield from declared
        covered = {column for candidate in declared for column in candidate.columns}
        for column in table.columns:
            if column not in covered and table.profile.columns[column].filled:
                holding = list(self._holding(table, column))
                holding = holding if len(holding) <= _MAX_RIVALS else []
                for other, grounds in (*self._named_by(table, column), *holding):
                    for key in _keys_for(table, column, other, grounds):
                        yield Candidate(table, (column,), other, (key,), grounds)

    def _declared(self, table: Table) -> Iterator[Candidate]:
        for foreign in table.foreign_keys:
            home = (foreign.to_schema,) if foreign.to_schema else table.stored_in
            other = self._by_stored_name.get((table.source, home, foreign.to_table.lower()))
            if other:
                own = _stored(table, foreign.columns)
                theirs = _stored(other, foreign.to_columns or other.primary_key)
                is_whole = len(own) == len(theirs) == len(foreign.columns)
                if is_whole and (table, own) != (other, theirs):
                    yield Candidate(table, own, other, theirs, Grounds.DECLARED)

    def _named_by(self, table: Table, column: str) -> Iterator[tuple[Table, Grounds]]:
        thing = _thing_named(column)
        found = self._by_names(table, column, thing) if thing else {}
        if thing and (thing[-1] in _SUPERIORS or thing[0] == "parent"):
            found[table] = Grounds.SYNONYM
        elif thing and not found and _LINK_WORDS.issuperset(thing):
            # `depends_on_id` points at the same table as the `service_id` beside it.
            beside = (self._by_names(table, c, t) for c in table.columns if (t := _thing_named(c)))
            named = (t for each in beside for t, grounds in each.items() if grounds == Grounds.NAME)
            found = dict.fromkeys(named, Grounds.SYNONYM)
        is_named_at_home = any(
            other.engine is table.engine and grounds == Grounds.NAME
            for other, grounds in found.items()
        )
        for other, grounds in found.items():
            is_abroad = other.engine is not table.engine
            if is_abroad and (is_named_at_home or _is_chance_between(table, other, grounds)):
                continue
            if other is table or not are_copies(table, other):
                yield other, grounds

    def _by_names(self, table: Table, column: str, thing: Words) -> dict[Table, Grounds]:
        found: dict[Table, Grounds] = {}
        head = thing[-1]
        is_person = head in _ROLES
        if is_id(column) or is_person:
            similar = _CUSTOMERS if head in _CUSTOMERS else _STAFF if is_person else ()
            found |= {t: Grounds.SYNONYM for w in similar for t in self._by_last_word.get(w, ())}
            # `house_id` for `warehouse`.
            found |= dict.fromkeys(self._by_ending.get(head, ()), Grounds.PART_OF_NAME)
        for other in self._by_last_word.get(head, ()):
            own = singulars(entity_words(other))
            found[other] = Grounds.NAME if thing[-len(own) :] == own else Grounds.PART_OF_NAME
        alike = self._by_first_column.get(_words(column), [])
        for other in alike if len(alike) <= _MAX_RIVALS else ():
            found.setdefault(other, Grounds.PART_OF_NAME)
        initialled = self._by_initialled_id.get(column.lower())
        if initialled and not is_initialled_id(table, column):
            found |= dict.fromkeys(initialled, Grounds.NAME)
        found.pop(table, None)
        return found

    def _holding(self, table: Table, column: str) -> Iterator[tuple[Table, Grounds]]:
        """Small integers are found in any key, but text codes seldom match by chance."""
        texts = table.profile.columns[column].texts
        if texts is None or not _are_distinctive(texts) or row_key(table) == (column,):
            return
        for other in self._holders.get(texts[0].as_py(), ()):
            if other is table or not are_copies(table, other):
                yield other, Grounds.VALUES

    @cached_property
    def _holders(self) -> dict[str, list[Table]]:
        """For the first value of each text column, the tables whose key or label has it."""
        every = (c.texts for table in self._tables for c in table.profile.columns.values())
        firsts = pa.array({texts[0].as_py() for texts in every if texts}, pa.large_string())
        holders = defaultdict(list)
        for table in self._tables:
            for name in _identifying(table):
                if (held := table.profile.columns[name].texts) is not None:
                    for value in firsts.filter(pc.is_in(firsts, held.cast(pa.large_string()))):
                        holders[value.as_py()].append(table)
        return holders


def words_pointing_at(table: Table) -> set[str]:
    """A column that is named for this table has one of these words."""
    entity = entity_words(table)
    return {
        entity[-1],
        *_endings(entity[-1]),
        *_thing_named(table.columns[0]),
        *_words(initialled_id(entity)),
        *(_CUSTOMERS if entity[-1] in _CUSTOMERS else ()),
        *(_ROLES if entity[-1] in _STAFF else ()),
    }


def _endings(word: str) -> Iterator[str]:
    return (word[start:] for start in range(len(word) - _SHORTEST_ENDING + 1))


def _is_chance_between(table: Table, other: Table, grounds: Grounds) -> bool:
    """Any two databases have people numbered from 1. A frame is mostly made to go with one."""
    are_databases = not isinstance(table, ArrowTable) and not isinstance(other, ArrowTable)
    return are_databases and grounds == Grounds.SYNONYM


@lru_cache(maxsize=1 << 16)
def _thing_named(column: str) -> Words:
    """What a column could point at. `number_of_loans` and `orders` only count those things."""
    said, thing = readable(column), without_id(_words(column))
    thing = thing[:-1] if thing[-1:] in (("name",), ("to",)) else thing
    is_plural = said[-1:] != singulars(said)[-1:] and said[-1].endswith("s") and said[-1] != "ids"
    return () if "of" in said or (is_plural and not _LINK_WORDS.issuperset(thing)) else thing


def _are_distinctive(texts: pa.Array) -> bool:
    return len(texts) > 1 or any(
        character.isdigit() for text in texts.to_pylist() for character in text
    )


def _keys_for(table: Table, column: str, other: Table, grounds: Grounds) -> Iterator[str]:
    """The columns of `other` that `column` could point at."""
    own = table.profile.columns[column]
    is_code = is_id(column) or bool(CODE_WORDS.intersection(_words(column)[-1:]))
    same_name = _columns_by_words(other).get(_words(column), [])
    # `order_id` points neither at the `line_id` beside another `order_id`, nor, if it is the
    # orders' own key, at anything that is called otherwise.
    is_own_key = is_id(column) and _thing_named(column) == singulars(entity_words(table))
    is_settled = is_own_key or (is_id(column) and same_name and other is not table)
    for name in dict.fromkeys([*same_name, *(() if is_settled else _identifying(other))]):
        key = other.profile.columns[name]
        if (other, name) == (table, column) or not key.looks_unique:
            continue
        # A quantity that happens to share a name or small values with a key is no reference.
        refers = is_code or (grounds != Grounds.PART_OF_NAME and row_key(other) == (name,))
        refers = refers or (name.lower() == column.lower() and is_initialled_id(other, name))
        if own.type == key.type == "text" or (own.numeric and key.numeric and refers):
            yield name


@once_per_table
def _columns_by_words(table: Table) -> dict[Words, list[str]]:
    by_words: dict[Words, list[str]] = {}
    for name in table.columns:
        by_words.setdefault(_words(name), []).append(name)
    return by_words


def _identifying(table: Table) -> list[str]:
    single = [names[0] for names in (likely_key(table), label_columns(table)) if len(names) == 1]
    return [name for name in single if table.profile.columns[name].looks_unique]


def are_copies(a: Table, b: Table) -> bool:
    """`raw` and `clean` are two states of one table. Lookup tables merely look alike."""
    shared = _column_set(a) & _column_set(b)
    if len(shared) <= 0.7 * min(len(a.columns), len(b.columns)):
        return False
    specific = [name for name in shared if _words(name) not in (("id",), ("name",))]
    return len(specific) > 1


@once_per_table
def _column_set(table: Table) -> frozenset[str]:
    return frozenset(table.columns)


@lru_cache(maxsize=1 << 16)
def _words(column: str) -> Words:
    return singulars(readable(column))


def _stored(table: Table, columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(filter(None, map(table.column_named, columns)))

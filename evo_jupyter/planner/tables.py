"""What the planner asks of the ontology about a table: its names, keys, times and amounts."""

import re
from collections.abc import Mapping as Lookup
from collections.abc import Sequence
from functools import cache, cached_property
from os.path import commonprefix
from typing import TypeVar

from evo_jupyter.builder.naming import PERSON_WORDS
from evo_jupyter.planner import lexicon
from evo_jupyter.planner.plan import NoPlanError, Place, Ref
from kernel_tools.ontology.records import Join, Mapping, Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.signals.events import past_times
from kernel_tools.signals.vocabulary import AFTERMATH, PLAIN_TIMES, words_in
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sources.documents.tables import DocumentTable
from kernel_tools.sources.profile import ColumnProfile
from kernel_tools.sql.names import quoted
from kernel_tools.sql.run import probe
from kernel_tools.sql.uniqueness import uniqueness
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.units import Unit, unit_in, unit_named
from kernel_tools.words import Words, name_words, plural, spoken, stem

Option = TypeVar("Option")

_MAX_GRADES, _ROWS_PER_GRADE = 12, 5
_PLACEHOLDER = re.compile(r"(df|raw|clean|data|datum|frame|tmp|t|train|test)\d*\b|.*\d")


def ref_of(term: Term, mapping: Mapping) -> Ref:
    is_column = len(mapping.columns) == 1 and mapping.sql == quoted(mapping.columns[0])
    column = mapping.columns[0] if is_column else None
    return Ref(Place(mapping.table), mapping.sql, term.name, term.kind, mapping.value_type, column)


def words_of(name: str) -> Words:
    return normal(name_words(name))


def is_additive(ref: Ref) -> bool | None:
    """Whether its values make sense added up. None when its name does not tell."""
    said = {*words_of(ref.name), ref.name}
    if ref.kind != "measure" or said & lexicon.NOT_ADDITIVE or {"unit", "cost"} <= said:
        return False
    return True if said & lexicon.ADDITIVE else None


def unit_of(ref: Ref) -> Unit | None:
    """The one that its name tells."""
    column = ref.column or ""
    stated = unit_named(ref.unit or "%" * ("%" in column))
    return stated or unit_in(name_words(column)) or unit_in(name_words(ref.name))


def is_a_rate(ref: Ref) -> bool:
    """Kilowatts add up over plants, but not over time."""
    unit = unit_of(ref)
    return unit is not None and unit.quantity in ("power", "speed")


def is_a_wait(ref: Ref) -> bool:
    return not lexicon.WAITS.isdisjoint(words_of(ref.name))


def is_a_grade(ref: Ref, tables: "Tables") -> bool:
    """Its few whole numbers sort rows into classes."""
    profile = tables.profile(ref)
    is_few = profile and profile.distinct <= min(_MAX_GRADES, profile.filled / _ROWS_PER_GRADE)
    return bool(is_few) and ref.type == "integer"


@once_per_table
def _has_times(table: Table, column: str) -> bool:
    name = quoted(column)
    timed = f"SELECT 1 AS one FROM {quoted(table.name)} WHERE HOUR({name}) + MINUTE({name}) > 0"
    return bool(probe(f"SELECT COUNT(*) FROM ({timed} LIMIT 1) AS timed", [table])[0])


class Tables:
    """Lives for one question."""

    def __init__(self, box: Toolbox, choices: Sequence[str] = ()) -> None:
        self.box = box
        self.choices = choices
        """The options by which the user has settled this question."""
        self.ontology = box.ontology
        self.names = [table.name for table in box.built]
        self.places = [Place(name) for name in self.names]
        self.words_for = cache(self._words_for)
        self.column = cache(self._column)
        self.event_times = cache(self._event_times)
        self.labels = cache(self._labels)
        self.key = cache(self._key)
        self.fields = cache(self._fields)
        self.joins = cache(box.joins_of)

    @cached_property
    def vocabulary(self) -> list[str]:
        """The words in the names of the tables and their columns."""
        names = (n for table in self.box.built for n in (table.stored_name, *table.columns))
        return sorted({word for name in names for word in words_of(name)})

    @cached_property
    def all_fields(self) -> list[Ref]:
        return [ref for place in self.places for ref in self.fields(place)]

    @cached_property
    def prefixes(self) -> set[str]:
        """The letters that all the columns of a table begin with."""
        names = (table.columns for table in self.box.built if table.columns[2:])
        return {commonprefix(each).lower() for each in names}  # noqa: RUF071

    @cached_property
    def roots(self) -> frozenset[str]:
        """Of the last word in the name of each table that links others."""
        links = (name for name in self.names if len(self.pointed_at(Place(name))) > 0)
        return frozenset(stem(words_of(self.entity(name).name)[-1]) for name in links)

    def settle(self, options: Lookup[str, Option]) -> dict[str, Option]:
        """The option that the user chose, or else all of them."""
        return {text: each for text, each in options.items() if text in self.choices} or dict(
            options
        )

    def entity(self, table: str) -> Term:
        entity = self.ontology.entity_of(table)
        assert entity is not None
        return entity

    def noun(self, place: Place, many: bool = False) -> str:
        entity = self.entity(place.table)
        name = entity.name
        if _PLACEHOLDER.match(name):
            name = next(
                (a for a in entity.aliases if not _PLACEHOLDER.match(a.replace("_", " "))), "row"
            )
        if isinstance(self.box.by_name[place.table], DocumentTable):
            name = "document"
        if place.via and self.is_ownership(place.via):
            name = "owner"
        elif place.via:
            name = spoken(tuple(w for w in name_words(place.via.columns[0]) if w != "id")) or name
        return plural(name) if many else name

    def _column(self, place: Place, column: str) -> Ref | None:
        term = self.ontology.column_term(place.table, column)
        return ref_of(*self.ontology.meaning(term.id)).at(place) if term else None

    def _labels(self, place: Place) -> list[Ref]:
        _, mapping = self.ontology.meaning(self.entity(place.table).id)
        return self._columns(place, mapping.columns)

    def _key(self, place: Place) -> list[Ref]:
        """Its proven key, or else the columns that other tables point at."""
        keys = [rule.columns for rule in self.ontology.keys_of(place.table)]
        keys += [
            join.to_columns for join in self.joins(place.table) if join.to_table == place.table
        ]
        return self._columns(place, keys[0]) if keys else []

    def distinguishing(self, place: Place) -> list[Ref]:
        if refs := self.key(place) or self.labels(place):
            return refs
        raise NoPlanError(f"nothing tells one row of {place.table} from another.")

    def term_of(self, ref: Ref) -> str | None:
        term = self.ontology.column_term(ref.place.table, ref.column or "")
        return term.id if term else None

    def description(self, ref: Ref) -> str:
        term = self.ontology.column_term(ref.place.table, ref.column or "")
        return term.description if term else ""

    def names_of(self, ref: Ref) -> tuple[Words, ...]:
        term = self.ontology.column_term(ref.place.table, ref.column or "")
        return forms(term) if term else (words_of(ref.name),)

    def profile(self, ref: Ref) -> ColumnProfile | None:
        return self.box.by_name[ref.place.table].profile.columns.get(ref.column or "")

    def is_flag(self, ref: Ref) -> bool:
        return self.ontology.get(f"{self.term_of(ref)}/flag", Term) is not None

    def pointing_at(self, place: Place) -> list[Place]:
        joins = [place.via] if place.via else self.joins(place.table)
        return list(dict.fromkeys(Place(j.table) for j in joins if j.to_table == place.table))

    def pointed_at(self, place: Place) -> list[Place]:
        return [Place(j.to_table) for j in self.joins(place.table) if j.to_table != place.table]

    def link_between(self, near: Place, far: Place) -> tuple[Ref, Ref] | None:
        """The column of `near` that points at `far`, and its target, if there is just one."""
        ends = (near.table, far.table)
        joins = [join for join in self.joins(near.table) if (join.table, join.to_table) == ends]
        if len(joins) != 1 or joins[0].columns[1:] or near.table == far.table:
            return None
        own, key = self.column(near, joins[0].columns[0]), self.column(far, joins[0].to_columns[0])
        return (own, key) if own and key else None

    def ancestors(self, place: Place) -> list[Place]:
        """The tables that it points at, directly or through one other."""
        parents = self.pointed_at(place)
        return [*parents, *(further for parent in parents for further in self.pointed_at(parent))]

    def is_ownership(self, join: Join) -> bool:
        """It leads from a table that records who owns what, to the person."""
        is_record = not self.words_for(join.table).isdisjoint(("owner", "ownership"))
        return (
            is_record
            and not self.labels(Place(join.table))
            and self.is_person(Place(join.to_table))
        )

    def is_reference(self, ref: Ref) -> bool:
        own = (ref.place.table, (ref.column,))
        return any((join.table, join.columns) == own for join in self.joins(ref.place.table))

    def is_lookup(self, place: Place) -> bool:
        """It only gives names to the codes that other tables hold."""
        labels = self.labels(place)
        is_small = len(self.fields(place)) <= 2 and bool(self.pointing_at(place))
        return is_small and bool(labels) and self.is_unique(*labels)

    def may_be_missing(self, ref: Ref) -> bool:
        profile = self.box.by_name[ref.place.table].profile
        column = profile.columns.get(ref.column or "")
        if column is None or column.filled < profile.rows:
            return True
        return column.texts is not None and column.texts.index("").as_py() >= 0

    def dangles(self, reference: Ref, join: Join) -> bool:
        """It is always filled in, and yet some of its values lead nowhere."""
        return not join.total and not self.may_be_missing(reference)

    def identity(self, place: Place) -> list[Ref]:
        """What to show of a row: its name, with its key if names repeat; else all of it."""
        labels = self.labels(place)
        if not labels:
            return self.fields(place)
        return labels if self.is_unique(*labels) else [*self.key(place), *labels]

    def is_unique(self, *refs: Ref) -> bool:
        columns = tuple(ref.column for ref in refs if ref.column)
        table = self.box.by_name[refs[0].place.table]
        return len(columns) == len(refs) and bool(uniqueness(table, columns))

    def is_identifying(self, ref: Ref) -> bool:
        return ref in self.labels(ref.place) or [ref] == self.key(ref.place)

    def amount(self, place: Place) -> Ref | None:
        """The one column that says how big a row is: the amount of a payment."""
        own = set(words_of(self.entity(place.table).name))
        wanted = lexicon.QUALITIES["money"] | own | {"value"}
        wanted |= lexicon.QUALITIES["rating"] if "rating" in own else set()
        measures = [ref for ref in self.fields(place) if ref.kind == "measure"]
        found = [ref for ref in measures if set(words_of(ref.name)) <= wanted]
        return found[0] if len(found) == 1 else None

    def is_person(self, place: Place) -> bool:
        entity = self.entity(place.table)
        return any(form[-1] in PERSON_WORDS for form in forms(entity))

    def is_money(self, place: Place) -> bool:
        return words_of(self.entity(place.table).name)[-1] in lexicon.MONEY_TABLES

    def _event_times(self, place: Place) -> list[Ref]:
        """When its rows happened: the plainest such column, or all if none is plain."""
        columns = past_times(self.box.by_name[place.table])
        times = [ref for ref in self.fields(place) if ref.kind == "time" and ref.column in columns]
        times = [ref for ref in times if AFTERMATH.isdisjoint(words_in(ref.name))] or times
        times = [ref for ref in times if self.is_plain_time(ref)] or times
        return [ref for ref in times if not ref.numeric] or times

    def dates(self, place: Place) -> list[Ref]:
        """The columns that hold days, and not just years."""
        return [ref for ref in self.fields(place) if ref.kind == "time" and not ref.numeric]

    def has_times_of_day(self, time: Ref) -> bool:
        """pandas keeps plain dates as midnights."""
        table = self.box.by_name[time.place.table]
        return time.type == "timestamp" and (not time.column or _has_times(table, time.column))

    def require_times_of_day(self, time: Ref) -> None:
        if not self.has_times_of_day(time):
            raise NoPlanError(f"{time.name} holds no time of day.")

    def has_happened(self, time: Ref) -> bool:
        """It records what took place, where a due date does not."""
        return time.column in past_times(self.box.by_name[time.place.table])

    def age(self, place: Place) -> Ref | None:
        """Its column, or else the whole years from a date of birth to today."""
        named = {words_of(ref.name): ref for ref in self.fields(place)}
        births = [ref for ref in self.dates(place) if "birth" in words_of(ref.name)]
        if len(births) != 1 or any({"age", "death"}.intersection(name) for name in named):
            return named.get(("age",))
        born, today = births[0].sql, self.box.today
        is_to_come = f"MONTH({born}) * 100 + DAY({born}) > {today.month * 100 + today.day}"
        sql = f"{today.year} - YEAR({born}) - CASE WHEN {is_to_come} THEN 1 ELSE 0 END"
        return Ref(place, sql, "age", "measure", "integer")

    def is_plain_time(self, ref: Ref) -> bool:
        own = self.words_for(ref.place.table)
        said = set(words_of(ref.name)) - PLAIN_TIMES
        return all(any(word.startswith(noun) for noun in own) for word in said)

    def _words_for(self, table: str) -> frozenset[str]:
        return frozenset(word for form in forms(self.entity(table)) for word in form)

    def _fields(self, place: Place) -> list[Ref]:
        return self._columns(place, self.box.by_name[place.table].columns)

    def _columns(self, place: Place, names: tuple[str, ...]) -> list[Ref]:
        return [ref for name in names if (ref := self.column(place, name))]

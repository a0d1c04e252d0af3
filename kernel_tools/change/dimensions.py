"""The dimensions by which a query's rows can be split: its tables', and those they point at."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlglot import exp

from kernel_tools.ontology.records import Join, Mapping, Term
from kernel_tools.signals.events import labels_of
from kernel_tools.signals.timeline import time_storage
from kernel_tools.signals.vocabulary import LISTED_THINGS, words_in
from kernel_tools.sources.base import Table
from kernel_tools.sources.profile import ColumnProfile
from kernel_tools.sql.clauses import own
from kernel_tools.sql.names import identifier, quoted
from kernel_tools.sql.query import Query
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import parsed

MAX_VALUES = 20_000
_MAX_HOPS = 3
_MAX_LEVELS = 12
"""Whole numbers within so narrow a range may be levels, such as a priority."""
_SHORTEST_WORD = 3
_NAMES_SOMEONE = LISTED_THINGS | {"name", "by", "to", "owner", "manager", "assignee", "caller"}


@dataclass(frozen=True)
class Stop:
    """A table, and the joins that reach it from the query's own."""

    table: Table
    alias: str
    role: str
    joins: tuple[exp.Join, ...] = ()


@dataclass(frozen=True)
class Dimension:
    name: str
    stop: Stop
    value: exp.Expr
    columns: tuple[str, ...]
    size: int
    """About how many values it has."""
    private: bool
    is_untidy: bool = False
    """Some of its labels differ only in case or spacing."""

    def is_called(self, name: str) -> bool:
        names = (self.name, *self.columns, *(f"{self.stop.table.name}.{c}" for c in self.columns))
        return name.lower() in map(str.lower, names)


def dimensions_of(box: Toolbox, query: Query) -> list[Dimension]:
    """The nearest first. What the measure reads is left out: it would only explain itself."""
    origins = map(query.lineage.origin_of, query.tree.selects[0].find_all(exp.Column))
    measured = {(origin.table, origin.column) for origin in origins if origin}
    found = [
        dimension
        for stop in _stops(box, query)
        for dimension in (*_defined(box, stop), *_stored(box, stop))
        if measured.isdisjoint((stop.table, column) for column in dimension.columns)
        or not dimension.size
    ]
    taken: Counter[str] = Counter()
    for at, dimension in enumerate(found):
        if taken[dimension.name.lower()]:
            found[at] = replace(dimension, name=f"{dimension.stop.role} {dimension.name}")
        taken[dimension.name.lower()] += 1
    return found


def _stops(box: Toolbox, query: Query) -> list[Stop]:
    """Only joins that reach one row are followed, so no row is counted twice."""
    stops = [
        Stop(table, node.alias_or_name, _noun(box, table))
        for node, table in query.lineage.tables
        if node.parent_select is query.tree
    ]
    level = list(stops)
    for _ in range(_MAX_HOPS):
        seen = {stop.table.name for stop in stops}
        onward = [(s, j) for s in level for j in _joins(box, s.table) if j.to_table not in seen]
        level = [
            _next(box, stop, join, f"via_{len(stops) + at}")
            for at, (stop, join) in enumerate(onward)
        ]
        stops += level
    return stops


def _joins(box: Toolbox, table: Table) -> list[Join]:
    return [join for join in box.joins_of(table.name) if join.table == table.name]


def _next(box: Toolbox, near: Stop, join: Join, alias: str) -> Stop:
    on = exp.and_(*(_column(near.alias, a).eq(_column(alias, b)) for a, b in join.pairs))
    far = exp.Table(this=identifier(join.to_table), alias=exp.TableAlias(this=identifier(alias)))
    table, said = box.by_name[join.to_table], words_in(join.columns[0])
    is_one_of_several = sum(j.to_table == join.to_table for j in _joins(box, near.table)) > 1
    role = " ".join(word for word in said if word != "id") if is_one_of_several else ""
    joins = (*near.joins, exp.Join(this=far, side="LEFT", on=on))
    return Stop(table, alias, role or _noun(box, table), joins)


def _defined(box: Toolbox, stop: Stop) -> Iterator[Dimension]:
    for mapping in box.ontology.authored(Mapping):
        term = box.ontology.get(mapping.term, Term)
        is_defined = term and term.origin != "builder" and term.kind == "dimension"
        if term and is_defined and mapping.table == stop.table.name:
            value = exp.paren(parsed(mapping.sql))
            columns = list(own(value, exp.Column))
            if all(column.table in ("", mapping.table) for column in columns):
                for column in columns:
                    column.set("table", identifier(stop.alias))
                private = any(is_private(box.ontology, stop.table, c) for c in mapping.columns)
                yield Dimension(term.name, stop, value, mapping.columns, 0, private)


def _stored(box: Toolbox, stop: Stop) -> Iterator[Dimension]:
    table, labels = stop.table, labels_of(box, stop.table)
    profiles = table.profile.columns
    # A reference says no more than the name of the row that it points at.
    named = [j for j in _joins(box, table) if labels_of(box, box.by_name[j.to_table])]
    references = {column for join in named for column in join.columns}
    if labels and (size := max(profiles[label].distinct for label in labels)) <= MAX_VALUES:
        parts = (f"{quoted(stop.alias)}.{quoted(label)}" for label in labels)
        is_telling = len(labels) == 1 and words_in(labels[0]) not in (("name",), ("title",))
        name = labels[0] if is_telling else f"{stop.role} name"
        private = any(is_private(box.ontology, table, label) for label in labels)
        yield Dimension(name, stop, parsed(" || ' ' || ".join(parts)), labels, size, private)
    for name, column in profiles.items():
        term = box.ontology.column_term(table.name, name)
        if term and name not in (*labels, *references) and _sorts_rows(term, column):
            private = is_private(box.ontology, table, name)
            # Nobody wants a change explained by e-mail addresses or passwords.
            if not private or not _NAMES_SOMEONE.isdisjoint(words_in(name)[-1:]) or "名" in name:
                value = _column(stop.alias, name)
                size, is_untidy = column.distinct, _is_untidy(column)
                yield Dimension(name, stop, value, (name,), size, private, is_untidy)


def _sorts_rows(term: Term, column: ColumnProfile) -> bool:
    if term.kind == "measure":
        is_narrow = (column.high or 0) - (column.low or 0) < _MAX_LEVELS
        return column.type == "integer" and is_narrow and not column.looks_unique
    is_identifier = term.kind == "key" and column.looks_unique
    return (
        term.kind in ("dimension", "key")
        and 0 < column.distinct <= MAX_VALUES
        and not (is_identifier or time_storage(column))
    )


def _is_untidy(column: ColumnProfile) -> bool:
    texts = [] if column.texts is None else column.texts.to_pylist()
    labels = [text.strip().lower() for text in texts if len(text.strip()) >= _SHORTEST_WORD]
    return len(set(labels)) < len(labels)


def _noun(box: Toolbox, table: Table) -> str:
    entity = box.ontology.entity_of(table.name)
    return entity.name if entity else table.name


def _column(alias: str, name: str) -> exp.Column:
    return exp.column(identifier(name), identifier(alias))

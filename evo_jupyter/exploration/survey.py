"""Finds what can be compared in a table, from the ontology's terms and joins."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations

import pyarrow.compute as pc
from sqlglot import exp

from evo_jupyter.builder.keys import row_key
from evo_jupyter.exploration.goal import Goal
from evo_jupyter.exploration.periods import calendar_of, during
from evo_jupyter.exploration.subject import Facet, Subject, columns_in, qualified
from kernel_tools.abbreviations import readable
from kernel_tools.change.dimensions import dimensions_of
from kernel_tools.errors import SourceError
from kernel_tools.ontology.records import Constraint, Mapping, Term
from kernel_tools.signals.days import Period, period_around
from kernel_tools.signals.events import Dating, dating_of, labels_of, past_times
from kernel_tools.signals.timeline import timeline_of
from kernel_tools.sources.base import Table
from kernel_tools.sources.profile import ColumnProfile
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import parsed
from kernel_tools.words import name_words, plural, singulars, spoken, word_set

MOST = {"measure": 12, "dimension": 16, "text": 2}
_MAX_TIMES = 4
_ROWS_A_VALUE = 3
_SENTENCE_SPACES = 3
_LEVELS = word_set("priority severity level tier class grade type status category group urgency")
_PLACES = word_set("latitude longitude lat lon lng")
_TOUCHES = word_set("updated modified changed update")
_WHEN = word_set("at on date time timestamp datetime")
_CONTAINERS = word_set("data datum dataset frame table sheet export file result raw tmp temp")
_DATED = "dated"


def subject_of(box: Toolbox, table: Table, goal: Goal) -> Subject:
    entity = box.ontology.entity_of(table.name)
    rules = box.ontology.attached(entity.id, Constraint) if entity else []
    required = (qualified(parsed(rule.sql), table) for rule in rules if rule.kind == "required")
    every = [
        *_defined_measures(box, table, goal),
        *_measures(box, table, goal),
        *_durations(table, goal),
        *_dimensions(box, table, goal),
        *_texts(box, table),
    ]
    every.sort(key=lambda facet: not facet.is_wanted)
    faults = {facet: fault for facet in every if (fault := _unreadable(box, facet.columns))}
    every = [facet for facet in every if facet not in faults]
    spans = [facet for facet in every if facet.is_duration]
    by_role = {role: [f for f in every if f.role == role and f not in spans] for role in MOST}
    facets = [*(facet for role in MOST for facet in by_role[role][: MOST[role]]), *spans]
    names = labels_of(box, table)[-1:] or row_key(table)[:1]
    subject = Subject(
        table,
        _noun(entity.name if entity else "", table),
        tuple(facets),
        row_name=names[0] if names else None,
        conditions=tuple(filter(None, required)),
        notes=tuple(dict.fromkeys(faults.values())),
        left_out=tuple(f.name for f in every if f not in facets and f.role != "text"),
    )
    return _dated(box, subject, goal)


def named_subsets(subject: Subject, goal: Goal) -> Iterator[Subject]:
    """The rows that have a value which the goal names."""
    for sense in goal.senses:
        held = {(sense.mapping.table, column) for column in sense.mapping.columns}
        facet = next((f for f in subject.facets if f.columns == held), None)
        if facet and facet.role == "dimension" and sense.values:
            is_folded = facet.sql.startswith("LOWER(")
            values = dict.fromkeys(v.strip().lower() if is_folded else v for v in sense.values)
            yield subject.within(facet, values, sense.values[0])


def column_sql(table: Table, column: str) -> str:
    return f"{quoted(table.name)}.{quoted(column)}"


def _noun(entity: str, table: Table) -> str:
    """A frame called `df`, `export_3` or `weather` does not say what its rows are."""
    is_a_word = len(entity) > 2 and entity.isascii() and entity.replace(" ", "").isalpha()
    is_plural = name_words(table.name)[-1:] != singulars(name_words(table.name))[-1:]
    has_ids = any(name_words(name) in (("id",), (*entity.split(), "id")) for name in table.columns)
    is_a_thing = is_a_word and entity not in _CONTAINERS and (is_plural or has_ids)
    return plural(entity) if is_a_thing else "rows"


def _unreadable(box: Toolbox, columns: Iterable[tuple[str, str]]) -> str:
    """One column of dates that read two ways is no reason to explore none of the others."""
    try:
        for table, column in columns:
            box.by_name[table].typed_sql(column)
    except SourceError as error:
        return f"Left out: {error}"
    return ""


def _dated(box: Toolbox, subject: Subject, goal: Goal) -> Subject:
    table, dating = subject.table, dating_of(box, subject.table)
    # A list of things has no events, but the day on which each was added still shows a trend.
    dating = dating or next((Dating(table, column) for column in past_times(table)), None)
    timeline = dating and timeline_of(dating.table, dating.column)
    if dating and (fault := _unreadable(box, [(dating.table.name, dating.column)])):
        return replace(subject, notes=tuple(dict.fromkeys([*subject.notes, fault])))
    if not (dating and timeline):
        return subject
    time = column_sql(table, dating.column)
    if join := dating.join:
        on = " AND ".join(f"{column_sql(table, a)} = {_DATED}.{quoted(b)}" for a, b in join.pairs)
        joins = (f"LEFT JOIN {quoted(join.to_table)} AS {_DATED} ON {on}",)
        # Twice the mean, since orders differ in how many lines they have.
        clustering = 2 * max(1, table.profile.rows / max(dating.table.profile.rows, 1))
        subject = replace(subject, joins=joins, clustering=clustering)
        time = f"{_DATED}.{quoted(dating.column)}"
    within, asked = Period(), goal.period
    # A column of years cannot be limited to a quarter.
    ends = (asked.start, asked.end) if asked else ()
    if asked and all(period_around(day, timeline.storage).start == day for day in ends):
        within = Period(*ends)
        conditions = (*subject.conditions, during(timeline, time, within))
        subject = replace(subject, conditions=conditions, period=str(goal.period))
    return replace(subject, calendar=calendar_of(timeline, time, within, box.today))


def _defined_measures(box: Toolbox, table: Table, goal: Goal) -> Iterator[Facet]:
    """A metric that adds up or averages one value of each row gives that value."""
    for mapping in box.ontology.authored(Mapping):
        term = box.ontology.get(mapping.term, Term)
        if term and term.kind == "metric" and mapping.table == table.name:
            metric = parsed(mapping.sql).unnest()
            if isinstance(metric, exp.Sum | exp.Avg) and (sql := qualified(metric.this, table)):
                is_wanted = any(sense.term.id == term.id for sense in goal.senses)
                yield Facet(
                    term.name, "measure", sql, columns_in(metric, table), is_wanted=is_wanted
                )


def _measures(box: Toolbox, table: Table, goal: Goal) -> Iterator[Facet]:
    for name, column in table.profile.columns.items():
        term = box.ontology.column_term(table.name, name)
        if term and term.kind == "measure" and not (_is_a_level(column) or _only_locates(column)):
            mapping = box.ontology.meaning(term.id)[1]
            if sql := qualified(parsed(mapping.sql), table):
                own, is_wanted = frozenset({(table.name, name)}), goal.names(table.name, (name,))
                yield Facet(term.name, "measure", sql, own, is_wanted=is_wanted)


def _durations(table: Table, goal: Goal) -> Iterator[Facet]:
    """Every pair of times. The sample tells in which of them one follows the other."""
    times = [name for name, column in table.profile.columns.items() if column.temporal]
    # When a record was last touched says little, where there is a real end to measure to.
    events = [name for name in times if _TOUCHES.isdisjoint(readable(name))]
    times = events if len(events) > 1 else times
    for start, end in permutations(times[:_MAX_TIMES], 2):
        ends = (f"CAST({column_sql(table, name)} AS TIMESTAMP)" for name in (start, end))
        yield Facet(
            f"days from {_event(start)} to {_event(end)}",
            "measure",
            f"(DATE_DIFF('second', {', '.join(ends)}) / 86400.0)",
            frozenset({(table.name, start), (table.name, end)}),
            is_duration=True,
            is_wanted=bool(goal.duration_words),
        )


def _event(column: str) -> str:
    said = readable(column)
    return spoken(tuple(word for word in said if word not in _WHEN) or said)


def _dimensions(box: Toolbox, table: Table, goal: Goal) -> Iterator[Facet]:
    counting = prepare(f"SELECT COUNT(*) FROM {quoted(table.name)}", box.tables, ONTOLOGY_DIALECT)
    for dimension in dimensions_of(box, counting):
        home, column = dimension.stop.table, next(iter(dimension.columns), "")
        profile, is_stored = home.profile.columns.get(column), bool(dimension.size)
        term = box.ontology.column_term(home.name, column)
        if is_stored and profile:
            is_measure = term and term.kind == "measure" and not _is_a_level(profile)
            is_an_id = home is table and _ROWS_A_VALUE * profile.distinct > profile.filled
            if is_measure or is_an_id or dimension.size < 2 or _holds_sentences(profile):
                continue
        sql = dimension.value.sql(ONTOLOGY_DIALECT)
        is_shared = home is not table and dimension.size < home.profile.rows
        yield Facet(
            spoken(readable(dimension.name)).removesuffix(" name") or dimension.name,
            "dimension",
            f"LOWER(TRIM({sql}))" if dimension.is_untidy else f"({sql})" if "||" in sql else sql,
            frozenset((home.name, name) for name in dimension.columns),
            tuple(join.sql(ONTOLOGY_DIALECT) for join in dimension.stop.joins),
            units=home.profile.rows if is_shared else None,
            is_wanted=goal.names(home.name, dimension.columns),
        )


def _texts(box: Toolbox, table: Table) -> Iterator[Facet]:
    for name, column in table.profile.columns.items():
        if _holds_sentences(column) and not is_private(box.ontology, table, name):
            own = frozenset({(table.name, name)})
            yield Facet(spoken(readable(name)), "text", column_sql(table, name), own)


def _holds_sentences(column: ColumnProfile) -> bool:
    if column.texts is None or not column.distinct:
        return False
    return bool(pc.mean(pc.count_substring(column.texts[:200], " ")).as_py() >= _SENTENCE_SPACES)


def _is_a_level(column: ColumnProfile) -> bool:
    return column.type == "integer" and not _LEVELS.isdisjoint(readable(column.name)[-1:])


def _only_locates(column: ColumnProfile) -> bool:
    """A row's number in its file, or its place on a map."""
    span = (column.high or 0) - (column.low or 0) + 1
    is_serial = column.type == "integer" and column.looks_unique and span == column.distinct
    return is_serial or not _PLACES.isdisjoint(readable(column.name))

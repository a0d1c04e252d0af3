"""A table's own terms: its entity, and a key, measure, dimension or time for each column."""

from collections.abc import Callable
from itertools import pairwise

import pyarrow.compute as pc

from evo_jupyter.builder import naming
from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.keys import row_key
from evo_jupyter.builder.privacy import is_private
from kernel_tools.abbreviations import readable
from kernel_tools.ontology.ids import column_id, entity_id
from kernel_tools.ontology.records import TermKind
from kernel_tools.signals.timeline import time_storage
from kernel_tools.sources.base import ColumnNote, Table
from kernel_tools.sources.profile import SAMPLE_ROWS, ColumnProfile
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.run import probe
from kernel_tools.sql.uniqueness import uniqueness
from kernel_tools.words import spoken, word_set

MAX_CATEGORY_VALUES = 50
_MAX_LABEL_CHARACTERS = 60
_NOT_QUANTITIES = word_set("zip postal postcode phone fax ssn isbn code no month quarter")
_NUMBERED_THINGS = word_set("flight route room store shop branch customer account")
_FLAG_WORDS = frozenset({"is", "has", "was", "flag", "y", "n", "yn", "ind", "indicator"})
_YES, _NO = frozenset({"y", "yes", "t", "true"}), frozenset({"n", "no", "f", "false"})
_ROLL_UPS = (
    ("city", "state", "country", "region", "continent"),
    ("subcategory", "category", "department"),
    ("team", "department", "division"),
)


def draft_table(draft: Draft, note_on: Callable[[Table, str], ColumnNote]) -> None:
    table, entity = draft.table, entity_id(draft.binding)
    key, labels = row_key(table), naming.label_columns(table)
    aliases = naming.entity_aliases(table, key if len(key) == 1 else ())
    names = [spoken(naming.entity_words(table)), *aliases]
    draft.term(entity, "entity", names, table.comment, columns=labels)
    count = f"SELECT COUNT(*) FROM {quoted(table.name)}"
    draft.evidence(entity, f"{table.name} has {table.profile.size}", count, [table.profile.rows])
    if key:
        draft_key(draft, key)
    for column in table.profile.columns.values():
        _draft_column(draft, column, note_on(table, column.name), key, labels)
    _draft_roll_ups(draft)


def draft_key(draft: Draft, key: tuple[str, ...]) -> None:
    table, entity = draft.table, entity_id(draft.binding)
    proof = uniqueness(table, key)
    claim = f"{', '.join(key)} identifies one row of {table.name}"
    sql = ", ".join(map(quoted, key))
    rule = draft.constraint(entity, "unique", sql, columns=key, description=claim)
    draft.evidence(entity, claim, proof.probe, (proof.filled, proof.distinct), rule)


def _draft_column(
    draft: Draft,
    column: ColumnProfile,
    note: ColumnNote,
    key: tuple[str, ...],
    labels: tuple[str, ...],
) -> None:
    table, term = draft.table, column_id(draft.binding, column.name)
    private, sql = is_private(table, column), quoted(column.name)
    is_lookup_label = column.name in labels and len(table.columns) <= 3
    names = naming.column_names(table, column.name, note)
    if key == (column.name,) and column.numeric:
        names.append(f"{spoken(naming.entity_words(table))} id")
    # DuckDB cannot add intervals up, but it can add seconds.
    is_duration = column.type == "duration"
    draft.term(
        term,
        "measure" if is_duration else _kind(table, column, key),
        [f"{names[0]} seconds", *names] if is_duration else names,
        note.description,
        sql=f"EPOCH({sql})" if is_duration else sql,
        columns=(column.name,),
        value_type="number" if is_duration else column.type,
        values=() if private else _category_values(column, is_lookup_label),
        private=private,
    )
    draft.relation("composition", entity_id(draft.binding), term)
    rows = min(table.profile.rows, SAMPLE_ROWS)
    sample = f"(SELECT {sql} AS v FROM {quoted(table.name)} LIMIT {SAMPLE_ROWS})"
    of = f"{rows:,}" if table.profile.complete else f"the first {rows:,}"
    claim = f"{table.name}.{column.name} is filled in {column.filled:,} of {of} rows"
    count = f"SELECT COUNT(*), COUNT(*) FILTER (WHERE v = v) FROM {sample}"
    draft.evidence(term, claim, count, (rows, column.filled))
    if (truth := _truth(column)) and not naming.is_id(column.name):
        _draft_flag(draft, column, truth, sample)


def _kind(table: Table, column: ColumnProfile, key: tuple[str, ...]) -> TermKind:
    name = readable(column.name)
    if time_storage(column) in ("day", "year"):
        return "time"
    refers = any(column.name in foreign.columns for foreign in table.foreign_keys)
    if naming.is_id(column.name) or (column.numeric and (refers or key == (column.name,))):
        return "key"
    is_label = not _NOT_QUANTITIES.isdisjoint(name[-1:]) or spoken(name) in _NUMBERED_THINGS
    is_quantity = column.numeric and not (is_label and column.type == "integer")
    return "measure" if is_quantity else "dimension"


def _category_values(column: ColumnProfile, is_lookup_label: bool) -> tuple[str, ...]:
    """Values that never repeat are somebody's rows, not categories."""
    repeats = column.distinct < column.filled or is_lookup_label
    if column.texts is None or not repeats or not 0 < column.distinct <= MAX_CATEGORY_VALUES:
        return ()
    if pc.max(pc.utf8_length(column.texts)).as_py() > _MAX_LABEL_CHARACTERS:
        return ()
    return tuple(sorted(column.texts.to_pylist()))


def _truth(column: ColumnProfile) -> str | None:
    """The value that means yes, in a column that holds only yes and no."""
    if column.type == "boolean":
        return "TRUE"
    if column.numeric and (column.low, column.high, column.distinct) == (0, 1, 2):
        return "1"
    if column.texts is not None and column.distinct in (2, 3):
        *noes, yes = sorted(column.texts.to_pylist(), key=lambda value: value.lower() in _YES)
        # A third value may say why not: "No phone service".
        are_noes = all(no.lower() in _NO or no.lower().startswith("no ") for no in noes)
        return literal(yes) if yes.lower() in _YES and are_noes else None
    return None


def _draft_flag(draft: Draft, column: ColumnProfile, truth: str, sample: str) -> None:
    """`is_active` also gives the filter "active"."""
    name = spoken(tuple(word for word in readable(column.name) if word not in _FLAG_WORDS))
    if name:
        source = column_id(draft.binding, column.name)
        term, sql = f"{source}/flag", f"{quoted(column.name)} = {truth}"
        names = [name, column.name]
        draft.term(term, "filter", names, sql=sql, columns=(column.name,), value_type="boolean")
        draft.relation("derivation", term, source)
        claim = f"{draft.table.name}.{column.name} holds only yes and no"
        draft.evidence(term, claim, f"SELECT COUNT(DISTINCT v) FROM {sample}", [column.distinct])


def _draft_roll_ups(draft: Draft) -> None:
    table = draft.table
    texts = {readable(n): n for n, column in table.profile.columns.items() if column.type == "text"}
    for levels in _ROLL_UPS:
        present = [texts[level,] for level in levels if (level,) in texts]
        for part, whole in pairwise(present):
            sql = (
                f"SELECT COUNT(*) FROM (SELECT 1 FROM {quoted(table.name)} "
                f"GROUP BY {quoted(part)} HAVING COUNT(DISTINCT {quoted(whole)}) > 1)"
            )
            if table.profile.complete and probe(sql, [table]) == (0,):
                source, target = (column_id(draft.binding, name) for name in (part, whole))
                relation = draft.relation("hierarchy", source, target)
                draft.evidence(source, f"each {part} has one {whole}", sql, (0,), relation)

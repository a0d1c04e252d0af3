"""Keys: which columns tell a table's rows apart."""

from evo_jupyter.builder.naming import (
    CODE_WORDS,
    ID_WORDS,
    entity_words,
    initialled_id,
    is_id,
    without_id,
)
from kernel_tools.abbreviations import readable
from kernel_tools.sources.base import Table, once_per_table
from kernel_tools.sql.uniqueness import needs_a_vast_scan, uniqueness
from kernel_tools.words import Words, singulars


def row_key(table: Table) -> tuple[str, ...]:
    """The declared key, or the column that is named like one, if the data bears it out."""
    for columns in _named_like_keys(table):
        if not needs_a_vast_scan(table, columns):
            proof = uniqueness(table, columns)
            if proof and proof.filled == table.profile.rows:
                return columns
    return ()


def likely_key(table: Table) -> tuple[str, ...]:
    """For a vast table, also one that only its sample bears out."""
    unproven = (key for key in _named_like_keys(table) if needs_a_vast_scan(table, key))
    return row_key(table) or next(unproven, ())


@once_per_table
def _named_like_keys(table: Table) -> list[tuple[str, ...]]:
    entity = entity_words(table)
    own = [(name,) for name in table.columns if _is_own_id(entity, name)]
    first = [(name,) for name in table.columns[:1] if _may_be_key(name)]
    return list(filter(None, [table.primary_key, *own, *first]))


def _is_own_id(entity: Words, column: str) -> bool:
    if column.lower() == initialled_id(entity):
        return True
    parts = singulars(readable(column))
    thing = without_id(parts)
    if not thing:
        return bool(ID_WORDS.intersection(parts))
    return _may_be_key(column) and thing == singulars(entity)[-len(thing) :]


def _may_be_key(column: str) -> bool:
    return is_id(column) or bool(CODE_WORDS.intersection(readable(column)[-1:]))

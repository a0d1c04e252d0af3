"""Which tables a question needs, judged from its mentions and the proven joins."""

from collections import Counter
from collections.abc import Sequence

from sqlglot import exp

from kernel_tools.tools.mentions import Mention, Sense
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import is_definition, parsed


def named_tables(box: Toolbox, mentions: Sequence[Mention]) -> list[str]:
    """A word that many tables share adds none if a table already chosen accounts for it."""
    most = box.ontology.tool("briefing").limits["meanings"]
    holders = [list(dict.fromkeys(s.mapping.table for s in m.senses)) for m in mentions]
    support = Counter(table for tables in holders for table in tables)
    chosen = [
        table
        for mention in mentions
        for sense in [s for s in mention.senses if _settles_its_table(s)][:most]
        for table in _tables_of(sense)
    ]
    for tables in sorted(holders, key=len):
        if not set(tables) & set(chosen):
            near = {end for join in box.joins_of(*chosen) for end in (join.table, join.to_table)}
            chosen += sorted(tables, key=lambda t: (-support[t], t not in near))[:most]
    return [table for table in dict.fromkeys(chosen) if table in box.by_name]


def with_connecting(box: Toolbox, tables: Sequence[str]) -> list[str]:
    """Each table, followed by those on its shortest ways to the ones before it."""
    found: list[str] = []
    for table in tables:
        paths = [path for other in found for path in box.ontology.join_paths(table, other)]
        shortest = [path for path in paths if len(path) == min(map(len, paths))]
        joins = [relation.join for path in shortest[:2] for relation in path if relation.join]
        ends = (end for join in joins for end in (join.table, join.to_table))
        found = [name for name in dict.fromkeys([*found, table, *ends]) if name in box.by_name]
    return found


def _settles_its_table(sense: Sense) -> bool:
    return sense.term.kind == "entity" or is_definition(sense.term)


def _tables_of(sense: Sense) -> list[str]:
    columns = parsed(sense.mapping.sql).find_all(exp.Column) if sense.mapping.sql else ()
    return [sense.mapping.table, *(column.table for column in columns if column.table)]

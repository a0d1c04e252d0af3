"""A model may not pick between `raw`, `df` and `df_clean` on the analyst's behalf."""

from evo_jupyter.builder.join_candidates import are_copies
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import Query
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words, singulars


def unchosen_twins(box: Toolbox, question: str, query: Query) -> list[str]:
    """A table of the query and its copies in other sources, if the question names none of them."""
    asked = set(singulars(name_words(question)))

    def is_named(table: Table) -> bool:
        return asked.issuperset(singulars(name_words(table.name)))

    for table, columns in query.reads.items():
        twins = [
            other
            for other in box.tables
            if other.source is not table.source
            and other not in query.reads
            and are_copies(table, other)
            and all(map(other.column_named, columns))
        ]
        if twins and not is_named(table):
            return sorted(each.name for each in (table, *twins))
    return []

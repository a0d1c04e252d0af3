"""What a model is told of the answer that a follow-up leans on, and how it reads that result."""

from dataclasses import dataclass
from hashlib import sha256

import sqlglot
from sqlglot import exp

from evo_jupyter.answer import Answer
from evo_jupyter.dialogue.chain import ARROW, unchained
from evo_jupyter.replay.literals import unasked_literals
from kernel_tools.errors import QueryError
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import Query, prepare
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.exposure import Exposure
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.preview import build_tables_of
from kernel_tools.tools.toolbox import Toolbox

RESULT = "earlier_result"
_FOLLOW_UP = (
    f"The question is a conversation: each part after{ARROW}follows the one before. "
    "Answer the last part, and keep whatever it does not change. "
    "Let the title in `text` name all that now applies: measure, groups, filters and period."
)
_MAX_SQL_CHARACTERS = 2000
_MAX_NAMES_CHARACTERS = 500


@dataclass(frozen=True)
class Earlier:
    sql: str | None
    """In its source's dialect. None if this kernel has not run it."""
    answer: Answer | None = None
    """Set when the follow-up is about its rows."""

    @property
    def digest(self) -> str:
        return sha256(self.sql.encode()).hexdigest()[:8] if self.sql else ""

    def told(self, box: Toolbox, question: str) -> str:
        """It holds no rows."""
        lines, query = [_FOLLOW_UP], self._query(box)
        if query and self.sql and len(self.sql) <= _MAX_SQL_CHARACTERS:
            is_private = Exposure(box.ontology, query).reads_private
            if not (is_private and unasked_literals(query, question, [])):
                lines.append(f"The earlier query: {clipped(' '.join(self.sql.split()), 4000)}")
        if query and self.answer and self.answer.df is not None:
            names = [quoted(name) for name in self.answer.df.columns if name in query.sql]
            listed = fitting(names, _MAX_NAMES_CHARACTERS, ", ")
            lines.append(f"Its result is the table {RESULT}({listed}), which you may select from.")
        return "\n".join(lines)

    def completed(self, sql: str, box: Toolbox) -> str:
        """With the earlier query written out, so that it is checked and can run by itself."""
        query = self._query(box) if RESULT in sql.lower() else None
        if query is None or self.sql is None:
            return sql
        dialect = query.engine.dialect
        tree = parse_query(sql, dialect)
        if any(cte.alias.lower() == RESULT for cte in tree.find_all(exp.CTE)):
            return sql
        tree = tree.with_(RESULT, as_=sqlglot.parse_one(self.sql, dialect))
        *own, added = tree.ctes
        tree.args["with_"].set("expressions", [added, *own])
        return tree.sql(dialect)

    def _query(self, box: Toolbox) -> Query | None:
        try:
            query = prepare(self.sql, box.tables) if self.sql else None
        except QueryError:
            return None
        if query:
            build_tables_of(box, query)
        return query


def still_asked(box: Toolbox, question: str) -> str:
    """A chain from the last link that names a measure. "Cost → and profit?" is not about cost."""
    head, last = unchained(question)
    senses = (s for mention in find_mentions(box, last) for s in mention.senses) if head else ()
    if not head or any(not s.values and s.term.kind in ("measure", "metric") for s in senses):
        return last
    return f"{still_asked(box, head)} {last}"

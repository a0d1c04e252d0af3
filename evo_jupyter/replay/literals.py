"""The constants of a query that neither the question nor its terms account for."""

from collections.abc import Sequence

from sqlglot import exp

from kernel_tools.sql.query import Query
from kernel_tools.tools.mentions import Mention
from kernel_tools.words import words


def unasked_literals(query: Query, question: str, mentions: Sequence[Mention]) -> list[exp.Literal]:
    """The model took them from somewhere else: the calendar, a look-up, or its own head."""
    senses = [sense for mention in mentions for sense in mention.senses]
    given = [question, *(text for s in senses for text in (s.mapping.sql, *s.values))]
    phrases = [_phrase(text) for text in given]
    return [
        literal
        for literal in query.tree.find_all(exp.Literal)
        if words(literal.name)
        and not isinstance(literal.parent, exp.Limit | exp.Group | exp.Ordered | exp.Round)
        and not any(_phrase(literal.name) in phrase for phrase in phrases)
    ]


def _phrase(text: str) -> str:
    return f" {' '.join(words(text))} "

"""Makes a query tool of a taught query, with a blank for each value that the question gives."""

import re

from sqlglot import exp

from evo_jupyter.evolution.edits.tool import AddQueryTool, Blank
from evo_jupyter.evolution.induction.reading import TaughtQuery
from evo_jupyter.evolution.templates import number_at, telling_words
from kernel_tools.words import name_words, words

_WORDS_IN_NAME = 5


def query_tool(taught: TaughtQuery) -> AddQueryTool | None:
    """With no blank it would be a stored answer, and one about "last month" would go stale."""
    entry, question = taught.case.entry, taught.case.question
    if not (entry.sql and entry.can_answer) or entry.today or re.search("[{}]", question):
        return None
    blanks: dict[tuple[int, int], Blank] = {}
    literals = list(taught.query.tree.find_all(exp.Literal))
    for literal in literals:
        spans = _spans(literal, taught)
        # The 1 of "top 1" and that of `paid = 1` are not one blank.
        is_one_value = literal.is_string or sum(each == literal for each in literals) == 1
        if len(spans) == 1 and is_one_value and not any(_overlap(spans[0], s) for s in blanks):
            name = _name(literal, {blank.name for blank in blanks.values()})
            blanks[spans[0]] = Blank(name=name, example=literal.name)
    if not blanks:
        return None
    for (start, end), blank in sorted(blanks.items(), reverse=True):
        question = f"{question[:start]}{{{blank.name}}}{question[end:]}"
    said = [word for word in telling_words(re.sub(r"\{\w+\}", "", question)) if word.isascii()]
    name = re.sub(r"^[^a-z]+|[^a-z0-9_]", "", "_".join(said[:_WORDS_IN_NAME]))[:40]
    return AddQueryTool(
        name=f"{name}_query".lstrip("_"),
        question=question,
        sql=entry.sql,
        blanks=[*blanks.values()],
    )


def _spans(literal: exp.Literal, taught: TaughtQuery) -> list[tuple[int, int]]:
    """Where the question has it, in characters."""
    sentence, tokens = taught.sentence, taught.sentence.tokens
    if literal.is_number:
        at = [i for i in range(len(tokens)) if number_at(sentence, i) == float(literal.name)]
        return [(tokens[i].start, tokens[i].end) for i in at]
    if not isinstance(literal.parent, exp.EQ | exp.NEQ | exp.In):
        return []
    return [
        (tokens[a].start, tokens[b].end)
        for a in range(len(tokens))
        for b in range(a, len(tokens))
        if "mark" not in (tokens[a].kind, tokens[b].kind)
        and words(sentence.text(a, b + 1)) == words(literal.name)
    ]


def _overlap(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def _name(literal: exp.Literal, taken: set[str]) -> str:
    compared = literal.find_ancestor(exp.Predicate)
    column = compared.find(exp.Column) if compared else None
    base = re.sub(r"[^a-z0-9_]", "", "_".join(name_words(column.name)))[:30] if column else ""
    base = f"the_{base or 'number'}"
    return next(
        name for n in range(1, 99) if (name := f"{base}_{n}" if n > 1 else base) not in taken
    )

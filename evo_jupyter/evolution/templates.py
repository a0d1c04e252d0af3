"""Finds the query tool whose question is being asked, and what fills its blanks."""

import re
from collections.abc import Sequence

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.tokens import Sentence, tokenize
from kernel_tools.ontology.tool_layer import Parameter, QueryTool
from kernel_tools.sources.values import values_of
from kernel_tools.tools.query_tools import Argument, query_tools
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import singular, word_set, words

_IDLE = word_set("the a an please me us what which show list give find tell is are do does ? . ,")
"""Words that two wordings of one question may differ in."""
_LONGEST_VALUE = 12
_PLAIN_NUMBER = re.compile(r"-?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")

Arguments = dict[str, Argument]


def tool_asked_for(question: str, box: Toolbox) -> tuple[QueryTool, Arguments] | None:
    for spec in reversed(query_tools(box)):
        pattern = _pattern(spec)
        if (arguments := _filled(pattern, tokenize(question), 0, box)) is not None:
            return spec, arguments
    return None


def fixed_words(spec: QueryTool) -> list[str]:
    return [part for part in _pattern(spec) if isinstance(part, str)]


def telling_words(text: str) -> list[str]:
    return [singular(token.word) for token in tokenize(text).tokens if token.word not in _IDLE]


def number_at(sentence: Sentence, at: int) -> float | None:
    word = sentence.word(at)
    if _PLAIN_NUMBER.fullmatch(word):
        return float(word.replace(",", ""))
    return lexicon.NUMBER_WORDS.get(word)


def _pattern(spec: QueryTool) -> list[str | Parameter]:
    blanks = {each.name: each for each in spec.parameters}
    pattern: list[str | Parameter] = []
    for at, piece in enumerate(re.split(r"\{(\w+)\}", spec.description)):
        pattern += [blanks[piece]] if at % 2 else telling_words(piece)
    return pattern


def _filled(
    pattern: Sequence[str | Parameter], sentence: Sentence, at: int, box: Toolbox
) -> Arguments | None:
    """Every word of the question must be accounted for, and in order."""
    if at == len(sentence.tokens):
        return None if pattern else {}
    first = pattern[0] if pattern else None
    if isinstance(first, Parameter):
        for end in range(min(at + _LONGEST_VALUE, len(sentence.tokens)), at, -1):
            value = _argument(first, sentence, at, end, box)
            rest = None if value is None else _filled(pattern[1:], sentence, end, box)
            if value is not None and rest is not None:
                return {first.name: value, **rest}
    elif first == singular(sentence.tokens[at].word):
        return _filled(pattern[1:], sentence, at + 1, box)
    return _filled(pattern, sentence, at + 1, box) if sentence.word(at) in _IDLE else None


def _argument(
    blank: Parameter, sentence: Sentence, start: int, end: int, box: Toolbox
) -> Argument | None:
    if blank.kind == "number":
        return number_at(sentence, start) if end == start + 1 else None
    if not blank.column or sentence.tokens[end - 1].kind == "mark":
        return None
    table, text = box.by_name[blank.table], sentence.text(start, end)
    index = values_of(table)
    index.look_beyond_sample(table, [text])
    matches = [m for m in index.find(words(text)) if m.column == blank.column and m.exact]
    # With several stored spellings, one literal would miss rows.
    return matches[0].values[0] if matches and len(matches[0].values) == 1 else None

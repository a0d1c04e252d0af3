"""Links words that only a column's description has: "traffic" for `ADT`."""

import re
from collections.abc import Iterator
from itertools import takewhile

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Ref
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.words import Words, singular, stem, word_set

_WHOLE, _PARTLY = 1.7, 2.3
_LONGEST = 8
_FIRST_SENTENCE = re.compile(r"[.;:(,]\s|\(")
_ENDS_THE_NOUN = word_set(
    "in at on for from by to with that which who whose when where per during as is was has if"
    " whether used"
)
_SAYS_NOTHING = lexicon.UNSAID | {"identifier", "unique", "letter", "indicator"}


def link_described(sentence: Sentence, unknown: set[int], tables: Tables) -> Iterator[Item]:
    """A stretch must hold an unknown word, the description's main noun, and nothing else."""
    for ref in tables.all_fields:
        described = words_of(_FIRST_SENTENCE.split(tables.description(ref))[0])
        roots = set(map(stem, described))
        for at in (at for at in unknown if stem(sentence.word(at)) in roots):
            if ref.kind == "time" and sentence.word(at).endswith("ed"):
                verb = Item("field", at, at + 1, _PARTLY, value=ref, term=tables.term_of(ref))
                yield verb.marked(Mark.VERBAL)
            elif not tables.is_reference(ref):
                yield from _around(at, sentence, ref, described, tables)


def _around(
    at: int, sentence: Sentence, ref: Ref, described: Words, tables: Tables
) -> Iterator[Item]:
    own = tables.words_for(ref.place.table)
    noun = [*takewhile(lambda word: word not in _ENDS_THE_NOUN, described)]
    noun = noun[:-1] if len(noun) > 1 and noun[-1].endswith("ed") else noun
    head = next((w for w in reversed(noun) if w not in _SAYS_NOTHING and w not in own), None)
    for start in range(max(0, at - _LONGEST // 2), at + 1):
        for end in range(at + 1, min(at + _LONGEST // 2, len(sentence.tokens)) + 1):
            ends = {sentence.word(start), sentence.word(end - 1)}
            said = set(words_of(sentence.text(start, end)))
            is_a_name = all(map(str.isalpha, ends)) and not ends & {*_ENDS_THE_NOUN, "the", "of"}
            if is_a_name and head in said and said <= set(described):
                cost = _WHOLE if said >= set(noun) - _SAYS_NOTHING - own else _PARTLY
                field = Item("field", start, end, cost, value=ref, term=tables.term_of(ref))
                last = sentence.word(end - 1)
                yield field.marked(Mark.PLURAL, singular(last) != last)

"""Links part of a name to the one stored value that it fits: "Zenith" for Zenith Works."""

from collections.abc import Iterator
from itertools import groupby

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.places import STATES, countries_of
from evo_jupyter.planner.plan import Ref
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.sources.values import values_of
from kernel_tools.words import Words, word_set, words

_COST = 1.7
_MAX_LABELS = 1000
_LONGEST_NAME = 6
_SHORTEST_WORD = 3
_TITLES = word_set("dr mr mrs ms prof")


def link_short_names(sentence: Sentence, unknown: set[int], tables: Tables) -> Iterator[Item]:
    for start, end in _names_typed(sentence, unknown):
        said = words(sentence.text(start, end))
        fits = [
            (ref, value) for ref in tables.all_fields for value in _values_with(said, ref, tables)
        ]
        if len({words(value) for _, value in fits}) != 1:
            continue
        for ref in dict.fromkeys(ref for ref, _ in fits):
            spellings = sorted(value for each, value in fits if each == ref)
            if _is_short_for(said, words(spellings[0]), ref, tables):
                test, term = predicates.equals(ref, spellings), tables.term_of(ref)
                name = Item("condition", start, end, _COST, condition=test, term=term)
                yield name.marked(Mark.LABEL, ref in tables.labels(ref.place))


def _names_typed(sentence: Sentence, unknown: set[int]) -> Iterator[tuple[int, int]]:
    """In capitals, since any everyday word begins some name. Florida is not Florida Power."""
    capitals = [
        token.text[:1].isupper() and not sentence.opens_sentence(at)
        for at, token in enumerate(sentence.tokens)
    ]
    start = 0
    for is_a_name, run in groupby(capitals):
        end = start + len(list(run))
        is_title = sentence.word(end - 1) in _TITLES
        # The full stop of "Dr. Lee" opens no sentence.
        stop = end + 2 * (is_title and sentence.word(end) == "." and end + 1 < len(capitals))
        text = sentence.text(start, stop).lower() if is_a_name else ""
        is_place = text in STATES or any(countries_of(text))
        if (
            len(text) >= _SHORTEST_WORD
            and not is_place
            and unknown.intersection(range(start, stop))
        ):
            yield start, stop
        start = end


def _values_with(said: Words, ref: Ref, tables: Tables) -> list[str]:
    profile, table = tables.profile(ref), tables.box.by_name[ref.place.table]
    if not (ref.column and profile) or profile.distinct > _MAX_LABELS or table.profile.is_vast:
        return []
    index = values_of(table)
    held = index.of_column(ref.column) if index.shares_a_word_with(said) else ()
    return [value for value in held if set(said) <= set(words(value))]


def _is_short_for(said: Words, name: Words, ref: Ref, tables: Tables) -> bool:
    """A firm goes by its first words, and a person by their last too. York is not York Beach."""
    is_numbered = any(map(str.isdigit, name))
    if (
        len(name) > _LONGEST_NAME
        or is_numbered
        or lexicon.QUALITIES["location"] & {*words_of(ref.name)}
    ):
        return False
    is_person = tables.is_person(ref.place) and ref in tables.labels(ref.place)
    is_surname = is_person and said in (name[-1:], (name[0], name[-1]))
    return is_surname or name[: len(said)] == said

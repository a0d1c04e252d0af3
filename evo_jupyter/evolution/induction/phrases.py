"""The stretches of a taught question that may need a meaning, and the ways to cut them up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from evo_jupyter.evolution.idioms import roots
from evo_jupyter.evolution.induction.reading import TaughtQuery
from evo_jupyter.evolution.reach import stems
from evo_jupyter.planner import lexicon
from evo_jupyter.planner.periods import periods_at
from kernel_tools.ontology.search import forms
from kernel_tools.words import stem

_NOUN_LIKE = frozenset({"grain", "everything", "rows"})
"""Tags of words that the planner knows, and that may yet be meant as a column's name."""
_MAX_STRETCHES = 4
_MAX_WORDS = 4


@dataclass(frozen=True)
class Cut:
    """One way to take a stretch: as no phrase, as one or as two."""

    phrases: tuple[str, ...]
    cost: float
    is_unplaced: bool = True


def stretches(taught: TaughtQuery, unplaced: Sequence[str]) -> list[list[Cut]]:
    """From left to right. There are none if there are too many to tell apart."""
    sentence, loose = taught.sentence, _loose_words(taught)
    gaps = [gap for phrase in unplaced if (gap := _find(phrase, taught))]
    near = {at for gap in gaps for at in range(gap.start - 1, gap.stop + 1)}
    found = {gap.start: list(_cuts(gap, loose, taught)) for gap in gaps}
    for at in sorted(loose - near):
        word = sentence.text(at, at + 1)
        found[at] = [Cut((), 0, False), Cut((word,), 0.6, False)]
    distinct = {roots(cuts[-1].phrases[0]): cuts for _, cuts in sorted(found.items(), reverse=True)}
    too_many = len(gaps) > _MAX_STRETCHES or any(len(gap) > _MAX_WORDS for gap in gaps)
    return [] if too_many else list(reversed(distinct.values()))


def _cuts(gap: range, loose: set[int], taught: TaughtQuery) -> Iterator[Cut]:
    sentence, start, stop = taught.sentence, gap.start, gap.stop
    text = sentence.text
    if sentence.word(start - 1) == "of" and start > 1 and sentence.word(start - 2).isalpha():
        # "The number of seats" may be a column, if the query counts nothing.
        entries = lexicon.KEYWORDS.get((sentence.word(start - 2), "of"), ())
        if any(entry.tag == "count" for entry in entries):
            yield Cut((text(start - 2, stop),), 1.2 if taught.query.tree.find(exp.Count) else -0.2)
        elif start - 2 in loose:
            yield Cut((text(start - 2, stop),), 0.7)
    # A known word beside it may be part of the phrase, as in "job title" for `rank`.
    if start - 1 in loose:
        yield Cut((text(start - 1, stop),), -0.1)
    if stop in loose:
        yield Cut((text(start, stop + 1),), -0.1)
    for middle in gap[1:]:
        yield Cut((text(start, middle), text(middle, stop)), 0.5)
    yield Cut((text(start, stop),), 0)


def _find(phrase: str, taught: TaughtQuery) -> range | None:
    sentence, count = taught.sentence, len(taught.sentence.tokens)
    spans = (range(a, b) for a in range(count) for b in range(a + 1, count + 1))
    return next((span for span in spans if sentence.text(span.start, span.stop) == phrase), None)


def _loose_words(taught: TaughtQuery) -> set[int]:
    """Words that neither the query's names and values nor the planner's grammar account for."""
    sentence = taught.sentence
    names = (word for each in taught.elements for name in forms(each.term) for word in name)
    known = set(map(stem, names)) | stems(
        *(n.name for n in taught.query.tree.find_all(exp.Literal))
    )
    said = [sentence.word(at) for at in range(len(sentence.tokens))]
    loose = {at for at, word in enumerate(said) if word.isalpha() and not stems(word) & known}
    for start in range(len(said)):
        for end in range(start + 1, min(start + lexicon.LONGEST_KEYWORD, len(said)) + 1):
            entries = lexicon.KEYWORDS.get(tuple(said[start:end]), ())
            if any(entry.tag not in _NOUN_LIKE for entry in entries):
                loose -= {*range(start, end)}
        for end, _ in periods_at(sentence, start, taught.case.today):
            loose -= {*range(start, end)}
    return loose - {at for at, word in enumerate(said) if word in lexicon.NUMBER_WORDS}

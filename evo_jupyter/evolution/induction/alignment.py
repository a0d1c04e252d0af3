"""Pairs a question's unknown phrases with what its query leaves unexplained."""

import heapq
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from evo_jupyter.evolution.induction.meanings import Meaning
from evo_jupyter.evolution.induction.phrases import Cut

_BEAM = 40
_NEEDLESS, _OUT_OF_ORDER, _VERB_AS_NAME = 1.0, 0.3, 1.2
_VERB = re.compile(r"[a-z]{3,}(ed|ing)")


@dataclass(frozen=True)
class Alignment:
    cost: float = 0.0
    pairs: tuple[tuple[str, Meaning], ...] = ()
    explained: frozenset[str] = frozenset()

    def with_pair(self, phrase: str, meaning: Meaning, needs: Mapping[str, float]) -> "Alignment":
        # One word may explain many things, as a table's name does the columns that carry it.
        worth = sorted(needs.get(need, 0) for need in meaning.explains - self.explained)
        gain = sum(worth[-1:]) + 0.3 * sum(worth[:-1])
        cost = self.cost + meaning.cost - gain + _NEEDLESS * (not gain and not meaning.is_idiom)
        cost += _VERB_AS_NAME * (meaning.order is not None and _VERB.fullmatch(phrase) is not None)
        # A grader takes columns in any order, so only their order tells two phrases apart.
        earlier = (other.order for _, other in self.pairs if other.order is not None)
        cost += _OUT_OF_ORDER * (
            meaning.order is not None and meaning.order < max(earlier, default=0)
        )
        return Alignment(cost, (*self.pairs, (phrase, meaning)), self.explained | meaning.explains)


def alignments(
    stretches: Sequence[Sequence[Cut]], meanings: Sequence[Meaning], needs: Mapping[str, float]
) -> list[Alignment]:
    """The likeliest first."""
    beam = [Alignment()]
    for cuts in stretches:
        grown = (new for old in beam for cut in cuts for new in _grown(old, cut, meanings, needs))
        beam = heapq.nsmallest(_BEAM, grown, key=lambda alignment: alignment.cost)
    return [alignment for alignment in beam if alignment.pairs]


def _grown(
    old: Alignment, cut: Cut, meanings: Sequence[Meaning], needs: Mapping[str, float]
) -> Iterator[Alignment]:
    grown = [Alignment(old.cost + cut.cost, old.pairs, old.explained)]
    fitting = [meaning for meaning in meanings if cut.is_unplaced or not meaning.is_idiom]
    for phrase in cut.phrases:
        grown = [each.with_pair(phrase, meaning, needs) for each in grown for meaning in fitting]
    yield from grown

"""Compares parent and candidate under a sampled model, repeating the questions that differ.

If a patch does nothing, either side is as likely to win any pair of runs. So a gambler who bets
on the candidate, with stakes chosen from earlier runs alone, multiplies their money by 20 at most
one time in 20, whichever questions they repeat and whenever they stop (Ville's inequality).
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from evo_jupyter.evolution.gate.exact import Play
from evo_jupyter.evolution.gate.ruling import Findings, Scored, accuracy_change, turns_change

MAX_RUNS = 12
_BEYOND_NOISE = 20
_FIRST_STAKE, _MAX_STAKE = 0.15, 0.9
# How much likelier a win, a tie and a loss are on a question that has really changed than on the
# noisiest one that has not.
_WIN, _TIE, _LOSS = 3.0, 0.5, 0.1
_LIKELY = 9
_PROVEN = 500
"""High, since every question of the key gets a chance to look broken."""


@dataclass
class _Tally:
    wins: int = 0
    ties: int = 0
    losses: int = 0

    def add(self, change: int) -> None:
        self.wins += change > 0
        self.ties += change == 0
        self.losses += change < 0

    @property
    def better(self) -> float:
        return _WIN**self.wins * _TIE**self.ties * _LOSS**self.losses

    @property
    def worse(self) -> float:
        return _WIN**self.losses * _TIE**self.ties * _LOSS**self.wins

    @property
    def stake(self) -> float:
        if not self.wins + self.ties + self.losses:
            return _FIRST_STAKE
        return _MAX_STAKE * max(self.wins - self.losses, 0) / (self.wins + self.losses + 0.5)


@dataclass
class _Question:
    text: str
    is_source: bool
    runs: int = 0
    parent_passes: int = 0
    accuracy: _Tally = field(default_factory=_Tally)
    turns: _Tally = field(default_factory=_Tally)

    def add(self, parent: Scored, candidate: Scored) -> float:
        """Returns what the gambler's money is multiplied by."""
        right, quick = accuracy_change(parent, candidate), turns_change(parent, candidate)
        payout = 1 + (self.accuracy.stake * right if right else self.turns.stake * quick)
        self.accuracy.add(right)
        self.turns.add(quick)
        self.runs += 1
        self.parent_passes += parent.outcome.passes
        return 1 if self.is_source else payout

    @property
    def may_be_worse(self) -> bool:
        return 1 < self.accuracy.worse < _PROVEN or 1 < self.turns.worse < _LIKELY

    @property
    def may_be_better(self) -> bool:
        return not self.is_source and max(self.accuracy.better, self.turns.better) > 1


def compare_sampled(
    questions: Sequence[str], sources: Collection[str], play: Play, margin: int
) -> Findings:
    every = [_Question(text, text in sources) for text in questions]
    money, best = 1.0, 1.0
    to_run = every
    for run in range(MAX_RUNS):
        for question in to_run:
            money *= question.add(*play(question.text, run))
            best = max(best, money)
        found = _findings(every, beyond_noise=best >= _BEYOND_NOISE)
        needs_more = found.ruling(margin)[0] != "accepted"
        to_run = [q for q in to_run if q.may_be_worse or (needs_more and q.may_be_better)]
        if found.broken or not to_run:
            break
    # A loss that was neither proven nor cleared leaves the patch to the user.
    found.beyond_noise &= not any(q.accuracy.worse >= _LIKELY * _WIN for q in to_run)
    return found


def _findings(every: Sequence[_Question], beyond_noise: bool) -> Findings:
    judges = [q for q in every if not q.is_source]
    lost = [q for q in every if q.accuracy.worse >= _PROVEN]
    return Findings(
        judged=len(judges),
        fixed=[q.text for q in judges if q.accuracy.better >= _LIKELY],
        broken=[q.text for q in lost if q.parent_passes],
        guessed=[q.text for q in lost if not q.parent_passes],
        quicker=[q.text for q in judges if q.turns.better >= _LIKELY],
        slower=[q.text for q in every if q.turns.worse >= _LIKELY],
        helps_its_source=any(
            max(q.accuracy.better, q.turns.better) > 1 for q in every if q.is_source
        ),
        beyond_noise=beyond_noise,
    )

"""How often the gate accepts a patch, under a simulated noisy backbone.

uv run python benchmarks/gate.py [--patches 2000]

Each of 30 questions is right with probability 0.7, but for those that the patch changes.
"""

import argparse
import random
from collections import Counter
from dataclasses import dataclass

from evo_jupyter.evolution.gate.sampled import compare_sampled
from evo_jupyter.evolution.grading.verdict import Outcome

QUESTIONS, USUAL = 30, 0.7

Chances = tuple[float, float]
"""Of a right answer, under the parent and under the candidate."""

PATCHES: dict[str, list[Chances]] = {
    "does nothing": [],
    "fixes six, from 0 to 1": [(0, 1)] * 6,
    "fixes six, from 0.1 to 0.9": [(0.1, 0.9)] * 6,
    "fixes six, from 0 to 0.7": [(0, USUAL)] * 6,
    "steadies six, from 0.7 to 1": [(USUAL, 1)] * 6,
    "fixes one, from 0 to 1": [(0, 1)],
    "fixes six and breaks one": [(0, 1)] * 6 + [(1, 0)],
}


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    turns: int = 1


@dataclass(frozen=True)
class Rates:
    accepted: float
    by_higher_mean: float
    """Under the rule of the paper's code: one run of each, and a strictly higher mean."""
    runs: float
    share_of_rerunning: float
    """Against running all the questions as often as the most repeated one."""


def simulate(changed: list[Chances], patches: int, seed: int = 0) -> Rates:
    chance = random.Random(seed)
    accepted = by_mean = runs = of_everything = 0
    repeats: Counter[str] = Counter()
    chances = [*changed, *[(USUAL, USUAL)] * (QUESTIONS - len(changed))]
    questions = [str(number) for number in range(QUESTIONS)]

    def sample(of_right: float) -> Run:
        return Run(Outcome.RIGHT if chance.random() < of_right else Outcome.WRONG)

    def play(question: str, _: int) -> tuple[Run, Run]:
        repeats[question] += 1
        parent, candidate = chances[int(question)]
        return sample(parent), sample(candidate)

    for _ in range(patches):
        pairs = [play(question, 0) for question in questions]
        by_mean += sum(new.outcome.passes - old.outcome.passes for old, new in pairs) > 0
        repeats.clear()
        chance.shuffle(questions)
        accepted += compare_sampled(questions, (), play, margin=1).ruling(1)[0] == "accepted"
        runs += 2 * repeats.total()
        of_everything += 2 * QUESTIONS * max(repeats.values())
    return Rates(accepted / patches, by_mean / patches, runs / patches, runs / of_everything)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--patches", type=int, default=2000, help="how many of each kind")
    patches = parser.parse_args().patches
    print(f"{'The patch':<30}{'accepted':>10}{'higher mean':>13}{'runs':>6}{'of re-running':>15}")
    for name, changed in PATCHES.items():
        rates = simulate(changed, patches)
        print(
            f"{name:<30}{rates.accepted:>10.1%}{rates.by_higher_mean:>13.1%}"
            f"{rates.runs:>6.0f}{rates.share_of_rerunning:>15.0%}"
        )


if __name__ == "__main__":
    main()

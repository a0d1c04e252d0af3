"""What evolution gains on questions that it never saw, by the protocol of the EvoOntology paper.

uv run python benchmarks/evolution.py synonyms.jsonl [--part held-out] [--ablations] [--model NAME]

Each database's questions are dealt into two folds, with the paraphrases of a query together. One
fold is taught: patches are derived from 70% of it, and the other 30% only judges them. The
ontology is then frozen and graded on the other fold, and the folds are swapped.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

import ablation
import controls
from accuracy import Question, expected_results, read_questions, why_left_out

from evo_jupyter import Evo
from evo_jupyter.answer import Answer, Usage
from evo_jupyter.evolution.grading.expected import Expected
from evo_jupyter.evolution.grading.verdict import Outcome, grade
from evo_jupyter.evolution.key.entries import Entry, Key
from evo_jupyter.evolution.loop import Evolution
from kernel_tools.errors import EvoError

DERIVING_SHARE = 0.7
LOOPS: dict[str, type[Evolution]] = {
    "no gate": ablation.NoGate,
    "no attribution": ablation.NoAttribution,
    **{f"{layer} layer only": ablation.only(layer) for layer in ablation.LAYERS},
}


@dataclass(frozen=True)
class Item:
    question: Question
    golds: list[Expected | None]


@dataclass
class Tally:
    outcomes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    patches: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By layer and decision."""
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        for name, counts in other.outcomes.items():
            self.outcomes[name] += counts
        self.patches += other.patches
        self.notes += other.notes


def by_query(items: Sequence[Item], seed: str) -> list[list[Item]]:
    """Paraphrases together, in a seeded order."""
    groups: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        sql = item.question.gold_sql or item.question.question
        groups["".join(sql.lower().replace('"', "'").split()).rstrip(";")].append(item)
    dealt = [groups[sql] for sql in sorted(groups)]
    random.Random(seed).shuffle(dealt)
    return dealt


class Database:
    def __init__(self, questions: list[Question], options: argparse.Namespace) -> None:
        self._options, self._name, self.tally = options, questions[0].db, Tally()
        with self._evo() as evo:
            items = [Item(question, expected_results(evo, question)) for question in questions]
            kept = [item for item in items if not why_left_out(evo, item.question, item.golds)]
        self.tally.outcomes["left out"]["questions"] = len(items) - len(kept)
        groups = by_query(kept, f"{options.seed} {self._name}")
        self._folds = groups[0::2], groups[1::2]

    def measured(self) -> Tally:
        for taught, untouched in (self._folds, self._folds[::-1]):
            self._measure(taught, [item for group in untouched for item in group])
        return self.tally

    def _measure(self, taught: list[list[Item]], untouched: list[Item]) -> None:
        options, cut = self._options, round(len(taught) * DERIVING_SHARE)
        items = [item for group in taught for item in group]
        held_back = {item.question.question for group in taught[cut:] for item in group}
        with self._evo() as evo:
            before = self._grade("initial", evo, untouched)
            if options.ablations:
                self._grade("no ontology", evo, untouched, ablation.no_ontology)
            self._evolve(evo, items, held_back)
            self._count_patches(evo, untouched, before, self._grade("evolved", evo, untouched))
            if options.ablations:
                self._grade("no mappings", evo, untouched, ablation.no_mappings)
                self._grade("no evidence", evo, untouched, ablation.no_evidence)
            if options.ablations and options.model != "builtin":
                self._grade_controls(evo, items, untouched)
        variants = {"evolved from the whole fold": Evolution, **LOOPS} if options.ablations else {}
        for name, loop in variants.items():
            with self._evo() as evo:
                self._evolve(evo, items, () if loop is Evolution else held_back, loop)
                self._grade(name, evo, untouched)

    def _evolve(
        self,
        evo: Evo,
        items: list[Item],
        held_back: Sequence[str],
        loop: type[Evolution] = Evolution,
    ) -> None:
        entries = [
            Entry(question=q.question, sql=q.gold_sql, unknown=q.gold_sql is None)
            for q in (item.question for item in items)
        ]
        evo._key_in_use = lambda _: Key(questions=entries)
        evo._evolve(
            evo._model, model_calls=self._options.model_calls, held_back=held_back, loop=loop
        )

    def _grade_controls(self, evolved: Evo, taught: list[Item], untouched: list[Item]) -> None:
        text = controls.whole_ontology(evolved)
        with self._evo() as evo, ablation.masked(evo, ablation.no_ontology):
            with controls.in_prompt(evo, text):
                self._grade("ontology pasted in", evo, untouched)
            runs = (_ask(evo, item) for item in taught)
            memory = controls.Memory([(answer, got.passes) for answer, got in runs if answer])
            for item in untouched:
                with controls.in_prompt(evo, memory.recalled(item.question.question)):
                    self._grade("trajectories as memory", evo, [item])

    def _grade(
        self, name: str, evo: Evo, items: list[Item], mask: ablation.Mask | None = None
    ) -> list[Outcome]:
        masking: AbstractContextManager[None] = (
            ablation.masked(evo, mask) if mask else nullcontext()
        )
        with masking:
            runs = [_ask(evo, item) for item in items]
        for answer, outcome in runs:
            usage = answer.usage if answer else Usage()
            self.tally.outcomes[name].update(
                [outcome], calls=usage.model_calls, tokens=usage.tokens
            )
        return [outcome for _, outcome in runs]

    def _count_patches(
        self, evo: Evo, untouched: list[Item], before: list[Outcome], after: list[Outcome]
    ) -> None:
        for each in evo.patches():
            self.tally.patches[each.patch.layer, each.status] += 1
            if each.status == "accepted":
                self.tally.notes.append(f"{self._name}: {each.patch.layer}: {each.patch.summary}")
        for item, old, new in zip(untouched, before, after, strict=True):
            if old != new and not new.passes:
                self.tally.notes.append(f"{self._name}: now {new.label}: {item.question.question}")

    @contextmanager
    def _evo(self) -> Iterator[Evo]:
        options = self._options
        with (
            tempfile.TemporaryDirectory() as workspace,
            closing(Evo(workspace, options.model, options.api_base)) as evo,
        ):
            evo.connect(options.questions.parent / self._name)
            yield evo


def _ask(evo: Evo, item: Item) -> tuple[Answer | None, Outcome]:
    """A trial leaves no trajectory, so an untouched question stays unseen."""
    with evo._toolbox() as box:
        try:
            answer = evo._trial(evo._model)(item.question.question, box)
        except EvoError:
            return None, Outcome.ERROR
    outcomes = (grade(answer, gold).outcome for gold in item.golds)
    return answer, max(outcomes, key=lambda outcome: outcome.passes)


def measure(options: argparse.Namespace, questions: list[Question]) -> Tally:
    print(questions[0].db, file=sys.stderr)
    return Database(questions, options).measured()


def report(tally: Tally) -> Iterator[str]:
    yield f"Left out: {tally.outcomes.pop('left out', Counter())['questions']} questions"
    yield f"{'':<29}{'asked':>6}{'right':>8}{'wrong':>8}{'precision':>11}{'calls':>7}{'tokens':>9}"
    for name, counts in tally.outcomes.items():
        asked = sum(counts[outcome] for outcome in Outcome)
        right, wrong = counts[Outcome.RIGHT], counts[Outcome.WRONG]
        passed, precision = right + counts[Outcome.RIGHTLY_DECLINED], right / max(right + wrong, 1)
        yield (
            f"{name:<29}{asked:>6}{passed / asked:>8.1%}{wrong / asked:>8.1%}{precision:>11.1%}"
            f"{counts['calls']:>7}{counts['tokens']:>9}"
        )
    statuses = ("accepted", "waiting", "rejected")
    yield f"\n{'Patches':<29}" + "".join(f"{status:>10}" for status in statuses)
    for layer in ablation.LAYERS:
        yield f"{layer:<29}" + "".join(f"{tally.patches[layer, s]:>10}" for s in statuses)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("questions", type=Path)
    parser.add_argument("--part", choices=["dev", "held-out"], help="as in accuracy.py")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="every Nth database")
    parser.add_argument("--ablations", action="store_true", help="with a model, its controls too")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--api-base")
    parser.add_argument("--model-calls", type=int, default=1000, help="for each evolution")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="databases measured at once")
    parser.add_argument("--details", type=Path, metavar="FILE", help="accepted patches, and losses")
    options = parser.parse_args()
    questions = sorted(read_questions(options.questions, options.part), key=lambda q: q.db)
    databases = [list(group) for _, group in groupby(questions, lambda q: q.db)][:: options.every]
    total = Tally()
    with ProcessPoolExecutor(options.jobs) as pool:
        for tally in pool.map(partial(measure, options), databases):
            total.add(tally)
    if options.details:
        options.details.write_text("\n".join(total.notes) + "\n", encoding="utf-8")
    print("\n".join(report(total)))


if __name__ == "__main__":
    main()

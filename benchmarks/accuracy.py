"""Grades a backbone on a question set, with the answer key's grader.

uv run python benchmarks/accuracy.py questions.jsonl [--part dev|held-out] [--model NAME]

Each line holds `question`, `db` (a SQLite file, relative to the set) and `gold_sql`, which is null
for a question that has no answer. It may hold `gold_sql_alternatives`, `as_of` and `evidence`.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from datetime import date, datetime
from itertools import groupby
from pathlib import Path

import ablation
import pandas as pd
from pydantic import BaseModel

from evo_jupyter import Evo, EvoError
from evo_jupyter.answer import Usage
from evo_jupyter.evolution.grading.expected import Expected, expected_of
from evo_jupyter.evolution.grading.matching import Allowed, difference
from evo_jupyter.evolution.grading.verdict import Outcome, Verdict, grade
from kernel_tools.sql.run import MAX_RESULT_ROWS, to_frame


class Question(BaseModel):
    id: str = ""
    db: str
    question: str
    gold_sql: str | None
    gold_sql_alternatives: list[str] | None = None
    as_of: datetime | None = None
    evidence: str | None = None


class Graded(BaseModel):
    question: Question
    left_out: str | None = None
    verdict: Verdict | None = None
    only_repeats: bool = False
    """It is wrong, but has the gold's rows if each is taken once."""
    usage: Usage = Usage()


def read_questions(path: Path, part: str | None) -> list[Question]:
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    questions = [Question.model_validate_json(line) for line in lines if line.strip()]
    held_out = sorted({question.db for question in questions})[2::3]
    return [q for q in questions if part is None or (q.db in held_out) == (part == "held-out")]


def run(questions: list[Question], options: argparse.Namespace, bare: bool) -> Iterator[Graded]:
    """`bare`: with only what a catalog gives, and none of what the ontology adds."""

    def setting(question: Question) -> tuple[str, date]:
        return question.db, question.as_of.date() if question.as_of else date.today()

    for (database, today), asked in groupby(sorted(questions, key=setting), setting):
        print(database, file=sys.stderr)
        with (
            tempfile.TemporaryDirectory() as workspace,
            closing(Evo(workspace, options.model, options.api_base, today)) as evo,
        ):
            evo.connect(options.questions.parent / database)
            with ablation.masked(evo, ablation.no_ontology) if bare else nullcontext():
                yield from (graded(evo, question, options.evidence) for question in asked)


def graded(evo: Evo, question: Question, with_evidence: bool) -> Graded:
    golds = expected_results(evo, question)
    if reason := why_left_out(evo, question, golds):
        return Graded(question=question, left_out=reason)
    hint = f" ({question.evidence})" if with_evidence and question.evidence else ""
    try:
        answer = evo.ask(question.question + hint, fresh=True)
    except Exception as error:  # One crash must not cost a long, paid run.
        return Graded(question=question, verdict=Verdict(outcome=Outcome.ERROR, why=repr(error)))
    best = max((grade(answer, gold) for gold in golds), key=lambda each: each.outcome.passes)
    repeats = best.outcome == Outcome.WRONG and any(same_rows(answer.df, gold) for gold in golds)
    return Graded(question=question, verdict=best, only_repeats=repeats, usage=answer.usage)


def same_rows(got: pd.DataFrame | None, gold: Expected | None) -> bool:
    """As sets. A result with extra columns may still repeat the gold's, and then does not count."""
    if got is None or gold is None or len(got) == len(gold.frame):
        return False
    return not difference(Allowed.in_any_order(gold.frame.drop_duplicates()), got.drop_duplicates())


def expected_results(evo: Evo, question: Question) -> list[Expected | None]:
    if question.gold_sql is None:
        return [None]
    results: list[Expected | None] = []
    with evo._toolbox() as box:
        for sql in [question.gold_sql, *(question.gold_sql_alternatives or ())]:
            with suppress(EvoError):
                results.append(expected_of(sql, box))
    return results


def why_left_out(evo: Evo, question: Question, golds: list[Expected | None]) -> str | None:
    if not golds:
        return "gold does not run"
    if golds[0] is None or question.gold_sql is None:
        return None
    if golds[0].cuts_a_tie:
        return "gold cuts a tie"
    # The grader reads numbers stored as text as numbers. The gold's author saw SQLite's result.
    with evo._toolbox() as box, suppress(EvoError):
        as_stored = box.tables[0].engine.fetch(question.gold_sql, {}, MAX_RESULT_ROWS)
        if difference(golds[0].allowed, to_frame(as_stored)):
            return "gold takes numbers for text"
    return None


def figures(results: list[Graded]) -> dict[str, object]:
    def outcomes(answerable: bool) -> Counter[Outcome]:
        return Counter(
            each.verdict.outcome
            for each in results
            if each.verdict and (each.question.gold_sql is not None) == answerable
        )

    def share(count: int, total: int) -> str:
        return f"{count} of {total}" + (f" ({count / total:.1%})" if total else "")

    real, unanswerable = outcomes(True), outcomes(False)
    answered = real[Outcome.RIGHT] + real[Outcome.WRONG] + unanswerable[Outcome.WRONG]
    left_out = Counter(each.left_out for each in results if each.left_out)
    return {
        "questions": len(results),
        **{f"left out, {reason}": count for reason, count in sorted(left_out.items())},
        "right": share(real[Outcome.RIGHT], real.total()),
        "wrong": share(real[Outcome.WRONG], real.total()),
        "wrong only in repeated rows": sum(each.only_repeats for each in results),
        "declined": share(real[Outcome.WRONGLY_DECLINED], real.total()),
        "unanswerable declined": share(
            unanswerable[Outcome.RIGHTLY_DECLINED], unanswerable.total()
        ),
        "errors": real[Outcome.ERROR] + unanswerable[Outcome.ERROR],
        "precision": share(real[Outcome.RIGHT], answered),
        "model calls": sum(each.usage.model_calls for each in results),
        "tokens": sum(each.usage.tokens for each in results),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("questions", type=Path)
    parser.add_argument(
        "--part",
        choices=["dev", "held-out"],
        help="held-out is every third database of the sorted list, from the third",
    )
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--api-base")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask every Nth question")
    parser.add_argument("--evidence", action="store_true", help="add each question's hint to it")
    parser.add_argument("--ontology", choices=["with", "without", "both"], default="both")
    parser.add_argument("--details", type=Path, metavar="FILE", help="write each grade, as JSONL")
    options = parser.parse_args()
    if options.every < 1:
        parser.error("--every must be above zero")
    questions = read_questions(options.questions, options.part)[:: options.every]
    arms = ["with", "without"] if options.ontology == "both" else [options.ontology]
    results = {arm: list(run(questions, options, bare=arm == "without")) for arm in arms}
    if options.details:
        lines = (
            json.dumps({"ontology": arm, **each.model_dump(mode="json")}) + "\n"
            for arm in arms
            for each in results[arm]
        )
        options.details.write_text("".join(lines), encoding="utf-8")
    columns = [{"ontology": arm, **figures(results[arm])} for arm in arms]
    for name in columns[0]:
        print(
            f"{name:<40}" + "".join(f"{column.get(name, 0)!s:<24}" for column in columns).rstrip()
        )


if __name__ == "__main__":
    main()

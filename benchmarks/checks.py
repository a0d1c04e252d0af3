"""How many of Spider's gold queries the checks stop, and how many seeded faults they catch.

uv run python benchmarks/checks.py SPIDER_FOLDER [--part development] [--list FILE]

Mutations and the rules that show a gold query to be faulty use sqlite3 and sqlglot alone, and
none of the product's code.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from gold import Database, proven_fault
from mutations import fan_out_mutants, literal_mutants

from evo_jupyter import Evo
from kernel_tools.errors import EvoError
from kernel_tools.sql.checks import faults
from kernel_tools.sql.checks.inspection import UNPROBED
from kernel_tools.tools.toolbox import Toolbox


def picture(rows: list[tuple[object, ...]] | None) -> list[str] | None:
    if rows is None:
        return None
    return sorted(str([f"{v:.9g}" if isinstance(v, float) else v for v in row]) for row in rows)


@dataclass
class Outcome:
    part: str
    family: str
    kind: str
    question: str
    sql: str
    stopped_by: str
    reason: str
    unprobed: bool


def check(box: Toolbox, sql: str, question: str) -> tuple[str, str, bool]:
    box.trace.clear()
    box.results.clear()
    try:
        found = faults(box, box.execute_sql(sql), question)
    except EvoError as error:
        return "error", str(error), False
    unprobed = any(step.output == UNPROBED for step in box.trace)
    return (found[0].check, found[0].message, unprobed) if found else ("", "", unprobed)


def measure(path: Path, part: str, cases: list[dict[str, str]], seed: int) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as workspace, closing(Database(path)) as db:
        evo = Evo(workspace, model="builtin")
        evo.connect(path)
        with closing(evo), evo._toolbox() as box:
            box.build(None)
            for case in cases:
                sql, question = case["gold_sql"], case["question"]
                gold, dice = db.parse(sql), random.Random(f"{seed} {case['id']}")
                verdict = check(box, sql, question)
                fault = verdict[0] and proven_fault(gold, db)
                yield Outcome(part, "gold", fault or "", question, sql, *verdict)
                # A mutant of a query that is stopped anyway would be caught for nothing.
                if verdict[0]:
                    continue
                expected = picture(db.rows(sql))
                for family, mutants in (("fan-out", fan_out_mutants), ("literal", literal_mutants)):
                    for kind, mutant in mutants(gold, db, dice):
                        if picture(db.rows(mutant)) not in (None, expected):
                            verdict = check(box, mutant, question)
                            yield Outcome(part, family, kind, question, mutant, *verdict)
                            break


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / (total or 1):.2%})"


def report(outcomes: list[Outcome], in_detail: bool) -> None:
    gold = [each for each in outcomes if each.family == "gold"]
    stopped = [each for each in gold if each.stopped_by]
    print("  gold stopped:", share(len(stopped), len(gold)))
    print("  gold stopped wrongly:", share(sum(not each.kind for each in stopped), len(gold)))
    if in_detail:
        for label, count in sorted(
            Counter(f"{e.stopped_by}: {e.kind or 'not shown faulty'}" for e in stopped).items()
        ):
            print(f"    {label}: {count}")
    for families in (["fan-out"], ["literal"], ["fan-out", "literal"]):
        mutants = [each for each in outcomes if each.family in families]
        print(f"  {' and '.join(families)} caught:", caught(mutants))
        for kind in (
            sorted({each.kind for each in mutants}) if in_detail and not families[1:] else ()
        ):
            print(f"    {kind}:", caught([each for each in mutants if each.kind == kind]))
    print(
        "  with a probe that could not run:",
        share(sum(e.unprobed for e in outcomes), len(outcomes)),
    )


def caught(mutants: list[Outcome]) -> str:
    return share(sum(each.stopped_by not in ("", "error") for each in mutants), len(mutants))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spider", type=Path)
    parser.add_argument("--part", choices=["development", "held-out"])
    parser.add_argument("--questions", default="questions.jsonl")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", type=Path, help="write every outcome here, as JSON lines")
    options = parser.parse_args()
    by_database = defaultdict(list)
    for line in (options.spider / options.questions).read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        by_database[case["db"]].append(case)
    outcomes: list[Outcome] = []
    for at, name in enumerate(sorted(by_database)):
        part = "held-out" if at % 3 == 2 else "development"
        if options.part in (None, part):
            outcomes += measure(options.spider / name, part, by_database[name], options.seed)
            if options.list:
                options.list.write_text("".join(json.dumps(vars(e)) + "\n" for e in outcomes))
    for part in () if options.part else ("development", "held-out"):
        print(part)
        report([each for each in outcomes if each.part == part], in_detail=False)
    print(options.part or "all")
    report(outcomes, in_detail=True)


if __name__ == "__main__":
    main()

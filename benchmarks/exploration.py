"""How many of InsightBench's planted patterns an exploration finds, given each task's goal.

python benchmarks/exploration.py FOLDER [--model NAME] [--show]

FOLDER holds each task's CSV and JSON file. Which finding states which insight is model-labelled,
in `insightbench_labels.yaml`.
"""

import json
import re
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import yaml

from evo_jupyter import Evo

LABELS = Path(__file__).with_name("insightbench_labels.yaml")


def findings_of(table: Path, goal: str, model: str, api_base: str | None) -> list[str]:
    with TemporaryDirectory() as workspace, closing(Evo(workspace, model, api_base)) as evo:
        evo.connect(table)
        return [f"{finding.kind}: {finding.text}" for finding in evo.explore(goal).findings]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", default="builtin")
@click.option("--api-base")
@click.option("--show", is_flag=True, help="Also print every finding, and the insights missed.")
def main(folder: Path, model: str, api_base: str | None, show: bool) -> None:
    for half, tasks in yaml.safe_load(LABELS.read_text(encoding="utf-8")).items():
        found = planted = unlabelled = 0
        for name, patterns in tasks.items():
            task = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
            told = findings_of(folder / f"{name}.csv", task["metadata"]["goal"], model, api_base)
            missed = [
                at
                for at, pattern in patterns.items()
                if not any(re.search(pattern, each, re.IGNORECASE) for each in told)
            ]
            hits = len(patterns) - len(missed)
            found, planted = found + hits, planted + len(patterns)
            unlabelled += len(task["insight_list"]) - len(patterns)
            print(f"{name}: {hits} of {len(patterns)}, in {len(told)} findings")
            if show:
                misses = (f"missed: {task['insight_list'][at]['insight']}" for at in missed)
                print("".join(f"  {line}\n" for line in (*told, *misses)), end="")
        print(
            f"{half.capitalize()}: {found} of {planted} planted patterns, model-labelled. "
            f"{unlabelled} other insights claim no pattern.\n"
        )


if __name__ == "__main__":
    main()

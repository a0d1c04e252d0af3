"""The evolution benchmark, on a set of its own."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.scripted_model import ScriptedModel, answer, call

BENCHMARK = Path(__file__).parents[2] / "benchmarks/evolution.py"
ASKED = {"average": "AVG", "highest": "MAX", "lowest": "MIN", "total": "SUM"}


@pytest.fixture
def measure(make_sqlite, tmp_path):
    make_sqlite(
        "CREATE TABLE till (fee REAL, tip REAL); INSERT INTO till VALUES (1, 7), (4, 20), (9, 40)"
    )
    lines = (
        {
            "db": "data.sqlite",
            "question": f"{word} levy",
            "gold_sql": f"SELECT {how}(fee) FROM till",
        }
        for word, how in ASKED.items()
    )
    (tmp_path / "set.jsonl").write_text("\n".join(map(json.dumps, lines)))

    def run(*options):
        command = [sys.executable, BENCHMARK, "set.jsonl", "--ablations", *options]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = (line for line in printed.splitlines() if "%" in line)
        return {line[:29].strip(): line[29:].split()[1] for line in rows}

    return run


def test_the_untouched_fold_gains_only_from_the_layer_that_holds_the_lesson(measure):
    right = measure()
    assert (right["initial"], right["evolved"]) == ("0.0%", "100.0%")
    assert (right["content layer only"], right["tool layer only"]) == ("100.0%", "0.0%")
    assert (right["no ontology"], right["no mappings"]) == ("0.0%", "0.0%")


def test_the_controls_reach_a_models_prompt(measure):
    def reply(body):
        if "no_edit" in json.dumps(body["tools"]):
            return call("no_edit", reason="None.")
        system, task = (message["content"] for message in body["messages"][:2])
        is_told = "Your earlier runs" in system or "The ontology of this data" in system
        how = ASKED[task.split()[-2]]
        return answer(f"SELECT {how}({'fee' if is_told else 'tip'}) FROM till")

    with ScriptedModel(reply) as model:
        right = measure("--model", model.name, "--api-base", model.api_base)
    assert right["evolved"] == "0.0%"
    assert (right["ontology pasted in"], right["trajectories as memory"]) == ("100.0%", "100.0%")

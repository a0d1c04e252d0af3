"""Wherever the stop button lands, the same work and the next question come out right.

Set STOPS to try more places than the few that are tried here.
"""

import os
import sqlite3
import traceback
from contextlib import closing
from random import Random

import pandas as pd
import pytest

from evo_jupyter import Evo
from kernel_tools.ontology.records import Term
from tests.evolution.tills import TAKINGS, rows, teach, txn
from tests.faults.stopping import at_step, press_stop
from tests.scripted_model import answer

STOPS = int(os.environ.get("STOPS", 2))
TXN = txn().rename(columns={"op": "op_id"})
OPS = pd.DataFrame({"op_id": [7, 8, 9], "shift": ["early", "late", "early"]})
BY_SHIFT = "Total amt by shift"


def connected(evo):
    evo.connect("txn.csv")
    evo.connect("ops.sqlite")
    return evo


def built(evo):
    connected(evo).build()


def change_the_data(evo):
    built(evo)
    evo.define("units", "SUM(qty)")
    evo.connect(TXN.assign(vat=1), "txn")


STAGES = {
    "connect": (lambda evo: None, lambda evo: connected(evo).source_names()),
    "build": (connected, lambda evo: str(evo.build())),
    "rebuild": (change_the_data, lambda evo: rows(evo.ask("Units by loc"))),
    "plan and query": (built, lambda evo: rows(evo.ask(BY_SHIFT))),
    "model": (built, lambda evo: rows(evo.ask("How much?"))),
    "define": (built, lambda evo: evo.define("peak", "MAX(amt)") and rows(evo.ask("Peak"))),
    "evolve": (
        lambda evo: teach(connected(evo), TAKINGS),
        lambda evo: (
            evo.evolve().right_after,
            [each.status for each in evo.patches()],
            rows(evo.ask("Takings in York")),
        ),
    ),
    "explore": (built, lambda evo: [each.text for each in evo.explore().findings]),
}


@pytest.mark.parametrize("stage", STAGES)
def test_after_a_stop_everything_works(stage, tmp_path, script):
    TXN.to_csv("txn.csv", index=False)
    with closing(sqlite3.connect("ops.sqlite")) as connection:
        OPS.to_sql("ops", connection, index=False)
    prepare, work = STAGES[stage]
    options = script(answer("SELECT SUM(amt) FROM txn")).options if stage == "model" else {}

    def attempt(nth, folder):
        with closing(Evo(tmp_path / folder, **options)) as evo:
            prepare(evo)
            # A notebook keeps the traceback, and so whatever its frames hold.
            stopped = None
            try:
                with at_step(nth, press_stop) as steps:
                    work(evo)
            except KeyboardInterrupt as error:
                stopped = error
            try:
                return next(steps), stopped, (work(evo), rows(evo.ask(BY_SHIFT, model="builtin")))
            except Exception as error:
                return 0, stopped, "".join(traceback.format_exception(error, limit=-4))

    # A first run takes more steps, since it imports and fills caches.
    attempt(None, "first")
    steps, _, expected = attempt(None, "whole")
    assert expected[1] == [["early", 285], ["late", 800]]
    tried = [attempt(n, str(n)) for n in Random(stage).sample(range(steps), STOPS)]
    assert any(stopped for _, stopped, _ in tried)
    wrong = [
        f"Stopped at {''.join(traceback.format_exception(stopped, limit=-6))}{outcome}"
        for _, stopped, outcome in tried
        if outcome != expected
    ]
    assert not wrong, "\n".join(wrong)


def test_a_stop_between_two_overlays_leaves_no_trial_in_force(make_evo, monkeypatch):
    evo = teach(make_evo(txn=TXN), TAKINGS[:1])
    ontology, take_in = evo._ontology, evo._ontology._take_in_patches

    def stop_as_a_trial_ends():
        if ontology.own(Term) and not ontology.overlay.on_trial:
            monkeypatch.setattr(ontology, "_take_in_patches", take_in)
            press_stop()
        take_in()

    monkeypatch.setattr(ontology, "_take_in_patches", stop_as_a_trial_ends)
    with pytest.raises(KeyboardInterrupt):
        evo.evolve()
    assert evo.status().definitions == []

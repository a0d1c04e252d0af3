"""Makes a real journal, attachment and answer key for each format that has no sample yet.

Run `python -m tests.stored.making` after raising a format. A released sample is never made again.
"""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

from evo_jupyter import Evo
from evo_jupyter.evolution.edits.schema import AddField, AddNodeType, AddRelationType
from evo_jupyter.evolution.edits.tool import AddQueryTool, TuneTool
from tests.evolution.test_agent import DEFINE, analyst, put_in_force
from tests.evolution.tills import BRANCH, TAKINGS, teach, txn
from tests.scripted_model import ScriptedModel, answer
from tests.stored.shapes import SAMPLES, STORED

NET = [{"place": "txn.amt", "values": ["net"]}]
EDITS = [
    AddField(name="unit", values=[{"place": "txn.amt", "value": "pounds"}]),
    AddNodeType(name="Caveat", fields=["text"], nodes=NET),
    AddRelationType(
        name="per", meaning="is for", edges=[{"source": "txn.amt", "target": "txn.qty"}]
    ),
    TuneTool(name="manifest", text="Count paid rows only."),
    AddQueryTool(
        name="till",
        question="Till of {place}",
        sql="SELECT SUM(amt) FROM txn WHERE loc = 'Hull'",
        blanks=[{"name": "place", "example": "Hull"}],
    ),
]


def frames():
    return {"txn": txn(), "txn_2019": txn()[["txn_id"]]}


def work(evo, cell):
    evo.define("peak", "MAX(amt)", aliases=["top sale"])
    evo.define("mistake", "MIN(qty)")
    evo.rollback(evo.history()[-2])
    evo.supersede("txn_2019", by="txn", reason="Moved")
    evo.forget("op")
    evo.teach("Is it raining?", unknown=True)
    teach(evo, TAKINGS)
    with ScriptedModel(analyst([DEFINE], "FILTER")) as model:
        evo.use_model(**model.options)
        evo.evolve()
        model.replies = [answer("SELECT SUM(qty) FROM txn")]
        cell.run = SimpleNamespace(cell_id="first")
        evo.ask("How much was carried out?")
        model.replies = [answer("SELECT SUM(qty) FROM txn WHERE loc = 'York'")]
        cell.run = SimpleNamespace(cell_id="second")
        evo.ask("And only in York?")
    evo.use_model("builtin")
    teach(evo, BRANCH).evolve()
    for edit in EDITS:
        put_in_force(evo, edit)
    cell.run = None
    evo.ask("Average amt")
    evo.mark_wrong("Average amt")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, cell = Path(name), SimpleNamespace(run=None)
        evo = Evo(folder, today="2025-04-15", namespace=frames(), running_cell=lambda: cell.run)
        work(evo, cell)
        evo.export(folder / "attachment.evo.json")
        evo.close()
        with closing(sqlite3.connect(folder / "journal.sqlite")) as connection:
            connection.execute("VACUUM")
        for kind in STORED:
            if not kind.sample.exists():
                SAMPLES.mkdir(exist_ok=True)
                shutil.copy(folder / f"{kind.name}{kind.suffix}", kind.sample)
                kind.shape_file.write_text(kind.shape(), encoding="utf-8")
                print("Made", kind.sample.name)


if __name__ == "__main__":
    main()

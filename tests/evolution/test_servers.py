"""Evolution on a database server, whose dialect is not the ontology's."""

from contextlib import closing

import pytest

from evo_jupyter import Evo
from tests.evolution.tills import BRANCH, TAKINGS, rows, teach, txn

SCRIPT = f"""
CREATE TABLE txn (
  txn_id INT PRIMARY KEY, loc VARCHAR(9), st CHAR(1), amt DECIMAL(9, 2), qty INT, op INT);
INSERT INTO txn VALUES {", ".join(map(repr, txn().itertuples(index=False, name=None)))}
"""
PACKS = {"postgres": "SUM(DIV(qty, 2))", "mariadb": "SUM(qty DIV 2)"}


@pytest.mark.parametrize("server", PACKS)
def test_lessons_are_learnt_on_a_server_and_travel(request, make_evo, tmp_path, server):
    url, packs = request.getfixturevalue(f"make_{server}")(SCRIPT), PACKS[server]
    pairs = [
        ("What are the total twinpacks?", f"SELECT {packs} FROM txn"),
        ("Twinpacks by loc", f"SELECT loc, {packs} FROM txn GROUP BY loc"),
    ]
    evo = teach(make_evo(url), [*TAKINGS, *BRANCH, *pairs])
    done = evo.evolve()
    assert (done.right_before, done.right_after) == (0, 6)
    with closing(Evo(tmp_path / "reader")) as reader:
        reader.connect(url)
        reader.use_attachment(evo.attachment().cell)
        for each in (evo, reader):
            assert rows(each.ask("Which branch has the highest takings?")) == [["Hull", 110]]
            assert rows(each.ask("Twinpacks in Leeds")) == [[3]]
        assert reader.check().passed

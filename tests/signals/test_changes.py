import gc
import pickle
import sqlite3
import weakref
from contextlib import closing

import pandas as pd

QUESTION = "What is the total amount?"


def sales(*amounts):
    return pd.DataFrame({"amount": amounts, "region": "north"})


def test_an_answer_sees_an_edit_to_what_it_read(make_evo):
    frame = sales(1, 2)
    answer = make_evo(sales=frame).ask(QUESTION)
    frame["region"] = "south"
    assert answer.changed_sources() == []
    frame.loc[0, "amount"] = 5
    assert answer.changed_sources() == ["sales"]


def test_an_answer_sees_its_variable_rebound_or_deleted(make_evo):
    variables = {"sales": sales(1, 2)}
    answer = make_evo(options={"namespace": variables}).ask(QUESTION)
    variables["sales"] = sales(1, 3)
    assert answer.changed_sources() == ["sales"]
    variables["sales"] = sales(1, 2)
    assert answer.changed_sources() == []
    del variables["sales"]
    assert answer.changed_sources() == ["sales"]


def test_an_answer_keeps_no_frame_alive(make_evo):
    variables = {"sales": sales(1, 2)}
    evo = make_evo(options={"namespace": variables})
    answer, old = evo.ask(QUESTION), weakref.ref(variables["sales"])
    variables["sales"] = sales(2, 1)
    evo.ask(QUESTION)
    gc.collect()
    assert (old(), answer.changed_sources()) == (None, [])
    variables["sales"] = sales(1, 3)
    assert evo.ask(QUESTION).freshness.sources[0].changed_at is not None
    assert answer.changed_sources() == ["sales"]


def test_a_file_that_is_rewritten_or_removed(make_evo, tmp_path):
    path = tmp_path / "sales.csv"
    sales(1, 2).to_csv(path, index=False)
    answer = make_evo(path).ask(QUESTION)
    assert pickle.loads(pickle.dumps(answer)).changed_sources() == []
    sales(1, 2).to_csv(path, index=False)
    assert answer.changed_sources() == []
    sales(1, 3).to_csv(path, index=False)
    assert answer.changed_sources() == ["sales"]
    path.unlink()
    assert answer.changed_sources() == ["sales"]


def test_a_write_to_another_table_is_no_change(make_evo, make_sqlite):
    path = make_sqlite("CREATE TABLE sales (amount); INSERT INTO sales VALUES (1), (2)")
    answer = make_evo(path).ask(QUESTION)
    for script, changed in [("CREATE TABLE t (x)", []), ("UPDATE sales SET amount = 7", ["sales"])]:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
        assert answer.changed_sources() == changed


def test_unchanged_data_is_unchanged_in_every_source(stored):
    evo = stored(sales=sales(1, 2))
    assert evo.ask(QUESTION).changed_sources() == []
    assert evo.ask(QUESTION).notes == []


def test_a_new_kernel_says_once_that_the_data_has_changed(make_evo):
    asked = [make_evo(sales=sales(*amounts)).ask(QUESTION) for amounts in [(1, 2), (1, 2), (1, 3)]]
    asked += [make_evo(sales=sales(1, 3, 4)).ask(QUESTION.upper()) for _ in range(2)]
    note = "The data in sales has changed since this question was last answered"
    assert [answer.notes for answer in asked] == [
        [],
        [],
        [f"{note}."],
        [f"{note} (from 2 to 3 rows)."],
        [],
    ]

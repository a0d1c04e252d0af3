"""The grader against answers that are known to be good or bad."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

from evo_jupyter import Answer
from evo_jupyter.evolution.grading.expected import expected_of, expected_rows
from evo_jupyter.evolution.grading.matching import Allowed, difference
from evo_jupyter.evolution.grading.verdict import grade
from kernel_tools.signals.results import Activity
from kernel_tools.signals.superseded import Superseded

DAY = pd.Timestamp("2025-02-28")
BIG = 2**60


def differs(wanted, got):
    return difference(Allowed.in_any_order(pd.DataFrame(wanted)), pd.DataFrame(got))


@pytest.mark.parametrize(
    ("wanted", "got"),
    [
        ([["a", 1], ["b", 2]], [[2, "b"], [1, "a"]]),
        ([["a"], ["b"]], [[7, "b", None], [7, "a", None]]),
        ([[1, 2], [2, 3], [3, 1]], [[2, 1], [3, 2], [1, 3]]),
        ([[0.3]], [[0.1 + 0.2]]),
        ([[0]], [[0.1 + 0.2 - 0.3]]),
        ([[3]], [[3.0]]),
        ([["0.1"]], np.array([[0.1]], dtype="float32")),
        ([[BIG]], np.array([[BIG]], dtype="uint64")),
        ([["2020"]], [[2020]]),
        ([["007"]], [[7]]),
        ([["no"], ["Yes"], [None]], [[False], [True], [None]]),
        ([[1]], [[True]]),
        ([["2025-02-28"]], [[DAY]]),
        ([["2025-02-28T00:00:00"]], [[date(2025, 2, 28)]]),
        ([["2025-02-28T01:00:00+01:00"]], [[DAY.tz_localize("UTC")]]),
        ([["2025-02-28"], [None]], [[pd.NaT], [DAY]]),
        ([[None]], [[np.nan]]),
        ([[None]], [[pd.NaT]]),
        ([[1], [None], [None]], {"n": pd.array([None, 1, None], dtype="Int64")}),
        ([[np.inf], [-np.inf]], [[-np.inf], [np.inf]]),
        ([["a"]], {"kind": pd.Categorical(["a"])}),
        ([[[1, 2]]], {"list": [np.array([1, 2])]}),
    ],
)
def test_good_answers(wanted, got):
    assert differs(wanted, got) is None


@pytest.mark.parametrize(
    ("wanted", "got"),
    [
        ([["a", 1], ["b", 2]], [["a", 2], ["b", 1]]),
        ([[1, 2], [3, 4]], [[1, 2], [4, 3]]),
        ([["a"], ["a"], ["b"]], [["a"], ["b"], ["b"]]),
        ([["a"], ["a"]], [["a"]]),
        ([["a"]], [["a"], ["b"]]),
        ([["a", 1]], [["a"]]),
        ([[1, 1]], [[1, 2]]),
        ([[12_345_678.91]], [[12_345_678.92]]),
        ([[1e-7]], [[2e-7]]),
        (2e9 + np.arange(50) / 100, 2e9 + np.arange(30, 80) / 100),
        ([[1e12]], [[1e12 + 1]]),
        ([[str(BIG)], [None]], {"id": pd.array([BIG + 1, None], dtype="Int64")}),
        ([["007"]], [["7"]]),
        ([["no"]], [["false"]]),
        ([["north"]], [["North"]]),
        ([[None]], [[0]]),
        ([[None]], [[""]]),
        ([[None]], [["None"]]),
        ([["2025-02-28"]], [[DAY + pd.Timedelta(hours=1)]]),
        ([["2025"]], [[pd.Timestamp("2025-01-01")]]),
        ([], [[0]]),
        ([[0]], []),
    ],
)
def test_bad_answers(wanted, got):
    assert differs(wanted, got)


def test_a_large_and_wide_result():
    random = np.random.default_rng(0)
    wanted = pd.DataFrame({"id": range(100_000), "amount": random.random(100_000)})
    wanted = wanted.assign(**{f"same {n}": 0 for n in range(12)}, name=wanted["id"].astype(str))
    got = wanted.sample(frac=1, random_state=0).iloc[:, ::-1].copy()
    assert differs(wanted, got) is None
    got.loc[[0, 1], "name"] = ["1", "0"]
    assert differs(wanted, got) == "the values differ"


@pytest.fixture(params=["frame", "sqlite"])
def scores(request, make_evo, make_sqlite):
    rows = [("a", 9), ("b", 5), ("c", 5), ("d", 5), ("e", 1)]
    if request.param == "frame":
        evo = make_evo(t=pd.DataFrame(rows, columns=["name", "score"]))
    else:
        values = ", ".join(map(str, rows))
        script = f"CREATE TABLE t (name TEXT, score INT); INSERT INTO t VALUES {values}"
        evo = make_evo(make_sqlite(script))
    with evo._toolbox() as box:
        yield box


@pytest.mark.parametrize(
    ("sql", "good", "bad"),
    [
        ("SELECT name FROM t", "edcba", "abcd"),
        ("SELECT name FROM t ORDER BY score DESC", "abcde adcbe", "edcba bacde"),
        ("SELECT name FROM t ORDER BY score, 1", "ebcda", "ecbda"),
        ("SELECT name AS score FROM t ORDER BY score", "abcde", "ebcda"),
        ("SELECT name FROM t ORDER BY score DESC LIMIT 1", "a", "b ab"),
        ("SELECT name FROM t ORDER BY score DESC LIMIT 2", "ab ad adcb", "ae ba abc abbb abcde"),
        ("SELECT name FROM t ORDER BY score LIMIT 1 OFFSET 2", "b d bcd", "e a"),
        ("SELECT name FROM t GROUP BY name ORDER BY sum(score) LIMIT 2", "ec ebcd", "ea"),
        ("SELECT DISTINCT name FROM t ORDER BY score LIMIT 2", "ec ebcd", "ea"),
        ("SELECT name FROM t UNION SELECT name FROM t ORDER BY name DESC LIMIT 2", "ed", "de"),
        ("SELECT name FROM t LIMIT 2", "ab ec", "aa abcde"),
    ],
)
def test_order_and_ties(scores, sql, good, bad):
    allowed = expected_of(sql, scores).allowed
    candidates = f"{good} {bad}".split()
    accepted = [each for each in candidates if not difference(allowed, pd.DataFrame([*each]))]
    assert accepted == good.split()


def test_a_tie_that_runs_far_past_the_cut(make_evo):
    frame = pd.DataFrame({"n": range(3000), "score": [1] * 2999 + [0]})
    with make_evo(t=frame)._toolbox() as box:
        expected = expected_of("SELECT n FROM t ORDER BY score DESC LIMIT 1", box)
    assert expected.cuts_a_tie
    assert difference(expected.allowed, frame.head(2999)) is None


def answer(status="answered", value="Ann", **fields):
    frame = pd.DataFrame([value]) if status == "answered" else None
    return Answer(question="Who?", status=status, text="Ann", df=frame, **fields)


@pytest.mark.parametrize(
    ("given", "rows", "outcome"),
    [
        (answer(), [["Ann"]], "right"),
        (answer(value="Bo"), [["Ann"]], "wrong"),
        (answer(), None, "wrong"),
        (answer("unknown"), None, "rightly_declined"),
        (answer("unknown"), [["Ann"]], "wrongly_declined"),
        (answer("unknown"), [], "wrongly_declined"),
        (answer("ambiguous"), [["Ann"]], "wrongly_declined"),
    ],
)
def test_outcomes(given, rows, outcome):
    assert grade(given, None if rows is None else expected_rows(rows)).outcome == outcome


@pytest.mark.parametrize("stale", [True, False])
def test_signals_that_the_key_asks_for(stale):
    flagged = answer(
        activity=[Activity(name="Ann", count=3, last_seen=None, stale=stale)],
        superseded=[Superseded(source="old", by="new", chain=["old", "new"])],
    )
    expected = expected_rows([["Ann"]])
    assert grade(flagged, expected, ["Ann"], ["old"]).outcome.passes == stale
    assert grade(flagged, expected, [], ["new"]).why == "new is not listed as superseded"

"""The accuracy benchmark, on a question set whose figures are known."""

import json
import runpy
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks"
ORDERS = """
CREATE TABLE orders (revenue INT, order_date DATE, weight TEXT);
INSERT INTO orders VALUES (5, '2020-01-10', '9'), (5, '2020-02-10', '10');
"""


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return runpy.run_path(str(FOLDER / "accuracy.py"))


def written(path, questions):
    path.write_text("\n".join(map(json.dumps, questions)))
    return path


def test_figures(benchmark, make_sqlite, tmp_path, monkeypatch, capsys):
    make_sqlite(ORDERS)
    total, most = (f"SELECT {name}(revenue) FROM orders" for name in ("sum", "max"))
    questions = [
        {"question": "Total revenue", "gold_sql": most, "gold_sql_alternatives": [total]},
        {"question": "Total revenue last month", "gold_sql": most, "as_of": "2020-02-20 07:00:00"},
        {"question": "Total revenue", "gold_sql": most},
        {"question": "Takings", "gold_sql": total},
        {"question": "Total profit", "gold_sql": None},
        {"question": "Best order", "gold_sql": "SELECT * FROM orders ORDER BY revenue LIMIT 1"},
        {"question": "Highest weight", "gold_sql": "SELECT max(weight) FROM orders"},
    ]
    path = written(tmp_path / "set.jsonl", [{"db": "data.sqlite", **each} for each in questions])
    monkeypatch.setattr("sys.argv", ["accuracy.py", str(path), "--ontology", "with"])
    benchmark["main"]()
    assert {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()} >= {
        "left out, gold cuts a tie 1",
        "left out, gold takes numbers for text 1",
        "right 2 of 4 (50.0%)",
        "wrong 1 of 4 (25.0%)",
        "declined 1 of 4 (25.0%)",
        "unanswerable declined 1 of 1 (100.0%)",
        "precision 2 of 3 (66.7%)",
    }


def test_with_and_without_the_ontology(benchmark, make_sqlite, tmp_path, monkeypatch, capsys):
    make_sqlite(
        "CREATE TABLE parts (kind TEXT, length_m REAL);"
        "INSERT INTO parts VALUES ('rod', 2), ('rod', 3), ('pin', 4);"
    )
    questions = [
        {"question": "Total length", "gold_sql": "SELECT SUM(length_m) FROM parts"},
        {"question": "List the kinds", "gold_sql": "SELECT kind FROM parts"},
    ]
    path = written(tmp_path / "set.jsonl", [{"db": "data.sqlite", **each} for each in questions])
    monkeypatch.setattr("sys.argv", ["accuracy.py", str(path)])
    benchmark["main"]()
    assert {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()} >= {
        "ontology with without",
        "right 1 of 2 (50.0%) 0 of 2 (0.0%)",
        "wrong only in repeated rows 1 1",
        "model calls 0 0",
    }


def test_every_third_database_is_held_out(benchmark, tmp_path):
    questions = [{"db": db, "question": "?", "gold_sql": None} for db in "fedcba"]
    path = written(tmp_path / "set.jsonl", questions)
    parts = [benchmark["read_questions"](path, part) for part in ("dev", "held-out")]
    assert ["".join(each.db for each in part) for part in parts] == ["edba", "fc"]

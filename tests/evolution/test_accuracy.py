"""The accuracy benchmark, on a question set whose figures are known."""

import json
import runpy
from pathlib import Path

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "accuracy.py"))
ORDERS = """
CREATE TABLE orders (revenue INT, order_date DATE, weight TEXT);
INSERT INTO orders VALUES (5, '2020-01-10', '9'), (5, '2020-02-10', '10');
"""


def written(path, questions):
    path.write_text("\n".join(map(json.dumps, questions)))
    return path


def test_figures(make_sqlite, tmp_path, monkeypatch, capsys):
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
    monkeypatch.setattr("sys.argv", ["accuracy.py", str(path)])
    BENCHMARK["main"]()
    assert {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()} >= {
        "left out, gold cuts a tie 1",
        "left out, gold takes numbers for text 1",
        "right 2 of 4 (50.0%)",
        "wrong 1 of 4 (25.0%)",
        "declined 1 of 4 (25.0%)",
        "unanswerable declined 1 of 1 (100.0%)",
        "precision 2 of 3 (66.7%)",
    }


def test_every_third_database_is_held_out(tmp_path):
    questions = [{"db": db, "question": "?", "gold_sql": None} for db in "fedcba"]
    path = written(tmp_path / "set.jsonl", questions)
    parts = [BENCHMARK["read_questions"](path, part) for part in ("dev", "held-out")]
    assert ["".join(each.db for each in part) for part in parts] == ["edba", "fc"]

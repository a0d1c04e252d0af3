"""What loading a dbt project does to the built-in planner's answers.

uv run python benchmarks/exchange.py ACME JAFFLE_SHOP OSI_SCHEMA

ACME holds `acme.sqlite`, `questions.jsonl` and `dbt_semantic_models/`. JAFFLE_SHOP holds dbt's
`seeds/` and `models/`. The questions below are model-written, in the words of those projects.
Each ontology is then exported, checked against Ossie's JSON schema, and loaded afresh.
"""

import argparse
import json
import sqlite3
import tempfile
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

import jsonschema
import pandas as pd
import yaml
from accuracy import Question, figures, graded, read_questions

from evo_jupyter import Evo

LOSS = "FROM Claim_Amount JOIN Claim USING (Claim_Identifier) WHERE Claim_Amount_Identifier IN"
PAID, RESERVED = "SELECT * FROM Loss_Payment", "SELECT * FROM Loss_Reserve"
ACME = {
    "What is the loss payment amount?": f"SELECT SUM(Claim_Amount) {LOSS} ({PAID})",
    "What is the loss reserve amount?": f"SELECT SUM(Claim_Amount) {LOSS} ({RESERVED})",
    "What is the total loss amount?": f"SELECT SUM(Claim_Amount) {LOSS} ({PAID} UNION {RESERVED})",
    "What is the loss amount by company claim number?": (
        f"SELECT Company_Claim_Number, SUM(Claim_Amount) {LOSS} ({PAID} UNION {RESERVED}) "
        "GROUP BY 1"
    ),
    "What is the loss payment amount by company claim number?": (
        f"SELECT Company_Claim_Number, SUM(Claim_Amount) {LOSS} ({PAID}) GROUP BY 1"
    ),
    "What is the average time to settle a claim?": (
        "SELECT AVG(JULIANDAY(Claim_Close_Date) - JULIANDAY(Claim_Open_Date)) FROM Claim"
    ),
    "What is the total claim amount?": "SELECT SUM(Claim_Amount) FROM Claim_Amount",
    "What is the total policy amount by policy number?": (
        "SELECT Policy_Number, SUM(Policy_Amount) FROM Policy_Amount "
        "JOIN Policy USING (Policy_Identifier) GROUP BY 1"
    ),
    "How many claims are there?": "SELECT COUNT(*) FROM Claim",
    "What is the number of policies?": "SELECT COUNT(*) FROM Policy",
}
JAFFLE_SHOP = {
    "How many orders were returned?": "SELECT COUNT(*) FROM orders WHERE status = 'returned'",
    "What is the total amount by status?": "SELECT status, SUM(amount) FROM orders GROUP BY 1",
    "What is the average amount of an order?": "SELECT AVG(amount) FROM orders",
    "What is the total coupon amount?": "SELECT SUM(coupon_amount) FROM orders",
    "What is the total amount paid for by coupon?": "SELECT SUM(coupon_amount) FROM orders",
    "What is the total amount paid for by gift card?": "SELECT SUM(gift_card_amount) FROM orders",
    "What is the highest total value of a customer's orders?": (
        "SELECT MAX(total_order_amount) FROM customers"
    ),
    "What is the latest date that an order was placed?": "SELECT MAX(order_date) FROM orders",
    "What is the average number of orders a customer has placed?": (
        "SELECT AVG(number_of_orders) FROM customers"
    ),
    "How many customers are there?": "SELECT COUNT(*) FROM customers",
}
METHODS = ("credit_card", "coupon", "bank_transfer", "gift_card")
# The documentation describes the project's models, which the seeds alone are not.
MARTS = f"""
CREATE TABLE orders AS
SELECT o.id AS order_id, user_id AS customer_id, order_date, status, SUM(amount) / 100.0 AS amount,
  {", ".join(f"SUM(amount * (payment_method = '{m}')) / 100.0 AS {m}_amount" for m in METHODS)}
FROM raw_orders AS o LEFT JOIN raw_payments ON order_id = o.id GROUP BY o.id;
CREATE TABLE customers AS
SELECT id AS customer_id, first_name, last_name, MIN(order_date) AS first_order,
  MAX(order_date) AS most_recent_order, COUNT(order_id) AS number_of_orders,
  SUM(amount) AS total_order_amount
FROM raw_customers LEFT JOIN orders ON customer_id = id GROUP BY id;
DROP TABLE raw_customers; DROP TABLE raw_orders; DROP TABLE raw_payments;
"""


def compare(
    title: str, database: Path, project: Path, questions: list[Question], schema: Path
) -> None:
    with tempfile.TemporaryDirectory() as workspace, closing(Evo(workspace, "builtin")) as evo:
        evo.connect(database)
        report(f"{title}, before", evo, questions)
        evo.load(project)
        report(f"{title}, after", evo, questions)
        evo.export(exported := Path(workspace, "ossie.yaml"))
        jsonschema.validate(yaml.safe_load(exported.read_bytes()), json.loads(schema.read_bytes()))
        with closing(Evo(Path(workspace, "other"), "builtin")) as other:
            other.connect(database)
            other.load(exported)
            report(f"{title}, from a valid export", other, questions)


def report(title: str, evo: Evo, questions: list[Question]) -> None:
    found = figures([graded(evo, question, False) for question in questions])
    counts = (f"{name} {found[name]}" for name in ("right", "wrong", "declined", "errors"))
    print(f"{title}: {', '.join(counts)}")


def written(golds: Mapping[str, str]) -> list[Question]:
    return [Question(db="", question=question, gold_sql=sql) for question, sql in golds.items()]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("acme", type=Path)
    parser.add_argument("jaffle_shop", type=Path)
    parser.add_argument("osi_schema", type=Path)
    options = parser.parse_args()
    acme = (options.acme / "acme.sqlite", options.acme / "dbt_semantic_models")
    own, schema = read_questions(options.acme / "questions.jsonl", None), options.osi_schema
    compare("ACME, its own questions", *acme, own, schema)
    compare("ACME, in its metrics' words", *acme, written(ACME), schema)
    with tempfile.TemporaryDirectory() as folder:
        with closing(sqlite3.connect(marts := Path(folder, "marts.sqlite"))) as connection:
            for seed in (options.jaffle_shop / "seeds").glob("*.csv"):
                pd.read_csv(seed).to_sql(seed.stem, connection, index=False)
            connection.executescript(MARTS)
        compare("jaffle_shop", marts, options.jaffle_shop, written(JAFFLE_SHOP), schema)


if __name__ == "__main__":
    main()

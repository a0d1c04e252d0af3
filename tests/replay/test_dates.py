"""Each query is written on 15 April 2025, and the question is asked again on a later day."""

from datetime import date, timedelta

import pandas as pd
import pytest

from tests.scripted_model import answer

MARCH = "order_date >= '2025-03-01' AND order_date < '2025-04-01'"
CLOCK = "order_date < date_trunc('month', CURRENT_DATE)"


def total(test):
    return answer(f"SELECT SUM(amount) FROM orders WHERE {test}")


@pytest.mark.parametrize(
    ("question", "test", "day", "replays"),
    [
        ("Takings last month?", MARCH, "2025-04-30", True),
        ("Takings last month?", MARCH, "2025-05-01", False),
        ("Takings last month?", "strftime(order_date, '%Y-%m') = '2025-03'", "2025-04-30", True),
        ("Takings last month?", CLOCK, "2025-05-01", False),
        ("Takings in the month just gone?", MARCH, "2025-05-01", False),
        ("Umsatz im letzten Monat?", MARCH, "2025-04-15", True),
        ("Umsatz im letzten Monat?", MARCH, "2025-05-01", False),
        ("Umsatz im letzten Monat?", "month(order_date) = 3", "2025-05-01", False),
        ("Umsatz im letzten Monat?", "monthname(order_date) = 'March'", "2025-05-01", False),
        ("Umsatz im letzten Monat?", "order_date >= make_date(2025, 3, 1)", "2025-05-01", False),
        ("Umsatz im letzten Monat?", CLOCK, "2025-05-01", False),
        ("先月の売上は？", MARCH, "2025-05-01", False),
        ("Umsatz 2025 bis letzten Monat?", MARCH, "2025-05-01", False),
        ("Umsatz 2025 bis jetzt?", "month(order_date) <= 4", "2025-05-01", False),
        ("Takings in March 2025?", MARCH, "2026-05-01", True),
        ("Takings in 2024?", "year(order_date) = 2024", "2026-05-01", True),
        ("Umsatz seit 2025-03-01?", "order_date >= '2025-03-01'", "2026-05-01", True),
        ("Takings of the larger ones?", "amount > 15", "2026-05-01", True),
    ],
)
def test_a_query_holds_while_its_dates_do(script, kernel, question, test, day, replays):
    model = script(total(test))
    assert kernel(model).ask(question).usage.model_calls == 1
    assert bool(kernel(model, today=day).ask(question).replayed) is replays


def test_with_no_model_the_planner_takes_over_at_the_months_end(script, kernel):
    kernel(script(total(MARCH))).ask("total amount last month")
    may = kernel(today="2025-05-01").ask("total amount last month")
    assert may.df.iat[0, 0] == 80
    assert "The saved query was not used. Its dates were counted from 2025-04-15." in may.notes


def test_a_query_of_the_clock_alone_follows_the_real_day(script, kernel):
    kernel(script(total(CLOCK)), today=date.today() - timedelta(40)).ask("Umsatz bis zum Vormonat?")
    assert kernel(today=None).ask("Umsatz bis zum Vormonat?").replayed


def test_a_date_taken_from_the_data_lapses_with_newer_data(script, kernel, frames):
    evo = kernel(script(total("order_date = '2025-04-02'")))
    evo.ask("Takings on the latest day?")
    newer = frames["orders"].tail(1).assign(order_id=16, order_date=pd.Timestamp("2025-04-09"))
    frames["orders"] = pd.concat([frames["orders"], newer], ignore_index=True)
    assert evo.ask("Takings on the latest day?").usage.model_calls == 1

"""A small clinic, in which every boundary and every missing value changes some answer."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from evo_jupyter import Evo

TIMES = ["00:00", "05:59", "09:00", "12:00", "17:00", "18:00", "18:01", "23:30"]
TABLES = {
    "doctors": {
        "doctor_id": [1, 2, 3],
        "name": ["Dr. Ana Okafor", "Dr. Tom Baker", "Dr. Eve Baker"],
    },
    "patients": {
        "patient_id": [1, 2, 3, 4, 5],
        "sex": list("FMFMF"),
        "insurer": ["Zenith Health Plan", "Oak Mutual", "Oak Assurance", "Florida Care", None],
        "city": ["York Beach", "Leeds", "Leeds", "Leeds", "Leeds"],
        "weight_kg": [60, 95, 70, 80, 100],
        "signup_date": pd.to_datetime(["2024-02-05"] * 5),
        "discharge_date": pd.to_datetime(["2024-03-05", "2024-03-06", "2025-02-05", None, None]),
    },
    "visits": {
        "visit_id": range(1, 9),
        "patient_id": [1, 1, 2, 2, 3, 3, 4, 4],
        "doctor_id": [1, 1, 1, 2, 2, 2, 3, 3],
        "visit_time": pd.to_datetime([f"2025-03-0{n} {t}" for n, t in enumerate(TIMES, 1)]),
        "room": ["East", "east", "East", "East", "West", "West", "West", "West"],
        "status": ["No-show", "No-show", *["Completed"] * 6],
        "wait_minutes": [10, 20, 30, 40, 50, 60, 70, 130],
        "fee_usd": [1, 2, 3, 10, 20, 30, 40, None],
    },
    "refunds": {"refund_id": [1, 2, 3], "visit_id": [1, 1, 5]},
}


@pytest.fixture(scope="module", params=["frames", "sqlite"])
def evo(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    evo = Evo(folder, model="builtin", today="2025-06-15")
    with closing(sqlite3.connect(folder / "clinic.sqlite")) as database:
        for name, columns in TABLES.items():
            if request.param == "frames":
                evo.connect(pd.DataFrame(columns), name)
            else:
                pd.DataFrame(columns).to_sql(name, database, index=False)
    if request.param == "sqlite":
        evo.connect(folder / "clinic.sqlite")
    yield evo
    evo.close()


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How many visits were after 6pm?", [2]),
        ("How many visits were between 9am and 5 pm?", [3]),
        ("How many visits were between 18:01 and 05:59?", [4]),
        ("How many visits were after 9am and before 6pm?", [2]),
        ("How many visits in the morning in March 2025?", [3]),
        ("What percent of visits were before noon?", [37.5]),
        ("How many visits by March 3, 2025?", [3]),
        ("How many visits through March 3, 2025?", [3]),
        ("Top 25% of visits by wait minutes", 2),
        ("Top 30% of visits by fee", 3),
        ("How many visits have a fee above their room's average?", [2]),
        ("How many visits have a fee above the average for their doctor?", [2]),
        ("How many patients were discharged within 1 month of signup?", [1]),
        ("How many patients were discharged within a year of signup?", [3]),
        ("How many visits did Dr. Okafor have?", [3]),
        ("How many patients have Zenith?", [1]),
        ("How many patients do not have Oak Mutual?", [4]),
        ("How many patients excluding Oak Mutual?", [4]),
        ("How many patients weigh more than 200 pounds?", [2]),
        ("How many visits had a wait between 45 minutes and 2 hours?", [3]),
        ("What is the no-show rate?", [25]),
        ("What is the refund rate?", [25]),
        ("What percent of visits have no refunds?", [75]),
        ("How many patients are yet to be discharged?", [2]),
        ("Total fee of all but no-show visits", [103]),
        ("How many unique patients in March 2025?", [4]),
        ("How many doctors have female patients?", [2]),
    ],
)
def test_answers(evo, question, expected):
    answer = evo.ask(question)

    assert answer.status == "answered", answer.reason
    assert (len(answer.df) if isinstance(expected, int) else [*answer.df.iloc[0]]) == expected


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How many patients signed up after 6pm?", "no time of day"),
        ("How many visits were after 5:30?", ""),
        ("How many visits did Dr. Baker have?", "Baker"),
        ("How many patients have Oak?", "Oak"),
        ("How many patients are in Florida?", "Florida"),
        ("How many patients are in York?", "York"),
        ("How many female doctors are there?", "no sex of their own"),
        ("How many visits have a fee of about 10?", "about"),
        ("Which doctors are out?", "out"),
        ("Total fee + wait minutes", ""),
        ("Total fee after wait minutes", ""),
        ("How many patients can be discharged?", ""),
        ("$ visits by room", ""),
        ("What is the average weight of visits?", "once for each visit"),
        ("What is the average visit duration?", ""),
        ("How many visits have a fee over £5?", "measured in"),
    ],
)
def test_declines(evo, question, reason):
    answer = evo.ask(question)

    assert answer.status == "unknown", answer.reading
    assert reason in answer.reason


@pytest.mark.parametrize("question", ["Fee share by room", "Total fee and share by room"])
def test_a_share_that_follows_its_quantity_is_of_that_quantity(evo, question):
    assert evo.ask(question).df["percent"].tolist() == pytest.approx([9000 / 106, 1600 / 106])


def test_a_follow_up_replaces_the_time_of_day_and_keeps_the_period(evo):
    evo.ask("How many visits since March 2, 2025?")
    evo.ask("only after 6pm")

    assert evo.ask("what about before noon?").df.iloc[0, 0] == 2

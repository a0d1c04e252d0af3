"""DataFrames of a namespace, as a notebook holds them."""

import numpy as np
import pandas as pd
import pytest

from kernel_tools.sources.profile import SAMPLE_ROWS


@pytest.fixture
def namespace():
    return {"sales": pd.DataFrame({"region": ["East", "West", "East"], "amount": [1, 20, 300]})}


@pytest.fixture
def ask(make_evo, namespace):
    return make_evo(options={"namespace": namespace}).ask


def value(answer):
    assert answer.status == "answered", answer
    return answer.df.iat[0, -1]


@pytest.mark.parametrize(
    ("edit", "question", "expected"),
    [
        ("sales.loc[0, 'amount'] = 5", "total amount", 325),
        ("sales['amount'] *= 2", "total amount", 642),
        ("sales.iat[1, 0] = 'North'", "total amount in North", 20),
        ("sales.loc[3] = ['South', 4000]", "total amount in South", 4000),
        ("sales.drop(index=2, inplace=True)", "total amount", 21),
        ("sales['tax'] = 2", "total tax", 6),
        ("sales.columns = ['region', 'cost']", "total cost", 321),
        ("sales.index.name = 'ticket'", "highest ticket", 2),
        ("sales = sales[sales.amount > 1]", "total amount in East", 300),
    ],
)
def test_edits_and_rebinding_are_seen(ask, namespace, edit, question, expected):
    assert value(ask("total amount")) == 321

    exec(edit, {}, namespace)

    assert value(ask(question)) == expected


def test_a_deleted_frame_is_no_longer_used(ask, namespace):
    ask("total amount")
    del namespace["sales"]

    assert ask("total amount").status == "unknown"


def test_the_frame_is_never_changed(ask, namespace):
    sales = (
        namespace["sales"].assign(day=["2025-01-01"] * 3, code=["1", "2", "3"]).set_index("region")
    )
    namespace["sales"], before = sales, sales.copy()

    answer = ask("list the amounts of sales in 2025")
    answer.df.iloc[0, 0] = -1

    pd.testing.assert_frame_equal(sales, before)


def test_private_names_are_ignored(ask, namespace):
    namespace["_"] = namespace["_scratch"] = namespace["sales"].head(1)

    assert value(ask("total amount")) == 321


def test_copies_are_ambiguous_until_one_is_picked(ask, namespace):
    raw = namespace.pop("sales")
    namespace.update(raw=raw, df=raw.head(2), df_clean=raw.head(1))

    answer = ask("What is the total amount?")

    assert (answer.status, answer.df) == ("ambiguous", None)
    assert [option.split()[-1] for option in sorted(answer.options)] == ["df", "df_clean", "raw"]
    assert value(ask("What is the total amount in df_clean?")) == 1
    assert value(ask("What is the total amount in df?")) == 21
    assert value(ask("What is the total amount?", on="raw")) == 321


def test_odd_dtypes_beside_and_in_the_question(make_evo):
    frame = pd.DataFrame(
        {
            "team": pd.Categorical(["red", "blue", "red"]),
            "month": pd.period_range("2025-01", periods=3, freq="M"),
            "band": pd.interval_range(0, 3),
            "wait": pd.to_timedelta([30, 90, 600], unit="s"),
            "tags": [["a"], [], None],
            "mixed": [1, "two", None],
            "cost": ["$1,200.50", "$10", None],
            "hits": pd.array([1, None, 4], "Int64"),
        }
    )
    ask = make_evo(calls=frame).ask

    assert value(ask("total hits for team red")) == 5
    assert value(ask("total cost")) == 1210.5
    assert value(ask("total wait")) == 720
    assert value(ask("how many calls have a wait above 1 minute")) == 2
    assert value(ask("how many calls in February 2025")) == 1
    assert len(ask("list the calls").df) == 3


def test_what_a_sample_misses_is_still_found(make_evo):
    rows = SAMPLE_ROWS + 10
    late = np.arange(rows) >= SAMPLE_ROWS
    events = pd.DataFrame(
        {
            "event_id": np.minimum(np.arange(rows), SAMPLE_ROWS),
            "city": np.where(late, "OSLO", np.where(np.arange(rows) == 0, "Oslo", "Lima")),
            "ticket": [f"T{number}x" for number in range(rows)],
        }
    )
    evo = make_evo(events=events)

    assert value(evo.ask("How many events in Oslo?")) == 11
    assert value(evo.ask(f"What is the city of ticket T{rows - 1}x?")) == "OSLO"
    assert evo.resolve("event")[0].constraints == []


def test_a_connected_frame_takes_its_variables_name(make_evo):
    evo, parcels = make_evo(), pd.DataFrame({"weight": [1]})

    assert evo.connect(parcels).tables == ["parcels"]
    assert evo.connect(parcels.head()).tables == ["df"]

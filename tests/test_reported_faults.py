"""Kinds of fault that users of similar products have reported."""

import pandas as pd
import pytest

EDGES = ["2025-02-28 23:30", "2025-03-01 00:30", "2025-03-31 23:45", "2025-04-01 00:15"]

CASES = {
    "odd column names": (
        {"select": ["a", "b", "a"], '2pt "made".total': [1, 2, 4], "café (€)": [1.0, 2.0, 3.0]},
        "What is the total 2pt made total by select?",
        [["a", 5], ["b", 2]],
    ),
    "a label in other words": (
        {"category": ["Repairs: Bridges", "Paint: Bridges", "Repairs: Parks"], "amount": [1, 2, 4]},
        "What is the total amount for the bridge repairs category?",
        [[1]],
    ),
    "months in the data's own time zone": (
        {"paid_at": pd.to_datetime(EDGES).tz_localize("Pacific/Auckland"), "amount": [1, 2, 4, 8]},
        "What is the total amount paid in March 2025?",
        [[6]],
    ),
    "names and values in Chinese": (
        {"门店": ["东城", "西城", "东城"], "数量": [1, 2, 4]},
        "What is the total 数量 where 门店 is 东城?",
        [[5]],
    ),
    "braces and quotes stay text": (
        {"route": ["/a/{id}", "/a/1", "x'); DROP TABLE t; --"], "hits": [1, 2, 4]},
        """What is the total hits where route is '/a/{id}' or "x'); DROP TABLE t; --"?""",
        [[5]],
    ),
    "a long list is whole": (
        {"parcel_id": range(3000), "status": ["late", "fine"] * 1500},
        "List the parcel id of every parcel with status late.",
        [[number] for number in range(0, 3000, 2)],
    ),
    "a label without its rank or its stock ending": (
        {
            "priority": ["1 - Critical", "2 - High", "2 - High"],
            "vendor": ["Acme Ltd", "Acme Ltd", "Bolt Inc"],
            "amount": [1, 2, 4],
        },
        "total amount for Acme with high priority",
        [[2]],
    ),
    "spellings of one group": (
        {"city": ["Lyon", "lyon ", "LYON", "Nice"], "amount": [1, 2, 4, 5]},
        "Which city has the highest total amount?",
        [["Lyon", 7]],
    ),
    "a column named like an operator": (
        {"year": [2024, 2024, 2025], "count": [3, 4, 9]},
        "total count in 2024",
        [[7]],
    ),
    "a code that is also a pronoun": (
        {"country": ["US", "FR"], "amount": [1, 2]},
        "total amount in the us",
        [[1]],
    ),
    "a sum beyond 64 bits": ({"amount": [2**62 + 1, 2**62]}, "total amount", [[2**63 + 1]]),
    "spellings of one value": (
        {"city": ["Lyon", "lyon ", "LYON", "Lyons"], "amount": [1, 2, 4, 8]},
        "total amount in Lyon",
        [[7]],
    ),
}


@pytest.mark.parametrize(("columns", "question", "expected"), CASES.values(), ids=CASES)
def test_comes_out_right(make_evo, columns, question, expected):
    answer = make_evo(things=pd.DataFrame(columns)).ask(question)

    assert answer.status == "answered", answer
    assert sorted(answer.df.to_numpy().tolist()) == expected


def test_a_filter_that_the_data_cannot_apply_is_not_dropped(make_evo):
    evo = make_evo(members=pd.DataFrame({"age": [20, 40]}))

    assert evo.ask("How many members with age over 30 live in Chile?").unplaced == ["Chile"]

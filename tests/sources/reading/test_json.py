import json
from datetime import date

import pandas as pd
import pytest

from kernel_tools.errors import SourceError

RECORDS = [
    {"name": "José", "day": "2024-01-31", "amount": 1200.5},
    {"name": "Zoë", "day": "2024-02-01", "amount": 30},
]
TABLE = {
    "name": ["José", "Zoë"],
    "day": [date(2024, 1, 31), date(2024, 2, 1)],
    "amount": [1200.5, 30.0],
}
LINES = "\n".join(map(json.dumps, RECORDS))


@pytest.fixture
def read(tmp_path, tables_of):
    def read(content, name="orders.json"):
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return {key: data.table.to_pydict() for key, data in tables_of(tmp_path / name).items()}

    return read


SAME = {
    "list": RECORDS,
    "wrapper": {"count": 2, "response": {"page": 1, "results": RECORDS}},
    "lines": LINES,
    "indented one after another": "".join(json.dumps(each, indent=2) for each in RECORDS),
    "utf-16": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
    "other key order": [RECORDS[0], dict(reversed(RECORDS[1].items()))],
    "number as text": [RECORDS[0], RECORDS[1] | {"amount": "30"}],
    "rows under a header": [list(RECORDS[0]), *(list(each.values()) for each in RECORDS)],
    "lists by column": pd.DataFrame(RECORDS).to_dict("list"),
    **{
        f"pandas {orient}": pd.DataFrame(RECORDS).to_json(orient=orient)
        for orient in ["columns", "index", "split"]
    },
    "pandas table": pd.DataFrame(RECORDS).to_json(orient="table", index=False),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_same_as_a_list_of_records(read, content):
    assert read(content) == {"": TABLE}


def test_lines_with_gaps_and_a_type_that_changes_late(read):
    lines = '{"a": 1, "b": 1}\r\n\r\n' * 5000 + '{"a": 1.5, "b": "007", "c": true}'
    last = {name: values[-1] for name, values in read(lines, "a.jsonl")[""].items()}
    assert last == {"a": 1.5, "b": "007", "c": True}


def test_nested_objects_are_columns_and_nested_records_are_tables(read):
    orders = [
        {
            "id": 1,
            "buyer": {"home": {"city": "Oslo"}},
            "tags": ["a"],
            "items": [{"n": 2}, {"n": 3}],
        },
        {"id": 2, "buyer": None, "items": []},
    ]
    assert read(orders) == {
        "": {"id": [1, 2], "buyer_home_city": ["Oslo", None], "tags": [["a"], None]},
        "items": {"order_id": [1, 1], "n": [2, 3]},
    }


def test_an_object_of_tables_or_of_records(read):
    assert read({"shops": [{"a": 1}], "staff": [{"b": 2}]}) == {
        "shops": {"a": [1]},
        "staff": {"b": [2]},
    }
    keyed = {"NO": {"city": "Oslo", "n": 1}, "PE": {"city": "Lima", "n": 2}}
    expected = {"": {"key": ["NO", "PE"], "city": ["Oslo", "Lima"], "n": [1, 2]}}
    assert read(keyed) == read(pd.DataFrame(keyed).T.to_json()) == expected


def test_values_keep_their_digits(read):
    table = read([{"id": 2**60 + 1, "big": 10**30, "x": True}, {"id": None, "big": 1, "x": 2}])[""]
    assert table == {"id": [2**60 + 1, None], "big": [str(10**30), "1"], "x": ["True", "2"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (LINES + '\n{"name": "Bo', "line 3"),
        ('[{"a": 1},]', "line 1, column"),
        ({"debug": True}, "no list of records"),
        ([], "no list of records"),
        ([{"a": 1}, 5], "record 2"),
        ([[1, 2], [3]], "different lengths"),
        ([{str(n): 1} for n in range(2001)], "2,001 fields"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=range(9),
)
def test_broken_json_names_the_cause(read, content, cause):
    with pytest.raises(SourceError, match=f"orders.json.*{cause}"):
        read(content)

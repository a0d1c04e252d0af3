"""Dates that a database file holds as text, in the layouts that people use."""

import duckdb
import pandas as pd
import pytest

from evo_jupyter import EvoError

DAYS = pd.to_datetime(["2024-12-31 23:59:58", "2025-03-04 00:00:01", "2025-03-20 10:30:00"])
IN_MARCH = "What was the total fee in March 2025?"


def script(texts):
    rows = ", ".join(f"({2**place}, '{text}')" for place, text in enumerate(texts))
    return f"CREATE TABLE fees (fee INTEGER, paid_on TEXT); INSERT INTO fees VALUES {rows}"


@pytest.mark.parametrize(
    "layout", ["%d.%m.%Y", "%m/%d/%Y %H:%M:%S", "%Y/%m/%d", "%d-%b-%Y", "%d %B %Y", "%B %d, %Y"]
)
def test_layouts(make_evo, make_sqlite, tmp_path, layout):
    made = script(DAYS.strftime(layout))
    with duckdb.connect(tmp_path / "other.duckdb") as connection:
        connection.execute(made)

    for source in (make_sqlite(made), tmp_path / "other.duckdb"):
        assert make_evo(source).ask(IN_MARCH, fresh=True).df.iloc[0, 0] == 6


def test_an_ambiguous_order_must_be_settled(make_evo, make_sqlite):
    path = make_sqlite(script(["03/04/2025", "04/03/2025", "01/03/2025"]))
    evo = make_evo(path)

    with pytest.raises(EvoError, match="--dayfirst"):
        evo.ask(IN_MARCH)
    evo.connect(path, dayfirst=True)

    assert evo.ask(IN_MARCH).df.iloc[0, 0] == 6


@pytest.mark.parametrize(
    "condition",
    ["SUBSTR(paid_on, 4, 2) = '03'", "paid_on LIKE '%/03/%'", "paid_on != '31/12/2024'"],
)
def test_sql_written_for_the_stored_text_still_works(make_evo, make_sqlite, condition):
    evo = make_evo(make_sqlite(script(DAYS.strftime("%d/%m/%Y"))))

    evo.teach("Spring?", f"SELECT SUM(fee) FROM (SELECT fee, paid_on FROM fees) WHERE {condition}")

    assert evo.ask("Spring?").df.iloc[0, 0] == 6


def test_a_stray_value_is_quoted(make_evo, make_sqlite):
    days = pd.date_range("2025-03-05", periods=12).strftime("%d/%m/%Y")

    with pytest.raises(EvoError, match="'soon' among its dates"):
        make_evo(make_sqlite(script([*days, "soon"]))).ask(IN_MARCH)


@pytest.mark.parametrize(
    "ending", ["paid_on > '15/03/2025'", "paid_on LIKE '%/202_' ORDER BY paid_on DESC LIMIT 1"]
)
def test_stored_text_is_never_put_in_order(make_evo, make_sqlite, ending):
    evo = make_evo(make_sqlite(script(DAYS.strftime("%d/%m/%Y"))))

    with pytest.raises(EvoError, match="does not sort by date"):
        evo.teach("Latest?", f"SELECT fee FROM fees WHERE {ending}")
    evo.teach("Latest?", "SELECT fee FROM fees WHERE paid_on > '2025-03-15'")

    assert evo.ask("Latest?").df["fee"].tolist() == [4]


@pytest.mark.parametrize(
    ("sql", "total"),
    [
        ("SELECT SUM(fee) FROM fees WHERE STRFTIME('%Y', paid_on) = '2025'", 6),
        ("SELECT SUM(fee) FROM fees WHERE paid_on > DATE('2025-03-25', '-10 days')", 4),
        (
            "SELECT SUM(fee) FROM fees WHERE paid_on = "
            "(SELECT MAX(paid_on) FROM fees WHERE 'fee ' || fee != 'fee 4')",
            2,
        ),
        ("SELECT SUM(fee) FROM (SELECT fee, paid_on AS d FROM fees) WHERE d LIKE '%/2024'", 1),
    ],
)
def test_only_what_takes_the_date_itself_makes_it_text(make_evo, make_sqlite, sql, total):
    evo = make_evo(make_sqlite(script(DAYS.strftime("%d/%m/%Y"))))

    evo.teach("Spring?", sql)

    assert evo.ask("Spring?").df.iloc[0, 0] == total


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT paid_on FROM fees WHERE paid_on LIKE '%/202_' ORDER BY 1",
        "SELECT MAX(d) FROM (SELECT paid_on AS d FROM fees WHERE paid_on LIKE '%/202_')",
        "SELECT fee FROM fees WHERE COALESCE(paid_on, '01/01/2000') > '15/03/2025'",
        "SELECT JULIANDAY(paid_on) FROM fees WHERE paid_on LIKE '%/202_'",
    ],
)
def test_stored_text_is_taken_for_a_date_in_no_roundabout_way(make_evo, make_sqlite, sql):
    evo = make_evo(make_sqlite(script(DAYS.strftime("%d/%m/%Y"))))

    with pytest.raises(EvoError, match="does not sort by date"):
        evo.teach("Spring?", sql)

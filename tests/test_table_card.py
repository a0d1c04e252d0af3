import pandas as pd

from kernel_tools.tools.table_card import table_card


def card_of(evo):
    with evo._toolbox() as box:
        box.build(None)
        return table_card(box, box.tables[0], 2000, {})


def test_it_gives_the_span_of_the_events_and_the_share_missing(make_evo):
    days = pd.to_datetime(["2015-07-01", "2014-01-31", "2014-02-01", "2014-03-01"])
    sales = pd.DataFrame({"sold_at": days, "amount": [1, None, 3, 4], "units": [1, 2, 3, 4]})
    heading, *columns = card_of(make_evo(sales=sales)).split("\n  ")
    assert heading == "Table sales (duckdb; 4 rows; sold_at from '2014-01-31' to '2015-07-01')"
    assert columns[1:] == ["amount number, 25% null", "units integer"]


def test_it_gives_no_span_of_birth_dates(make_evo):
    visits = pd.DataFrame({"birth_date": pd.to_datetime(["1961-07-01", "1984-01-31"]), "n": [1, 2]})
    assert "19" not in card_of(make_evo(visits=visits))

"""Tables as agencies publish them: clipped names, units, codes, flags and dates in parts."""

from itertools import cycle, islice

import pandas as pd
import pytest

from evo_jupyter import Evo
from kernel_tools.words import plural, singular

BRIDGES = """\
OBJ_ID,BRDG_NM,ST,YR_BUILT,insp_yr,length_m,deck_wdth_ft,ADT,MATL_CD,TOLL_FLG,budget_k,car_rate
1,Alder,TX,1931,2020,120.5,30,900,S,Y,40,0.1
2,Birch,TX,1975,2020,800,44,15000,C,N,900,0.2
3,Cedar,OR,1931,2019,1500,28,300,S,N,75,0.2
4,Dogwood,CA,2004,2022,60,61,52000,T,Y,12,0.5
"""
DICTIONARY = """\
table,column,description
bridges,ADT,"Daily traffic counted on the busiest lane, in vehicles"
bridges,MATL_CD,Main material. S = steel; C = concrete; T = timber
bridges,insp_yr,The year in which the bridge was last inspected
"""
FLIGHTS = """\
tag,YEAR,MONTH,DAY,DEP_DELAY,AIR_TIME_MIN,PAX_CNT,CANCELLED
FLI001,2022,11,30,5,50,100,0
FLI002,2022,12,24,15,130,120,1
FLI003,2023,1,2,40,200,80,0
FLI004,2023,3,15,0,125,60,0
"""


@pytest.fixture(scope="module")
def agency(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agency")
    for name, text in {"bridges": BRIDGES, "data_dictionary": DICTIONARY, "dump": FLIGHTS}.items():
        (folder / f"{name}.csv").write_text(text)
    evo = Evo(folder / ".evo", model="builtin", today="2023-04-01")
    evo.connect(folder)
    yield evo
    evo.close()


@pytest.mark.parametrize(
    ("question", "rows"),
    [
        ("What is the maximum length?", [[1500]]),
        ("Which bridge is the longest?", [["Cedar", 1500]]),
        ("How many bridges are longer than 500m?", [[2]]),
        ("How many bridges are longer than 1 km?", [[1]]),
        ("How many bridges have a budget above 50,000?", [[2]]),
        ("How many bridges have a budget above 50?", [[2]]),
        ("How many bridges have a car rate of 20%?", [[2]]),
        ("What is the minimum deck width?", [[28]]),
        ("Which bridge has the highest daily traffic?", [["Dogwood", 52000]]),
        ("How many bridges were inspected in 2020?", [[2]]),
        ("How many steel bridges are in Texas?", [[1]]),
        ("Which state has the most bridges?", [["TX", 2]]),
        ("Which material has the most toll bridges in California?", [["T", 1]]),
        ("What is the newest bridge?", [["Dogwood", 2004]]),
        ("In which year were the most bridges built?", [[1931, 2]]),
        ("How many flights are there?", [[4]]),
        ("Which flight has the most passengers?", [["FLI002", 2022, 12, 24, 15, 130, 120, 1]]),
        ("What is the average departure delay?", [[15]]),
        ("How many flights had an air time over 2 hours?", [[3]]),
        ("What is the cancellation rate?", [[25]]),
        ("Total passengers in Q1 2023", [[140]]),
        ("Total passengers last month", [[60]]),
        ("Total passengers in December", [[120]]),
        ("Total passengers since 2022-12-25", [[140]]),
        ("Total passengers between December 2022 and January 2023", [[200]]),
        ("How many flights in February 2023?", [[0]]),
        ("Total passengers by quarter", [["2022-Q4", 220], ["2023-Q1", 140]]),
    ],
)
def test_answers(agency, question, rows):
    answer = agency.ask(question)

    assert answer.status == "answered", answer
    assert answer.df.to_numpy().tolist() == rows, answer.reading


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How many flights in June 2023?", "dump runs from 2022-11-01 to 2023-03-31"),
        ("How many carriers are there?", "“carriers”"),
        ("What is the busiest lane?", "“lane”"),
        ("How many bridges are in Ohio?", "“Ohio”"),
        ("How many bridges are longer than 5 kg?", "measured in"),
    ],
)
def test_declines(agency, question, reason):
    answer = agency.ask(question)

    assert answer.status == "unknown", answer.reading
    assert reason in answer.reason


def test_months_by_name_in_a_database(make_evo, make_sqlite):
    script = """CREATE TABLE sales (year INT, month TEXT, amount INT);
    INSERT INTO sales VALUES (2024, 'December', 1), (2025, 'January', 2), (2025, 'March', 4);"""
    evo = make_evo(make_sqlite(script))

    assert evo.ask("Total amount in Q1 2025").df.iat[0, 0] == 6
    assert evo.ask("Quarterly amount").df.to_numpy().tolist() == [["2024-Q4", 1], ["2025-Q1", 6]]


CALLS = {
    "desk": ["North", "North", "North", "South"],
    "calls": [1.5, 2.5, 0.5, 9.25],
    "hours": [1.5, 2.5, 0.5, 9.25],
    "parcels": [1.0, 2.0, None, 9.0],
}


@pytest.mark.parametrize(
    ("question", "counted"),
    [
        ("How many calls were there?", [[4]]),
        ("Number of calls by desk", [["North", 3], ["South", 1]]),
        ("Which desk has the most calls?", [["North", 3]]),
        ("Which desk has the highest number of calls?", [["North", 3]]),
    ],
)
def test_fractions_are_not_taken_for_a_count(make_evo, question, counted):
    evo = make_evo(log=pd.DataFrame(CALLS))

    answer = evo.ask(question)

    assert answer.status == "ambiguous", answer.reading
    (rows,) = (option for option in answer.options if "total" not in option)
    assert evo.settle(question, rows).df.to_numpy().tolist() == counted


@pytest.mark.parametrize(
    ("question", "total"),
    [("How many hours?", 13.75), ("How many parcels?", 12), ("Total calls", 13.75)],
)
def test_units_and_whole_numbers_are_added_up(make_evo, question, total):
    assert make_evo(log=pd.DataFrame(CALLS)).ask(question).df.iat[0, 0] == total


def test_a_word_for_none_is_no_value(make_evo):
    plans = list(islice(cycle(["Fibre", "No", "Cable"]), 6))
    evo = make_evo(homes=pd.DataFrame({"home_id": range(6), "broadband": plans}))

    assert evo.ask("How many homes are without broadband?").df.iat[0, 0] == 2


def test_a_code_that_its_lookup_table_lacks_is_still_a_group(make_evo, make_sqlite):
    script = """CREATE TABLE units (code TEXT PRIMARY KEY, name TEXT);
    CREATE TABLE clerks (id INT PRIMARY KEY, unit_code TEXT REFERENCES units);
    INSERT INTO units VALUES ('A', 'Audit'), ('B', 'Billing');
    INSERT INTO clerks VALUES (1, 'A'), (2, 'A'), (3, 'B'), (4, 'X');"""

    counts = make_evo(make_sqlite(script)).ask("How many clerks are in each unit?").df

    assert dict(zip(counts.unit_code, counts.clerk_count, strict=True)) == {"A": 2, "B": 1, "X": 1}


@pytest.mark.parametrize(
    ("one", "many"),
    [("echo", "echoes"), ("potato", "potatoes"), ("photo", "photos"), ("campus", "campuses")],
)
def test_plurals(one, many):
    assert (plural(one), singular(many)) == (many, one)


def test_names_that_a_server_has_folded(make_evo):
    columns = {"xycustid": [1, 2, 3], "xycustcountry": ["Peru", "Peru", "Chile"], "xycustage": 30}
    evo = make_evo(xycustomer=pd.DataFrame(columns))

    counts = evo.ask("How many customers are in each country?").df

    assert counts.to_numpy().tolist() == [["Peru", 2], ["Chile", 1]]


def test_days_of_a_daily_series_are_counted(make_evo):
    days = pd.date_range("2025-01-01", periods=4).repeat(2)
    evo = make_evo(readings=pd.DataFrame({"date": days, "precip_mm": [0, 12, 11, 15, 0, 0, 3, 0]}))

    assert evo.ask("How many days had precipitation above 10 mm?").df.iat[0, 0] == 2


def test_total_adds_up_a_column_that_is_named_as_an_amount(make_evo):
    evo = make_evo(ledger=pd.DataFrame({"cst_amt": [1, 2], "ratio": [0.5, float("inf")]}))

    assert evo.ask("total costs").df.to_numpy().tolist() == [[3]]


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("What share of shipments were late?", 50),
        ("What is the cost per kg?", 2.5),
        ("How many shipments were sent to Spain?", 1),
    ],
)
def test_a_sheet_is_called_by_its_numbered_key(make_evo, question, value):
    columns = {"Shipment No": ["A1", "B2"], "Late": ["Y", "N"], "Country": ["Spain", "Peru"]}
    evo = make_evo(freight=pd.DataFrame({**columns, "Weight (kg)": [1, 3], "Cost": [6, 4]}))

    assert evo.ask(question).df.iat[0, 0] == value

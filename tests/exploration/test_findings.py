import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from click.testing import CliRunner

from benchmarks.exploration_noise import noise
from evo_jupyter import EvoError
from evo_jupyter.cli import main
from evo_jupyter.exploration import sample
from evo_jupyter.view import answer_bundle, answer_view
from tests.exploration import tickets as plant
from tests.exploration.tickets import tickets
from tests.notebook.conftest import shell

__all__ = ["shell"]

PLANTED = [
    (plant.rising_cost, "trend", "Average cost rose over time"),
    (plant.rising_volume, "trend", "The number of tickets a month rose"),
    (plant.one_queue_dearer_and_dearer, "departure", "For queue O'Hare, average cost rose"),
    (plant.one_site_growing, "departure", "For site Pune, the number of tickets a month rose"),
    (plant.one_busy_month, "spike", "in Sep 2023"),
    (plant.one_dear_month_for_a_few, "spike", "in May 2024"),
    (plant.one_huge_cost, "outlier", "in 1 of the tickets: 9,000"),
    (plant.one_large_queue, "imbalance", "Queue Devices has"),
    (plant.one_slow_site, "difference", "for site Oslo"),
    (plant.one_queue_at_one_site, "concentration", "with queue Login"),
    (plant.dear_tickets_take_long, "correlation", "is higher where"),
    (plant.dear_when_busy, "correlation", "when the number of tickets is higher"),
    (plant.dear_with_one_word, "wording", "for summary containing “loud”"),
    (plant.cost_follows_parts, "correlation", "is higher where"),
]


def mixed():
    return plant.one_slow_site(plant.one_large_queue(plant.rising_cost(tickets())))


@pytest.mark.parametrize(
    ("planting", "kind", "words"), PLANTED, ids=[p[0].__name__ for p in PLANTED]
)
def test_a_planted_pattern_comes_first_in_a_frame_and_in_a_database(
    make_evo, planting, kind, words
):
    frame = planting(tickets())
    with closing(sqlite3.connect("desk.sqlite")) as database:
        frame.to_sql("tickets", database, index=False)
    first, stored = (
        evo.explore().findings[0] for evo in (make_evo(tickets=frame), make_evo("desk.sqlite"))
    )

    assert first.kind == kind and words in first.text
    assert stored.text == first.text
    assert first.sql and answer_view(first).chart and first.freshness.as_of


@pytest.mark.parametrize("seed", [1, 2, 3, 48, 117])
def test_noise_gives_no_findings(make_evo, seed):
    made = make_evo(events=noise(seed)).explore()
    assert (made.status, made.findings) == ("answered", [])
    assert made.text.startswith("Nothing stands out")


def test_the_figures_are_those_of_all_rows_though_a_sample_was_screened(make_evo, monkeypatch):
    monkeypatch.setattr(sample, "MAX_ROWS", 500)
    frame = plant.one_huge_cost(plant.one_slow_site(tickets()))
    days = (frame["closed_at"] - frame["opened_at"]) / pd.Timedelta("1D")
    own, rest = days[frame["site"] == "Oslo"].mean(), days[frame["site"] != "Oslo"].mean()

    told = {each.kind: each.text for each in make_evo(tickets=frame).explore().findings}
    assert told["difference"].endswith(
        f"{own:.3g} for site Oslo, against {rest:.3g} for all others."
    )
    assert "9,000" in told["outlier"]


def test_an_incomplete_month_or_a_stray_date_is_no_drop(make_evo):
    frame = tickets(6000)[lambda all: all["opened_at"] < "2024-12-08"].drop(columns="closed_at")
    frame.loc[frame.index[0], "opened_at"] = pd.Timestamp("1970-01-01")
    assert make_evo(tickets=frame).explore().findings == []


@pytest.mark.parametrize(
    ("goal", "kind"),
    [("cost", "trend"), ("How long do tickets take?", "difference"), ("the queues", "imbalance")],
)
def test_the_goal_steers(make_evo, goal, kind):
    assert make_evo(tickets=mixed()).explore(goal).findings[0].kind == kind


def test_the_goal_picks_the_table_the_period_and_a_subset(make_evo):
    frame = tickets(4000)
    is_dear = (frame["site"] == "Pune") & (frame["queue"] == "Login")
    evo = make_evo(tickets=frame.assign(cost=frame["cost"] + 40 * is_dear), events=noise(1))
    made = evo.explore("tickets at Pune in 2024")

    assert "on tickets in 2024" in made.reading
    [inside] = [
        each for each in made.findings if each.text.startswith("Among tickets with site Pune")
    ]
    assert "for queue Login" in inside.text
    expected = frame[(frame["site"] == "Pune") & (frame["opened_at"].dt.year == 2024)]
    assert inside.df["number_of_tickets"].sum() == len(expected)


def test_a_joined_table_gives_dimensions_and_its_own_chance_gives_no_findings(make_evo):
    zones = {"zone": ["East"] * 9 + ["West"] * 3, "tier": ["gold", "iron", "iron"] * 4}
    clients = pd.DataFrame({"client_id": range(12), **zones})
    frame = tickets().assign(client_id=lambda all: all["ticket_id"] % 12)
    frame["cost"] += 50 * (frame["client_id"] >= 9)
    findings = make_evo(tickets=frame, clients=clients).explore("tickets").findings

    assert {each.kind for each in findings} == {"difference"}
    assert "for zone West" in findings[0].text and findings[0].path


def test_a_pattern_that_holds_only_within_a_group_that_stands_out(make_evo):
    frame = plant.one_large_queue(tickets())
    is_inside, is_at_oslo = frame["queue"] == "Devices", frame["site"] == "Oslo"
    frame["cost"] += is_at_oslo * (is_inside * 80 - 50)
    told = [each.text for each in make_evo(tickets=frame).explore().findings]
    own = frame["cost"][is_inside & is_at_oslo].mean()
    start = f"Among tickets with queue Devices, average cost is {own:.0f} for site Oslo"
    assert any(text.startswith(start) for text in told)


def test_neither_the_years_between_censuses_nor_a_month_column_make_a_spike(make_evo):
    census = pd.DataFrame({"year": [*range(1950, 2010, 5)] * 20, "size": [*range(12)] * 20})
    [finding] = make_evo(census=census).explore().findings
    assert finding.text.endswith("from 1.5 in the first 4 recorded years to 9.5 in the last 4.")
    frame = tickets().assign(
        month=lambda all: (all["opened_at"] - pd.Timedelta("5h")).dt.strftime("%b")
    )
    assert make_evo(tickets=frame).explore().findings == []


def test_a_word_of_a_measures_name_steers(make_evo):
    frame = mixed().rename(columns={"cost": "repair_outlay"})
    made = make_evo(tickets=frame).explore("What is behind the outlays?")
    assert made.findings[0].kind == "trend" and "“outlays”" in made.reading


def test_a_superseded_table_is_not_explored(make_evo):
    evo = make_evo(tickets_old=plant.rising_cost(tickets()), tickets=tickets())
    evo.supersede("tickets_old", "tickets")
    assert evo.explore().findings == []


def test_the_budget_holds(make_evo):
    evo = make_evo(tickets=mixed())
    assert len(evo.explore(findings=2).findings) == 2
    hurried = evo.explore(seconds=1e-6)
    assert len(hurried.findings) == 1 and "Time ran out" in hurried.notes[-1]
    with pytest.raises(EvoError, match="1 to 30 findings"):
        evo.explore(findings=0)


def test_too_little_data_is_no_clean_bill(make_evo):
    assert make_evo().explore().reason == "No table is connected."
    assert "fewer than 20 rows" in make_evo(tickets=tickets(10)).explore().reason
    assert "to compare" in make_evo(tickets=tickets()[["ticket_id"]]).explore().reason
    assert "names no table" in make_evo(tickets=tickets()).explore("unicorn sightings").notes[0]


def test_a_column_of_years_is_not_limited_to_a_quarter(make_evo):
    frame = mixed()
    frame = frame[["queue"]].assign(year=frame["opened_at"].dt.year)
    made = make_evo(tickets=frame).explore("in Q4 2023")
    assert "of 1,500" in made.findings[0].text and "no dates by which to limit" in made.notes[0]


def test_a_signal_of_every_finding_is_shown_once(make_evo):
    made = make_evo(tickets=mixed()).explore()
    assert all(finding.freshness.stale for finding in made.findings)
    for drawing in (str(made), answer_bundle(made)["text/html"]):
        assert drawing.count("Stale data") == 1 and drawing.count("GROUP BY") >= len(made.findings)


def test_the_magic_and_the_command(shell):
    shell.user_ns["tickets"] = mixed()
    shell.run_cell("%%evo --explore -o found\nWhat stands out in tickets?").raise_error()
    assert len(shell.user_ns["found"].findings) == 3

    mixed().to_csv("tickets.csv", index=False)
    ran = CliRunner().invoke(main, ["explore", "cost", "tickets.csv", "--findings", "1", "--json"])
    [finding] = json.loads(ran.output)["findings"]
    assert (ran.exit_code, finding["kind"], len(finding["rows"])) == (0, "trend", 24)

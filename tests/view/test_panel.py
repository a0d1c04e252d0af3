from datetime import date, timedelta

from evo_jupyter.view import answer_view
from kernel_tools.signals.results import Activity, Freshness, SourceFreshness
from kernel_tools.tools.results import Hop, Resolution
from tests.view.samples import answered

TODAY = date(2025, 6, 30)


def panel(**fields):
    return answer_view(answered(**fields)).panel


def source(name, age):
    return SourceFreshness(source=name, as_of=TODAY - timedelta(age), age_days=age)


def test_the_time_line_runs_from_the_oldest_source_to_today():
    sources = [source("old", 100), source("new", 25), SourceFreshness(source="lookup")]
    line = panel(freshness=Freshness(sources=sources)).timeline
    assert (line.start, line.end) == ("2025-03-22", "2025-06-30")
    assert [mark.position for mark in line.marks] == [0, 0.75, None]


def test_yesterday_is_drawn_near_today():
    (mark,) = panel(freshness=Freshness(sources=[source("orders", 1)])).timeline.marks
    assert mark.position > 0.9


def test_count_and_recency_have_an_axis_each():
    rows = [
        Activity(name="most", count=400, last_seen=TODAY - timedelta(120), stale=True),
        Activity(name="latest", count=100, last_seen=TODAY, stale=False),
        Activity(name="never", count=0, last_seen=None, stale=False),
    ]
    points = panel(activity=rows).activity.points
    assert [(point.x, point.y) for point in points] == [(0, 1), (1, 0.25), (None, 0)]


def test_a_long_path_is_cut_and_says_so():
    path = panel(path=[Hop(source="a", relation="to", target=f"b{n}") for n in range(50)]).path
    assert (len(path.nodes), path.caption) == (31, "First 30 of 50 edges")


def test_each_unresolved_phrase_is_listed_once():
    resolved = [Resolution(mention="profit"), Resolution(mention="sales", term="revenue")]
    assert panel(resolved=resolved, unplaced=["profit", "net"]).unresolved == ["profit", "net"]

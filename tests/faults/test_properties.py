"""Seeded properties of versions, of the SQL guard, and of the planner's results."""

import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from evo_jupyter import Evo, EvoError
from kernel_tools.errors import QueryError
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.reading import Conventions
from kernel_tools.sql.query import prepare
from kernel_tools.sql.run import run
from tests.evolution.tills import BRANCH, TAKINGS, teach, txn
from tests.faults.test_processes import assert_whole

seeded = settings(derandomize=True, database=None, deadline=None, phases=[Phase.generate])

names = st.sampled_from(["takings", "branch", "peak"])
steps = st.one_of(
    st.tuples(st.just("define"), names, st.sampled_from(["MAX(amt)", "SUM(qty)", "UPPER(loc)"])),
    st.tuples(st.just("forget"), names | st.just("qty")),
    st.tuples(st.just("evolve")),
    st.tuples(st.sampled_from(["accept", "reject", "rollback"]), st.integers(0, 9)),
)


def take(evo, verb, *given):
    if verb == "rollback":
        given = [(history := evo.history())[given[0] % len(history)]]
    elif verb in ("accept", "reject"):
        labels = [each.patch.label for each in evo.patches()] or [""]
        given = [labels[given[0] % len(labels)]]
    with suppress(EvoError):
        getattr(evo, verb)(*given)


def meanings(evo):
    found = evo.resolve("takings", "branch", "peak", "qty")
    return [each.mapping and each.mapping.sql for each in found]


@settings(seeded, max_examples=2)
@given(st.lists(steps, min_size=4, max_size=8))
def test_any_version_can_be_returned_to(sequence):
    with tempfile.TemporaryDirectory() as folder:
        with closing(Evo(folder, namespace={"txn": txn()})) as evo:
            teach(evo, [*TAKINGS, BRANCH[0]]).build()
            then = {evo.history()[-1].id: meanings(evo)}
            for step in [("evolve",), *sequence]:
                before = evo.history()
                take(evo, *step)
                assert evo.history()[: len(before)] == before
                assert then.setdefault(evo.history()[-1].id, now := meanings(evo)) == now
            for version, meant in then.items():
                if evo.diff(version):
                    undone = evo.diff(version).inverse()
                    made = evo.rollback(version)
                    assert sorted(map(str, evo.diff(made.parent).changes)) == sorted(
                        map(str, undone.changes)
                    )
                assert not evo.diff(version)
                assert meanings(evo) == meant
        with closing(Evo(folder, namespace={"txn": txn()})) as other:
            assert meanings(other) == meant
        assert_whole(Path(folder))


# Each is a query that holds the one before it, so a read can be buried at any depth.
PLACES = [
    "SELECT * FROM ({}) AS s",
    "WITH w AS ({}) SELECT * FROM w",
    "WITH hidden AS ({}) SELECT * FROM hidden",
    "WITH w AS ({}), hidden AS (SELECT n FROM t) SELECT * FROM w",
    "SELECT ({} LIMIT 1) AS n FROM t",
    "SELECT n FROM t WHERE n IN ({})",
    "SELECT n FROM t WHERE EXISTS ({})",
    "SELECT n FROM t UNION ALL SELECT * FROM ({}) AS s",
    "SELECT t.n FROM t JOIN ({}) AS s ON TRUE",
    "SELECT n FROM t ORDER BY ({} LIMIT 1)",
    "SELECT MAX(n) AS n FROM t HAVING 0 < ({} LIMIT 1)",
]
OUTSIDE = [
    *(f"SELECT 1 AS n FROM {name}" for name in ("sqlite_master", "'other.csv'", "main.other")),
    *(f"SELECT n FROM {name}" for name in ("other", '"OTHER"', "t, read_csv('other.csv') AS o")),
    "SELECT n FROM t WHERE n IN other",
    "DELETE FROM t RETURNING n",
    "SELECT n FROM t; DELETE FROM t",
    "SELECT load_extension('x') AS n FROM t",
]


@pytest.fixture(scope="module", params=["sqlite", "duckdb"])
def table(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("guard") / "data.db"
    with closing({"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(path)) as connection:
        for name in ("t", "other"):
            connection.execute(f"CREATE TABLE {name} AS SELECT 1 AS n")
    catalog = Catalog({}, timeout=30)
    catalog.connect(path, None, Conventions())
    yield catalog["t"]
    catalog.release()


@settings(seeded, max_examples=80)
@given(
    places=st.lists(st.sampled_from(PLACES), max_size=3),
    outside=st.sampled_from(OUTSIDE),
    space=st.sampled_from([" ", "\n", "\t", " /* ; */ ", " -- )\n"]),
    case=st.sampled_from([str, str.lower, str.swapcase]),
)
def test_the_guard_passes_a_query_only_if_it_stays_within_its_tables(
    table, places, outside, space, case
):
    def buried(sql):
        for place in places:
            sql = place.format(f"SELECT * FROM ({sql}) AS b" if "LIMIT 1" in sql else sql)
        return case(sql).replace(" ", space)

    assert {*run(prepare(buried("SELECT n FROM t"), [table]))[0].to_pylist()} == {1}
    with pytest.raises(QueryError):
        prepare(buried(outside), [table])


sales = st.lists(
    st.tuples(
        st.sampled_from(["North", "South", "O'Hare", None]),
        st.none() | st.integers(-500, 500).map(lambda n: n / 4),
        st.integers(0, 9) | st.just(2**40),
        st.dates(pd.Timestamp("2023-12-25").date(), pd.Timestamp("2025-01-05").date()),
    ),
    max_size=25,
).map(
    lambda rows: pd.DataFrame(
        [("North", 1.25, 3, "2023-12-01"), ("O'Hare", -2, 5, "2024-03-31"), *rows, LAST],
        columns=["region", "amount", "quantity", "sold_on"],
    ).astype({"amount": float, "sold_on": "datetime64[s]"})
)
LAST = ("North", 7, 1, "2025-02-01")
AGGREGATES = {
    "total": "sum",
    "average": "mean",
    "median": "median",
    "highest": "max",
    "lowest": "min",
}
FILTERS = {
    "": "quantity >= 0",
    "in North": "region == 'North'",
    "for O'Hare": 'region == "O\'Hare"',
    "in 2024": "sold_on.dt.year == 2024",
    "in Q1 2024": "'2024-01-01' <= sold_on < '2024-04-01'",
    "before April 2024": "sold_on < '2024-04-01'",
    "with quantity above 4": "quantity > 4",
    "with quantity between 3 and 5": "3 <= quantity <= 5",
}
GROUPS = {"": "all", "by region": "region", "by year": "year"}
questions = st.tuples(
    *map(st.sampled_from, ([*AGGREGATES], ["amount", "quantity"], [*FILTERS], [*GROUPS]))
)


@settings(seeded, max_examples=10)
@given(sales, st.lists(questions, min_size=6, max_size=6, unique=True))
def test_the_planner_agrees_with_pandas(frame, asked):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Evo(folder, today="2025-04-15", namespace={"sales": frame})) as evo,
    ):
        for aggregate, column, condition, group in asked:
            question = f"What is the {aggregate} {column} {condition} {group}?"
            rows = frame.assign(year=frame.sold_on.dt.year, all=0).query(FILTERS[condition])
            groups = rows.groupby(GROUPS[group], dropna=False)[column]
            # In SQL, the total of nothing but missing values is missing.
            expected = groups.agg(AGGREGATES[aggregate])[groups.count() > 0]
            answer = evo.ask(question)
            assert answer.status == "answered", f"{question} {answer.text}"
            found = answer.df.dropna(subset=answer.df.columns[-1])
            labels = found.iloc[:, 0] if group else [0]
            assert dict(zip(map(label, labels), found.iloc[:, -1], strict=True)) == pytest.approx(
                {label(key): value for key, value in expected.items()}
            ), question


def label(value):
    return "missing" if pd.isna(value) else str(value)

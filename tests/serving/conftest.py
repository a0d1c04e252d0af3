import pytest

from evo_jupyter.trajectory import Trajectory


@pytest.fixture
def shop(make_sqlite):
    return make_sqlite(
        """
        CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, email TEXT, credit INTEGER);
        INSERT INTO customers VALUES (1, 'Zed Marker', 'zed@marker.example', 100),
                                     (2, 'Ann Marker', 'ann@marker.example', 200);
        CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
                             status TEXT, amount INTEGER, ordered_on DATE);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
        INSERT INTO orders SELECT i, 1 + (i > 200), IIF(i % 3, 'paid', 'open'), 10,
                                  DATE('2024-01-01', '+' || i || ' days') FROM n;
        CREATE TABLE legacy_totals (amount INTEGER);
        INSERT INTO legacy_totals VALUES (1);
        """
    )


@pytest.fixture
def notebook(make_evo, shop):
    """Another kernel on the server's workspace."""
    return make_evo(shop)


@pytest.fixture
def runs(notebook):
    journal = notebook._ontology.journal
    return lambda: [Trajectory.model_validate_json(body) for body in journal.trajectories()]

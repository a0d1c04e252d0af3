import shutil
from pathlib import Path

import pytest

NURSERY = """
CREATE TABLE gardeners (badge INTEGER, club TEXT, plot TEXT);
INSERT INTO gardeners VALUES (7, 'Rose', 'Marker Lane'), (8, NULL, 'Marker Lane'), (9, 'Fern', 'x');
CREATE TABLE sales (ticket INT, who INT, state TEXT, price INT, dlv INT, sold_on DATETIME);
INSERT INTO sales VALUES
  (1, 7, 'paid', 10, 1, '2025-01-31 09:00:00'), (2, 7, 'void', 20, 2, '2025-02-01 09:00:00'),
  (3, 8, 'paid', 40, 4, '2025-02-10 09:00:00'), (4, NULL, 'paid', 80, 9, '2025-03-01 09:00:00');
"""


@pytest.fixture
def database(make_sqlite):
    return make_sqlite(NURSERY)


@pytest.fixture
def evo(make_evo, database):
    return make_evo(database)


@pytest.fixture
def project(tmp_path):
    return Path(shutil.copytree(Path(__file__).with_name("project"), tmp_path / "nursery"))


@pytest.fixture
def value(evo):
    return lambda name, of=evo: of.ask(f"What is the {name}?").df.iat[0, 0]


@pytest.fixture
def reasons():
    return lambda report: {each.what: each.reason for each in report.left_out}

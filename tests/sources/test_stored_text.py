"""Text in a database that looks like numbers, and values that pass through `SELECT *`."""

import duckdb
import pytest

from evo_jupyter import EvoError
from tests.servers.asking import rows, value

FEES = "CREATE TABLE t AS FROM (VALUES ('1', 1.5::DOUBLE), ('2', 2.5), ('10', 'nan')) AS v(k, fee)"


def test_a_label_that_looks_like_an_exponent_is_text(make_evo, make_sqlite):
    path = make_sqlite("CREATE TABLE staff (grade, pay); INSERT INTO staff VALUES ('E-1', 5)")

    assert rows(make_evo(path), "total pay by grade") == {("E-1", 5)}


def test_nan_written_as_text_is_missing(make_evo):
    loans = duckdb.connect().execute("CREATE TABLE t AS SELECT UNNEST(['1.5', '2.5', 'nan']) fee")

    assert value(make_evo(loans), "total fee") == 4


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT SUM(fee) FROM (SELECT * FROM t)",
        "SELECT SUM(top) FROM (SELECT * FROM t JOIN (SELECT MAX(fee) - 0.5 AS top FROM t) AS m "
        "ON TRUE) WHERE k > 1",
        "SELECT MAX(k) - 6 FROM (SELECT * FROM t JOIN t AS u USING (k, fee) "
        "UNION ALL SELECT * FROM t)",
    ],
)
def test_a_star_passes_on_every_column_in_its_true_type(make_evo, sql):
    evo = make_evo(duckdb.connect().execute(FEES))

    evo.teach("Four?", sql)

    assert value(evo, "Four?") == 4


def test_a_star_that_cannot_be_spelled_out_is_refused(make_evo):
    with pytest.raises(EvoError, match="Name the columns"):
        make_evo(duckdb.connect().execute(FEES)).teach(
            "Top?", "SELECT MAX(k) FROM (SELECT * EXCLUDE (fee) FROM t)"
        )

"""Nothing that was found out about a frame holds for a new one in the same memory."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.servers.asking import value

MAKERS = {
    "pandas": lambda arrays: pd.DataFrame(arrays, copy=False),
    "pandas over Arrow": lambda arrays: pa.table(arrays).to_pandas(types_mapper=pd.ArrowDtype),
    "Polars": pl.DataFrame,
    "Arrow": pa.table,
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_a_frame_made_again_over_edited_arrays(make_evo, make):
    days = np.array(["2025-01-10", "2025-01-20"], "datetime64[us]")
    arrays = {"ordered_at": days, "amount": np.array([1.0, 2.0])}
    frames = {"orders": make(arrays)}
    evo = make_evo(options={"namespace": frames})
    assert value(evo, "total amount in January 2025") == 3

    days += np.timedelta64(59, "D")
    arrays["amount"] *= 2
    frames["orders"] = make(arrays)

    assert value(evo, "total amount in March 2025") == 6


def test_a_column_by_position_is_the_same_whatever_was_read_before(make_evo):
    evo = make_evo(orders=pd.DataFrame({"fee": [1], "tax": [2], "tip": [4]}))

    evo.teach("Sum?", "SELECT tip + #2 FROM orders")

    assert value(evo, "Sum?") == 6

"""The tables around a named one are found by an index, and it misses none that points at it."""

import pandas as pd
import pytest

from evo_jupyter.builder.relevance import Relevance
from kernel_tools.sources.catalog import Catalog


@pytest.mark.parametrize(
    ("parent", "key", "reference"),
    [
        ("suppliers", "id", "SupplierID"),
        ("warehouse", "id", "house_id"),
        ("clients", "id", "buyer_id"),
        ("staff", "id", "approved_by"),
        ("staff", "id", "assigned_to"),
        ("author", "aid", "aid"),
        ("inventory", "sku_code", "sku_code"),
        ("categories", "id", "category name"),
    ],
)
def test_a_table_that_points_at_a_named_one_is_near_it(parent, key, reference):
    columns = {parent: [key, "zest"], "moves": ["n", reference], "others": ["m", "hue"]}
    catalog = Catalog({name: pd.DataFrame(columns=each) for name, each in columns.items()}, 60)
    catalog.refresh()
    assert [table.name for table in Relevance(catalog.tables).about("zest")] == [parent, "moves"]

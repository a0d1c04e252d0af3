import numpy as np
import pandas as pd
import pytest

from kernel_tools.sources.catalog import Catalog
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sql.run import probe
from kernel_tools.sql.uniqueness import uniqueness

SERIAL = np.arange(2 * SAMPLE_ROWS)
KEYS = {
    "serial": (SERIAL, True),
    "shuffled and negative": (np.random.default_rng(0).permutation(SERIAL) - 77, True),
    "one late repeat": (np.append(SERIAL, 5), False),
    "missing values": (pd.array([*SERIAL, None, None], "Int32"), True),
    "far apart": (np.append(SERIAL, [2**63 - 1, -(2**63)]), True),
    "far apart, with a repeat": (np.append(SERIAL * 1000, 0), False),
}


@pytest.mark.parametrize(("keys", "is_unique"), KEYS.values(), ids=KEYS)
def test_a_key_counted_in_memory_agrees_with_its_probe(keys, is_unique):
    catalog = Catalog({"orders": pd.DataFrame({"id": keys})}, timeout=60)
    catalog.refresh()
    found = uniqueness(catalog["orders"], ("id",))
    assert bool(found) == is_unique
    assert (found.filled, found.distinct) == probe(found.probe, catalog.tables)

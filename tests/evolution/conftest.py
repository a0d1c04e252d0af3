import pandas as pd
import pytest


@pytest.fixture
def orders():
    return pd.DataFrame(
        {
            "region": ["North", "South", "North"],
            "revenue": [10, 20, 12],
            "order_date": ["2025-03-05", "2025-03-20", "2025-04-02"],
        }
    )


@pytest.fixture
def key_path(tmp_path):
    (tmp_path / ".evo").mkdir(exist_ok=True)
    return tmp_path / ".evo" / "key.yaml"

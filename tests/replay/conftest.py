import pandas as pd
import pytest

from tests.agent.conftest import own_ports, script

__all__ = ["own_ports", "script"]


@pytest.fixture
def frames():
    """Evo reads these as a notebook's variables, so a test changes data by assigning to one."""
    days = ["2024-06-01", "2025-02-10", "2025-03-05", "2025-03-20", "2025-04-02"]
    orders = {
        "order_id": [11, 12, 13, 14, 15],
        "order_date": pd.to_datetime(days),
        "country": ["Norway", "Norway", "Germany", "Norway", "Germany"],
        "status": ["SHIPPED", "SHIPPED", "returned", "SHIPPED", "SHIPPED"],
        "amount": [5.0, 10.0, 20.0, 40.0, 80.0],
    }
    return {"orders": pd.DataFrame(orders)}


@pytest.fixture
def kernel(make_evo, frames):
    """`kernel(model)`: a new Evo on the same workspace and frames, with that model or none."""

    def start(model=None, **options):
        return make_evo(
            options={"namespace": frames, **(model.options if model else {}), **options}
        )

    return start

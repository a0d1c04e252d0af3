import pandas as pd
import pytest

from evo_jupyter import Evo


@pytest.fixture
def orders():
    return pd.DataFrame(
        {
            "order_id": [1, 2, 3, 4],
            "region": ["North", "South", "North", "Zembla"],
            "status": ["paid", "paid", "open", "paid"],
            "amount": [10, 20, 40, 7001],
        }
    )


@pytest.fixture
def person(tmp_path):
    """`person("ann", orders=frame)`: an Evo in Ann's own folder."""
    made = []

    def make(name, *sources, options=None, **frames):
        made.append(Evo(tmp_path / name / ".evo", **{"today": "2025-04-15", **(options or {})}))
        for source in sources:
            made[-1].connect(source)
        for called, frame in frames.items():
            made[-1].connect(frame, called)
        return made[-1]

    yield make
    for evo in made:
        evo.close()


@pytest.fixture
def author(person, orders):
    evo = person("author", orders=orders)
    evo.define("takings", "SUM(CASE WHEN status = 'paid' THEN amount END)", aliases=["income"])
    evo.teach("What is the magic number?", "SELECT MIN(amount) FROM orders")
    return evo


@pytest.fixture
def reader(person, orders, author):
    evo = person("reader", orders=orders)
    evo.use_attachment(author.attachment().cell)
    return evo

"""Two years of orders, in which Germany's costs treble in March 2025."""

import numpy as np
import pandas as pd


def trade_frames(rows=3000):
    random = np.random.default_rng(7)
    customers = pd.DataFrame(
        {
            "customer_id": range(1, 121),
            "name": [f"Zqx{number} Smith" for number in range(120)],
            "email": [f"zqx{number}@example.com" for number in range(120)],
            "country": ["Germany", "France", "Spain", "Norway"] * 30,
            "segment": ["Retail", "Trade", None] * 40,
        }
    )
    orders = pd.DataFrame(
        {
            "order_id": range(rows),
            "customer_id": random.integers(1, 121, rows),
            "order_date": pd.Timestamp("2023-01-01")
            + pd.to_timedelta(np.arange(rows) * 835 // rows, "D"),
            "channel": random.choice(["web", "store", "phone"], rows),
            "region": random.choice(["North", "South", "East"], rows),
            "status": random.choice(["shipped", "cancelled"], rows, p=[0.8, 0.2]),
            "quantity": random.integers(1, 30, rows),
            "revenue": random.uniform(50, 150, rows).round(2),
            "cost": random.uniform(20, 60, rows).round(2),
        }
    )
    is_german = orders.customer_id % 4 == 1
    orders.loc[is_german & (orders.order_date.dt.strftime("%Y-%m") == "2025-03"), "cost"] *= 3
    return {"orders": orders, "customers": customers}


def flat():
    """Each order with its customer, for pandas to give the right figures from."""
    frames = trade_frames()
    rows = frames["orders"].merge(frames["customers"])
    dates = rows.order_date.dt
    return rows.assign(month=dates.strftime("%Y-%m"), year=dates.year, quarter=dates.quarter)

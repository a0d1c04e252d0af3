"""Invented tables. In these tests, today is 2025-04-15."""

import pandas as pd


def dated(first, last, every="D", column="order_date", **others):
    days = pd.date_range(first, last, freq=every)
    return pd.DataFrame({column: days, "amount": 10, **others})


def shop():
    """Ann bought the most and stopped. Bob is steady, Cy is new, and Di buys twice a year."""
    orders = pd.concat(
        [
            dated("2023-01-01", "2024-03-31", customer_id=1),
            dated("2023-01-02", "2025-04-14", "W-MON", customer_id=2),
            dated("2025-03-01", "2025-04-14", customer_id=3),
            dated("2023-06-01", "2024-12-01", "6MS", customer_id=4),
        ],
        ignore_index=True,
    )
    orders.insert(0, "order_id", orders.index + 1)
    orders["status"] = ["paid" if key % 3 else "open" for key in orders.order_id]
    orders["due_date"] = orders.order_date + pd.Timedelta(days=30)
    customers = pd.DataFrame(
        {
            "customer_id": [1, 2, 3, 4],
            "name": ["Ann", "Bob", "Cy", "Di"],
            "country": ["Peru", "Peru", "Chile", "Chile"],
            "birth_date": pd.date_range("1980-01-01", periods=4, freq="YS"),
            "signup_date": pd.date_range("2019-01-01", periods=4),
        }
    )
    lines = pd.DataFrame(
        {
            "order_id": [*orders.order_id] * 2,
            "supplier": ["Oldco" if who == 1 else "Newco" for who in orders.customer_id] * 2,
            "quantity": 2,
        }
    )
    return {"orders": orders, "customers": customers, "order_lines": lines}

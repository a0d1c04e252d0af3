"""A small shop whose private values all hold the same marker."""

import pandas as pd

MARKER = "zqx"
COUNT = "SELECT COUNT(*) AS orders FROM orders"


def shop_frames():
    return {
        "customers": pd.DataFrame(
            {
                "customer_id": [1, 2, 3],
                "name": [f"Zoë {MARKER}a", f"Bo {MARKER}b", f"Cy {MARKER}c"],
                "email": [f"{MARKER}{n}@example.com" for n in range(3)],
                "country": ["Norway", "Norway", "Côte d'Ivoire"],
            }
        ),
        "orders": pd.DataFrame(
            {
                "order_id": [11, 12, 13, 14],
                "customer_id": [1, 1, 2, 3],
                "product_id": [7, 8, 7, 8],
                "status": ["SHIPPED", "SHIPPED", "returned", "SHIPPED"],
                "amount": [10.5, 20.0, 30.0, 40.0],
                "note": ["unasked one", "unasked two", "unasked three", "unasked four"],
            }
        ),
        "products": pd.DataFrame({"product_id": [7, 8], "name": ["Kettle", "Teapot"]}),
    }

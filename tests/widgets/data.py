"""Commits by people of whom the busiest has left. One name is markup."""

import pandas as pd

MARKUP = "<img src=x> $a$ & $b$"


def commits():
    spans = {
        "Ada": ("2024-03-01", "2024-10-01", 60),
        "Bo": ("2024-09-01", "2025-04-12", 35),
        MARKUP: ("2025-01-10", "2025-03-30", 14),
    }
    rows = [
        (author, day.normalize())
        for author, (start, end, count) in spans.items()
        for day in pd.date_range(start, end, periods=count)
    ]
    frame = pd.DataFrame(rows, columns=["author", "committed_at"])
    return frame.assign(lines=range(1, len(frame) + 1))

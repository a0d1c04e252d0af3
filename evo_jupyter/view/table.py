"""A bounded preview of a result."""

from collections.abc import Sequence

import pandas as pd

from evo_jupyter.cells import format_cells, is_numeric, is_prose
from evo_jupyter.view.model import Column, Table

MAX_ROWS = 20
MAX_COLUMNS = 30


def preview(frame: pd.DataFrame, rows: int = MAX_ROWS) -> Table:
    height, width = frame.shape
    corner = frame.iloc[:rows, :MAX_COLUMNS]
    caption = counted(height, "row")
    if height > rows:
        caption = f"First {rows} of {caption}"
    if width > MAX_COLUMNS:
        caption += f", first {MAX_COLUMNS} of {counted(width, 'column')}"
    columns = [(str(name), values.tolist()) for name, values in corner.items()]
    return table_of(columns, caption)


def table_of(columns: Sequence[tuple[str, Sequence[object]]], caption: str = "") -> Table:
    cells = [format_cells(name, values) for name, values in columns]
    return Table(
        columns=[
            Column(name=name, numeric=is_numeric(values), prose=is_prose(values))
            for name, values in columns
        ],
        rows=[list(row) for row in zip(*cells, strict=True)],
        caption=caption,
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

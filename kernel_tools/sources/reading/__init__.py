"""Files and pandas columns as correctly typed Arrow data."""

from kernel_tools.sources.reading.frames import arrow_column, frame_column, frame_column_names
from kernel_tools.sources.reading.text import Conventions, Typed, type_text

__all__ = [
    "Conventions",
    "Typed",
    "arrow_column",
    "frame_column",
    "frame_column_names",
    "type_text",
]

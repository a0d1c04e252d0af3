"""An answer's whole result, for other programs."""

import json

import pandas as pd
from pydantic_core import to_jsonable_python

from evo_jupyter.answer import Answer
from evo_jupyter.exploration.results import Exploration

_FORMULA_STARTS = ("=", "+", "-", "@")


def answer_json(answer: Answer) -> str:
    """The answer's fields, with `columns` and `rows` in place of `df`."""
    plain = to_jsonable_python(
        _document(answer), bytes_mode="base64", inf_nan_mode="null", fallback=_plain
    )
    return json.dumps(plain)


def result_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    cells = [[_defused(value) for value in row] for row in _rows(frame)]
    names = [_defused(name) for name in frame.columns]
    # With CRLF as the line end, a cell that holds either character is quoted.
    return pd.DataFrame(cells, columns=names, dtype=object).to_csv(
        index=False, lineterminator="\r\n"
    )


def _document(answer: Answer) -> dict[str, object]:
    frame = pd.DataFrame() if answer.df is None else answer.df
    document = {
        **answer.model_dump(),
        "columns": list(map(str, frame.columns)),
        "rows": _rows(frame),
    }
    if isinstance(answer, Exploration):
        document["findings"] = [_document(finding) for finding in answer.findings]
    return document


def _rows(frame: pd.DataFrame) -> list[list[object]]:
    rows: list[list[object]] = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return rows


def _plain(value: object) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _defused(value: object) -> object:
    is_formula = isinstance(value, str) and (
        value.startswith(("\t", "\r")) or value.lstrip().startswith(_FORMULA_STARTS)
    )
    return f"'{value}" if is_formula else value

"""The grade of one answer."""

from collections.abc import Sequence
from enum import StrEnum

import pandas as pd
from pydantic import BaseModel

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.grading.expected import Expected
from evo_jupyter.evolution.grading.matching import difference
from evo_jupyter.view.table import counted

_ROWS_SHOWN = 5
_COLUMNS_SHOWN = 8
_CHARACTERS_SHOWN = 60


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    RIGHTLY_DECLINED = "rightly_declined"
    WRONGLY_DECLINED = "wrongly_declined"
    ERROR = "error"

    @property
    def passes(self) -> bool:
        return self in (Outcome.RIGHT, Outcome.RIGHTLY_DECLINED)

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Verdict(BaseModel):
    outcome: Outcome
    got: str = ""
    why: str = ""
    sql: str | None = None


def grade(
    answer: Answer,
    expected: Expected | None,
    quiet: Sequence[str] = (),
    superseded: Sequence[str] = (),
) -> Verdict:
    """`expected` is None for a question that has no answer."""
    if answer.status != "answered":
        outcome = Outcome.WRONGLY_DECLINED if expected else Outcome.RIGHTLY_DECLINED
        return Verdict(outcome=outcome, got=f"{answer.status}: {answer.reason}")
    if expected is None:
        fault: str | None = "the question has no answer"
    elif answer.df is None:
        fault = "the answer has no result"
    else:
        fault = difference(expected.allowed, answer.df) or _unflagged(answer, quiet, superseded)
    return Verdict(
        outcome=Outcome.WRONG if fault else Outcome.RIGHT,
        got=answer.text if answer.df is None else in_brief(answer.df),
        why=fault or "",
        sql=answer.sql,
    )


def in_brief(frame: pd.DataFrame) -> str:
    """The first rows on one line. Numbers keep their digits, since the last may be what differs."""
    corner = frame.iloc[:_ROWS_SHOWN, :_COLUMNS_SHOWN]
    rows = "; ".join(", ".join(map(_cell, row)) for row in corner.itertuples(index=False))
    if corner.shape != frame.shape:
        rows += f"; … ({counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')})"
    return rows or "no rows"


def _cell(value: object) -> str:
    text = "null" if pd.isna(value) is True else str(value).removesuffix(" 00:00:00")
    return text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…"


def _unflagged(answer: Answer, quiet: Sequence[str], superseded: Sequence[str]) -> str | None:
    stale = {each.name for each in answer.activity if each.stale}
    replaced = {each.source for each in answer.superseded}
    faults = [f"{name} is not flagged as quiet" for name in quiet if name not in stale]
    faults += [f"{name} is not listed as superseded" for name in superseded if name not in replaced]
    return "; ".join(faults) or None

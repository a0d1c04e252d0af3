"""What an answer key holds."""

import unicodedata
from datetime import date
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, model_validator

from kernel_tools.errors import EvoError

FORMAT = 1

_END_PUNCTUATION = " ?!.,;:¿¡。؟"


class AnswerKeyError(EvoError):
    """The answer key cannot be read or written, or an entry cannot be made."""


def same_words(question: str) -> str:
    """The form in which questions are compared: without case, spacing or end punctuation."""
    spaced = " ".join(unicodedata.normalize("NFKC", question).casefold().split())
    return spaced.replace("’", "'").strip(_END_PUNCTUATION)


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _tabled(rows: object) -> object:
    """One value needs no brackets. Several could be a row or a column, so they do."""
    rows = _listed(rows)
    if not isinstance(rows, list):
        return rows
    if len(rows) > 1 and not all(isinstance(row, list) for row in rows):
        raise ValueError("each row needs its own brackets, as in [[North, 10], [South, 20]]")
    return [row if isinstance(row, list | dict) else [row] for row in rows]


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Names = Annotated[list[str], BeforeValidator(_listed)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    question: Text
    sql: Text | None = None
    rows: Annotated[list[list[str | None]] | None, BeforeValidator(_tabled)] = None
    """As typed. Whether `007` is a number or a code depends on what it is compared with."""
    unknown: bool = False
    check_only: bool = False
    quiet: Names = []
    superseded: Names = []
    today: date | None = None
    """The day from which a period in the question, such as "last month", was counted."""
    tables: dict[str, Names] = {}
    """The data that it was taught on, with their columns. With none, it is about any data."""

    @model_validator(mode="after")
    def _has_one_answer(self) -> Self:
        if (self.sql is not None) + (self.rows is not None) + self.unknown != 1:
            raise ValueError("an entry needs exactly one of `sql`, `rows` and `unknown: true`")
        if self.unknown and (self.quiet or self.superseded):
            raise ValueError("`quiet` and `superseded` need an answer, and this one is unknown")
        widths = set(map(len, self.rows or ()))
        if len(widths) > 1 or 0 in widths:
            raise ValueError("its rows differ in length, or one is empty; quote text with a comma")
        return self

    @property
    def can_answer(self) -> bool:
        """Literal rows are not today's data."""
        return self.rows is None and not self.check_only

    def asks(self, question: str) -> bool:
        return same_words(self.question) == same_words(question)


class Key(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = FORMAT
    today: date | None = None
    questions: Annotated[list[Entry], BeforeValidator(lambda entries: entries or [])] = []

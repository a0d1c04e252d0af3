"""Everyday Chinese, put into the English that the planner reads. Names stay as they are."""

import re

from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables

_HAN = re.compile("[\u3400-\u9fff]")
_KANA = re.compile("[\u3040-\u30ff]")


class UnplacedError(NoPlanError):
    def __init__(self, phrases: list[str]) -> None:
        super().__init__(", ".join(phrases))
        self.phrases = phrases


def has_chinese(text: str) -> bool:
    return not text.isascii() and bool(_HAN.search(text)) and not _KANA.search(text)


def in_english(question: str, tables: Tables) -> str:
    """A question in another language comes back as it is. Raises NoPlanError."""
    if not has_chinese(question):
        return question
    from evo_jupyter.planner.chinese.translation import translated

    return translated(question, tables)

"""Stops IPython from mistaking a question for its own syntax."""

import re
from tokenize import TokenInfo
from typing import Any

from IPython.core.inputtransformer2 import HelpEnd, TransformerManager

EVO_LINE = re.compile(r"\s*(?:[^#=%]+=\s*)?%evo\s+")
EVO_CELL = re.compile(r"\s*%%evo(?!\S)")


class HelpEndOutsideEvo(HelpEnd):
    """`%evo what is revenue?` is a question, not a request for help on `revenue`."""

    @classmethod
    def find(cls, tokens_by_line: list[list[TokenInfo]]) -> Any:
        others = [tokens for tokens in tokens_by_line if not EVO_LINE.match(tokens[0].line)]
        return super().find(others)  # type: ignore[no-untyped-call]


def allow_empty_body(lines: list[str]) -> list[str]:
    """IPython refuses a cell magic with no body, but the question may be on the first line."""
    return [*lines, "\n"] if len(lines) == 1 and EVO_CELL.match(lines[0]) else lines


def install_syntax(manager: TransformerManager) -> None:
    manager.line_transforms.insert(0, allow_empty_body)
    manager.token_transformers = [
        HelpEndOutsideEvo if transformer is HelpEnd else transformer
        for transformer in manager.token_transformers
    ]

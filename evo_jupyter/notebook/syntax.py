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


def rescue_questions(shell: Any) -> None:
    """The cell that loads the extension was read before it, so its questions now call `pinfo`."""
    cell = shell.history_manager.input_hist_raw[-1] if shell.history_manager else ""
    asked = [line.strip() for line in cell.splitlines() if EVO_LINE.match(line)]
    mistaken = [line for line in asked if line.endswith("?")]
    if not mistaken:
        return
    magics = shell.magics_manager.magics["line"]
    show_help = shell.find_line_magic("pinfo")

    def ask_or_help(word: str) -> object:
        line = next((line for line in mistaken if line.endswith(f"{word}?")), None)
        if line is None:
            return show_help(word)
        # Of two that end alike, the other comes next.
        mistaken.append(mistaken.pop(mistaken.index(line)))
        run = shell.ev if line.startswith("%") else shell.ex
        return run(shell.transform_cell(line))

    def restore(_: object) -> None:
        magics["pinfo"] = show_help
        shell.events.unregister("post_run_cell", restore)

    magics["pinfo"] = ask_or_help
    shell.events.register("post_run_cell", restore)

"""Markdown tables, printed a row at a time."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Options:
    rounds: int
    peers: Path | None
    """The folder of the peers' environments. None leaves the peers out."""


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def target_heading(title: str) -> None:
    heading(title, "Work", "evo-jupyter", "Against", "Ratio", "Target")


def against(work: str, ours: float, theirs: float, most: float | None, unit: str = "ms") -> None:
    verdict = f"{most:g}: {'met' if ours <= most * theirs else 'missed'}" if most else ""
    row(work, amount(ours, unit), amount(theirs, unit), f"{ours / theirs:.3g}", verdict)


def amount(value: float, unit: str = "ms") -> str:
    """Times are given in seconds."""
    value *= 1000 if unit == "ms" else 1
    return f"{value:,.{1 if value < 20 else 0}f} {unit}".strip()


def medians(rounds: Iterable[Mapping[str, float]]) -> dict[str, float]:
    rounds = list(rounds)
    return {work: median(each[work] for each in rounds) for work in rounds[0]}


def typical(work: Callable[[int], float], times: int = 7) -> float:
    """The median of so many runs, each of which is given a number of its own from 2 up."""
    return median(work(number) for number in range(2, times + 2))

"""Whether a result holds the expected rows, whatever its columns are called."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import pandas as pd

from evo_jupyter.evolution.grading.values import Codes, Values, shared_codes
from evo_jupyter.view.table import counted


@dataclass(frozen=True)
class Allowed:
    rows: pd.DataFrame
    """Every row that a right result may hold."""
    ranks: Codes
    """One for each row. Rows of one rank tie, and may come in any order."""
    layouts: Sequence[Codes]
    """The ranks that a right result has from top to bottom: as cut, or with everyone tied."""

    @classmethod
    def in_any_order(cls, rows: pd.DataFrame) -> Self:
        ranks = np.zeros(len(rows), dtype=np.intp)
        return cls(rows, ranks, [ranks])


def difference(allowed: Allowed, got: pd.DataFrame) -> str | None:
    """What is wrong with `got`, or None if it is right."""
    layout = next((layout for layout in allowed.layouts if len(layout) == len(got)), None)
    if layout is None:
        return f"{counted(len(got), 'row')}, not {len(allowed.layouts[0]):,}"
    if not len(got):
        return None
    if got.shape[1] < allowed.rows.shape[1]:
        return f"{counted(got.shape[1], 'column')}, not {allowed.rows.shape[1]}"
    ranks = np.concatenate([allowed.ranks, layout])
    search = _ColumnSearch(allowed.rows, got)
    if search.succeeds(ranks):
        return None
    is_misordered = ranks.any() and search.succeeds(np.zeros_like(ranks))
    return "the rows are in another order" if is_misordered else "the values differ"


class _ColumnSearch:
    """Gives each expected column one of the result's own, so that whole rows still agree."""

    def __init__(self, wanted: pd.DataFrame, got: pd.DataFrame) -> None:
        self._height = len(wanted)
        self._wanted = [Values(column) for _, column in wanted.items()]
        self._got = [Values(column) for _, column in got.items()]
        self._is_whole = len(wanted) == len(got)
        self._codes = cache(self._codes_if_fitting)

    def succeeds(self, rows: Codes, taken: tuple[int, ...] = ()) -> bool:
        """`rows` codes the expected rows, then the result's, by the columns paired so far."""
        wanted = len(taken)
        if wanted == len(self._wanted):
            return True
        tried: list[Codes] = []
        for got in sorted({*range(len(self._got))} - {*taken}, key=lambda at: abs(at - wanted)):
            codes = self._codes(wanted, got)
            # Trying every order of identical columns would take for ever.
            if codes is None or any(np.array_equal(codes, earlier) for earlier in tried):
                continue
            tried.append(codes)
            finer = pd.factorize(rows * (codes.max() + 1) + codes)[0]
            if self._fits(finer) and self.succeeds(finer, (*taken, got)):
                return True
        return False

    def _codes_if_fitting(self, wanted: int, got: int) -> Codes | None:
        a, b = self._wanted[wanted], self._got[got]
        if self._is_whole and a.missing != b.missing:
            return None
        codes = shared_codes(a, b)
        return codes if codes is not None and self._fits(codes) else None

    def _fits(self, codes: Codes) -> bool:
        """No code is commoner in the result than among the expected rows."""
        wanted, got = (
            np.bincount(side, minlength=codes.max() + 1) for side in np.split(codes, [self._height])
        )
        return bool((got <= wanted).all())

"""A pattern that a sample shows, before it is weighed against chance and looked up in full."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import pandas as pd

from evo_jupyter.charts.request import ChartRequest
from evo_jupyter.exploration.results import Kind
from evo_jupyter.exploration.statistics import Mask
from evo_jupyter.exploration.subject import Facet, Label, Subject

_FEWEST_TO_LOOK_INSIDE = 50


@dataclass(frozen=True, eq=False)
class Lead:
    kind: Kind
    subject: Subject
    facets: tuple[Facet, ...]
    chance: float
    effect: float
    """From 0 to 1: how large it is, as apart from how sure."""
    sql: Callable[[], str]
    tell: Callable[[pd.DataFrame], str | None]
    """Its sentence, from the result of its query. None if that does not bear it out."""
    chart: ChartRequest = field(default_factory=ChartRequest)
    labels: tuple[Label, ...] = ()
    rows: Mask | None = None
    """The group that it is about."""
    notes: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        """It holds no value of the data."""
        names = " and ".join(facet.name for facet in self.facets) or "their number"
        return f"{self.kind.capitalize()} in {self.subject.noun}: {names}"

    def group(self) -> Subject | None:
        """The rows that it is about, if they are one value's, and enough to look inside."""
        is_enough = self.rows is not None and self.rows.sum() >= _FEWEST_TO_LOOK_INSIDE
        if self.subject.subset or self.kind == "wording" or not is_enough:
            return None
        label = self.labels[0]
        return replace(self.subject.within(self.facets[-1], [label], label), is_drilled=True)


def figure(number: float) -> str:
    """Three digits are enough to compare by."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def percent(share: float) -> str:
    return f"{share:.0%}" if 0.02 <= share <= 0.98 or share in (0, 1) else f"{share:.1%}"

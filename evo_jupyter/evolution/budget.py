"""Counts the model calls that evolution makes, and stops it before one too many."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields

from kernel_tools.tools.results import Step
from kernel_tools.tools.toolbox import Toolbox


class BudgetSpent(BaseException):
    """No error of the run that it stops, so nothing on the way may take it for one."""


@dataclass
class Meter:
    limit: int = 0
    spent: int = 0


@dataclass(eq=False)
class MeteredToolbox(Toolbox):
    meter: Meter = field(default_factory=Meter)

    @classmethod
    def of(cls, box: Toolbox, model_calls: int) -> "MeteredToolbox":
        same = {each.name: getattr(box, each.name) for each in fields(Toolbox)}
        return cls(**same, meter=Meter(model_calls))

    @contextmanager
    def step(self, tool: str, given: str = "") -> Iterator[Step]:
        if tool == "model":
            if self.meter.spent >= self.meter.limit:
                raise BudgetSpent
            self.meter.spent += 1
        with super().step(tool, given) as step:
            yield step

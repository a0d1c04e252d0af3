"""What is found about a change."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Direction = Literal["rise", "fall", "change"]


class Comparing(BaseModel):
    """What is asked of a query's change. With the query, it is enough to ask again."""

    model_config = ConfigDict(extra="forbid")

    before: str = ""
    expected: Direction = "change"
    by: list[str] = []


class Contribution(BaseModel):
    """One value's part in a change. Those of one dimension add up to the whole."""

    dimension: str
    value: str | int | float | bool | None
    """None stands for the rows that have no value."""
    delta: float
    before: float | None = None
    after: float | None = None
    """The measure within this value. An average of no rows is None."""
    mix: float | None = None
    """For an average or ratio: the part of `delta` that comes from the value's weight."""
    rate: float | None = None
    """For an average or ratio: the part of `delta` that comes from its own level."""
    others: int = 0
    """Above zero, this row stands for so many small values together."""


class Breakdown(BaseModel):
    """A change, split by the values of one dimension."""

    dimension: str
    table: str
    score: float
    """Up to 1, as a few values hold more of the change than their size would give them."""
    contributions: list[Contribution]
    private: bool = False


class Change(BaseModel):
    measure: str
    sql: str = ""
    """The measure over the later period."""
    comparing: Comparing = Comparing()
    before_period: str
    after_period: str
    before: float
    after: float
    contributions: list[Contribution] = []
    """Those of the first of `dimensions`, largest first. They add up to `delta`."""
    dimensions: list[Breakdown] = []
    """The most telling first."""

    @property
    def delta(self) -> float:
        return self.after - self.before

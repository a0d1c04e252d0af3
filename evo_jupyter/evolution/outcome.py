"""What one call of `evolve` did."""

from typing import Literal

from pydantic import BaseModel

from evo_jupyter.evolution.decisions import Decision


class Diagnosed(BaseModel):
    signature: str
    questions: list[str]
    layer: str
    reason: str
    taught: bool
    """The key has the right answer to one of its questions."""


class Evolved(BaseModel):
    backbone: str
    questions: int = 0
    """In the key, and about this data."""
    right_before: int = 0
    right_after: int = 0
    """A model's two counts are one sample each. Only the gate's repeats are beyond noise."""
    diagnosed: list[Diagnosed] = []
    decisions: list[Decision] = []
    unusable: list[str] = []
    """Taught questions whose SQL no longer runs."""
    rounds: int = 0
    runs: int = 0
    model_calls: int = 0
    stopped: Literal["nothing left to try", "rounds", "model calls"] = "nothing left to try"

    @property
    def accepted(self) -> list[Decision]:
        return [each for each in self.decisions if each.status == "accepted"]

    @property
    def waiting(self) -> list[Decision]:
        return [each for each in self.decisions if each.status == "waiting"]

    @property
    def rejected(self) -> list[Decision]:
        return [each for each in self.decisions if each.status == "rejected"]

    def __repr__(self) -> str:
        return self._repr_mimebundle_()["text/plain"]

    __str__ = __repr__

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from evo_jupyter.evolution.views import evolved_bundle

        return evolved_bundle(self)

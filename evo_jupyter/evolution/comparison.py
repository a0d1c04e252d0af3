"""Compares the backbones' overlays: what they have in common, and how each does under each."""

from collections.abc import Callable, Sequence
from itertools import combinations

from pydantic import BaseModel

from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.runs import Runner
from kernel_tools.ontology.overlays import Overlay, Patch
from kernel_tools.ontology.search import normal
from kernel_tools.ontology.store import Ontology
from kernel_tools.words import name_words

TRUNK = "trunk"


class Overlap(BaseModel):
    a: str
    b: str
    shared: list[str]
    jaccard: float
    """Of the terms that each has had accepted, whether or not they were promoted."""


class Overlays(BaseModel):
    patches: dict[str, list[str]]
    """The trunk's, and then each overlay's own."""
    overlap: list[Overlap]
    questions: int = 0
    right: dict[str, dict[str, int]] = {}
    """By the backbone that answered, and then by the overlay that it used."""
    model_calls: int = 0

    def __repr__(self) -> str:
        return self._repr_mimebundle_()["text/plain"]

    __str__ = __repr__

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from evo_jupyter.evolution.views import overlays_bundle

        return overlays_bundle(self)


def compare_overlays(
    ontology: Ontology,
    cases: Sequence[Case],
    under: Sequence[str],
    runner_for: Callable[[str], Runner],
) -> Overlays:
    every = ontology.patches()
    owners = sorted({name for patch in every for name in patch.backbones})
    own = {name: [p for p in every if name in p.backbones and not p.trunk] for name in owners}
    layers = {TRUNK: [patch for patch in every if patch.trunk], **own}
    found = Overlays(
        patches={name: [patch.summary for patch in held] for name, held in layers.items()},
        overlap=[_overlap(a, b, every) for a, b in combinations(owners, 2)],
        questions=len(cases),
    )
    for backbone in under if cases else ():
        runner, row = runner_for(backbone), found.right.setdefault(backbone, {})
        for name in layers:
            runner.box.progress(f"Asking {backbone} with the overlay of {name}")
            runner.overlay = Overlay(None if name == TRUNK else name)
            row[name] = sum(runner.run(case).outcome.passes for case in cases)
    return found


def _overlap(a: str, b: str, patches: Sequence[Patch]) -> Overlap:
    first, second = (
        {
            " ".join(normal(name_words(name)))
            for patch in patches
            if backbone in patch.backbones
            for name in patch.name.split(", ")
        }
        for backbone in (a, b)
    )
    shared = first & second
    return Overlap(a=a, b=b, shared=sorted(shared), jaccard=len(shared) / len(first | second))

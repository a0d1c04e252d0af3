"""The paper's two controls: other ways to hand a model what evolution has learnt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch as replaced

from rapidfuzz import fuzz

from evo_jupyter import Evo
from evo_jupyter.answer import Answer
from kernel_tools.ontology.records import Evidence, Relation, Term
from kernel_tools.ontology.tool_layer import ToolSpec
from kernel_tools.tools.wording import join_line, term_line

RECALLED = 5


def whole_ontology(evo: Evo) -> str:
    with evo._toolbox() as box:
        box.build(None)
        ontology, lines = box.ontology, ["The ontology of this data:"]
        for term in ontology.all(Term):
            also = f" (also {', '.join(term.aliases)})" if term.aliases else ""
            lines.append(term_line(box, *ontology.meaning(term.id)) + also)
        lines += (f"Join {join_line(edge.join)}" for edge in ontology.all(Relation) if edge.join)
        return "\n".join([*lines, *(proof.claim for proof in ontology.all(Evidence))])


class Memory:
    """Past runs, each with whether it was right, recalled by the likeness of their questions."""

    def __init__(self, runs: Sequence[tuple[Answer, bool]]) -> None:
        self._runs = runs

    def recalled(self, question: str) -> str:
        nearest = sorted(
            self._runs, key=lambda run: -fuzz.token_set_ratio(run[0].question, question)
        )
        lines = (
            f"{answer.question} -> {answer.sql or answer.reason} ({'right' if right else 'wrong'})"
            for answer, right in nearest[:RECALLED]
        )
        return "\n".join(["Your earlier runs:", *lines])


@contextmanager
def in_prompt(evo: Evo, text: str) -> Iterator[None]:
    """Meanwhile, every prompt holds this text."""
    tool = evo._ontology.tool

    def with_text(name: str) -> ToolSpec:
        return tool(name).but(description=text) if name == "manifest" else tool(name)

    with replaced.object(evo._ontology, "tool", with_text):
        yield

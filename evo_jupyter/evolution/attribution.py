"""Puts a failure down to one layer, by comparing the taught query with the question's words."""

from evo_jupyter.evolution.idioms import IDIOM
from evo_jupyter.evolution.induction.reading import TaughtQuery
from evo_jupyter.evolution.proposal import Attribution, Failure, Signature
from kernel_tools.tools.toolbox import Toolbox


def attributions(signature: Signature, failure: Failure, box: Toolbox) -> list[Attribution]:
    """The likeliest layer first. The next is tried only if no patch to that one is accepted."""
    if signature.kind == "wasted turns":
        return [
            Attribution(
                "tool", "The answer was right, but the first prompt was not enough for it."
            ),
            Attribution("content", "What had to be looked up could be a term."),
        ]
    if signature.kind == "repaired SQL":
        return [
            Attribution("content", "The first query guessed at something that a term could say."),
            Attribution("tool", "The tools did not show what the first query needed."),
        ]
    if not (failure.case and failure.case.query):
        return [
            Attribution("content", "No taught query shows more than that a meaning is missing.")
        ]
    taught = TaughtQuery(failure.case, failure.run.unplaced, box)
    found = []
    if lacking := taught.lacking():
        reason = f"The taught query uses {', '.join(lacking[:3])}, for which no word stands."
        found.append(Attribution("content", reason))
    if failure.run.unplaced:
        reason = "The words name no data, but a way of asking."
        if IDIOM.name not in box.ontology.schema.nodes:
            found.append(Attribution("schema", f"{reason} No node type can hold that."))
        elif not lacking:
            found.append(Attribution("content", reason))
    found.append(Attribution("tool", "The backbone does not find the taught query's shape."))
    if not failure.run.unplaced and failure.run.usage.model_calls:
        found.append(Attribution("schema", "What the query rests on may fit no present field."))
    return found

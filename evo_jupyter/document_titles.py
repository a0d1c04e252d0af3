"""A document called "Refunds" is not what "How many refunds?" counts."""

from collections.abc import Callable
from dataclasses import replace

from evo_jupyter.answer import Answer
from evo_jupyter.planner.inquiries.document_frames import read_request
from kernel_tools.sources.documents.tables import DocumentTable
from kernel_tools.tools.resolve import terms_named
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import words


def without_chance_titles(backbone: Callable[[Toolbox], Answer], box: Toolbox) -> Answer:
    """Asks again without the table of documents, if the planner was drawn to it by chance."""
    answer = backbone(box)
    shelves = {table.name for table in box.tables if isinstance(table, DocumentTable)}
    if not shelves or answer.status == "unknown" or answer.usage.model_calls or answer.path:
        return answer
    own = [each for each in answer.resolved if each.mapping and each.mapping.table in shelves]
    titles = [r for r in own if r.values and r.mapping and r.mapping.columns == ("title",)]
    request = read_request(answer.question, beside_data=True) if titles else None
    is_mistaken = bool(titles) and titles == own
    is_torn = answer.status == "ambiguous" and any(step.tool == "plan" for step in box.trace)
    has_data = len(box.built) > len(shelves)
    is_doubted = is_torn and has_data and not _speaks_of(shelves, answer.question, box)
    if not (is_mistaken or is_doubted or (request and request.wants_documents)):
        return answer
    second = backbone(replace(box, tables=[t for t in box.tables if t.name not in shelves]))
    return second if is_mistaken or second.status == "answered" else answer


def _speaks_of(shelves: set[str], question: str, box: Toolbox) -> bool:
    named = (term for word in words(question) for term in terms_named(box, word))
    entities = [box.ontology.entity_of(name) for name in shelves]
    return any(term in entities for term in named)

"""Search the ontology by topic."""

import heapq

from kernel_tools.ontology.search import forms, normal
from kernel_tools.tools.results import Hit
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import name_words, words


def browse(box: Toolbox, text: str, limit: int | None = None) -> list[Hit]:
    """The terms that best match `text`; the entities, when it is empty."""
    ontology = box.ontology
    box.build(text)
    limit = limit or ontology.tool("browse").limits["hits"]
    if words(text):
        scores: dict[str, float] = dict(ontology.index.rank(text))
    else:
        scores = {e.id: 1.0 for table in box.tables if (e := ontology.entity_of(table.name))}
    asked = set(normal(name_words(text)))
    hits = []
    for key, score in scores.items():
        term, mapping = ontology.meaning(key)
        if mapping.table in box.by_name:
            # A term is a better match the less of its name is left over.
            covered = max((len(asked & set(f)) / len(f) for f in forms(term)), default=0)
            prominent = term.origin != "builder" or term.kind == "entity"
            hits.append((score * (1 + covered + 0.2 * prominent), key, term, mapping))
    best = heapq.nsmallest(limit, hits, key=lambda hit: (-hit[0], hit[1]))
    return [Hit(term=term, mapping=mapping, score=round(s, 2)) for s, _, term, mapping in best]

"""Search the ontology by topic."""

from collections.abc import Iterable
from itertools import islice

from kernel_tools.ontology.search import boost
from kernel_tools.tools.results import Hit
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import words


def browse(box: Toolbox, text: str, limit: int | None = None) -> list[Hit]:
    """The terms that best match `text`; the entities, when it is empty."""
    ontology = box.ontology
    box.build(text)
    limit = limit or ontology.tool("browse").limits["hits"]
    if words(text):
        best: Iterable[tuple[str, float]] = ontology.index.best(text)
    else:
        entities = filter(None, (ontology.entity_of(table.name) for table in box.tables))
        best = sorted((entity.id, boost((0, True))) for entity in entities)
    found = ((*ontology.meaning(key), score) for key, score in best)
    here = (each for each in found if each[1].table in box.by_name)
    return [Hit(term=t, mapping=m, score=round(score, 2)) for t, m, score in islice(here, limit)]

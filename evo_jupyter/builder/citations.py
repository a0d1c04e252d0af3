"""Passages as Evidence for the terms that they define or mention."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from kernel_tools.ontology.ids import ROW
from kernel_tools.ontology.records import Evidence, Term
from kernel_tools.ontology.store import Ontology
from kernel_tools.signals.supersession.chains import retiring
from kernel_tools.sources.documents.search import Found, roots
from kernel_tools.sources.documents.secrets import without_secrets
from kernel_tools.sources.documents.tables import PassageTable
from kernel_tools.sql.names import literal, quoted
from kernel_tools.tools.bounds import clipped
from kernel_tools.tools.wording import is_definition
from kernel_tools.words import words

_MAX_PER_TERM = 2
_MAX_EXAMINED = 30
_MAX_CLAIM_CHARACTERS = 300
_DEFINING = re.compile(
    r"(?:^|(?<=[.。] ))[\W_]*(?:(?:an?|the) )?([^\n:|.]{1,60}?)[*`\"”\s]*"
    r"(?::|：|\||=| [-–—] |\b(?:is|are|means|refers to|counts|measures)\b|是|指)",
    re.IGNORECASE | re.MULTILINE,
)


def citations(ontology: Ontology, shelves: Sequence[PassageTable]) -> list[Evidence]:
    now = datetime.now(UTC)
    return [
        Evidence(
            id=f"{term.id}/passage/{shelf.name}/{found.location}",
            binding=term.binding,
            term=term.id,
            subject=term.id,
            claim=clipped(
                f"{found.location} says: {without_secrets(found.passage.quote)}",
                _MAX_CLAIM_CHARACTERS,
            ),
            probe=_probe(shelf, found),
            result=(1,),
            at=now,
        )
        for shelf in shelves
        for term in ontology.all(Term)
        for found in [*_passages(ontology, shelf, term)][:_MAX_PER_TERM]
    ]


def _passages(ontology: Ontology, shelf: PassageTable, term: Term) -> Iterator[Found]:
    """Those that define it come first. Any text may mention a "name" or a "date" by chance."""
    names = {roots(name): name for name in (term.name, *term.aliases) if words(name)}
    mentions = {
        found.location: found
        for name in names.values()
        for found in shelf.index.with_phrase(name)[:_MAX_EXAMINED]
    }.values()
    defining = [found for found in mentions if not _subjects(found).isdisjoint(names)]
    is_telling = is_definition(term) or term.kind in ("entity", "measure")
    others = [f for f in mentions if f not in defining and (is_telling or " " in term.name)]
    entity = shelf.parent and ontology.entity_of(shelf.parent.name)
    for found in defining + others:
        if not (
            entity and retiring(ontology.successions, f"{entity.id}{ROW}{found.document.path}")
        ):
            yield found


def _subjects(found: Found) -> set[str]:
    passage = found.passage
    return set(map(roots, [*passage.headings[-1:], *_DEFINING.findall(passage.quote)]))


def _probe(shelf: PassageTable, found: Found) -> str:
    """It finds the passage wherever in the file it moves, and fails once it is reworded."""
    digest = hashlib.md5(found.passage.quote.encode(), usedforsecurity=False).hexdigest()
    return (
        f"SELECT COUNT(DISTINCT path) FROM {quoted(shelf.name)} "
        f"WHERE path = {literal(found.document.path)} AND MD5(quote) = '{digest}'"
    )

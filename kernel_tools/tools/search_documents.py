"""Searching the documents, with what is superseded told apart from what is in force."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from pydantic import AliasChoices, Field

from kernel_tools.ontology.ids import ROW
from kernel_tools.signals.supersession.chains import Chain, chains_from
from kernel_tools.sources.documents.search import Found, PassageIndex
from kernel_tools.sources.documents.secrets import without_secrets
from kernel_tools.sources.documents.tables import PassageTable, passage_tables
from kernel_tools.sources.documents.topics import meaningful
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.tool import Lookup, Text
from kernel_tools.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Quote:
    table: PassageTable
    found: Found

    def source_id(self, box: Toolbox) -> str:
        """Of its document in the graph; empty for a document that has no row."""
        entity = self.table.parent and box.ontology.entity_of(self.table.parent.name)
        return f"{entity.id}{ROW}{self.found.document.path}" if entity else ""

    def chains(self, box: Toolbox) -> list[Chain]:
        return chains_from(box.ontology.successions, self.source_id(box))


def search(box: Toolbox, find: Callable[[PassageIndex], list[Found]]) -> list[Quote]:
    """Best first."""
    quotes = [Quote(t, found) for t in passage_tables(box.tables) for found in find(t.index)]
    return sorted(quotes, key=lambda quote: -quote.found.score)


class SearchDocuments(Lookup):
    tool_name = "search_documents"
    topic: Text = Field("", validation_alias=AliasChoices("topic", "text", "query"))

    def run(self, box: Toolbox, question: str = "") -> str:
        limits = box.ontology.tool(self.tool_name).limits
        with box.step(self.tool_name, self.topic) as step:
            wanted = meaningful(self.topic)[: limits["words"]]
            quotes = search(box, lambda index: index.with_all(wanted))
            quotes = quotes or search(box, lambda index: index.with_any(wanted))
            quotes = quotes[: limits["passages"]]
            step.output = f"{len(quotes)} found"
            if not quotes:
                return "No passage matches."
            in_force = [q for q in quotes if not any(chain.retires for chain in q.chains(box))]
            best = (in_force or quotes)[0]
            example = best.table.quoting([best.found])
            how = f"To finish with passages, call answer with their locations, as in: {example}"
            if not in_force:
                how = f"All are superseded: use the replacement. If asked for the old: {example}"
            lines = [*_lines(box, quotes, limits["quote_characters"])]
            return f"{fitting(lines, limits['characters'] - len(how))}\n{how}"


def _lines(box: Toolbox, quotes: list[Quote], characters: int) -> Iterator[str]:
    for quote in quotes:
        found = quote.found
        place = " > ".join([found.document.title, *found.passage.headings])
        replacements = (chain.end for chain in quote.chains(box) if chain.retires)
        ends = [f"{end.name} (in {end.table})" if end.table else end.name for end in replacements]
        mark = f" [SUPERSEDED by {', '.join(ends)}: use only if asked for]" if ends else ""
        heading = clipped(f"{found.location}{mark} ({place})", characters)
        yield f"{heading}: {clipped(without_secrets(found.passage.quote), characters)}"

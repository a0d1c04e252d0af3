"""What a query rests on: the meanings of words, columns and joins, and the calendar."""

from collections.abc import Iterator, Sequence
from datetime import date
from hashlib import sha256

from evo_jupyter.agent.twins import unchosen_twins
from evo_jupyter.replay.dates import Dating
from evo_jupyter.replay.literals import unasked_literals
from kernel_tools.ontology.records import Constraint, Term
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import Query
from kernel_tools.tools.hops import hops_of
from kernel_tools.tools.mentions import Mention, find_mentions
from kernel_tools.tools.preview import build_tables_of
from kernel_tools.tools.toolbox import Toolbox

# One missing value turns integers into floats, and the query means what it did.
_ALIKE = {"integer": "number", "date": "timestamp"}


class Grounds:
    """It leaves out ids and whatever moves with the rows, so a colleague's copy gives the same."""

    def __init__(self, box: Toolbox, question: str, query: Query, written: date) -> None:
        build_tables_of(box, query)
        self._box, self._query = box, query
        self.mentions = find_mentions(box, question)
        self.unasked = unasked_literals(query, question, self.mentions)
        self.dating = Dating(query, question, self.unasked, written)

    def meanings(self) -> dict[str, str]:
        """By a name that completes "... has changed"."""
        facts = {name: fact for name, fact in self._facts() if fact}
        return {name: sha256(repr(facts[name]).encode()).hexdigest()[:8] for name in sorted(facts)}

    def copies(self) -> list[str]:
        """With no question to name one of them, every copy counts."""
        return unchosen_twins(self._box, "", self._query)

    def _facts(self) -> Iterator[tuple[str, Sequence[object]]]:
        box, query = self._box, self._query
        for mention in self.mentions:
            yield f"the meaning of “{mention.text.casefold()}”", sorted(self._senses(mention))
        for table, columns in query.reads.items():
            yield f"a rule on {table.name}", self._rules(box.ontology.entity_of(table.name))
            for column in columns:
                yield f"the column {table.name}.{column}", self._column(table, column)
        yield "a join", [str(hop) for hop in hops_of(box, query)]
        yield "the date of the newest record", self.dating.newest_records(box)

    def _senses(self, mention: Mention) -> Iterator[tuple[str, ...]]:
        reads = {table.name: columns for table, columns in self._query.reads.items()}
        for sense in mention.senses:
            term, mapping = sense.term, sense.mapping
            if sense.values:
                if set(mapping.columns) & set(reads.get(mapping.table, ())):
                    yield mapping.table, mapping.sql, *sorted(sense.values)
            elif term.origin != "builder":
                yield mapping.table, mapping.sql, term.description, *self._rules(term)
            elif mapping.table in reads:
                yield mapping.table, mapping.sql

    def _column(self, table: Table, column: str) -> list[object]:
        ontology = self._box.ontology
        term = ontology.column_term(table.name, column)
        kind = ontology.meaning(term.id)[1].value_type if term else ""
        note = table.column_notes.get(column)
        return [_ALIKE.get(kind, kind), note and note.description, *self._rules(term)]

    def _rules(self, term: Term | None) -> list[str]:
        rules = self._box.ontology.attached(term.id, Constraint) if term else []
        return sorted(rule.sql for rule in rules if rule.kind == "required")

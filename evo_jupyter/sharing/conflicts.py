"""Where an attachment would overwrite or hide what the reader has. The reader's always stands."""

from collections.abc import Iterable, Set

from evo_jupyter.sharing.contents import Definition, Statement
from evo_jupyter.sharing.portable import subjects
from kernel_tools.ontology.records import Forgotten, Mapping, Record, Supersession, Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.ontology.store import Ontology, entity_id
from kernel_tools.signals.supersession.chains import reachable
from kernel_tools.words import Words, name_words


def form(name: str) -> Words:
    return normal(name_words(name))


def mentions(question: str, names: Iterable[Words]) -> bool:
    said = set(form(question))
    return any(name and said.issuperset(name) for name in names)


class Own:
    """The reader's records, with the definitions among them that are about the tables at hand."""

    def __init__(self, ontology: Ontology, bindings: Iterable[str]) -> None:
        self._ontology = ontology
        self.records = {record.id: record for record in ontology.own(Record)}
        here = set(bindings)
        self.terms = [term for term in ontology.own(Term) if term.binding in here]
        self._named = {name: term for term in self.terms for name in forms(term)}
        self._sql = {mapping.term: mapping.sql for mapping in ontology.own(Mapping)}

    def has(self, key: str, sql: str) -> bool:
        return self._sql.get(key) == sql

    def rival_of(self, key: str, definition: Definition) -> str | None:
        term = self.records.get(key) or self._named.get(form(definition.name))
        if not isinstance(term, Term):
            return None
        return f"Yours is {term.name} = {self._sql.get(term.id)}, and theirs is {definition.sql}."

    def takes(self, alias: str) -> bool:
        return form(alias) in self._named

    def objection_to(self, statement: Statement, theirs: Set[str]) -> str | None:
        """`theirs` are the definitions that the reader has from the same author."""
        if statement.id in self.records:
            return "You have said otherwise."
        target = subjects(statement)[0]
        for term in (term for term in self.terms if term.id not in theirs):
            # A join's id holds the entities at its ends, and a definition may need any of them.
            takes_table = isinstance(statement, Forgotten | Supersession) and (
                entity_id(term.binding) in target and "/row/" not in target
            )
            if takes_table or f"{target}/".startswith(f"{term.id}/"):
                return f"It would hide or change your definition of {term.name}."
        if isinstance(statement, Supersession):
            onward = reachable(self._ontology.successions.after, statement.by.id)
            if target in (statement.by.id, *(edge.by.id for edge in onward)):
                return "It would make a cycle."
        return None

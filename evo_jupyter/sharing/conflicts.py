"""Where an attachment would overwrite or hide what the reader has. The reader's always stands."""

from collections.abc import Iterable, Sequence, Set
from hashlib import sha256

from evo_jupyter.evolution.key.entries import Entry, same_words
from evo_jupyter.sharing.contents import Definition, Statement
from evo_jupyter.sharing.portable import subjects
from evo_jupyter.trajectory import Trajectory
from kernel_tools.ontology.documentation import Documentation, Meaning
from kernel_tools.ontology.ids import entity_id
from kernel_tools.ontology.records import Forgotten, Mapping, Record, Supersession, Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.ontology.store import Ontology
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

    def lacking_of(self, said: Documentation, binding: str) -> Sequence[Record]:
        """The author's documentation for the table bound here, if it adds to the reader's."""
        local = said.but(binding=binding, origin="user", extra={})
        digest = sha256(local.model_dump_json(exclude={"id"}).encode()).hexdigest()[:12]
        local = local.but(id=f"{binding}/documentation/{digest}")
        own = self._ontology.documentation.get(binding)
        if own is None:
            return [local]
        # Whatever both describe, the reader's words stand.
        local = local.but(
            table=_beneath(local.table, own.table),
            columns={c: _beneath(m, own.columns.get(c)) for c, m in local.columns.items()},
        )
        return [] if own | local == own else [local]

    def marked_wrong(self, key: Iterable[Entry]) -> set[str]:
        """The questions whose answer from this key the reader has called wrong."""
        asked = {same_words(entry.question) for entry in key}
        journal = self._ontology.journal
        bodies = journal.trajectories_of(lambda said: same_words(said) in asked) if asked else ()
        runs = (Trajectory.model_validate_json(body) for _, body in bodies)
        return {
            same_words(run.question)
            for run in runs
            if run.marked_wrong and any(step.tool == "answer_key" for step in run.steps)
        }


def _beneath(theirs: Meaning, own: Meaning | None) -> Meaning:
    return theirs.model_copy(update={"description": ""}) if own and own.description else theirs

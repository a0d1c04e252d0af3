"""Decides which parts of an attachment hold for this reader, on this data."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field

from evo_jupyter.evolution.key.entries import Entry, same_words
from evo_jupyter.replay.saved import SavedQuery
from evo_jupyter.sharing.conflicts import Own, form, mentions
from evo_jupyter.sharing.contents import (
    AttachmentError,
    Contents,
    Definition,
    Item,
    Question,
    Statement,
    label,
)
from evo_jupyter.sharing.portable import Renaming, subjects, tables_in
from evo_jupyter.sharing.proving import prove_definition, prove_statement
from evo_jupyter.sharing.scope import Scope, bindings_of
from evo_jupyter.trajectory import Trajectory
from kernel_tools.errors import EvoError
from kernel_tools.ontology.records import Constraint, Content, Forgotten, Record, Supersession, Term
from kernel_tools.ontology.schema import Schema
from kernel_tools.ontology.search import forms
from kernel_tools.sources.base import Table
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words

Proofs = dict[tuple[str, frozenset[Table]], Sequence[Content] | str]
"""The records of each definition on the tables that it reads, or why it fails there."""


@dataclass(frozen=True)
class Refusal:
    item: Item
    reason: str
    is_conflict: bool = False

    def __str__(self) -> str:
        return f"{label(self.item)}. {self.reason}"


@dataclass
class Outcome:
    accepted: list[Item] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    """The accepted definitions and statements, with this workspace's ids."""
    refused: list[Refusal] = field(default_factory=list)
    waiting: list[Item] = field(default_factory=list)
    """Their tables are not connected."""

    @property
    def entries(self) -> list[Entry]:
        return [item for item in self.accepted if isinstance(item, Entry)]

    @property
    def queries(self) -> list[SavedQuery]:
        return [item for item in self.accepted if isinstance(item, SavedQuery)]


class Trial:
    """Run it with nothing borrowed. It takes what it can from `proofs`, and adds to them."""

    def __init__(self, box: Toolbox, contents: Contents, schema: Schema, proofs: Proofs) -> None:
        self._box, self._contents, self._schema, self._proofs = box, contents, schema, proofs
        self._outcome = Outcome()
        box.build(" ".join(contents.tables))
        self._scope = Scope(bindings_of(box.ontology, box.tables))
        self._inward = Renaming.inward(self._scope.bindings)
        self._own = Own(box.ontology, (binding.id for binding in self._scope.bindings))
        self._known: dict[str, Record] = {
            record.id: record for record in (*self._scope.bindings, *box.ontology.all(Term))
        }
        self._shared: set[str] = set()
        self._disputed: dict[Words, str] = {}
        """The names that do not mean here what they meant to the author."""

    def run(self) -> Outcome:
        statements = self._contents.statements
        # A definition may need a wrong join to be out of the way.
        for removal in (each for each in statements if isinstance(each, Forgotten)):
            self._try_statement(removal)
        self._box.ontology.borrow(self._outcome.records)
        for number, definition in enumerate(self._contents.definitions, 1):
            total = len(self._contents.definitions)
            self._box.progress(f"Checking attached definition {number} of {total}")
            self._try_definition(definition)
        for term in self._own.terms:
            if term.id not in self._shared:
                self._disputed |= dict.fromkeys(forms(term), term.name)
        for statement in (each for each in statements if not isinstance(each, Forgotten)):
            self._try_statement(statement)
        wrong = self._marked_wrong()
        for question in self._contents.questions:
            self._try_question(question, wrong)
        self._box.ontology.borrow([])
        return self._outcome

    def _try_definition(self, definition: Definition) -> None:
        key = self._inward.id(definition.id)
        if not self._is_here({definition.table}):
            self._outcome.waiting.append(definition)
        elif self._own.has(key, definition):
            self._shared.add(key)
        elif rival := self._own.rival_of(key, definition):
            self._refuse(definition, rival, is_conflict=True)
        else:
            taken = [alias for alias in definition.aliases if self._own.takes(alias)]
            aliases = tuple(alias for alias in definition.aliases if alias not in taken)
            try:
                self._accept(
                    definition, self._proven(definition.model_copy(update={"aliases": aliases}))
                )
            except EvoError as error:
                self._refuse(definition, str(error))

    def _proven(self, definition: Definition) -> Sequence[Content]:
        table = self._box.by_name[definition.table]
        said = f"{definition.sql} {definition.evidence}"
        read = {table, *(each for each in self._box.tables if each.name in said)}
        key = (definition.model_dump_json(), frozenset(read))
        if key not in self._proofs:
            try:
                self._proofs[key] = prove_definition(self._box, definition, table)
            except EvoError as error:
                self._proofs[key] = str(error)
        if isinstance(proof := self._proofs[key], str):
            raise AttachmentError(proof)
        return proof

    def _try_statement(self, statement: Statement) -> None:
        local = _under_its_own_id(self._inward.record(statement))
        own = self._own.records.get(local.id)
        if not self._is_here(tables_in(statement)) or not tables_in(statement):
            self._outcome.waiting.append(statement)
        elif isinstance(own, Statement) and subjects(own) == subjects(local):
            return
        elif objection := self._own.objection_to(local):
            self._refuse(statement, objection, is_conflict=True)
        else:
            try:
                prove_statement(self._box, local, set(self._known))
                self._accept(statement, [local])
            except EvoError as error:
                self._refuse(statement, str(error))

    def _try_question(self, question: Question, wrong: set[str]) -> None:
        disputed = (n for said, n in self._disputed.items() if mentions(question.question, [said]))
        if not self._scope.holds(question.tables):
            self._outcome.waiting.append(question)
        elif name := next(disputed, None):
            reason = f"“{name}” does not mean here what it meant to the author."
            self._refuse(question, reason, is_conflict=True)
        elif isinstance(question, Entry) and same_words(question.question) in wrong:
            self._refuse(question, "You marked its answer as wrong.", is_conflict=True)
        else:
            self._outcome.accepted.append(question)

    def _marked_wrong(self) -> set[str]:
        asked = {same_words(entry.question) for entry in self._contents.key}
        journal = self._box.ontology.journal
        bodies = journal.trajectories_of(lambda said: same_words(said) in asked) if asked else ()
        runs = (Trajectory.model_validate_json(body) for _, body in bodies)
        return {
            same_words(run.question)
            for run in runs
            if run.marked_wrong and any(step.tool == "answer_key" for step in run.steps)
        }

    def _is_here(self, tables: set[str]) -> bool:
        return self._scope.holds({name: self._contents.tables.get(name, []) for name in tables})

    def _accept(self, item: Item, records: Sequence[Record]) -> None:
        new = {record.id: record for record in records}
        self._schema.validate(records, ChainMap(new, self._known))
        self._known |= new
        self._outcome.records += records
        self._outcome.accepted.append(item)

    def _refuse(self, item: Item, reason: str, is_conflict: bool = False) -> None:
        self._outcome.refused.append(Refusal(item, reason, is_conflict))
        if isinstance(item, Definition):
            self._disputed |= dict.fromkeys(map(form, (item.name, *item.aliases)), item.name)


def _under_its_own_id(statement: Statement) -> Statement:
    """An id of the author's choosing could take the place of any other record."""
    if isinstance(statement, Supersession | Forgotten):
        key = f"{statement.type.lower()}/{subjects(statement)[0]}"
    else:
        rest = statement.sql if isinstance(statement, Constraint) else statement.target
        key = f"{subjects(statement)[0]}/{statement.kind}/{rest}"
    origin = "model" if statement.origin == "model" else "user"
    return statement.but(id=key, origin=origin)

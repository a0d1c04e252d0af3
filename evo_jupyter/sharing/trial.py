"""Decides which parts of an attachment hold for this reader, on this data."""

from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence

from pydantic import ValidationError

from evo_jupyter.builder.drafts import Draft
from evo_jupyter.evolution.idioms import IDIOM
from evo_jupyter.evolution.key.entries import Entry, same_words
from evo_jupyter.evolution.revisions import with_codes
from evo_jupyter.sharing.conflicts import Own, form, mentions
from evo_jupyter.sharing.contents import (
    AttachmentError,
    Contents,
    Definition,
    Item,
    Question,
    Statement,
)
from evo_jupyter.sharing.evolved import needs_adoption
from evo_jupyter.sharing.gathering import definitions_among
from evo_jupyter.sharing.layers import refuse_unfit_layer
from evo_jupyter.sharing.outcome import ConflictError, Outcome, Refusal
from evo_jupyter.sharing.portable import Renaming, subjects, tables_in, under_its_own_id
from evo_jupyter.sharing.proving import Proven, prove_definitions, prove_join, prove_statement
from evo_jupyter.sharing.scope import Scope, bindings_of
from kernel_tools.errors import EvoError
from kernel_tools.ontology.documentation import Documentation
from kernel_tools.ontology.overlays import REPAIR, Patch, with_patches
from kernel_tools.ontology.records import (
    Amendment,
    Content,
    Forgotten,
    Node,
    Record,
    Relation,
    Term,
)
from kernel_tools.ontology.schema import Schema
from kernel_tools.ontology.search import forms
from kernel_tools.sources.base import Table
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words

Proofs = dict[tuple[str, frozenset[Table]], Proven]
"""By definition and the tables that it reads."""


class Trial:
    """Run it with nothing borrowed. It takes what it can from `proofs`, and adds to them.

    `layers` are the Schema records that come in with it. None says that it is not being adopted.
    """

    def __init__(
        self, box: Toolbox, contents: Contents, proofs: Proofs, layers: Sequence[Record] | None
    ) -> None:
        self._box, self._contents, self._proofs = box, contents, proofs
        self._is_adopted, self._outcome = layers is not None, Outcome()
        self._types = [*box.ontology.own(Record), *(layers or ())]
        self._schema = Schema.of(self._types)
        self._scope = Scope(bindings_of(box.ontology, box.tables))
        self._inward = Renaming.inward(self._scope.bindings)
        self._own = Own(box.ontology, (binding.id for binding in self._scope.bindings))
        self._known: dict[str, Record] = {binding.id: binding for binding in self._scope.bindings}
        beside = ((self._inward.id(key), sql) for key, sql in contents.beside.items())
        self._came_along = {key for key, sql in beside if self._own.has(key, sql)}
        """The reader's definitions that were loaded from the same file."""
        self._shared = set(self._came_along)
        self._disputed: dict[Words, str] = {}
        """The names that do not mean here what they meant to the author."""

    def run(self) -> Outcome:
        contents, ontology = self._contents, self._box.ontology
        for documentation in contents.documentation:
            self._try(documentation)
        ontology.borrow(self._outcome.records)
        rest = [*contents.statements, *sorted(contents.patches, key=lambda p: p.at.timestamp())]
        named = {each.table for each in contents.definitions}.union(*map(tables_in, rest))
        self._box.build("\n".join(sorted(named)))
        self._known |= {record.id: record for record in ontology.all(Content)}
        # A definition may need a join to be there, or a wrong one to be out of the way.
        for item in filter(_settles_joins, rest):
            self._try(item)
        found = self._outcome.records
        ontology.borrow(r.but(trunk=True) if isinstance(r, Patch) else r for r in found)
        self._prove(filter(self._is_new, contents.definitions))
        for definition in contents.definitions:
            self._try(definition)
        for item in (each for each in rest if not _settles_joins(each)):
            self._try(item)
        for term in self._own.terms:
            if term.id not in self._shared:
                self._disputed |= dict.fromkeys(forms(term), term.name)
        wrong = self._own.marked_wrong(contents.key)
        for question in contents.questions:
            self._try_question(question, wrong)
        ontology.borrow([])
        return self._outcome

    def _try(self, item: Definition | Statement | Documentation | Patch) -> None:
        tables = {item.table} if isinstance(item, Definition) else tables_in(item)
        if not self._is_here(tables) or not (tables or isinstance(item, Patch)):
            self._outcome.waiting.append(item)
            return
        try:
            if isinstance(item, Definition):
                records = self._of_definition(item)
            elif isinstance(item, Documentation):
                records = self._own.lacking_of(item, self._scope.names[item.name].id)
            elif isinstance(item, Patch):
                records = self._of_patch(item)
            else:
                records = self._of_statement(self._inward.record(item))
            self._accept(item, records)
        except EvoError as error:
            self._refuse(item, str(error), isinstance(error, ConflictError))

    def _of_definition(self, definition: Definition) -> Sequence[Record]:
        key = self._inward.id(definition.id)
        if self._own.has(key, definition.sql):
            self._shared.add(key)
            return []
        if rival := self._own.rival_of(key, definition):
            raise ConflictError(rival)
        (proof,) = self._prove([definition])
        if isinstance(proof, str):
            raise AttachmentError(proof)
        if not self._is_adopted:
            return proof
        draft = Draft(self._box.by_name[definition.table], proof[0].binding, definition.origin)
        draft.records += proof
        return with_codes(self._box, draft).records

    def _is_new(self, definition: Definition) -> bool:
        rival = self._own.rival_of(self._inward.id(definition.id), definition)
        return self._is_here({definition.table}) and not rival

    def _prove(self, definitions: Iterable[Definition]) -> list[Proven]:
        keyed = {}
        for given in definitions:
            aliases = tuple(alias for alias in given.aliases if not self._own.takes(alias))
            definition = given.model_copy(update={"aliases": aliases})
            said = f"{given.table} {given.sql} {given.evidence and given.evidence.probe}"
            read = frozenset(table for table in self._box.tables if table.name in said)
            keyed[definition.model_dump_json(), read] = definition
        if new := {key: each for key, each in keyed.items() if key not in self._proofs}:
            self._proofs |= zip(new, prove_definitions(self._box, [*new.values()]), strict=True)
        return [self._proofs[key] for key in keyed]

    def _of_statement(self, statement: Statement, terms: Iterable[str] = ()) -> Sequence[Record]:
        local = under_its_own_id(statement)
        own = self._own.records.get(local.id)
        if isinstance(own, Statement) and subjects(own) == subjects(local):
            return []
        if objection := self._own.objection_to(local, self._came_along):
            raise ConflictError(objection)
        prove_statement(self._box, local, {*self._known, *terms})
        return [local]

    def _of_patch(self, patch: Patch) -> Sequence[Record]:
        key = f"patch/{patch.label}"
        if any(own.id == key for own in self._box.ontology.patches()):
            self._shared |= {self._inward.id(part.id) for part in patch.records}
            return []
        if patch.kind == REPAIR or patch.at.tzinfo is None:
            raise AttachmentError("It is no patch that can be shared.")
        if needs_adoption(patch) and not self._is_adopted:
            self._outcome.inactive.append(patch)
            return []
        parts = {part.id: part for part in self._parts(self._inward.record(patch))}
        local = patch.but(id=key, origin="evolution", records=tuple(parts.values()))
        return [local] if parts else []

    def _parts(self, patch: Patch) -> Iterator[Record]:
        given = {part.id: part.but(origin="evolution") for part in patch.records}
        try:
            definitions = list(definitions_among(given, self._scope))
        except (ValidationError, IndexError) as error:
            raise AttachmentError("One of its definitions is damaged.") from error
        for definition in definitions:
            yield from self._of_definition(definition)
        for part in patch.records:
            if isinstance(part, Relation) and part.join:
                yield from prove_join(self._box, part.join)
            elif isinstance(part, Statement):
                yield from self._of_statement(part.but(origin="evolution"), given)
            elif isinstance(part, Amendment | Node):
                yield self._hung_on_its_term(part)
            elif not isinstance(part, Content):
                refuse_unfit_layer(part, self._types)
                yield part.but(origin="evolution")

    def _hung_on_its_term(self, part: Amendment | Node) -> Record:
        if not part.id.startswith(f"{part.term}/") or not isinstance(
            self._known.get(part.id, part), type(part)
        ):
            raise AttachmentError("Its ids do not fit its terms.")
        for term in self._own.terms:
            if term.id == part.term and term.id not in self._shared:
                raise ConflictError(f"It would change your definition of {term.name}.")
        if isinstance(part, Amendment):
            part = part.but(aliases=tuple(a for a in part.aliases if not self._own.takes(a)))
        elif part.node_type == IDIOM.name:
            if part.extra.keys() != IDIOM.fields.keys():
                raise AttachmentError("Its idiom is not whole.")
            if self._own.takes(str(part.extra["said"])):
                raise ConflictError("It would reword the name of a definition of yours.")
        return part.but(origin="evolution")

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

    def _is_here(self, tables: set[str]) -> bool:
        return self._scope.holds({name: self._contents.tables.get(name, []) for name in tables})

    def _accept(self, item: Item, records: Sequence[Record]) -> None:
        if not records:
            return
        patches = [record for record in records if isinstance(record, Patch)]
        new = with_patches({record.id: record for record in records}, patches)
        schema = Schema.of([*self._types, *new.values()]) if patches else self._schema
        # The SQL of a definition has just run, and is slow to parse again.
        is_proven = isinstance(item, Definition)
        unproven = [r for r in new.values() if isinstance(r, Term) or not is_proven]
        schema.validate(unproven, ChainMap(new, self._known))
        self._known |= new
        self._outcome.records += records
        self._outcome.accepted.append(item)

    def _refuse(self, item: Item, reason: str, is_conflict: bool = False) -> None:
        self._outcome.refused.append(Refusal(item, reason, is_conflict))
        if isinstance(item, Definition):
            self._disputed |= dict.fromkeys(map(form, (item.name, *item.aliases)), item.name)


def _settles_joins(item: Statement | Patch) -> bool:
    parts = item.records if isinstance(item, Patch) else ()
    joins = any(isinstance(part, Relation) and part.join for part in parts)
    defines = any("/defined/" in key for key in subjects(item))
    return isinstance(item, Forgotten) or (joins and not defines)

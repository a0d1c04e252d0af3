"""Tries another tool's definitions on the data, and journals what holds as one version."""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from sqlglot import exp

from evo_jupyter.builder.definitions import Proposal, draft_definitions
from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.naming import entity_words
from evo_jupyter.evolution.revisions import superseding, with_codes
from evo_jupyter.sharing.conflicts import form
from evo_jupyter.sharing.documenting import Documenter
from evo_jupyter.sharing.evolved import is_found_again
from evo_jupyter.sharing.imported import Imported
from evo_jupyter.sharing.matching import Matching
from evo_jupyter.sharing.portable import subjects
from evo_jupyter.sharing.screening import holds_secret
from kernel_tools.errors import QueryTimeoutError, SourceError
from kernel_tools.ontology.documentation import Documentation, Import
from kernel_tools.ontology.exchange.expressions import plain_column
from kernel_tools.ontology.exchange.model import ExchangeError, Formula, Model
from kernel_tools.ontology.ids import mapping_id
from kernel_tools.ontology.patches import AnyRecord
from kernel_tools.ontology.records import Evidence, Mapping, Record, Term
from kernel_tools.ontology.search import forms
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words, spoken, word_set

_COUNTING = word_set("number count total")


class Importer:
    """Run it with nothing borrowed."""

    def __init__(self, box: Toolbox, model: Model, path: Path, workspace: Path) -> None:
        self._box, self._model, self._name = box, model, path.name
        # Relative, so that it is the same place after the whole folder has moved.
        place = os.path.relpath(path, workspace) if path.anchor == workspace.anchor else str(path)
        self._place = sha256(os.fsencode(place)).hexdigest()[:12]
        self._matching = Matching(model, box.tables)
        self._written = {record.id: record for record in box.ontology.written(Record)}
        imports = box.ontology.written(Import)
        loaded = {pair for each in imports for pair in each.definitions.items()}
        self._sql = {each.term: each.sql for each in box.ontology.written(Mapping)}
        self._loaded = {term for term, sql in self._sql.items() if (term, sql) in loaded}
        """A definition that the user has changed since it was loaded is the user's."""
        here = {box.ontology.binding_of(table).id for table in box.tables}
        self._terms = [term for term in box.ontology.written(Term) if term.binding in here]
        self._untried: set[Words] = set()
        """A source that is slow or away today does not refute what was loaded before."""
        self._here, self._tables = here, {form(spoken(entity_words(t))) for t in box.tables}
        self._own = {n: t for t in self._terms if t.id not in self._loaded for n in forms(t)}

    def run(self) -> Imported:
        box, ontology = self._box, self._box.ontology
        report = Imported(f"{self._name} ({self._model.format})")
        proposals = self._proposals()
        documenter = Documenter(box, self._model, self._matching, set(self._own))
        documentation = documenter.records(self._place)
        try:
            # Definitions may need its joins, and must know which columns it calls private.
            ontology.borrow(each.but(id=f"{each.id}/trial") for each in documentation)
            # The builder's version goes first, so that there is one to roll back to.
            box.build("".join(each.name for each in documentation[:1]))
            drafts = self._drafts(proposals, report)
            changed = {k: with_codes(box, d) for k, d in drafts.items() if self._is_changed(d)}
        finally:
            ontology.borrow([])
        report.documented = [each.name for each in documentation]
        report.joins = documenter.joins
        writes = self._writes(documentation, drafts, changed, report)
        report.version = ontology.commit(writes, "user", f"Loaded {report.name}")
        report.left_out = list(dict.fromkeys(self._model.left_out))
        if not self._matching.tables:
            report.notes.append("None of its tables is connected. Connect them, and load it again.")
        return report

    def _proposals(self) -> list[Proposal]:
        proposals = []
        for formula in self._model.formulas:
            with self._model.attempting(f"the definition of {formula.name}"):
                home = self._matching.table(formula.table) if formula.table else None
                sql, said = self._matching.sql(formula.sql, home), formula.meaning
                if holds_secret(f"{sql.sql(ONTOLOGY_DIALECT)} {said.description}"):
                    raise ExchangeError("It holds what looks like a password or a key.")
                is_plain_total = isinstance(sql, exp.AggFunc) and not sql.find(exp.Predicate)
                if is_plain_total and "by" in form(formula.name)[1:-1] and not formula.is_ours:
                    raise ExchangeError("Its name asks for a breakdown, and its SQL is one total.")
                if not (home and self._needs_no_definition(formula, sql, home)):
                    name, *aliases = self._names(formula)
                    table = home.name if home else None
                    proposals.append(Proposal(name, sql, table, aliases, "user", said.description))
        return proposals

    def _names(self, formula: Formula) -> list[str]:
        """Under its table's name, a metric would answer "list the orders" with a number."""
        aliases = [alias for alias in formula.meaning.aliases if form(alias) not in self._own]
        if formula.is_ours:
            return [formula.name, *aliases]
        name = " ".join(formula.name.replace("_", " ").split())
        if form(name) in self._tables and (total := formula.sql.find(exp.AggFunc)):
            counts = isinstance(total, exp.Count) or not total.find(exp.Column)
            name = f"{name} count" if counts else f"total {name}"
        return [name, *(alias for alias in aliases if form(alias) not in self._tables)]

    def _needs_no_definition(self, formula: Formula, sql: exp.Expr, home: Table) -> bool:
        """As a metric, the name of a column could no longer be averaged, filtered or listed."""
        if formula.is_ours or formula.table is None:
            return False
        described, name = self._model.table(formula.table), form(formula.name)
        column = plain_column(sql.this) if isinstance(sql, exp.Sum) else None
        if column and form(column) == name:
            described.describe(column, formula.meaning)
            return True
        own = form(spoken(entity_words(home)))
        counts_rows = sql.sql().upper() in ("SUM(1)", "COUNT(1)", "COUNT(*)")
        if counts_rows and tuple(w for w in name if w not in _COUNTING) == own:
            raise ExchangeError("It counts its table's rows, which needs no definition.")
        return False

    def _drafts(self, proposals: list[Proposal], report: Imported) -> dict[str, Draft]:
        drafts: dict[str, Draft] = {}
        for proposal, draft in zip(proposals, draft_definitions(self._box, proposals), strict=True):
            with self._model.attempting(f"the definition of {proposal.name}"):
                if isinstance(draft, QueryTimeoutError | SourceError):
                    self._untried.add(form(proposal.name))
                if not isinstance(draft, Draft):
                    raise draft
                term, mapping, *_, proof = draft.records
                assert isinstance(mapping, Mapping) and isinstance(proof, Evidence)
                own = self._own.get(form(proposal.name))
                if own and (own.id, self._sql.get(own.id)) != (term.id, mapping.sql):
                    raise ExchangeError(f"Yours was kept: {own.name} = {self._sql.get(own.id)}.")
                if term.id in drafts:
                    raise ExchangeError("An earlier one has its name.")
                drafts |= {} if own else {term.id: draft}
                empty = "" if proof.result[-1] else " (it finds nothing in your data)"
                report.definitions.append(
                    f"{proposal.name}{empty} = {mapping.sql} on {mapping.table}"
                )
        return drafts

    def _is_changed(self, draft: Draft) -> bool:
        """Loading again must not lengthen the history, nor clear a drift unseen."""
        term = draft.records[0]
        return (self._written.get(term.id), self._sql.get(term.id)) != (term, _sql_of(draft))

    def _now_private(self, documentation: list[Documentation]) -> Iterator[Mapping]:
        """An earlier definition holds the labels of a column that has only now been marked."""
        private = {(d.binding, c) for d in documentation for c, m in d.columns.items() if m.private}
        for term in (term for term in self._terms if term.kind != "metric"):
            mapping = self._written.get(mapping_id(term.id))
            if isinstance(mapping, Mapping) and private & {
                (term.binding, c) for c in mapping.columns
            }:
                yield mapping.but(private=True, values=())

    def _writes(
        self,
        documentation: list[Documentation],
        drafts: dict[str, Draft],
        changed: dict[str, Draft],
        report: Imported,
    ) -> dict[str, AnyRecord | None]:
        """What an earlier load of this place said of tables that are away just now stays."""
        key = f"import/{self._place}"
        earlier = self._written.get(key)
        before = earlier.definitions if isinstance(earlier, Import) else {}
        tried = {term.id for term in self._terms if form(term.name) not in self._untried}
        removed = (before.keys() & self._loaded & tried) - drafts.keys()
        report.removed = [term.name for term in self._terms if term.id in removed]
        replaced = {*changed, *removed}
        writes: dict[str, Record | None] = {
            record.id: None
            for record in self._written.values()
            if not (replaced if is_found_again(record) else removed).isdisjoint(subjects(record))
        }
        writes |= dict.fromkeys(f"{binding}/documentation/{self._place}" for binding in self._here)
        writes |= {record.id: record for record in documentation}
        writes |= {m.id: m for m in self._now_private(documentation) if m.term not in replaced}
        for draft in changed.values():
            writes |= {record.id: record for record in draft.records}
            term, mapping, *_ = draft.records
            old = self._written.get(mapping.id)
            if isinstance(old, Mapping) and isinstance(term, Term) and old.sql != _sql_of(draft):
                edge = superseding(self._box, old, term, "user")
                writes[edge.id] = edge
        loaded = {term: sql for term, sql in before.items() if term not in removed}
        loaded |= {term: _sql_of(draft) for term, draft in drafts.items()}
        writes[key] = Import(id=key, name=self._name, definitions=loaded) if loaded else None
        return writes  # type: ignore[return-value]


def _sql_of(draft: Draft) -> str:
    return next(record.sql for record in draft.records if isinstance(record, Mapping))

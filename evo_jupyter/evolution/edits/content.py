"""Edits to the Content layer."""

from collections.abc import Iterator

from sqlglot import exp

from evo_jupyter.builder.concept_probes import confirm
from evo_jupyter.builder.definition_sql import own_columns
from evo_jupyter.builder.definitions import (
    Proposal,
    draft_definition,
    draft_definitions,
)
from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.join_candidates import Candidate, Grounds
from evo_jupyter.builder.joins import draft_join, prove
from evo_jupyter.evolution.edits.edit import (
    Edit,
    Phrase,
    Sentence,
    columns_called,
    draft_on,
    make_patch,
    place_of,
    proof_of_data,
    table_called,
    term_at,
    unlearnt_forms,
)
from evo_jupyter.evolution.revisions import with_codes
from evo_jupyter.view.table import counted
from kernel_tools.errors import EvoError, OntologyError
from kernel_tools.ontology.ids import entity_id
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.records import Amendment, Constraint, Evidence, Mapping, Term
from kernel_tools.ontology.search import normal
from kernel_tools.sources.base import Table
from kernel_tools.tools.declarations import Sql
from kernel_tools.tools.tool import Text, Texts
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import parsed
from kernel_tools.words import Words, name_words, singulars, spoken

_MAX_TERMS_ALIASED = 40


class AddAlias(Edit):
    """Make `phrase` another name for `means`: a table, a table.column, or words that the names
    of several share."""

    tool_name, layer = "add_alias", "content"
    phrase: Phrase
    means: Phrase

    def drafted(self, box: Toolbox) -> Patch:
        said = singulars(name_words(self.phrase))
        if "." in self.means or self.means in box.by_name.keys() - {self.means.lower()}:
            aliases = {term_at(box, self.means).id: [said]}
        else:
            aliases = dict(_substituted(box, normal(name_words(self.means)), said))
        if not said or not aliases:
            raise OntologyError(f"No name holds “{self.means}”. Give a table or a table.column.")
        # The shortest name is the one that the phrase stands for. The others only hold it.
        keys = sorted(aliases, key=lambda key: min(map(len, aliases[key])))[:_MAX_TERMS_ALIASED]
        terms = [box.ontology.meaning(key)[0] for key in keys]
        records = [
            _amendment(term, f"alias/{spoken(said)}", aliases=tuple(map(spoken, aliases[term.id])))
            for term in terms
        ]
        place = place_of(box, terms[0])
        meant = place if said in aliases[keys[0]] else f"“{self.means}”, as in {place}"
        others = f", and likewise in {counted(len(terms) - 1, 'other name')}" * (len(terms) > 1)
        summary = f"“{spoken(said)}” means {meant}{others}"
        proof = proof_of_data(box, terms[0], records[0].id)
        return make_patch(self.layer, "alias", spoken(said), summary, [*records, proof])


class AddDefinition(Edit):
    """Name one SQL expression over `table`: an aggregate for a metric, a condition for a filter
    or for what a stored code means, or a value per row. Write another table's column as
    table.column."""

    tool_name, layer = "add_definition", "content"
    name: Phrase
    table: Text = ""
    sql: Sql
    aliases: Texts = []  # noqa: RUF012
    meaning: Sentence = ""

    def drafted(self, box: Toolbox) -> Patch:
        given = (self.name, self.sql, self.table or None, self.aliases)
        draft = draft_definition(box, *given, origin="evolution", description=self.meaning)
        term = next(record for record in draft.records if isinstance(record, Term))
        mapping = next(record for record in draft.records if isinstance(record, Mapping))
        if any(own.id == term.id for own in box.ontology.written(Term)):
            raise OntologyError(f"{self.name} is defined already.")
        confirm(box, draft)
        is_code = term.kind == "filter" and parsed(mapping.sql).key in ("eq", "in")
        kind = "value meaning" if is_code else term.kind
        summary = f"“{self.name}” means {mapping.sql} on {mapping.table}"
        return make_patch(self.layer, kind, self.name, summary, with_codes(box, draft).records)


class Describe(Edit):
    """Say what a table or a table.column holds, or what its stored codes mean."""

    tool_name, layer = "describe", "content"
    place: Phrase
    meaning: Sentence

    def drafted(self, box: Toolbox) -> Patch:
        term = term_at(box, self.place)
        record = _amendment(term, "description", description=self.meaning)
        records = [record, proof_of_data(box, term, record.id)]
        summary = f"{self.place}: {self.meaning}"
        return make_patch(self.layer, "description", self.place, summary, records)


class AddJoin(Edit):
    """Say that `columns` of `table` point at single rows of `to_table`."""

    tool_name, layer = "add_join", "content"
    table: str
    columns: Texts
    to_table: str
    to_columns: Texts

    def drafted(self, box: Toolbox) -> Patch:
        table, other = table_called(box, self.table), table_called(box, self.to_table)
        own, theirs = columns_called(table, self.columns), columns_called(other, self.to_columns)
        candidate = Candidate(table, own, other, theirs, Grounds.PART_OF_NAME)
        proven = prove(candidate) if own and len(own) == len(theirs) else None
        if proven is None:
            raise OntologyError(f"Most rows of {table.name} match no single row of {other.name}.")
        draft = draft_on(box, table)
        draft_join(draft, proven, box.ontology.binding_of(other).id)
        name = f"join {table.name} {other.name}"
        return make_patch(self.layer, "join", name, f"Join on {proven.join}", draft.records)


class RequireFilter(Edit):
    """Say that every query of `table` needs the condition `sql`, as for deleted or test rows."""

    tool_name, layer = "require_filter", "content"
    table: str
    sql: Sql

    def drafted(self, box: Toolbox) -> Patch:
        table = table_called(box, self.table)
        draft = rule_draft(box, table, self.sql)
        rule = next(record for record in draft.records if isinstance(record, Constraint))
        summary = f"{table.name} always needs {rule.sql}"
        return make_patch(self.layer, "constraint", f"rule on {table.name}", summary, draft.records)


CONTENT_EDITS = (AddAlias, AddDefinition, Describe, AddJoin, RequireFilter)


def rule_draft(box: Toolbox, table: Table, sql: str | exp.Expr) -> Draft:
    (tried,) = draft_definitions(box, [Proposal("The rule", sql, table.name)])
    if isinstance(tried, EvoError):
        raise tried
    confirm(box, tried)
    mapping = next(record for record in tried.records if isinstance(record, Mapping))
    proof = next(record for record in tried.records if isinstance(record, Evidence))
    if mapping.value_type != "boolean" or any(
        c.table for c in own_columns(parsed(mapping.sql).pop())
    ):
        raise OntologyError(f"A rule is a condition on the columns of {table.name} alone.")
    draft = draft_on(box, table)
    entity = entity_id(draft.binding)
    rule = draft.constraint(entity, "required", mapping.sql, columns=mapping.columns)
    draft.evidence(entity, proof.claim, proof.probe, proof.result, rule)
    return with_codes(box, draft)


def _amendment(
    term: Term, key: str, aliases: tuple[str, ...] = (), description: str = ""
) -> Amendment:
    return Amendment(
        id=f"{term.id}/{key}",
        origin="evolution",
        binding=term.binding,
        term=term.id,
        aliases=aliases,
        description=description,
    )


def _substituted(box: Toolbox, meant: Words, said: Words) -> Iterator[tuple[str, list[Words]]]:
    """If "client" means "customer", then "client id" means `customer_id`."""
    for key in sorted(box.ontology.index.named_with(meant)):
        term, mapping = box.ontology.meaning(key)
        names = [
            (*form[:at], *said, *form[at + len(meant) :])
            for form in unlearnt_forms(box, term)
            for at in range(len(form))
            if form[at : at + len(meant)] == meant
        ]
        if names and mapping.table in box.by_name:
            yield key, list(dict.fromkeys(names))

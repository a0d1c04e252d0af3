"""The workspace of EvoOntology's authors. Its mappings name a column, and the rest is prose."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import Field
from sqlglot import exp

from kernel_tools.errors import EvoError
from kernel_tools.ontology.documentation import Meaning, Reference
from kernel_tools.ontology.exchange.expressions import column_of, expression, substituted
from kernel_tools.ontology.exchange.files import Shape, Shaped, Texts, parsed, shaped, text_of
from kernel_tools.ontology.exchange.model import ExchangeError, Formula, Model, meaning_of

_JOIN = re.compile(r"(\w+)\.(\w+)\s*(?:references|=|->|→)\s*(\w+)\.(\w+)", re.IGNORECASE)
_VERSION = re.compile(r"\w[\w.-]*")
_NO_SQL = "How it is computed is said in prose, and not in SQL."
_PROSE = "It is prose, so no code can check it."


class _Term(Shape):
    id: str
    type: str = ""
    name: str
    definition: str = ""
    aliases: Texts = Field(default_factory=list)


class _Mapping(Shape):
    term_id: str
    table: str
    column: str = ""
    semantic_filter: str = ""
    aggregation_semantics: str = ""


class _Relation(Shape):
    source: str
    relation_type: str
    target: str
    connection_condition: str = ""


class _Constraint(Shape):
    id: str
    target: str = ""
    description: str = ""


class _Evidence(Shape):
    id: str


def version_in(path: Path) -> Path | None:
    """The folder of the active version, given the workspace, that folder or a file of either."""
    folder = path.parent if path.name in ("active.json", "project.json", "terms.json") else path
    if (folder / "terms.json").is_file():
        return folder
    if not ((active := folder / "active.json").is_file() and (folder / "versions").is_dir()):
        return None
    said = parsed(text_of(active), active)
    name = said.get("active_version") if isinstance(said, dict) else None
    if not isinstance(name, str) or not _VERSION.fullmatch(name):
        raise ExchangeError(f"{active} names no active version.")
    return folder / "versions" / name


def read_version(folder: Path, dialects: Sequence[str]) -> Model:
    return _Reader(folder, dialects).read()


class _Reader:
    def __init__(self, folder: Path, dialects: Sequence[str]) -> None:
        self._folder, self._dialects = folder, dialects
        self._model = Model("EvoOntology")
        self._computed: dict[str, str] = {}
        self._remarks: dict[str, list[str]] = defaultdict(list)

    def read(self) -> Model:
        model, terms = self._model, self._listed(_Term, "term")
        mappings = defaultdict(list)
        for mapping in self._listed(_Mapping, "mapping"):
            mappings[mapping.term_id].append(mapping)
        for relation in self._listed(_Relation, "relation"):
            self._read_relation(relation)
        for rule in self._listed(_Constraint, "constraint"):
            self._remarks[rule.target].append(rule.description)
            model.leave_out(
                f"the constraint {rule.id}", f"{_PROSE} It joins its term's description."
            )
        for term in terms:
            with model.attempting(f"the term {term.name}"):
                self._read_term(term, mappings.pop(term.id, []))
        for term_id in mappings:
            model.leave_out(f"the mappings of {term_id}", "There is no such term.")
        if evidence := self._listed(_Evidence, "evidence"):
            model.leave_out(f"{len(evidence):,} evidence records", "Your data is probed instead.")
        return model

    def _listed(self, shape: type[Shaped], noun: str) -> list[Shaped]:
        path = self._folder / ("evidence.json" if noun == "evidence" else f"{noun}s.json")
        items = parsed(text_of(path), path) if noun == "term" or path.exists() else []
        return list(shaped(shape, items, noun, self._model))

    def _read_relation(self, relation: _Relation) -> None:
        if join := _JOIN.fullmatch(relation.connection_condition):
            self._model.table(join[3])
            reference = Reference(columns=(join[2],), to_table=join[3], to_columns=(join[4],))
            self._model.table(join[1]).references.append(reference)
        elif relation.relation_type == "derivation":
            self._computed[relation.target] = relation.connection_condition.partition("=")[2]
        else:
            what = f"the {relation.relation_type} from {relation.source} to {relation.target}"
            self._model.leave_out(what, _PROSE)

    def _read_term(self, term: _Term, mappings: list[_Mapping]) -> None:
        if not mappings:
            raise ExchangeError("It has no mapping.")
        text = " ".join([term.definition, *self._remarks[term.id]])
        meaning = meaning_of(text, [term.name, *term.aliases])
        if term.id in self._computed or any(each.semantic_filter for each in mappings):
            # Its names must not lead to the bare column that it is computed from.
            self._model.define(self._formula(term, mappings, meaning))
        elif term.type == "entity":
            for table in dict.fromkeys(mapping.table for mapping in mappings):
                self._model.table(table).meaning |= meaning
        else:
            self._describe_columns(term, mappings, meaning)

    def _describe_columns(self, term: _Term, mappings: list[_Mapping], meaning: Meaning) -> None:
        columns_in = Counter(mapping.table for mapping in mappings)
        for each in mappings:
            names = meaning.aliases if columns_in[each.table] == 1 else ()
            described = self._model.table(each.table)
            # Several terms may speak of one column.
            earlier = described.columns.get(each.column, Meaning()).description
            totalled = each.aggregation_semantics and f"({each.aggregation_semantics})"
            text = f"{earlier} {meaning.description} {totalled}"
            described.describe(each.column, meaning_of(text, names))
        for table in (table for table, count in columns_in.items() if count > 1):
            reason = "They stand for several columns of one table. Those get its description."
            self._model.leave_out(f"the names of {term.name} in {table}", reason)

    def _formula(self, term: _Term, mappings: list[_Mapping], meaning: Meaning) -> Formula:
        first, conditions = mappings[0], {each.semantic_filter for each in mappings}
        try:
            (condition,), (table,) = conditions, {each.table for each in mappings}
            sql = expression(condition or self._computed[term.id], self._dialects)
        except (EvoError, ValueError):
            raise ExchangeError(_NO_SQL) from None
        if isinstance(sql, exp.Column):
            raise ExchangeError(_NO_SQL)
        sql = substituted(sql, lambda c: column_of(c.name) if c.table == table else None)
        if condition and term.type == "metric":
            sql = exp.case().when(sql, column_of(first.column))
        self._model.table(table)
        return Formula(term.name, table, sql, meaning)

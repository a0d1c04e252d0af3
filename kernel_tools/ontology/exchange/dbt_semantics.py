"""dbt's semantic models: entities as keys and joins, and dimensions as names or definitions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from kernel_tools.ontology.documentation import Reference
from kernel_tools.ontology.exchange.dbt_docs import Docs, table_key
from kernel_tools.ontology.exchange.dbt_shapes import Dimension, Entity, SemanticModel
from kernel_tools.ontology.exchange.expressions import (
    column_of,
    expression,
    plain_column,
    substituted,
)
from kernel_tools.ontology.exchange.model import ExchangeError, Formula, Model, meaning_of
from kernel_tools.sql.names import identifier, quoted
from kernel_tools.words import Words, name_words, singulars, word_set

_IDENTIFYING = ("primary", "unique")
_FILLERS = word_set("id identifier key code dim fct fact stg")


@dataclass(frozen=True)
class Holder:
    """A semantic model, with one of its entities."""

    semantic: SemanticModel
    entity: Entity


class Graph:
    """Semantic models are joined where they share an entity."""

    def __init__(self, model: Model, docs: Docs, dialects: Sequence[str]) -> None:
        self._model, self._docs, self.dialects = model, docs, dialects
        self.semantics: list[SemanticModel] = []
        self._identified: dict[str, list[Holder]] = defaultdict(list)

    def add(self, semantic: SemanticModel) -> None:
        table = self._model.table(table_key(semantic.model))
        table.meaning |= self._docs.meaning(semantic, semantic.name)
        self.semantics.append(semantic)
        for entity in semantic.entities:
            if entity.type.lower() in _IDENTIFYING:
                self._identified[entity.name.lower()].append(Holder(semantic, entity))

    def identified_by(self, entity: str) -> list[Holder]:
        return self._identified.get(entity.lower(), [])

    def sql(self, part: Entity | Dimension) -> exp.Expr:
        return expression(part.expr or quoted(part.name), self.dialects)

    def is_among(self, own: exp.Expr, other: Holder, where: exp.Expr | None = None) -> exp.Expr:
        """`own IN (SELECT key FROM other)`, which unlike a join can repeat or drop no row."""
        table = table_key(other.semantic.model)

        def qualified(tree: exp.Expr) -> exp.Expr:
            return substituted(tree, lambda column: column_of(column.name, table))

        rows = exp.select(qualified(self.sql(other.entity))).from_(
            exp.Table(this=identifier(table))
        )
        return own.isin(query=rows.where(qualified(where)) if where else rows)

    def read(self) -> None:
        for semantic in self.semantics:
            for entity in semantic.entities:
                with self._model.attempting(f"the entity {entity.name} of {semantic.name}"):
                    self._read_entity(semantic, entity)
            for dimension in semantic.dimensions:
                with self._model.attempting(f"the dimension {dimension.name} of {semantic.name}"):
                    self._read_dimension(semantic, dimension)

    def _read_entity(self, semantic: SemanticModel, entity: Entity) -> None:
        key, column = table_key(semantic.model), plain_column(self.sql(entity))
        if column is None:
            raise ExchangeError("It is computed, and keys and joins are on stored columns.")
        table, owners = self._model.table(key), self._owners(entity.name)
        table.describe(column, self._docs.meaning(entity, of=f"{semantic.name}."))
        if entity.type.lower() in _IDENTIFYING:
            table.keys.append((column,))
        if not owners:
            raise ExchangeError("No semantic model has it as its primary or unique entity.")
        for owner in owners:
            theirs, other = plain_column(self.sql(owner.entity)), table_key(owner.semantic.model)
            if theirs and (other, theirs) != (key, column):
                join = Reference(columns=(column,), to_table=other, to_columns=(theirs,))
                table.references.append(join)
            elif len(owners) == 1 and _FILLERS.isdisjoint(name_words(entity.name)):
                table.meaning |= meaning_of(aliases=[entity.name] * (entity.type == "primary"))

    def _read_dimension(self, semantic: SemanticModel, dimension: Dimension) -> None:
        key, sql = table_key(semantic.model), self.sql(dimension)
        of = f"{semantic.name}."
        if column := plain_column(sql):
            meaning = self._docs.meaning(dimension, dimension.name, of=of)
            self._model.table(key).describe(column, meaning)
            return
        if not sql.find(exp.Column):
            raise ExchangeError("It is a constant, so only the metrics that filter by it use it.")
        self._model.define(Formula(dimension.name, key, sql, self._docs.meaning(dimension, of=of)))

    def _owners(self, entity: str) -> list[Holder]:
        """Of the models that an entity identifies, the one named after it holds all its rows."""
        holders = self.identified_by(entity)
        named = [each for each in holders if _thing(each.semantic.name) == _thing(entity)]
        return named or holders


def _thing(name: str) -> Words:
    return singulars(tuple(word for word in name_words(name) if word not in _FILLERS))

"""Reads Open Semantic Interchange (Apache Ossie) files."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from sqlglot import exp

from kernel_tools.ontology.documentation import Meaning, Reference
from kernel_tools.ontology.exchange.expressions import (
    Trail,
    column_of,
    expression,
    one_expression,
    plain_column,
    substituted,
)
from kernel_tools.ontology.exchange.files import shaped
from kernel_tools.ontology.exchange.model import ExchangeError, Formula, Model, meaning_of
from kernel_tools.ontology.exchange.ossie_shapes import (
    Computed,
    Dataset,
    Part,
    Relationship,
    SemanticModel,
)
from kernel_tools.ontology.exchange.ossie_writing import VENDOR, Exact, portable_sql
from kernel_tools.sql.query import ONTOLOGY_DIALECT

# The functions of Ossie's own dialect are those of Snowflake.
_DIALECTS = {
    "ANSI_SQL": ("snowflake", ONTOLOGY_DIALECT),
    "SNOWFLAKE": ("snowflake",),
    "DATABRICKS": ("databricks",),
    "BIGQUERY": ("bigquery",),
}
_QUERY = re.compile(r"\(?\s*(select|with)\s", re.IGNORECASE)
_NAME_PART = re.compile(r'"((?:[^"]|"")+)"|`([^`]+)`|\[([^\]]+)\]|([^.]+)')


def is_ossie(document: object) -> bool:
    keys = ("semantic_model", "ontology", "ontology_mappings")
    return isinstance(document, dict) and any(key in document for key in keys)


def read_ossie(document: Mapping[str, Any]) -> Model:
    model, trail, given = Model("Ossie"), Trail(), document.get("semantic_model")
    listed = [*given] if isinstance(given, list) else [given] if given else []
    if isinstance(mappings := document.get("ontology_mappings"), list):
        listed += (each.get("semantic_model") for each in mappings if isinstance(each, dict))
    if isinstance(concepts := document.get("ontology"), list):
        what = f"the {len(concepts):,} concepts of its ontology, with their rules and mappings"
        model.leave_out(what, "Only datasets, relationships and metrics are read.")
    for semantic in shaped(SemanticModel, listed, "semantic model", model):
        _Reader(model, semantic, trail).read()
    return model


class _Reader:
    def __init__(self, model: Model, semantic: SemanticModel, trail: Trail) -> None:
        self._model, self._semantic, self._trail = model, semantic, trail
        datasets = shaped(Dataset, semantic.datasets, "dataset", model)
        self._datasets = {dataset.name.lower(): dataset for dataset in datasets}
        self._fields = {
            name: {f.name.lower(): f for f in shaped(Computed, each.fields, "field", model)}
            for name, each in self._datasets.items()
        }
        metrics = shaped(Computed, semantic.metrics, "metric", model)
        self._metrics = {metric.name.lower(): metric for metric in metrics}

    def read(self) -> None:
        model, semantic = self._model, self._semantic
        model.attachment = semantic.ours or model.attachment
        self._leave_out_extras(semantic)
        if semantic.ai_context.instructions:
            what = f"the instructions of {semantic.name}"
            model.leave_out(what, "A file's instructions are never given to a model.")
        for metric in self._metrics.values():
            with model.attempting(f"the metric {metric.name}"):
                self._read_metric(metric)
        for name, dataset in self._datasets.items():
            with model.attempting(f"the dataset {dataset.name}"):
                self._read_dataset(name, dataset)
        for each in shaped(Relationship, semantic.relationships, "relationship", model):
            with model.attempting(f"the relationship {each.name or f'{each.many} to {each.to}'}"):
                self._read_relationship(each)

    def _read_dataset(self, name: str, dataset: Dataset) -> None:
        table = self._model.table(self._key(name))
        table.meaning |= self._meaning(dataset, dataset.name)
        for key in filter(None, [dataset.primary_key, *dataset.unique_keys]):
            with self._model.attempting(f"the key {', '.join(key)} of {dataset.name}"):
                table.keys.append(self._stored(name, key))
        for field in self._fields[name].values():
            with self._model.attempting(f"the field {dataset.name}.{field.name}"):
                self._read_field(name, field)

    def _read_field(self, dataset: str, field: Computed) -> None:
        if self._read_as_exported(field):
            return
        key = self._key(dataset)
        sql = substituted(self._field(dataset, field), lambda column: _bare_in(column, key))
        if column := plain_column(sql):
            self._model.table(key).describe(column, self._meaning(field, field.name))
        else:
            self._model.define(Formula(field.name, key, sql, self._meaning(field)))

    def _read_relationship(self, given: Relationship) -> None:
        many, one = given.many.lower(), given.to.lower()
        own, theirs = self._stored(many, given.from_columns), self._stored(one, given.to_columns)
        reference = Reference(columns=own, to_table=self._key(one), to_columns=theirs)
        self._model.table(self._key(many)).references.append(reference)
        self._leave_out_extras(given)
        if given.ai_context.synonyms:
            self._model.leave_out(f"the synonyms of {given.name}", "A join has no name here.")

    def _read_metric(self, metric: Computed) -> None:
        if self._read_as_exported(metric):
            return
        sql = self._metric(metric)
        read = [{c.table for c in each.find_all(exp.Column)} for each in sql.find_all(exp.AggFunc)]
        if not read:
            raise ExchangeError("It has no aggregate.")
        read = [*filter(None, read)] or [{self._key(self._dataset_with(""))}]
        common, named = set.intersection(*read), set.union(*read)
        if len(common) != 1 and common != named:
            raise ExchangeError(
                f"It combines totals of {' and '.join(sorted(named))}, and a definition totals "
                "the rows of one table."
            )
        for column in [c for c in sql.find_all(exp.Column) if c.name == "*"]:
            column.replace(exp.Star())
        table = common.pop() if len(common) == 1 else None
        self._model.define(Formula(metric.name, table, sql, self._meaning(metric)))

    def _read_as_exported(self, part: Computed) -> bool:
        """In our own export, a dataset is named as its table is."""
        if (exact := _exact(part)) is None:
            return False
        sql, table = one_expression(exact.sql, ONTOLOGY_DIALECT), self._key(exact.dataset.lower())
        for node in sql.find_all(exp.Column, exp.Table):
            name = node.args.get("table") if isinstance(node, exp.Column) else node.this
            if isinstance(name, exp.Identifier) and name.name.lower() in self._datasets:
                name.set("this", self._key(name.name.lower()))
        self._model.define(Formula(exact.name, table, sql, self._meaning(part), is_ours=True))
        return True

    def _metric(self, metric: Computed) -> exp.Expr:
        def known(column: exp.Column) -> exp.Expr:
            name = column.name.lower()
            if not column.table and name in self._metrics and not column.find_ancestor(exp.AggFunc):
                return self._metric(self._metrics[name])
            return self._named(column.table.lower() or self._dataset_with(name), column.name)

        with self._trail.through(metric.name):
            return self._trail.counted(substituted(_parsed(metric), known))

    def _field(self, dataset: str, field: Computed) -> exp.Expr:
        """With each column under its table's key. Within a field, its own name is the column."""

        def known(column: exp.Column) -> exp.Expr:
            owner = column.table.lower() if column.table.lower() in self._datasets else dataset
            if (owner, column.name.lower()) == (dataset, field.name.lower()) or (
                not column.table and self._is_stored(dataset, column.name)
            ):
                return column_of(column.name, self._key(dataset))
            return self._named(owner, column.name)

        with self._trail.through(f"{dataset}.{field.name}"):
            return self._trail.counted(substituted(_parsed(field), known))

    def _is_stored(self, dataset: str, name: str) -> bool:
        """A field that is computed from a column of its own name does not hide that column."""
        field = self._fields[dataset].get(name.lower())
        columns = _parsed(field).find_all(exp.Column) if field else ()
        return field is None or any(column.name.lower() == name.lower() for column in columns)

    def _named(self, dataset: str, name: str) -> exp.Expr:
        key, field = self._key(dataset), self._fields[dataset].get(name.lower())
        return self._field(dataset, field) if field else column_of(name, key)

    def _dataset_with(self, field: str) -> str:
        having = [name for name, fields in self._fields.items() if field in fields]
        if len(having := having or [*self._datasets]) != 1:
            raise ExchangeError(f"It does not say which dataset {field or 'it'} belongs to.")
        return having[0]

    def _stored(self, dataset: str, fields: Sequence[str]) -> tuple[str, ...]:
        columns = [self._named(dataset, name) for name in fields]
        if not all(isinstance(column, exp.Column) for column in columns):
            raise ExchangeError("It is computed, and keys and joins are on stored columns.")
        return tuple(column.name for column in columns)

    def _key(self, name: str) -> str:
        if name not in self._datasets:
            raise ExchangeError(f"There is no dataset {name}.")
        dataset = self._datasets[name]
        if _QUERY.match(dataset.source) or not dataset.source.strip("."):
            raise ExchangeError(f"The source of {dataset.name} is no table. Make it a view.")
        parts = ["".join(part).replace('""', '"') for part in _NAME_PART.findall(dataset.source)]
        table = self._model.table(key := ".".join(parts))
        table.names, table.schema = [parts[-1], key, dataset.name], "".join(parts[-2:-1])
        return key

    def _meaning(self, part: Part, *aliases: str) -> Meaning:
        self._leave_out_extras(part)
        text = f"{part.description} {part.ai_context.instructions}"
        private = bool((said := _extension(part)) and said.private)
        return meaning_of(text, [*aliases, *part.ai_context.synonyms], private)

    def _leave_out_extras(self, part: Part) -> None:
        for vendor in (each.vendor_name for each in part.custom_extensions):
            if vendor != VENDOR:
                what = f"the {vendor} extension of {part.name}"
                self._model.leave_out(what, "It is meant for another tool.")
        if part.ai_context.examples:
            self._model.leave_out(f"the examples of {part.name}", "They come with no SQL.")


def _parsed(part: Computed) -> exp.Expr:
    written = {each.dialect.upper(): each.expression for each in part.expression.dialects}
    for name, dialects in _DIALECTS.items():
        if name in written:
            return expression(written[name], dialects)
    raise ExchangeError(f"{part.name} is written in {', '.join(written) or 'nothing'}, not in SQL.")


def _extension(part: Part) -> Exact | None:
    try:
        return Exact.model_validate_json(part.ours) if part.ours else None
    except ValidationError:
        return None


def _exact(part: Computed) -> Exact | None:
    """Our own SQL, unless someone has since edited the expression that was made from it."""
    said, written = _extension(part), [each.expression for each in part.expression.dialects]
    if said is None or not said.sql:
        return None
    home = said.dataset if said.is_metric else None
    return said if written == [portable_sql(said.sql, home)] else None


def _bare_in(column: exp.Column, table: str) -> exp.Expr | None:
    return column_of(column.name) if column.table == table else None

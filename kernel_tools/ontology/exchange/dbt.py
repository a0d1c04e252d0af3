"""A dbt project, or one of its YAML files."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from kernel_tools.ontology.exchange.dbt_docs import Docs, doc_blocks
from kernel_tools.ontology.exchange.dbt_metrics import Metrics
from kernel_tools.ontology.exchange.dbt_semantics import Graph
from kernel_tools.ontology.exchange.dbt_shapes import (
    Defaults,
    Metric,
    Relation,
    SemanticModel,
    Source,
)
from kernel_tools.ontology.exchange.files import parsed, shaped, text_of
from kernel_tools.ontology.exchange.model import ExchangeError, Model
from kernel_tools.sql.names import quoted

MAX_FILES = 20_000
MAX_PROJECT_BYTES = 50_000_000

_RELATIONS = ("models", "seeds", "snapshots")
SECTIONS = (*_RELATIONS, "sources", "semantic_models", "metrics")
_UNREAD = ("saved_queries", "exposures", "unit_tests", "analyses", "macros", "groups")
_HAS_SECTION = re.compile(rf"^ {{0,8}}['\"]?(?:{'|'.join(SECTIONS + _UNREAD)})['\"]? *:", re.M)
# `profiles.yml` holds passwords, and `dbt_project.yml` has a `models` of another kind.
_NOT_READ = {"profiles.yml", "dbt_project.yml"}
_NOT_THE_PROJECTS = {"target", "dbt_packages", "dbt_modules", "logs", "node_modules", "venv"}


def read_project(folder: Path, dialects: Sequence[str]) -> Model:
    texts = ((path, text_of(path)) for path in _files(folder, ".yml", ".yaml"))
    documents = [parsed(text, path) for path, text in texts if _HAS_SECTION.search(text)]
    if not (found := [each for each in documents if is_dbt(each)]):
        raise ExchangeError(f"{folder} holds no dbt YAML with models, sources or metrics.")
    return _read(found, _blocks(folder), dialects)


def read_file(document: Mapping[str, Any], path: Path, dialects: Sequence[str]) -> Model:
    """Its doc blocks are those of its project, or else those beside it."""
    project = next((p for p in path.parents if (p / "dbt_project.yml").is_file()), None)
    needs_blocks = "doc(" in str(document)
    blocks = _blocks(project or path.parent, deep=bool(project)) if needs_blocks else {}
    return _read([document], blocks, dialects)


def is_dbt(document: object) -> bool:
    sections = (*SECTIONS, *_UNREAD)
    return isinstance(document, dict) and any(isinstance(document.get(s), list) for s in sections)


def _read(documents: Sequence[Any], blocks: Mapping[str, str], dialects: Sequence[str]) -> Model:
    model = Model("dbt")
    docs = Docs(model, blocks)
    graph = Graph(model, docs, dialects)
    metrics = Metrics(model, docs, graph)

    def listed(*sections: str) -> list[Any]:
        return [document[s] for s in sections for document in documents if s in document]

    for items in listed(*_RELATIONS):
        for relation in shaped(Relation, items, "model", model):
            docs.read(relation, relation.name)
            if relation.semantic_model and relation.semantic_model.enabled:
                graph.add(semantic := _embedded(relation))
                for metric in shaped(Metric, relation.metrics, "metric", model):
                    metrics.add(metric, semantic)
    for items in listed("sources"):
        for source in shaped(Source, items, "source", model):
            for table in shaped(Relation, source.tables, "source table", model):
                docs.read(table, f"{source.name}.{table.name}", source.stored_in or source.name)
    for items in listed("semantic_models"):
        for semantic in shaped(SemanticModel, items, "semantic model", model):
            with model.attempting(f"the semantic model {semantic.name}"):
                if semantic.config.enabled is False:
                    raise ExchangeError("It is disabled.")
                graph.add(semantic)
    for items in listed("metrics"):
        for metric in shaped(Metric, items, "metric", model):
            metrics.add(metric)
    metrics.read()
    graph.read()
    for section in filter(listed, _UNREAD):
        model.leave_out(f"the {section.replace('_', ' ')}", "They define no term.")
    return model


def _embedded(relation: Relation) -> SemanticModel:
    """Since dbt 1.12, a model's columns say which are entities and which are dimensions."""
    entities, dimensions = [], []
    for column in relation.columns:
        fields = {"expr": quoted(column.name)}
        if entity := column.entity:
            entities.append(entity.model_copy(update=fields | {"name": entity.name or column.name}))
        if dimension := column.dimension:
            fields |= {"name": dimension.name or column.name, "granularity": column.granularity}
            dimensions.append(dimension.model_copy(update=fields))
    return SemanticModel(
        name=(relation.semantic_model and relation.semantic_model.name) or relation.name,
        model=relation.name,
        primary_entity=relation.primary_entity,
        defaults=Defaults(agg_time_dimension=relation.agg_time_dimension),
        entities=[*entities, *relation.derived_semantics.entities],
        dimensions=[*dimensions, *relation.derived_semantics.dimensions],
    )


def _blocks(folder: Path, deep: bool = True) -> dict[str, str]:
    files = _files(folder, ".md", deep=deep)
    return {name: text for path in files for name, text in doc_blocks(text_of(path))}


def _files(folder: Path, *suffixes: str, deep: bool = True) -> Iterator[Path]:
    """A link could lead out of the project, so none is followed."""
    count = size = 0
    for place, folders, names in os.walk(folder):
        is_project = "dbt_project.yml" in names or place == str(folder)
        skipped = _NOT_THE_PROJECTS if is_project else ()
        folders[:] = sorted(f for f in folders if deep and f[0] != "." and f not in skipped)
        count += len(folders)
        for path in (Path(place, name) for name in sorted(names) if name not in _NOT_READ):
            is_wanted = path.suffix.lower() in suffixes and path.name[0] != "."
            if is_wanted and path.is_file() and not path.is_symlink():
                count, size = count + 1, size + path.stat().st_size
                if size > MAX_PROJECT_BYTES:
                    break
                yield path
        if count > MAX_FILES or size > MAX_PROJECT_BYTES:
            raise ExchangeError(
                f"{folder} is too large: the limits are {MAX_FILES:,} files and folders, and "
                f"{MAX_PROJECT_BYTES // 10**6} MB. Load a folder inside it."
            )

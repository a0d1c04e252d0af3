"""Tells the formats apart by what a file or a folder holds."""

from collections.abc import Iterable
from pathlib import Path

from kernel_tools.ontology.exchange import authors, dbt
from kernel_tools.ontology.exchange.files import parsed, text_of
from kernel_tools.ontology.exchange.model import ExchangeError, Model
from kernel_tools.ontology.exchange.ossie import is_ossie, read_ossie
from kernel_tools.sql.query import ONTOLOGY_DIALECT

_WAREHOUSES = (ONTOLOGY_DIALECT, "snowflake", "bigquery", "databricks")


def read_definitions(path: Path, connected: Iterable[str] = ()) -> Model:
    """dbt's SQL is in its warehouse's dialect, most likely one of those that are `connected`."""
    dialects = list(dict.fromkeys([*sorted(set(connected) - {"sqlite"}), *_WAREHOUSES]))
    if version := authors.version_in(path):
        return authors.read_version(version, dialects)
    if path.is_dir() or path.name == "dbt_project.yml":
        return dbt.read_project(path if path.is_dir() else path.parent, dialects)
    document = parsed(text_of(path), path)
    if isinstance(document, dict) and dbt.is_dbt(document):
        return dbt.read_file(document, path, dialects)
    if isinstance(document, dict) and is_ossie(document):
        return read_ossie(document)
    raise ExchangeError(
        f"{path} holds no definitions that can be read. Load dbt's YAML or a dbt project, an Ossie "
        "file, an EvoOntology workspace, or what `export` wrote."
    )

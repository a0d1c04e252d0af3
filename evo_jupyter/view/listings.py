"""Views of what the `%evo` verbs find: terms, resolutions and versions."""

from collections.abc import Sequence

from evo_jupyter.view import html, text
from evo_jupyter.view.folds import mapping_text, term_entry
from evo_jupyter.view.freshness import moment
from evo_jupyter.view.table import table_of
from kernel_tools.ontology.patches import Version
from kernel_tools.tools.results import Hit, Resolution

Bundle = dict[str, str]


def hits_bundle(hits: Sequence[Hit]) -> Bundle:
    return _table_bundle(
        ("Term", [hit.term.name for hit in hits]),
        ("Kind", [hit.term.kind for hit in hits]),
        ("Mapping", [mapping_text(hit.mapping) for hit in hits]),
        ("Aliases", [", ".join(hit.term.aliases) for hit in hits]),
        ("Meaning", [hit.term.description for hit in hits]),
    )


def versions_bundle(versions: Sequence[Version]) -> Bundle:
    return _table_bundle(
        ("Version", [version.id for version in versions]),
        ("When", [moment(version.at) for version in versions]),
        ("By", [version.author for version in versions]),
        ("Change", [version.summary for version in versions]),
    )


def resolutions_bundle(resolutions: Sequence[Resolution]) -> Bundle:
    entries = [term_entry(found) for found in resolutions]
    return {
        "text/plain": text.draw_entries(entries),
        "text/html": html.page(html.draw_entries(entries)),
    }


def _table_bundle(*columns: tuple[str, list[str]]) -> Bundle:
    table = table_of([(name, cells) for name, cells in columns if any(cells)])
    return {"text/plain": text.draw_table(table), "text/html": html.page(html.draw_table(table))}

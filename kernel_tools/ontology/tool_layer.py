"""The Tool layer: what a model is told about each tool, and how much each returns.

It is data, so a patch can change it.
"""

from typing import Literal

from kernel_tools.ontology.records import Record


class ToolSpec(Record):
    type: Literal["ToolSpec"] = "ToolSpec"
    name: str
    description: str
    limits: dict[str, int] = {}


def _tool(name: str, description: str, **limits: int) -> ToolSpec:
    return ToolSpec(id=f"tool:{name}", name=name, description=description, limits=limits)


BUILT_IN_TOOLS = (
    _tool(
        "manifest",
        "An ontology describes this data: its terms map to SQL, and its joins were proven.",
        tables=40,
        definitions=20,
    ),
    _tool("browse", "Search the ontology's terms by topic.", hits=12),
    _tool(
        "resolve",
        "Look up phrases, table names or values: their SQL, stored spellings, joins and rules.",
        mentions=12,
        meanings=3,
        values=20,
        related=12,
    ),
    _tool(
        "execute_sql",
        "Run one read-only SELECT and see the first rows of its result.",
        rows=20,
        cell_characters=80,
    ),
)

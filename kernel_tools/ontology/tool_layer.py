"""The Tool layer: what a model is told about each tool, and how much each returns.

It is data, so a patch can change it.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from kernel_tools.ontology.records import Record

Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,47}$")]


class ToolSpec(Record):
    type: Literal["ToolSpec"] = "ToolSpec"
    name: str
    description: str
    limits: dict[str, int] = Field(default_factory=dict)

    def changed_by(self, later: "ToolSpec") -> "ToolSpec":
        """What `later` leaves empty stays as it is."""
        description = later.description or self.description
        return later.but(description=description, limits=self.limits | later.limits)


class Parameter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Name
    kind: Literal["text", "number"]
    table: str = ""
    column: str = ""
    """For text, the column whose stored values it may take."""


class QueryTool(Record):
    """A query with blanks, which a backbone fills in. Its SQL writes a blank as `$name`."""

    type: Literal["QueryTool"] = "QueryTool"
    name: Name
    description: str
    """The question that it answers, with each blank as `{name}`."""
    sql: str
    parameters: tuple[Parameter, ...] = Field(min_length=1)
    tables: dict[str, tuple[str, ...]]
    """Those that it reads, each with the columns that it needs."""


def _tool(name: str, description: str, **limits: int) -> ToolSpec:
    return ToolSpec(id=f"tool:{name}", name=name, description=description, limits=limits)


BUILT_IN_TOOLS = (
    _tool(
        "manifest",
        "An ontology describes this data: its terms map to SQL, and its joins were proven.",
        tables=40,
        definitions=20,
        characters=1200,
    ),
    _tool(
        "briefing",
        "What the ontology holds on the words used below:",
        tables=10,
        meanings=3,
        labels=20,
        characters=4800,
    ),
    _tool("browse", "Search the ontology's terms by topic.", hits=12, characters=3000),
    _tool(
        "resolve",
        "Look up phrases, table names or values: their SQL, stored spellings, joins and rules.",
        mentions=12,
        meanings=3,
        values=20,
        related=12,
        evidence=0,
        characters=6000,
    ),
    _tool(
        "traverse",
        "Walk from the row named `start` along `edge`. `reverse` walks against the edge, and "
        "`repeat` follows it to the end. With no `edge`, lists the edges.",
        rows=50,
        hops=10,
        pairs=2_000_000,
    ),
    _tool(
        "search_documents",
        "Find passages of the connected documents about `topic`, given as a few key words.",
        words=20,
        passages=6,
        quote_characters=500,
        characters=4000,
    ),
    _tool(
        "explain_change",
        "For why a measure rose, fell or changed: checks the change and ranks where it is. `sql` "
        "is SELECT <one aggregate> FROM ... WHERE <filters and the later period>. `before` "
        "(2024-03, 2024-Q1, 2024, DAY..DAY) defaults to the period just before. `by` limits the "
        "columns tried. `text` names the measure.",
        dimensions=40,
        values=5,
        characters=4000,
    ),
    _tool(
        "execute_sql",
        "Run one read-only SELECT and see the first rows of its result.",
        rows=20,
        columns=30,
        cell_characters=80,
        characters=4000,
    ),
    _tool(
        "execute_python",
        "Try `python` on the result of `sql`, given as the DataFrame `df`, and see what it prints.",
    ),
    _tool(
        "answer",
        "Finish with the one SELECT that answers the question; the user gets its whole result. "
        "`text` is a short title for what it computes, with no results in it. "
        "Only for what SQL cannot do (a forecast, a fit, a test), add `python`: code over that "
        "result as the pandas DataFrame `df`, ending in an expression. Only pandas and NumPy are "
        "sure to be there. The user reads and runs it.",
    ),
    _tool(
        "decline",
        "Finish without an answer. `reason` says what the data lacks. "
        "If the question has several readings, list them in `options`.",
    ),
    _tool(
        "look_at",
        "Propose angles to test. Each `sql` is one expression over a row of `table`: a number for "
        "a measure, a label for a dimension, or a condition for a subset.",
        angles=6,
    ),
    _tool(
        "propose",
        "Propose business concepts. Each `sql` is one expression over `table`: an aggregate for a "
        "metric, a condition for a filter, or a value per row for a dimension.",
        questions=8,
        concepts=20,
    ),
)

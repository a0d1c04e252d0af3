"""The tools of a model, each declared once: its arguments here, its words in the Tool layer.

To add one, subclass `Lookup`, list it in `TOOLS` and describe it in `BUILT_IN_TOOLS`.
"""

import re
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, Field

from kernel_tools.python.process import is_switched_on
from kernel_tools.sources.documents.tables import passage_tables
from kernel_tools.tools.bounds import fitting
from kernel_tools.tools.browse import browse
from kernel_tools.tools.execute_python import execute_python
from kernel_tools.tools.explain_change import ExplainChange
from kernel_tools.tools.explanation import explain
from kernel_tools.tools.preview import preview, run_for_model
from kernel_tools.tools.query_tools import as_tool, query_tools
from kernel_tools.tools.search_documents import SearchDocuments
from kernel_tools.tools.tool import Lookup, Text, Texts, Tool
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.traverse import Traverse
from kernel_tools.tools.wording import term_line

_MAX_QUERY_TOOLS = 12
_FENCED = re.compile(r"\s*```(?:\w*\n)?(.*?)```\s*", re.DOTALL)


def _unfenced(sql: str) -> str:
    return fenced[1] if (fenced := _FENCED.fullmatch(sql)) else sql


Sql = Annotated[str, AfterValidator(_unfenced)]
Python = Annotated[Text, AfterValidator(_unfenced)]


class Browse(Lookup):
    tool_name = "browse"
    text: Text = Field("", validation_alias=AliasChoices("text", "query"))

    def run(self, box: Toolbox, question: str = "") -> str:
        with box.step(self.tool_name, self.text) as step:
            lines = [term_line(box, hit.term, hit.mapping) for hit in browse(box, self.text)]
            step.output = f"{len(lines)} found"
            limit = box.ontology.tool(self.tool_name).limits["characters"]
            return fitting(lines, limit) or "No term matches."


class Resolve(Lookup):
    tool_name = "resolve"
    mentions: Texts = Field(min_length=1, validation_alias=AliasChoices("mentions", "mention"))

    def run(self, box: Toolbox, question: str = "") -> str:
        limits = box.ontology.tool(self.tool_name).limits
        mentions = self.mentions[: limits["mentions"]]
        with box.step(self.tool_name, ", ".join(mentions)) as step:
            share = limits["characters"] // len(mentions)
            parts = [explain(box, mention, question, share) for mention in mentions]
            step.output = f"{len(parts)} looked up"
            if len(self.mentions) > len(mentions):
                parts.append(f"Only the first {len(mentions)} were looked up.")
            return "\n".join(parts)


class ExecuteSql(Lookup):
    tool_name = "execute_sql"
    sql: Sql

    def run(self, box: Toolbox, question: str = "") -> str:
        return preview(box, run_for_model(box, self.sql))


class ExecutePython(Lookup):
    tool_name = "execute_python"
    sql: Sql
    python: Python

    def run(self, box: Toolbox, question: str = "") -> str:
        return execute_python(box, self.sql, self.python)


class GiveAnswer(Tool):
    tool_name = "answer"
    sql: Sql
    text: Text = ""
    python: Python = ""


class Decline(Tool):
    tool_name = "decline"
    reason: str
    options: Texts = Field(default_factory=list)


TOOLS: tuple[type[Tool], ...] = (
    Browse,
    Resolve,
    Traverse,
    SearchDocuments,
    ExplainChange,
    ExecuteSql,
    ExecutePython,
    GiveAnswer,
    Decline,
)


def tools_for(box: Toolbox) -> tuple[type[Tool], ...]:
    """Without documents, a tool to search them would only cost tokens."""
    offered: dict[type[Tool], object] = {
        SearchDocuments: passage_tables(box.tables),
        ExecutePython: is_switched_on(),
    }
    fixed = (tool for tool in TOOLS if offered.get(tool, True))
    return (*fixed, *map(as_tool, query_tools(box)[-_MAX_QUERY_TOOLS:]))

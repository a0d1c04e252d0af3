"""The tools of a model, each declared once: its arguments here, its words in the Tool layer.

To add one, subclass `Lookup`, list it in `TOOLS` and describe it in `BUILT_IN_TOOLS`.
"""

import re
from abc import abstractmethod
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field

from kernel_tools.ontology.store import Ontology
from kernel_tools.tools.bounds import fitting
from kernel_tools.tools.browse import browse
from kernel_tools.tools.explanation import explain
from kernel_tools.tools.preview import preview, run_for_model
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import term_line

_FENCED = re.compile(r"\s*```(?:\w*\n)?(.*?)```\s*", re.DOTALL)


def _unfenced(sql: str) -> str:
    return fenced[1] if (fenced := _FENCED.fullmatch(sql)) else sql


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) and given else given or []


Sql = Annotated[str, AfterValidator(_unfenced)]
Text = Annotated[str, BeforeValidator(lambda given: "" if given is None else given)]
Texts = Annotated[list[str], BeforeValidator(_listed)]


class Tool(BaseModel):
    """An instance is one call, with its arguments."""

    tool_name: ClassVar[str]

    @classmethod
    def declaration(cls, ontology: Ontology) -> dict[str, Any]:
        schema = cls.model_json_schema()
        return {
            "name": cls.tool_name,
            "description": ontology.tool(cls.tool_name).description,
            "parameters": _plain(schema, schema.get("$defs", {})),
        }


class Lookup(Tool):
    """A tool whose output goes back to the model."""

    @abstractmethod
    def run(self, box: Toolbox, question: str = "") -> str:
        """Bounded text that holds no private value, other than those in `question`."""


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


class GiveAnswer(Tool):
    tool_name = "answer"
    sql: Sql
    text: Text = ""


class Decline(Tool):
    tool_name = "decline"
    reason: str
    options: Texts = []


TOOLS: tuple[type[Tool], ...] = (Browse, Resolve, ExecuteSql, GiveAnswer, Decline)


def _plain(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Without references, titles or defaults: they cost tokens, and some providers refuse them."""
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    plain = {key: value for key, value in schema.items() if key in ("type", "enum", "required")}
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {k: _plain(v, definitions) for k, v in schema["properties"].items()}
    return plain

"""What every tool of a model has in common."""

import json
from abc import abstractmethod
from functools import lru_cache
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator

from kernel_tools.ontology.store import Ontology
from kernel_tools.tools.toolbox import Toolbox


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) and given else given or []


Text = Annotated[str, BeforeValidator(lambda given: "" if given is None else given)]
Texts = Annotated[list[str], BeforeValidator(_listed)]


class Tool(BaseModel):
    """An instance is one call, with its arguments."""

    tool_name: ClassVar[str]

    @classmethod
    def description(cls, ontology: Ontology) -> str:
        return ontology.tool(cls.tool_name).description

    @classmethod
    def declaration(cls, ontology: Ontology) -> dict[str, Any]:
        return {
            "name": cls.tool_name,
            "description": cls.description(ontology),
            "parameters": json.loads(_parameters(cls)),
        }


class Lookup(Tool):
    """A tool whose output goes back to the model."""

    @abstractmethod
    def run(self, box: Toolbox, question: str = "") -> str:
        """Bounded text that holds no private value, other than those in `question`."""


@lru_cache(maxsize=256)
def _parameters(tool: type[Tool]) -> str:
    """Kept as text, since LiteLLM edits the schemas that it is given."""
    schema = tool.model_json_schema()
    return json.dumps(_plain(schema, schema.get("$defs", {})))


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

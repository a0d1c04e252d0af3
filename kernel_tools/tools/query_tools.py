"""Parameterised queries of the Tool layer, as tools that a model can call."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pydantic import Field, FiniteFloat, create_model
from sqlglot import exp

from kernel_tools.ontology.store import Ontology
from kernel_tools.ontology.tool_layer import QueryTool
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare
from kernel_tools.tools.preview import preview, run_for_model
from kernel_tools.tools.tool import Lookup
from kernel_tools.tools.toolbox import Toolbox

Argument = str | int | float


class QueryCall(Lookup):
    """Its arguments are the blanks of `spec`."""

    spec: ClassVar[QueryTool]

    @classmethod
    def description(cls, ontology: Ontology) -> str:
        return f"Finish with a proven query that answers: {cls.spec.description}"

    def query(self, box: Toolbox) -> str:
        """In the dialect of its tables, as a model would have written it."""
        sql = filled_in(self.spec, self.model_dump(by_alias=True))
        return in_source_dialect(prepare(sql, box.tables, ONTOLOGY_DIALECT))

    def run(self, box: Toolbox, question: str = "") -> str:
        return preview(box, run_for_model(box, self.query(box)))


def query_tools(box: Toolbox) -> list[QueryTool]:
    """Those whose tables and columns are here."""
    return [
        spec
        for spec in box.ontology.authored(QueryTool)
        if all(
            name in box.by_name and {*columns} <= {*box.by_name[name].columns}
            for name, columns in spec.tables.items()
        )
    ]


def as_tool(spec: QueryTool) -> type[QueryCall]:
    # Under an alias, since a blank may have the name of one of the class's own attributes.
    fields: dict[str, Any] = {
        f"blank_{each.name}": (str if each.kind == "text" else FiniteFloat, Field(alias=each.name))
        for each in spec.parameters
    }
    tool = create_model(spec.name, __base__=QueryCall, **fields)
    tool.tool_name, tool.spec = spec.name, spec
    return tool


def filled_in(spec: QueryTool, arguments: Mapping[str, Argument]) -> str:
    """Each argument becomes one literal, whatever it holds."""
    tree = parse_query(spec.sql, ONTOLOGY_DIALECT)
    for blank in list(tree.find_all(exp.Placeholder)):
        value = arguments[blank.name]
        is_whole = isinstance(value, float) and value.is_integer()
        blank.replace(exp.convert(int(value) if is_whole else value))
    return tree.sql(ONTOLOGY_DIALECT)

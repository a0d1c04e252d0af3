"""Edits to the Tool layer. They are data: words, limits and SQL with blanks."""

import re
from collections.abc import Iterator

from pydantic import BaseModel
from sqlglot import exp

from evo_jupyter.evolution.edits.edit import Edit, Phrase, Sentence, make_patch, proof_of_data
from evo_jupyter.evolution.tuning import fault_of_tuning
from kernel_tools.errors import OntologyError
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.tool_layer import BUILT_IN_TOOLS, Name, Parameter, QueryTool, ToolSpec
from kernel_tools.sql.query import ONTOLOGY_DIALECT, Query, prepare
from kernel_tools.tools.declarations import Sql
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.preview import run_for_model
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import fold


class Limit(BaseModel):
    name: str
    value: int


class TuneTool(Edit):
    """Reword a tool's description, the manifest or the briefing, or change how much it returns.
    An empty `text` keeps the present words."""

    tool_name, layer = "tune_tool", "tool"
    name: str
    text: Sentence = ""
    limits: list[Limit] = []  # noqa: RUF012

    def drafted(self, box: Toolbox) -> Patch:
        limits = {limit.name: limit.value for limit in self.limits}
        said = {"name": self.name, "description": self.text, "limits": limits}
        spec = ToolSpec(id=f"tool:{self.name}", origin="evolution", **said)
        if fault := fault_of_tuning(spec):
            raise OntologyError(fault)
        now = box.ontology.tool(self.name)
        if now.changed_by(spec).but(origin=now.origin) == now:
            raise OntologyError("That changes nothing.")
        changes = [f"says “{self.text}”"] * bool(self.text)
        changes += (f"returns up to {value:,} {name}" for name, value in limits.items())
        kind = "description" if self.text else "result size"
        return make_patch(self.layer, kind, self.name, f"{self.name} {', '.join(changes)}", [spec])


class Blank(BaseModel):
    name: Name
    example: Phrase


class AddQueryTool(Edit):
    """Make a tool of a query whose shape recurs. `sql` is a working example, and each blank names
    a literal in it that callers may change. `question` is what it answers, with each blank as
    {name}."""

    tool_name, layer = "add_query_tool", "tool"
    name: Name
    question: Sentence
    sql: Sql
    blanks: list[Blank]

    def drafted(self, box: Toolbox) -> Patch:
        names = [blank.name for blank in self.blanks]
        if not names or sorted(re.findall(r"\{(\w+)\}", self.question)) != sorted(set(names)):
            raise OntologyError("It needs blanks, and each must stand once in `question`.")
        taken = [tool.name for tool in BUILT_IN_TOOLS]
        if self.name in [*taken, *(spec.name for spec in box.ontology.authored(QueryTool))]:
            raise OntologyError(f"There is a tool {self.name} already.")
        if run_for_model(box, self.sql).frame.empty:
            raise OntologyError("The example finds no row.")
        query = prepare(self.sql, box.tables)
        parameters = tuple(_blanked(query, blank) for blank in self.blanks)
        for private, _ in private_literals(box, query):
            raise OntologyError(f"It would store a value of {private}, which is private.")
        spec = QueryTool(
            id=f"query:{self.name}",
            origin="evolution",
            name=self.name,
            description=self.question,
            sql=query.tree.sql(ONTOLOGY_DIALECT, comments=False),
            parameters=parameters,
            tables={table.name: tuple(sorted(columns)) for table, columns in query.reads.items()},
        )
        entities = filter(None, map(box.ontology.entity_of, spec.tables))
        proofs = [proof_of_data(box, entity, f"{entity.id}/{spec.id}") for entity in entities]
        summary = f"A query for “{self.question}”"
        return make_patch(self.layer, "query tool", self.name, summary, [spec, *proofs])


TOOL_EDITS = (TuneTool, AddQueryTool)


def _blanked(query: Query, blank: Blank) -> Parameter:
    """Puts the blank in the tree, in place of its example."""
    found = [n for n in query.tree.find_all(exp.Literal) if fold(n.name) == fold(blank.example)]
    if not found or len({literal.is_string for literal in found}) > 1:
        raise OntologyError(f"The SQL holds no single literal {blank.example}.")
    compared = found[0].find_ancestor(exp.Predicate)
    origin = compared and query.lineage.origin_of(compared.find(exp.Column))
    for literal in found:
        literal.replace(exp.Placeholder(this=blank.name))
    if not found[0].is_string:
        return Parameter(name=blank.name, kind="number")
    table, column = (origin.table.name, origin.column) if origin else ("", "")
    return Parameter(name=blank.name, kind="text", table=table, column=column)


def private_literals(box: Toolbox, query: Query) -> Iterator[tuple[str, exp.Literal]]:
    """Each text that is compared with a private column, after that column's name."""
    for column, origin in query.lineage.columns:
        compared = column.find_ancestor(exp.Predicate)
        if compared and is_private(box.ontology, origin.table, origin.column):
            texts = (each for each in compared.find_all(exp.Literal) if each.is_string)
            yield from ((f"{origin.table.name}.{origin.column}", text) for text in texts)

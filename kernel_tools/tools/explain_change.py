"""The tool for "why did it change?"."""

from pydantic import Field

from kernel_tools.change.explain import Explanation, explain
from kernel_tools.change.periods import read_period
from kernel_tools.change.results import Comparing, Direction
from kernel_tools.change.window import Window
from kernel_tools.change.wording import Account
from kernel_tools.errors import QueryError
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.checks import faults
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.exposure import Exposure
from kernel_tools.tools.preview import PRIVATE, run_for_model
from kernel_tools.tools.tool import Lookup, Text, Texts
from kernel_tools.tools.toolbox import Toolbox

_MAX_VALUE_CHARACTERS = 80


class ExplainChange(Lookup):
    tool_name = "explain_change"
    sql: str
    before: Text = ""
    expected: Direction = "change"
    by: Texts = Field(default_factory=list)
    text: Text = ""

    def explanation(self, box: Toolbox, dialect: str | None = None) -> Explanation:
        """The caller has checked the query."""
        with box.step(self.tool_name, self.sql) as step:
            box.progress("Looking for where it changed")
            window = Window(box, self.sql, dialect)
            before = read_period(self.before) if self.before else None
            found = explain(window, self.text or "the measure", before, self.by)
            found.change.sql = in_source_dialect(window.query)
            found.change.comparing = Comparing(**self.model_dump(exclude={"sql", "text"}))
            step.output = f"{len(found.change.dimensions)} dimensions ranked"
            return found

    def run(self, box: Toolbox, question: str = "") -> str:
        result = run_for_model(box, self.sql)
        if failed := faults(box, result, question):
            raise QueryError(" ".join(fault.hint for fault in failed))
        if any(Exposure(box.ontology, result.query).hidden(list(result.frame.columns))):
            raise QueryError("The measure is taken from a private column, so it is not shown.")
        found, limits = self.explanation(box), box.ontology.tool(self.tool_name).limits
        account = Account(found, _spelled, mask=PRIVATE)
        ranked = (account.line(each, limits["values"]) for each in found.change.dimensions)
        lines = [account.sentences(self.expected), *account.notes(), *ranked]
        return fitting(lines, limits["characters"])


def _spelled(value: object) -> str:
    return clipped(
        f"{value:.10g}" if isinstance(value, float) else str(value), _MAX_VALUE_CHARACTERS
    )

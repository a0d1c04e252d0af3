"""Whether a query lists what a look-up found that day. Run again, it would not look again."""

from collections.abc import Sequence

from sqlglot import exp

from evo_jupyter.agent.grounding import is_grounded
from evo_jupyter.evolution.teaching import LOOK_UPS
from kernel_tools.tools.explain_change import ExplainChange
from kernel_tools.tools.toolbox import Result, Toolbox

_SIGNIFICANT_DIGITS = 3


def holds_findings(box: Toolbox, result: Result, unasked: Sequence[exp.Literal]) -> bool:
    suspects = [literal for literal in unasked if _may_be_found(literal)]
    if suspects and any(step.tool in LOOK_UPS - {ExplainChange.tool_name} for step in box.trace):
        return True
    rows = box.ontology.tool("execute_sql").limits["rows"]
    previews = [each for each in box.results if each is not result]
    return any(_was_read_off(literal, each, rows) for literal in suspects for each in previews)


def _may_be_found(literal: exp.Literal) -> bool:
    """The 0 of `> 0` and the 100 of a percentage are nobody's finding."""
    if literal.name == "0" and isinstance(literal.parent, exp.GT | exp.LT | exp.Nullif):
        return False
    is_precise = len(literal.name.replace(".", "").strip("0")) >= _SIGNIFICANT_DIGITS
    holder = literal.find_ancestor(exp.Predicate, exp.Values, exp.Select)
    return not isinstance(holder, exp.Select) or (literal.is_number and is_precise)


def _was_read_off(literal: exp.Literal, preview: Result, rows: int) -> bool:
    tree, text = preview.query.tree, literal.name
    if any(text == each.name for each in tree.find_all(exp.Literal)):
        return False
    cells = [str(cell) for row in preview.frame.head(rows).itertuples(index=False) for cell in row]
    if literal.is_number:
        return is_grounded(text, cells)
    if any(map(str.isdigit, text)):
        return any(text.strip("%") in cell for cell in cells)
    return text.strip("%") in cells and not _only_lists_spellings(preview)


def _only_lists_spellings(preview: Result) -> bool:
    tree = preview.query.tree
    is_selective = tree.find(exp.Where, exp.Having, exp.Qualify, exp.Order, exp.AggFunc)
    return bool(tree.args.get("distinct")) and preview.frame.shape[1] == 1 and not is_selective

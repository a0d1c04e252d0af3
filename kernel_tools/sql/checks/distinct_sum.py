"""SUM(DISTINCT x) or AVG(DISTINCT x) that drops rows because they happen to have equal values."""

from collections.abc import Iterator

from sqlglot import exp

from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.rows import Rows, argument_of
from kernel_tools.words import name_words, stem

_CUES = frozenset(map(stem, ("distinct", "unique", "different")))
_DROPPED = """
SELECT SUM(n - 1) FROM (
  SELECT COUNT(*) AS n FROM (SELECT DISTINCT * FROM probed) GROUP BY {keys}, v)"""


def distinct_sum(inspection: Inspection) -> Iterator[Fault]:
    flow = inspection.flow
    for select, calls in inspection.totals:
        for call in calls:
            argument = argument_of(call)
            is_suspect = isinstance(call, exp.Sum | exp.Avg) and isinstance(call.this, exp.Distinct)
            if not (is_suspect and argument) or _is_asked_for(inspection, argument):
                continue
            rows, read = Rows(flow, select), {field.relation for field in flow.fields(argument)}
            rows.keep_those_in(call)
            owners = [leaf for leaf in flow.leaves(select) if leaf in read]
            ids = {f"id{at}": rows.row_number(leaf) for at, leaf in enumerate(owners)}
            keys = rows.keys(call)
            probed = rows.query({**keys, **ids, "v": rows.local(argument)})
            (dropped,) = inspection.probe(_DROPPED.format(keys=", ".join(keys)), probed) or (0,)
            if dropped:
                message = (
                    f"{inspection.sql(call)} leaves out {dropped:,} of the rows of "
                    f"{owners[0].name}, only because another row has the same value."
                )
                repair = "Drop DISTINCT, and aggregate before any join that repeats rows."
                yield Fault("distinct_sum", message, f"{message} {repair}")


def _is_asked_for(inspection: Inspection, argument: exp.Expr) -> bool:
    """As in "the sum of the distinct fees", but not "the fees of different regions"."""
    fields, stems = inspection.flow.fields(argument), inspection.stems
    named = {stem(word) for field in fields for word in name_words(field.stored or field.name)}
    return any(named & {*stems[at + 1 : at + 3]} for at, word in enumerate(stems) if word in _CUES)

"""One result under inspection, with what the checks share about it."""

import re
from functools import cached_property, lru_cache

from sqlglot import exp

from kernel_tools.errors import ConnectionLostError, EvoError, QueryTimeoutError
from kernel_tools.sql.clauses import aggregates, merges_rows, own
from kernel_tools.sql.flow import Flow
from kernel_tools.sql.grain import Grain
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.query import ONTOLOGY_DIALECT, prepare_tree
from kernel_tools.sql.run import counts
from kernel_tools.tools.results import Step
from kernel_tools.tools.toolbox import Result, Toolbox
from kernel_tools.words import stem, words

UNPROBED = "A probe could not be run, so one check was left out."
YEARS = range(1900, 2101)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Inspection:
    def __init__(self, box: Toolbox, result: Result, question: str) -> None:
        self.box, self.frame, self.question = box, result.frame, question
        self.query, self.flow = result.query, Flow(result.query)

    @cached_property
    def stems(self) -> tuple[str, ...]:
        """Of the question's words, in order."""
        return tuple(map(stem, words(self.question)))

    def asks_for(self, *cues: str) -> bool:
        return any(stem(cue) in self.stems for cue in cues)

    @cached_property
    def asked_numbers(self) -> set[float]:
        return numbers_in(self.question) | numbers_in(self.question.replace(",", ""))

    @cached_property
    def totals(self) -> list[tuple[exp.Select, list[exp.AggFunc]]]:
        """Each SELECT that aggregates its rows, in groups or in a window, with the aggregates."""
        found = [
            (s, aggregates(s) if merges_rows(s) else list(own(s, exp.AggFunc)))
            for s in self.flow.selects
        ]
        return [(select, calls) for select, calls in found if calls]

    @cached_property
    def joined_totals(self) -> list[tuple[exp.Select, list[exp.AggFunc], Grain]]:
        flow = self.flow
        if not any(select.args.get("joins") for select in flow.selects):
            return []
        return [(s, calls, Grain(flow, s)) for s, calls in self.totals if flow.leaves(s)[1:]]

    def probe(self, template: str, rows: exp.Select) -> tuple[int, ...] | None:
        """The counts that `template` takes from `rows`, which it calls `probed`.

        None when the probe cannot run: a fault that is not proven is not reported.
        """
        tree = _parsed(template).copy()
        next(tree.find_all(exp.Table)).replace(rows.subquery("probed", copy=False))
        try:
            return counts(prepare_tree(tree, list(self.query.reads)))
        except (QueryTimeoutError, ConnectionLostError):
            raise
        except EvoError:
            # The engine's own words may quote a private value.
            self.box.trace.append(Step(tool="check", input=self.query.sql, output=UNPROBED))
            return None

    def sql(self, expression: exp.Expr) -> str:
        return expression.sql(self.query.engine.dialect, comments=False)


def numbers_in(text: str) -> set[float]:
    return set(map(float, _NUMBER.findall(text)))


@lru_cache(maxsize=64)
def _parsed(template: str) -> exp.Query:
    return parse_query(template, ONTOLOGY_DIALECT)

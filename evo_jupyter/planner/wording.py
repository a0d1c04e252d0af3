"""A plan in plain words, so that the analyst can see how the question was read."""

from collections.abc import Iterable, Mapping

import inflection

from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    Plan,
    Ranking,
    Ref,
    Related,
    Rollup,
    Value,
    percentile_in,
    places_in,
    tests_in,
)
from evo_jupyter.planner.predicates import REFERRED_TO
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import literal

_FUNCTIONS = {
    "sum": "total",
    "avg": "average",
    "min": "lowest",
    "max": "highest",
    "median": "median",
    "stddev": "standard deviation of",
    "variance": "variance of",
    "distinct": "number of different values of",
    "share": "percentage of",
    "count": "number of",
}
_FORMULAS = {
    "ratio": "{} divided by {}",
    "percent": "{} as a percentage of {}",
    "difference": "{} minus {}",
    "portion": "percentage of the overall {}",
    "running": "running {}",
}
_OF_TIMES = _FUNCTIONS | {"min": "earliest", "max": "latest"}
_NEGATED = {
    "is": "is not",
    "contains": "does not contain",
    "starts": "does not start",
    "ends": "does not end",
}


def _function_words(function: str, is_time: bool = False) -> str:
    if percentile := percentile_in(function):
        return f"{inflection.ordinalize(percentile)} percentile of"
    return (_OF_TIMES if is_time else _FUNCTIONS)[function]


class Wording:
    def __init__(self, plan: Plan, tables: Tables, called: Mapping[Ref, str] | None = None) -> None:
        """`called` has the user's own words for some columns."""
        self._called = called or {}
        self._plan = plan
        self._tables = tables
        tested = (test.subject for test in tests_in(*plan.conditions))
        self._rollups = [value for value in (*plan.columns, *tested) if isinstance(value, Rollup)]

    def subject(self) -> str:
        """What was looked for, without the conditions."""
        plan, ranking = self._plan, self._plan.ranking
        if plan.beside:
            return self._side_by_side()
        apart = (ranking.value, *ranking.within) if ranking else ()
        things = self._list(c for c in plan.columns if isinstance(c, Ref) and c not in apart)
        measures = self._list(c for c in plan.columns if not isinstance(c, Ref))
        if plan.outer == "count":
            rows = self._tables.noun(plan.root, many=True)
            return f"{_FUNCTIONS['distinct']} {things}" if plan.groups else f"number of {rows}"
        if plan.outer:
            # The average order amount per customer would be that of one order.
            measures = measures if self._rollups else measures.removeprefix("total ")
            return f"{_function_words(plan.outer)} {measures} per {things}"
        if ranking:
            text = f"{things} with the {self._best(ranking)}" if things else self._best(ranking)
            return text + f", for each {self._list(ranking.within)}" * bool(ranking.within)
        if measures:
            return f"{measures} by {things}" if things else measures
        return things

    def reading(self) -> str:
        plan = self._plan
        if plan.beside:
            return "; beside ".join(Wording(part, self._tables).reading() for part in plan.parts)
        inside = dict.fromkeys(c for rollup in self._rollups for c in rollup.conditions)
        tests = [
            *map(self._condition, (*plan.conditions, *inside)),
            *map(self._related, plan.related),
        ]
        used = {*places_in(*plan.conditions), *(value.place for value in plan.values)}
        tests += (self._related(Related((place,))) for place in plan.mentions if place not in used)
        if plan.outer and plan.ranking:
            tests.append(f"it has the {self._best(plan.ranking)}")
        parts = [
            "each different " * (plan.distinct and not plan.outer) + self.subject(),
            f"from {plan.root.table}",
        ]
        if tests:
            parts.append(f"where {' and '.join(tests)}")
        if self._rollups and plan.outer not in (None, "count"):
            parts.append("counting those with none")
        if plan.order and not (plan.groups or self._rollups):
            keys = (
                self._value(key.value) + ", highest first" * key.descending for key in plan.order
            )
            parts.append(f"sorted by {' then '.join(keys)}")
        return ", ".join(parts)

    def _side_by_side(self) -> str:
        totals = []
        for part in self._plan.parts:
            wording = Wording(part, self._tables, self._called)
            only = " and ".join(map(wording._condition, self._plan.only_in(part)))
            measures = wording._list(c for c in part.columns if not isinstance(c, Ref))
            totals.append(f"{measures} where {only}" if only else measures)
        things = self._list(c for c in self._plan.columns if isinstance(c, Ref))
        return " and ".join(totals) + f", by {things}" * bool(things)

    def _best(self, ranking: Ranking) -> str:
        value = ranking.value.ref if isinstance(ranking.value, Measure) else ranking.value
        is_count = isinstance(ranking.value, Measure) and ranking.value.function == "distinct"
        is_time = isinstance(value, Ref) and value.kind == "time" and not is_count
        words = _OF_TIMES if is_time else _FUNCTIONS
        end, name = words["max" if ranking.descending else "min"], self._value(ranking.value)
        best = (
            name.replace(end, f"{end} single" if words is _FUNCTIONS else end, 1)
            if name.startswith(end)
            else f"{end} {name}"
        )
        if ranking.only_last:
            return f"{inflection.ordinalize(ranking.count)} {best}"
        ends = ("first", "last") if is_time else ("bottom", "top")
        cut = f" ({ends[ranking.descending]} {ranking.count}{'%' * ranking.is_percent})"
        return best + cut * (ranking.count > 1 or ranking.is_percent)

    def _list(self, values: Iterable[Value]) -> str:
        names = (
            self._tables.noun(v.place) if self._is_of_a_row(v) else self._value(v) for v in values
        )
        *most, last = list(dict.fromkeys(names)) or [""]
        return f"{', '.join(most)} and {last}" if most else last

    def _is_of_a_row(self, value: Value) -> bool:
        """A row's whole name, or all of its columns, is called by what the row is."""
        shown, tables, place = set(self._plan.columns), self._tables, value.place
        labels = tables.labels(place) if tables.noun(place) != "row" else []
        is_name = (
            bool(labels) and shown.issuperset(labels) and value in (*labels, *tables.key(place))
        )
        is_whole = len(tables.fields(place)) > 2 and shown.issuperset(tables.fields(place))
        is_only_key = not labels and [value] == tables.key(place) and len(shown) > 1
        return isinstance(value, Ref) and (
            is_name or is_whole or (is_only_key and value.name == "id")
        )

    def _value(self, value: Value) -> str:
        if not isinstance(value, Ref):
            return self._measure(value.measure if isinstance(value, Rollup) else value)
        if value in self._called:
            return self._called[value]
        noun = self._tables.noun(value.place)
        if value.place == self._plan.root and not value.place.via:
            return value.name
        if self._tables.labels(value.place) == [value]:
            return noun
        return value.name if noun.split()[-1] in value.name else f"{noun} {value.name}"

    def _measure(self, measure: Measure) -> str:
        ref, only = measure.ref, f" where {self._condition(measure.where)}" if measure.where else ""
        if measure.function == "correlation":
            return f"correlation of {self._list(o.ref for o in measure.operands if o.ref)}"
        if measure.operands:
            return _FORMULAS[measure.function].format(*map(self._operand, measure.operands))
        if ref and measure.function == "metric":
            return ref.name
        name = self._value(ref) if ref else self._tables.noun(measure.place, many=True)
        words = _function_words(measure.function, is_time=bool(ref and ref.kind == "time"))
        return f"{'sum of' if words == 'total' and words in name else words} {name}{only}"

    def _operand(self, measure: Measure) -> str:
        return f"({self._measure(measure)})" if measure.where else self._measure(measure)

    def _condition(self, condition: Condition) -> str:
        if (
            isinstance(condition, Junction)
            and condition.operator == "AND"
            and not condition.negated
        ):
            tests, place = list(tests_in(condition)), places_in(condition)[0]
            if all(test.equals for test in tests) and [
                test.subject for test in tests
            ] == self._tables.labels(place):
                name = " ".join(str(test.equals[-1]) for test in tests)
                return f"{self._tables.noun(place)} is {literal(name)}"
        if isinstance(condition, Junction):
            text = f" {condition.operator.lower()} ".join(map(self._condition, condition.parts))
            is_plain = condition.operator == "AND" and not condition.negated
            return text if is_plain else f"{'not ' * condition.negated}({text})"
        if condition.inner and condition.words == REFERRED_TO:
            return self._related(Related((condition.inner.root,), negated=condition.negated))
        subject = self._value(condition.subject)
        if not condition.words:
            return f"“{subject}” {'does not hold' if condition.negated else 'holds'}"
        verb, _, rest = condition.words.partition(" ")
        if condition.negated and rest.endswith(" or missing"):
            return f"{subject} is neither {rest.removesuffix(' or missing')} nor missing"
        if condition.negated and condition.keeps_missing and condition.equals:
            rest += " (or is missing)"
        if condition.inner and not condition.within:
            rest += f" ({Wording(condition.inner, self._tables).reading()})"
        return (
            f"{subject} {_NEGATED.get(verb, 'never ' + verb) if condition.negated else verb} {rest}"
        )

    def _related(self, related: Related) -> str:
        noun = self._tables.noun((related.places or places_in(*related.conditions))[0])
        text = f"there is {'no' if related.negated else 'a'} related {noun}"
        conditions = " and ".join(map(self._condition, related.conditions))
        return f"{text} ({conditions})" if conditions else text

"""A plan in plain words, so that the analyst can see how the question was read."""

from evo_jupyter.planner.plan import (
    Condition,
    Junction,
    Measure,
    Plan,
    Ref,
    Related,
    Rollup,
    Value,
    places_in,
)
from evo_jupyter.planner.tables import Tables

_FUNCTIONS = {
    "sum": "total",
    "avg": "average",
    "min": "lowest",
    "max": "highest",
    "median": "median",
    "stddev": "standard deviation of",
    "distinct": "number of different values of",
}
_OF_TIMES = {"min": "earliest", "max": "latest"}
_NEGATED = {
    "is": "is not",
    "contains": "does not contain",
    "starts": "does not start",
    "ends": "does not end",
}
_MAX_LISTED = 6


class Wording:
    def __init__(self, plan: Plan, tables: Tables) -> None:
        self._plan = plan
        self._tables = tables

    def subject(self) -> str:
        """What was looked for, without the conditions."""
        plan, ranking = self._plan, self._plan.ranking
        within = ranking.within if ranking else ()
        things = self._list(
            [
                c
                for c in plan.columns
                if isinstance(c, Ref) and c not in within and not (ranking and c == ranking.value)
            ]
        )
        measures = self._list([c for c in plan.columns if not isinstance(c, Ref)])
        if ranking:
            is_time = isinstance(ranking.value, Ref) and ranking.value.kind == "time"
            ends = ("earliest", "latest") if is_time else ("lowest", "highest")
            end, value = ends[ranking.descending], self._value(ranking.value)
            best = (
                value.replace(end, f"{end} single", 1)
                if value.startswith(end)
                else f"{end} {value}"
            )
            text = f"{things} with the {best}" if things else best
            text += f" ({'top' if ranking.descending else 'bottom'} {ranking.count})" * (
                ranking.count > 1
            )
            text += f", for each {self._list(list(within))}" if within else ""
        elif measures:
            text = f"{measures} {'per' if plan.outer else 'by'} {things}" if things else measures
        else:
            text = f"{'different values of ' * plan.distinct}{things}"
        if plan.outer == "count":
            return (
                f"number of {self._tables.noun(plan.root, many=True)}"
                if not plan.groups
                else f"number of different values of {things}"
            )
        return f"{_FUNCTIONS[plan.outer]} {text}" if plan.outer else text

    def reading(self) -> str:
        plan = self._plan
        rollups = [value for value in plan.columns if isinstance(value, Rollup)]
        inside = dict.fromkeys(c for rollup in rollups for c in rollup.conditions)
        conditions = [
            *map(self._condition, (*plan.conditions, *inside)),
            *map(self._related, plan.related),
        ]
        used = {*places_in(*plan.conditions), *(value.place for value in plan.values)}
        conditions += (self._related(Related((p,))) for p in plan.mentions if p not in used)
        text = f"{self.subject()}, from {plan.root.table}"
        if plan.outer == "count" and plan.ranking:
            conditions.append(
                f"{self._value(plan.ranking.value)} is the {'highest' if plan.ranking.descending else 'lowest'}"
            )
        if conditions:
            text += f", where {' and '.join(conditions)}"
        if rollups and plan.outer not in (None, "count"):
            text += ", counting those with none"
        keys = [
            f"{self._value(key.value)}{', highest first' * key.descending}" for key in plan.order
        ]
        return (
            f"{text}, sorted by {' then '.join(keys)}"
            if keys and not plan.groups and not rollups
            else text
        )

    def _list(self, values: list[Value]) -> str:
        """A row's name, or all of its columns, is called by what the row is."""
        names = []
        for value in values:
            whole = [
                ref
                for ref in (self._tables.fields(value.place), self._tables.labels(value.place))
                if ref and set(ref) <= set(self._plan.columns)
            ]
            is_part = whole and (value in whole[0] or value in self._tables.key(value.place))
            names.append(self._tables.noun(value.place) if is_part else self._value(value))
        *most, last = list(dict.fromkeys(names))[:_MAX_LISTED] or [""]
        return f"{', '.join(most)} and {last}" if most else last

    def _value(self, value: Value) -> str:
        if isinstance(value, Rollup):
            return self._value(value.measure)
        if isinstance(value, Ref):
            noun = self._tables.noun(value.place)
            is_clear = value.place == self._plan.root and not value.place.via
            if not is_clear and self._tables.labels(value.place) == [value]:
                return noun
            return (
                value.name if is_clear or noun.split()[-1] in value.name else f"{noun} {value.name}"
            )
        return self._measure(value)

    def _measure(self, measure: Measure) -> str:
        only = f" where {self._condition(measure.where)}" if measure.where else ""
        if measure.ref is None:
            kind = "percentage" if measure.function == "share" else "number"
            return f"{kind} of {self._tables.noun(measure.place, many=True)}{only}"
        name = self._value(measure.ref)
        if measure.function == "share":
            return f"percentage of {name}{only}"
        if measure.function == "metric":
            return measure.ref.name
        words = (_FUNCTIONS | _OF_TIMES if measure.ref.kind == "time" else _FUNCTIONS)[
            measure.function
        ]
        return f"sum of {name}" if words == "total" and words in name else f"{words} {name}"

    def _condition(self, condition: Condition) -> str:
        if isinstance(condition, Junction):
            text = f" {condition.operator.lower()} ".join(map(self._condition, condition.parts))
            return (
                f"not ({text})"
                if condition.negated
                else f"({text})"
                if condition.operator == "OR"
                else text
            )
        subject, words = self._value(condition.subject), condition.words
        if not words:
            return f"“{subject}” {'does not hold' if condition.negated else 'holds'}"
        verb, _, rest = words.partition(" ")
        return f"{subject} {_NEGATED[verb] if condition.negated else verb} {rest}"

    def _related(self, related: Related) -> str:
        places = related.places or places_in(*related.conditions)
        text = f"there is {'no' if related.negated else 'a'} related {self._tables.noun(places[0])}"
        conditions = " and ".join(map(self._condition, related.conditions))
        return f"{text} ({conditions})" if conditions else text

"""A join that repeats the rows which a sum, an average or a count is taken over.

SELECT SUM(o.fee) FROM orders o JOIN items i USING (order_id)   -- each fee once for each item

An aggregate is sound if, in every group, one of the tables that it is about has no row twice.
Proven keys usually show that at once. Otherwise the rows are numbered and counted.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from kernel_tools.sql.checks.counted import Counted
from kernel_tools.sql.checks.fault import Fault
from kernel_tools.sql.checks.inspection import Inspection
from kernel_tools.sql.checks.named_terms import is_defined_aggregate
from kernel_tools.sql.clauses import outcomes
from kernel_tools.sql.flow import Field, Flow, Relation, Value
from kernel_tools.sql.grain import Grain
from kernel_tools.sql.rows import Rows, argument_of, grouping

_AVERAGES = (exp.Avg, exp.Median)
_SPREADS = (exp.Stddev, exp.StddevPop, exp.StddevSamp, exp.Variance, exp.VariancePop)
_COUNTS = (exp.Count, exp.CountIf)
_REPEATS = """
SELECT SUM(joined), SUM(own), MAX(own), SUM(CASE WHEN uneven THEN 1 ELSE 0 END) FROM (
  SELECT SUM(n) AS joined, COUNT(*) AS own, MIN(n) < MAX(n) AND MIN(v) < MAX(v) AS uneven FROM (
    SELECT {keys}, COUNT(*) AS n, MAX(v) AS v FROM probed WHERE id IS NOT NULL GROUP BY {keys}, id
  ) GROUP BY {keys})"""
_REPAIR = (
    "Aggregate each table in its own subquery before joining, filter with IN or EXISTS in place "
    "of a join, or write COUNT(DISTINCT key) with the key of what is to be counted. "
    "SUM(DISTINCT ...) is no repair."
)


@dataclass(frozen=True)
class _Repeats:
    leaf: Relation
    joined: int
    own: int
    most_in_a_group: int
    uneven_groups: int


def fan_out(inspection: Inspection) -> Iterator[Fault]:
    for select, calls, grain in inspection.joined_totals:
        for call in calls:
            is_sensitive = isinstance(call, (exp.Sum, *_AVERAGES, *_SPREADS, *_COUNTS))
            if not is_sensitive or isinstance(call.this, exp.Distinct):
                continue
            repeats = _Total(inspection, select, grain, call).repeats()
            if repeats and not is_defined_aggregate(inspection, call):
                others = dict.fromkeys(r.name for r in grain.leaves if r is not repeats.leaf)
                message = (
                    f"The join with {', '.join(others)} repeats rows of {repeats.leaf.name}, so "
                    f"{inspection.sql(call)} is over {repeats.joined:,} rows, not {repeats.own:,}."
                )
                yield Fault("fan_out", message, f"{message} {_REPAIR}")
                break


@dataclass(frozen=True)
class _Total:
    inspection: Inspection
    select: exp.Select
    grain: Grain
    call: exp.AggFunc

    def repeats(self) -> _Repeats | None:
        argument = argument_of(self.call)
        read = _value_fields(self.inspection.flow, argument) if argument else set()
        owners = self._leaves_of(read)
        if owners and not isinstance(self.call, _COUNTS):
            found = self._all_repeated(owners)
            # Repeating every row equally leaves an average as it was.
            if found and isinstance(self.call, _AVERAGES) and not found[1:]:
                return found[0] if found[0].uneven_groups else None
            return found[0] if found else None
        if self.inspection.asks_for("pair", "combination"):
            return None
        return self._miscounted(self._leaves_of(read - self.grain.join_fields), owners)

    def _miscounted(self, owners: list[Relation], read: list[Relation]) -> _Repeats | None:
        counted, leaves = Counted(self.inspection, self.grain), self.grain.leaves
        named = [leaf for leaf in leaves if leaf in counted.leaves]
        meant = [leaf for leaf in read if leaf in counted.leaves] or named or owners
        found = self._all_repeated(meant)
        for each in found:
            if each.leaf in counted.in_each_group or self._is_not_the_group(each):
                return each
        if (found or not meant) and (everywhere := self._all_repeated(leaves)):
            return everywhere[0]
        return self._needlessly_repeated(counted)

    def _needlessly_repeated(self, counted: Counted) -> _Repeats | None:
        """By a table that the query never uses, and that the question does not ask about."""
        grain = self.grain
        for idle, leaf in grain.dangling():
            is_copy = any(r is not idle and r.table is idle.table for r in grain.leaves)
            if idle.table is None or (
                not is_copy and (idle in counted.leaves or counted.mentions(idle, beside=leaf))
            ):
                continue
            has_grain = any(grain.is_never_repeated(each, ()) for each in grain.leaves)
            # A word that names no table may be another word for the idle one.
            if has_grain and (counted.has_unplaced or not counted.mentions(leaf)):
                continue
            others = [each for each in grain.leaves if each is not idle]
            found = self._all_repeated(others)
            repeats = next((each for each in found if each.leaf is leaf), None)
            is_mixed = any(each.most_in_a_group > 1 for each in found)
            if repeats and (not has_grain or is_mixed or self._is_not_the_group(repeats)):
                return repeats
        return None

    def _is_not_the_group(self, repeats: _Repeats) -> bool:
        """Where each group is one row of a table, it is that row's matches which are counted."""
        if repeats.most_in_a_group > 1 or not self._keys:
            return True
        # A town may happen to have one shop, and a group by town is no shop for that.
        leaf, ontology = repeats.leaf, self.inspection.box.ontology
        entity = ontology.entity_of(leaf.name) if leaf.table else None
        labels = ontology.meaning(entity.id)[1].columns if entity else ()
        return bool(entity) and not self.grain.is_grouped_by_row(leaf, self._keys, labels)

    @property
    def _keys(self) -> Sequence[exp.Expr]:
        return grouping(self.select, self.call)

    def _leaves_of(self, fields: set[Field]) -> list[Relation]:
        return [leaf for leaf in self.grain.leaves if any(f.relation is leaf for f in fields)]

    def _all_repeated(self, leaves: Sequence[Relation]) -> list[_Repeats]:
        """Empty as soon as one of them is not."""
        if any(self.grain.is_never_repeated(leaf, self._keys) for leaf in leaves):
            return []
        found = []
        for leaf in leaves:
            rows, argument = Rows(self.inspection.flow, self.select), argument_of(self.call)
            rows.keep_those_in(self.call)
            keys, value = rows.keys(self.call), rows.local(argument or exp.true())
            probed = rows.query({**keys, "id": rows.row_number(leaf), "v": value})
            counts = self.inspection.probe(_REPEATS.format(keys=", ".join(keys)), probed)
            if counts is None or counts[0] == counts[1]:
                return []
            found.append(_Repeats(leaf, *counts))
        return found


def _value_fields(flow: Flow, value: Value) -> set[Field]:
    """The fields that are added up, without those that only decide whether a row is."""
    value = flow.settled(value)
    if isinstance(value, Field):
        return {value}
    if isinstance(value, exp.Query):
        return flow.fields(value)
    if isinstance(value, exp.Predicate | exp.Connector):
        return set()
    parts = outcomes(value) or value.iter_expressions()
    return {field for part in parts for field in _value_fields(flow, part)}

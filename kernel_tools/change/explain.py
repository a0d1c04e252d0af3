"""Checks how a measure moved between two periods, and finds where."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd
from sqlglot import exp

from kernel_tools.change import ranking
from kernel_tools.change.dimensions import MAX_VALUES, Dimension, dimensions_of
from kernel_tools.change.errors import NoDataError, NotComparableError
from kernel_tools.change.periods import name_of, preceding
from kernel_tools.change.quotient import Quotient, as_quotient
from kernel_tools.change.results import Breakdown, Change, Contribution
from kernel_tools.change.split import split_query
from kernel_tools.change.window import Window
from kernel_tools.errors import QueryError, QueryTimeoutError, SourceError
from kernel_tools.signals.days import Period
from kernel_tools.sql.clauses import aggregates
from kernel_tools.tools.toolbox import Result

_MAX_CONTRIBUTIONS = 25
_MAX_LISTED = 6
_CLAUSES_OF_ROWS = frozenset({"expressions", "from_", "joins", "where"})


@dataclass
class Explanation:
    change: Change
    result: Result
    """The split by the first dimension, or else both totals."""
    gaps: list[str]
    """Why a period is incomplete."""
    like_for_like: tuple[Period, float] | None = None
    """The measure over as much of the earlier period as there is of the later one."""
    notes: list[str] = field(default_factory=list)


def explain(
    window: Window, name: str, before: Period | None = None, by: Sequence[str] = ()
) -> Explanation:
    """`window` computes the measure called `name` over the later period."""
    after = window.period
    before = before or preceding(after, window.box.today)
    if before == after:
        raise NotComparableError("The two periods are the same.")
    gaps = [gap for period in (after, before) for gap in window.gaps_in(period)]
    sides = [window.over(before), window.over(after)]
    measure = as_quotient(_measure_of(sides[0]))
    totals = _totals(window, sides, measure)
    first, last = totals.frame.iloc[0]
    for period, value in ((before, first), (after, last)):
        if pd.isna(value):
            raise NoDataError(f"There are no rows to take {name} from in {name_of(period)}.")
    if not all(map(pd.api.types.is_numeric_dtype, totals.frame.infer_objects().dtypes)):
        raise NotComparableError(f"{name} is not a number.")
    periods = {"before_period": name_of(before), "after_period": name_of(after)}
    change = Change(measure=name, before=first, after=last, **periods)
    found = Explanation(change, totals, gaps)
    if gaps and (stretch := window.same_stretch(before)):
        value = _totals(window, [window.over(stretch)], measure).frame.iloc[0, 0]
        found.like_for_like = None if pd.isna(value) else (stretch, float(str(value)))
    if measure is None:
        found.notes.append("This measure is no total, average or ratio, so it has no parts.")
    else:
        _locate(found, window, sides, measure, by)
    return found


def _measure_of(select: exp.Select) -> exp.Expr:
    clauses = {name for name, clause in select.args.items() if clause}
    if len(select.selects) != 1 or not aggregates(select) or not clauses <= _CLAUSES_OF_ROWS:
        raise NotComparableError(
            "The query must be SELECT <one aggregate> FROM ... WHERE ..., with no other clause."
        )
    return select.selects[0].unalias()


def _totals(window: Window, sides: list[exp.Select], measure: Quotient | None) -> Result:
    """From the same totals as the parts, so that no rounding stands between them."""
    whole = measure and measure.amount
    if measure and measure.weight:
        weight = exp.Nullif(this=measure.weight.copy(), expression=exp.convert(0))
        whole = exp.Div(this=exp.paren(measure.amount), expression=weight)
    outputs = (
        exp.alias_(
            side.select(whole or _measure_of(side), append=False).subquery(), name, quoted=True
        )
        for side, name in zip(sides, ("before", "after"), strict=False)
    )
    return window.run(exp.select(*outputs))


def _locate(
    found: Explanation,
    window: Window,
    sides: list[exp.Select],
    measure: Quotient,
    by: Sequence[str],
) -> None:
    change, box = found.change, window.box
    dimensions = _chosen(dimensions_of(box, window.query), by)
    most = box.ontology.tool("explain_change").limits["dimensions"]
    dimensions.sort(key=lambda dimension: (len(dimension.stop.joins), dimension.size))
    left_out = {f"Only {most} dimensions are tried. Left out": [d.name for d in dimensions[most:]]}
    splits: list[tuple[Dimension, Result]] = []
    for dimension in dimensions[:most]:
        try:
            result = window.run(split_query(sides, measure, dimension))
        except QueryTimeoutError:
            raise
        except (QueryError, SourceError):
            # The error may quote a stored value, and the trace is journalled.
            box.trace[-1].output = "failed"
            left_out.setdefault("Left out, as they cannot be read", []).append(dimension.name)
            continue
        parts = _parts(result)
        is_trivial = ranking.only_tells_the_periods_apart(dimension.name, parts)
        is_telling = 1 < len(parts) <= MAX_VALUES and not is_trivial
        if not _adds_up(parts, change):
            left_out.setdefault("Left out, as their values overlap", []).append(dimension.name)
        elif is_telling or (by and len(parts)):
            splits.append((dimension, result))
    scores = ranking.scores_of([_parts(result) for _, result in splits])
    ranked = sorted(zip(scores, splits, strict=True), key=lambda each: -round(each[0], 9))
    change.dimensions = [_breakdown(*split, score) for score, split in ranked]
    if ranked:
        change.contributions, found.result = change.dimensions[0].contributions, ranked[0][1][1]
    for why, names in left_out.items():
        more = f" and {len(names) - _MAX_LISTED} more" * (len(names) > _MAX_LISTED)
        found.notes += [f"{why}: {', '.join(names[:_MAX_LISTED])}{more}."] if names else []


def _chosen(dimensions: list[Dimension], by: Sequence[str]) -> list[Dimension]:
    for name in by:
        if not any(dimension.is_called(name) for dimension in dimensions):
            known = ", ".join(dimension.name for dimension in dimensions[:30]) or "none"
            raise NotComparableError(f"The change cannot be split by {name}. It can by: {known}.")
    return [d for d in dimensions if not by or any(map(d.is_called, by))]


def _adds_up(parts: pd.DataFrame, change: Change) -> bool:
    """A distinct count does not, over groups that share what it counts."""
    wholes = {"delta": change.delta}
    if "rate" not in parts:
        wholes |= {"before": change.before}
    scale = max(abs(change.before), abs(change.after), parts["delta"].abs().sum())
    return all(
        math.isclose(parts[name].sum(), whole, abs_tol=1e-6 * scale)
        for name, whole in wholes.items()
    )


def _parts(split: Result) -> pd.DataFrame:
    return split.frame.iloc[:, 1:].astype(float)


def _breakdown(dimension: Dimension, split: Result, score: float) -> Breakdown:
    values, shown = split.frame.iloc[:, 0], _parts(split).filter(list(Contribution.model_fields))
    head, rest = shown.iloc[:_MAX_CONTRIBUTIONS], shown.iloc[_MAX_CONTRIBUTIONS:]
    rows = head.astype(object).where(head.notna(), None).to_dict("records")
    contributions = [
        Contribution.model_validate({"dimension": dimension.name, "value": _plain(value), **row})
        for value, row in zip(values.iloc[: len(head)].tolist(), rows, strict=True)
    ]
    if len(rest):
        sums = (rest.drop(columns=["before", "after"]) if "rate" in rest else rest).sum().to_dict()
        others = {"value": f"({len(rest):,} others)", "others": len(rest), **sums}
        contributions.append(Contribution.model_validate({"dimension": dimension.name, **others}))
    return Breakdown(
        dimension=dimension.name,
        table=dimension.stop.table.name,
        score=score,
        contributions=contributions,
        private=dimension.private,
    )


def _plain(value: object) -> object:
    if pd.isna([value]).all():
        return None
    return value if isinstance(value, str | int | float) else str(value)

"""A change in words. They say where it is, and never why."""

import math
from collections.abc import Callable

from kernel_tools.change.explain import Explanation
from kernel_tools.change.ranking import STANDS_OUT
from kernel_tools.change.results import Breakdown, Change, Contribution, Direction
from kernel_tools.signals.days import Period

Spell = Callable[[object], str]

NO_CAUSE = "This shows where the change is, not what caused it."
_PAST = {"rise": "rose", "fall": "fell"}
_MAX_NAMED = 3
_MOST = 0.7
_DWARFS = 1.5
_MAX_RUNNERS_UP = 3


class Account:
    """`spell` writes a number. With `mask`, that text stands for every private value."""

    def __init__(self, found: Explanation, spell: Spell, mask: str = "") -> None:
        self._found, self._change = found, found.change
        self._spell, self._mask = spell, mask

    def sentences(self, expected: Direction) -> str:
        parts = [self._movement(expected), *self._found.gaps, self._like_for_like(), self._place()]
        return " ".join(filter(None, parts))

    def notes(self) -> list[str]:
        ranked = self._change.dimensions
        # Any large part spills over into other dimensions, and says little there.
        others = [d for d in ranked[1:] if d.score >= max(STANDS_OUT, ranked[0].score / 2)]
        listed = "; ".join(self._leaders(each) for each in others[:_MAX_RUNNERS_UP])
        seen_otherwise = [f"The same change, split otherwise: {listed}."] if others else []
        return [*seen_otherwise, *self._found.notes, NO_CAUSE]

    def line(self, breakdown: Breakdown, most: int) -> str:
        parts = (self._part(breakdown, each) for each in breakdown.contributions[:most])
        return f"{breakdown.dimension} (score {breakdown.score:.2f}): {', '.join(parts)}"

    def _movement(self, expected: Direction) -> str:
        change, spell = self._change, self._spell
        name, moved = change.measure[:1].upper() + change.measure[1:], direction_of(change)
        if moved is None:
            periods = f"{change.before_period} and {change.after_period}"
            return f"{name} did not {expected}: it was {spell(change.after)} in both {periods}."
        percent = f", {change.delta / change.before:+.1%}" if change.before > 0 else ""
        verb = (
            _PAST[moved]
            if expected in (moved, "change")
            else f"did not {expected}: it {_PAST[moved]}"
        )
        return (
            f"{name} {verb} from {spell(change.before)} in {change.before_period} to "
            f"{spell(change.after)} in {change.after_period} "
            f"({self._signed(change.delta)}{percent})."
        )

    def _like_for_like(self) -> str:
        if self._found.like_for_like is None:
            return ""
        stretch, value = self._found.like_for_like
        return like_for_like(stretch, self._spell(value))

    def _place(self) -> str:
        change = self._change
        if not change.dimensions or not any(each.delta for each in change.contributions):
            return ""
        top = change.dimensions[0]
        if direction_of(change) is None or _is_a_remainder(top, change.delta):
            parts = ", ".join(self._part(top, each) for each in top.contributions[:_MAX_NAMED])
            offset = f"Larger moves by {top.dimension} offset each other: {parts}."
            return offset + self._mix_and_rate(top)
        if top.score < STANDS_OUT:
            opening = "No value stands out for its size. The largest parts are"
        else:
            opening = "The change is concentrated"
        return f"{opening} {self._leaders(top)}.{self._mix_and_rate(top)}"

    def _leaders(self, breakdown: Breakdown) -> str:
        """The fewest values that make up most of the change."""
        named, share, delta = [], 0.0, self._change.delta
        for each in breakdown.contributions:
            if each.delta * delta > 0 and not each.others and share < _MOST:
                named.append(self._part(breakdown, each))
                share += each.delta / delta
            if len(named) == _MAX_NAMED:
                break
        of_it = f" ({share:.0%} of the change)" if direction_of(self._change) else ""
        return f"in {breakdown.dimension}: {', '.join(named)}{of_it}"

    def _mix_and_rate(self, top: Breakdown) -> str:
        if not any(each.mix for each in top.contributions):
            return ""
        mix = sum(each.mix or 0 for each in top.contributions)
        return (
            f" Of the whole, {self._signed(mix)} is mix (a shift between values of {top.dimension})"
            f" and {self._signed(self._change.delta - mix)} is rate (change within them)."
        )

    def _part(self, breakdown: Breakdown, each: Contribution) -> str:
        value = "(no value)" if each.value is None else self._spell(each.value)
        if self._mask and breakdown.private and not each.others:
            value = self._mask
        return f"{value} {self._signed(each.delta)}"

    def _signed(self, number: float) -> str:
        """Without the dust that adding floats leaves."""
        scale = max(abs(self._change.before), abs(self._change.after))
        size = float(f"{abs(number):.12g}") if abs(number) > 1e-10 * scale else 0
        return f"{'-' if number < 0 and size else '+'}{self._spell(size)}"


def _is_a_remainder(split: Breakdown, delta: float) -> bool:
    """Where parts cancel out, "77% of the change" would be true of several at once."""
    shares = [each.delta / delta for each in split.contributions if not each.others]
    is_spread = split.score < STANDS_OUT and sum(max(share, 0) for share in shares) > 2 * _DWARFS
    return abs(shares[0]) > _DWARFS or is_spread


def like_for_like(stretch: Period, value: str) -> str:
    return f"Over the same days of the earlier period ({stretch}) it was {value}."


def direction_of(change: Change) -> Direction | None:
    if math.isclose(change.before, change.after, rel_tol=1e-10):
        return None
    return "rise" if change.delta > 0 else "fall"

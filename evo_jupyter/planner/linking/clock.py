"""Links times of day: "after 6pm", "between 9:30 and noon", "in the morning"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.tokens import Sentence

_CUES = re.compile(r"\d ?[ap]\.?m\b|\d:\d\d|noon|midnight|morning", re.IGNORECASE)
_TIME = r"noon|midnight|\d\d?(?: : \d\d)?(?: ?(?:[ap]m|[ap] \. m(?: \.)?))?"
_ONE_SIDE = re.compile(rf"(?:at or )?(after|before|by) ({_TIME})")
_BOTH_SIDES = re.compile(rf"(?:between|from) ({_TIME}) (?:and|to|until) ({_TIME})")
_AFTER_AND_BEFORE = re.compile(rf"after ({_TIME}) (?:and |but )?before ({_TIME})")
_PART_OF_DAY = re.compile(r"(?:in the )?(morning|afternoon)s?")
_SIDES = {"after": ">", "before": "<", "by": "<="}
_NOON, _DAY = 12 * 60, 24 * 60
_LONGEST = 14

Clock = tuple[tuple[str, int], ...]


def link_times_of_day(sentence: Sentence, items: Sequence[Item]) -> list[Item]:
    """A stored value comes first, such as the "Morning" of a shift."""
    stored = {item.end for item in items if item.tag == "condition" and not item.has(Mark.WEAK)}
    return [time for time in _times(sentence) if time.end not in stored]


def _times(sentence: Sentence) -> Iterator[Item]:
    said = [token.word for token in sentence.tokens] if _CUES.search(sentence.question) else []
    for start in range(len(said)):
        for end in range(start + 1, min(start + _LONGEST, len(said)) + 1):
            # "This morning" is not every morning.
            is_one_day = sentence.word(start - 1) in ("this", "yesterday", "that")
            if not is_one_day and (clock := _clock(" ".join(said[start:end]))):
                yield Item("period", start, end, period=Period(date.min, date.max, clock=clock))


def _clock(phrase: str) -> Clock:
    if match := _PART_OF_DAY.fullmatch(phrase):
        return (("<", _NOON),) if match[1] == "morning" else ((">=", _NOON), ("<", 18 * 60))
    if match := _ONE_SIDE.fullmatch(phrase):
        # Every time of day is both before midnight and after it.
        minute, side = _minute_of_day(match[2]), _SIDES[match[1]]
        return ((side[0] + "=" if phrase.startswith("at or") else side, minute),) if minute else ()
    for pattern, or_at in ((_BOTH_SIDES, "="), (_AFTER_AND_BEFORE, "")):
        match = pattern.fullmatch(phrase)
        first, last = map(_minute_of_day, match.groups()) if match else (None, None)
        if first is not None and last is not None and first != last:
            return (f">{or_at}", first), (f"<{or_at}", last or _DAY)
    return ()


def _minute_of_day(time: str) -> int | None:
    """None for a bare number, and for "5:30", which may be in either half of the day."""
    if time in ("noon", "midnight"):
        return _NOON * (time == "noon")
    hour, minute, *_ = map(int, [*re.findall(r"\d+", time), 0])
    if "m" in time:
        is_valid, hour = 1 <= hour <= 12, hour % 12 + 12 * ("p" in time)
    else:
        is_valid = ":" in time and (time.startswith("0") or 10 <= hour < 24)
    return hour * 60 + minute if is_valid and minute < 60 else None

"""Puts a follow-up's period in the place of the earlier question's."""

import re
from typing import get_args

from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import PERIOD, Outline, Part
from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables
from kernel_tools.change.periods import earlier_by, name_of, preceding, unit_of
from kernel_tools.signals.days import DAY, Period, Unit, period_around

_LEAD = r"(?:\b(?:in|for|during|on|of|over|the|from|between|since|after|before|until|compare) )*"
_PERIODS = rf"(?P<lead>{_LEAD})ℙ+(?:,? (?:and|or|to|with|{phrases.VERSUS})(?: in| the)? ℙ+)*"
_HAS_NO_PREPOSITION = r"(?:last|this|next|previous|today|yesterday|year to|ytd|over the)\b"
_YEAR = r",? (?:of |in )?(?:\d{4}|(?:this|last) year)$"


def with_period(old: Outline, new: Outline, tables: Tables) -> tuple[str, str]:
    """The earlier question with its new period, and what is left of the follow-up."""
    was, now = old.of_kind(PERIOD), new.of_kind(PERIOD)
    if new.find(rf"^(?:how {phrases.DID} )?(?:{phrases.VERSUS}|to|with)\b"):
        return old.text, re.sub(r"^(?:to|with)\b", "compared to", new.text)
    back = re.search(rf"{_LEAD}{phrases.THE_ONE_BEFORE}", new.text, re.IGNORECASE)
    said = new.find(_PERIODS)
    if back and (was or not said):
        text = _spoken(_before(was, next(filter(None, back.groups())).lower(), tables))
        return _replaced(old, text), new.edited([(*back.span(), "")])
    if not said:
        return old.text, new.text
    rest = new.edited([(*said.span(), "")])
    if len(now) == 1 and was and not re.search("since|after|before|until|from", said["lead"]):
        return _with_one(old, was, now[0], tables), rest
    text = new.said(said)
    if len(now) == 2 and "compare" in said["lead"].lower():
        text = f"{now[0].text} vs {now[1].text}"
    elif len(now) == 1 and not re.search("since|after|before|until|from", said["lead"]):
        text = _with_preposition(now[0].text)
    return _replaced(old, text), rest


def _with_one(old: Outline, was: list[Part], now: Part, tables: Tables) -> str:
    """ "March" keeps the earlier year. "2023" after "March 2024" may or may not keep the month."""
    unit, year = unit_of(_days(now)), now.period.start.year
    parts_of_a_year = [re.sub(_YEAR, "", part.text) for part in was if _is_part_of_a_year(part)]
    if now.period.any_year and len(was) == 1 and not was[0].period.any_year:
        last_day = was[0].period.end - DAY
        has_one_year = was[0].period.start.year == last_day.year and not _is_relative(was[0])
        text = (
            f"{now.text} {last_day.year}"
            if has_one_year or unit_of(_days(was[0])) == "year"
            else now.text
        )
        return _replaced(old, _with_preposition(text))
    whole = _replaced(old, _with_preposition(now.text))
    if unit != "year" or len(parts_of_a_year) != len(was):
        if len(was) > 1 and not old.find(r"\b(?:between|from) ℙ") and not old.find(phrases.WHY):
            raise NoPlanError(f"“{now.text}” could take the place of either period.")
        return whole
    edits = [
        (*part.span, f"{name} {year}") for part, name in zip(was, parts_of_a_year, strict=True)
    ]
    same_part = old.edited(edits)
    if len(was) > 1 or was[0].period.any_year:
        return same_part
    options = tables.settle(dict.fromkeys([same_part, whole]))
    if len(options) > 1:
        raise NoPlanError(
            f"“{now.text}” may mean the whole year, or the same part of it.", list(options)
        )
    return next(iter(options))


def _replaced(old: Outline, text: str) -> str:
    spans = [match.span() for match in old.find_all(_PERIODS)] or [(len(old.text),) * 2]
    is_adjective = old.masked[spans[0][1] :].startswith((" ℚ", " ℕ", "'s", "’s"))
    edits = [(start, end, "") for start, end in spans]
    if is_adjective:
        return re.sub(r"(?:^|\s)['’]s\b", "", f"{old.edited(edits)} {text}").strip()
    return old.edited([(*spans[0], text), *edits[1:]])


def _before(was: list[Part], unit: str, tables: Tables) -> Period:
    if len(was) != 1 or was[0].period.any_year:
        raise NoPlanError("the earlier question has no one period to go back from.")
    period = _days(was[0])
    step = next((each for each in get_args(Unit) if each == unit), None)
    return earlier_by(period, step) if step else preceding(period, tables.box.today)


def _spoken(period: Period) -> str:
    if unit_of(period) in ("month", "quarter", "year", "day"):
        return f"in {name_of(period)}"
    return f"between {period.start} and {period.end - DAY}"


def _with_preposition(period: str) -> str:
    return period if re.match(_HAS_NO_PREPOSITION, period, re.IGNORECASE) else f"in {period}"


def _is_relative(part: Part) -> bool:
    return bool(re.match(rf"{_HAS_NO_PREPOSITION}|past", part.text, re.IGNORECASE))


def _is_part_of_a_year(part: Part) -> bool:
    period = _days(part)
    is_named = part.text[0].isalpha() and not _is_relative(part)
    return is_named and period != period_around(period.start, "year")


def _days(part: Part) -> Period:
    return Period(part.period.start, part.period.end)

"""Numbers and periods as Chinese writes them: 一万五, 3.5万, 上个月, 2024年3月."""

import calendar
import re
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from kernel_tools.signals.days import add_months

_DIGITS = {digit: at for at, digit in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_TENS = {"十": 10, "百": 100, "千": 1000}
_MYRIADS = {"万": 10**4, "亿": 10**8}
_WRITTEN = "[零〇一二两三四五六七八九十]"
NUMBER = re.compile(
    rf"-?\d{{1,15}}(?:,\d{{3}})*(?:\.\d+)?(?:[百千]?[万亿]|[百千])?|{_WRITTEN}(?:{_WRITTEN}|[百千万亿]){{0,15}}"
)

_SMALL = rf"(?:\d{{1,3}}|{_WRITTEN}{{1,3}})"
_YEAR = rf"(?:(?P<year>\d{{4}}|{_WRITTEN}{{4}})年度?|(?P<near>[今本去上前明])年度?)"
_UNITS = {"天": "day", "日": "day", "周": "week", "星期": "week", "月": "month", "季度": "quarter"}
_UNITS |= {"季": "quarter", "年": "year"}
_UNIT = f"(?P<unit>{'|'.join(_UNITS)})"
_YEARS_AWAY = {"今": 0, "本": 0, "去": -1, "上": -1, "前": -2, "明": 1}
_NEAR_YEARS = {0: "this year", -1: "last year"}
_NAMED = {
    "今天": "today",
    "昨天": "yesterday",
    "今年以来": "ytd",
    "年初至今": "ytd",
    "本月至今": "mtd",
}
_PERIODS = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}",
        rf"(?:{_YEAR}的?)?(?P<month>{_SMALL})月份?(?:(?P<day>{_SMALL})[日号])?",
        rf"(?:{_YEAR}的?)?(?:第?(?P<quarter>[1-4一二三四])季度|[Qq](?P<q>[1-4]))",
        rf"(?:{_YEAR}的?)?(?P<half>[上下])半年",
        rf"(?P<relative>本|这个?|当|上个?|上一个?)(?!年|天|日){_UNIT}",
        r"(?P<twice>上上个?)(?P<unit>月)",
        rf"(?:最近|过去|近)(?P<count>{_SMALL}|半(?=年))个?{_UNIT}",
        rf"(?P<named>{'|'.join(_NAMED)})",
        r"(?P<iso>\d{4}-\d\d?(?:-\d\d?)?)",
    )
]


def number_of(text: str) -> Decimal:
    if digits := re.match(r"-?[\d,.]+", text):
        number = Decimal(digits[0].replace(",", ""))
        for character in text[digits.end() :]:
            number *= (_TENS | _MYRIADS)[character]
        return number
    whole = section = digit = 0
    for character in text:
        if character in _DIGITS:
            digit = digit * 10 + _DIGITS[character]
        elif character in _TENS:
            section, digit = section + (digit or 1) * _TENS[character], 0
        else:
            scale = _MYRIADS[character]
            below, whole = (whole, 0) if whole < scale else (0, whole)
            whole, section, digit = whole + (below + section + digit) * scale, 0, 0
    # 一万五 is 15,000: a last digit belongs to the place below the last one named.
    place = (_TENS | _MYRIADS).get(text[-2:-1], 10) // 10
    return Decimal(whole + section + digit * place)


def periods_from(text: str, start: int, today: date) -> Iterator[tuple[int, str]]:
    """Each period that begins here: where it ends, and its English."""
    for pattern in _PERIODS:
        if match := pattern.match(text, start):
            parts = {name: said for name, said in match.groupdict().items() if said}
            if english := _in_english(parts, today):
                yield match.end(), english


def _in_english(parts: dict[str, str], today: date) -> str | None:
    if "named" in parts or "iso" in parts:
        return parts.get("iso") or _NAMED[parts["named"]]
    if "twice" in parts:
        day = add_months(today, -2)
        return f"{calendar.month_name[day.month]} {day.year}"
    if "count" in parts:
        if parts["count"] == "半":
            return "the last 6 months"
        return f"the last {number_of(parts['count'])} {_UNITS[parts['unit']]}s"
    if "relative" in parts:
        return f"{'last' if '上' in parts['relative'] else 'this'} {_UNITS[parts['unit']]}"
    return _dated(parts, today)


def _dated(parts: dict[str, str], today: date) -> str | None:
    year = str(number_of(parts["year"])) if "year" in parts else ""
    if "near" in parts:
        away = _YEARS_AWAY[parts["near"]]
        year = _NEAR_YEARS.get(away, str(today.year + away))
    if "month" in parts:
        month = int(number_of(parts["month"]))
        day = f" {number_of(parts['day'])}" if "day" in parts else ""
        return f"{calendar.month_name[month]}{day} {year}".strip() if 1 <= month <= 12 else None
    if quarter := parts.get("quarter") or parts.get("q"):
        return f"Q{number_of(quarter)} {year}".strip()
    return f"H{'上下'.index(parts['half']) + 1} {year}".strip() if "half" in parts else year

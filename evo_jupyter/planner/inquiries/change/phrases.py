"""The English of change, as patterns over an outline."""

import re

from kernel_tools.change.results import Direction
from kernel_tools.words import stem, words

_TELLTALES = """why come explain up down rise risen rose increase grow grown grew growth jump spike
    surge climb soar fall fallen fell drop decrease decline dip shrink shrank shrunk plunge slump
    change differ difference compare comparison vs versus against than relative mom yoy qoq wow dod
    drove drive driven driver cause reason behind"""
TELLTALES = frozenset(map(stem, _TELLTALES.split()))
"""A question with none of these needs no outline."""

UNIT = r"(?:day|week|month|quarter|year)"
DID = r"(?:did|do|does|has|have|had|is|are|was|were)"

WHY = (
    rf"^\W*(?:(?:can|could) you |please )?(?:(?:tell me |explain )?why\b(?: {DID}\b)?(?: there\b)?"
    r"|how come|explain|what(?= (?:has )?changed)|where did(?=.* come from)"
    r"|what(?:'s|’s| is| was| are| were| has)? (?:drove|drives|driving|driven|caused|causes|causing"
    r"|explains|behind|accounts? for|accounted for|contributed to|led to|made"
    r"|the (?:main )?(?:reasons?|causes?|drivers?) (?:for|of|behind))"
    r"|(?:which|what) (?P<by>ℕ+) (?:drove|drives|caused|explains?|accounts? for|accounted for"
    r"|contributed(?: the)?(?: most)? to|(?:is|are|was|were) behind))"
)
ASKS_HOW_IT_MOVED = rf"^\W*(?:(?:by )?how much (?:more |less )?{DID}|how {DID}|{DID})\b"

_GO = r"(?:go|goes|went|gone|going|come|came)"
RISE_VERBS = (
    r"rise[ns]?|rose|rising|increase[sd]?|grow[ns]?|grew|growing|jump(?:s|ed)?|spike[sd]?"
    rf"|surge[sd]?|climb(?:s|ed)?|soar(?:s|ed)?|{_GO} up"
)
FALL_VERBS = (
    r"fall(?:s|en|ing)?|fell|drop(?:s|ped|ping)?|decrease[sd]?|declin(?:e[sd]?|ing)|dip(?:s|ped)?"
    rf"|shr[iau]nk(?:s|ing)?|plunge[sd]?|slump(?:s|ed)?|{_GO} down"
)
_IN_DEGREE = r"(?:so |so much |much |sharply |suddenly |significantly |such an? )*"
_AFTER = r"(?: (?:so much|so sharply|so fast|a lot|sharply|suddenly|significantly|by [\d.]+ ?%))?"
MOVES = (
    rf"\b{_IN_DEGREE}(?:(?P<rise>{RISE_VERBS})|(?P<fall>{FALL_VERBS})"
    r"|chang(?:e[sd]?|ing)|differ(?:s|ed)?|compare[sd]?(?! (?:to|with) ℙ))"
    rf"(?: or (?:{RISE_VERBS}|{FALL_VERBS}|down))?\b{_AFTER}(?: in(?= [ℚℕ]))?"
)
MOVING = rf"\b(?:(?P<rise>up|increasing)(?: or down)?|(?P<fall>down|decreasing))\b{_AFTER}"
STANDS = (
    rf"\b{_IN_DEGREE}(?:(?P<rise>higher|high|more|greater|bigger|larger|(?<!how )many)"
    r"|(?P<fall>lower|low|less|fewer|few|smaller)|different|better|worse)\b(?! than [-\d])"
)
"""These say how it stands, which is a change only beside a period."""
A_MOVE = (
    r"\b(?:(?:the|an?|this|that) )?(?:(?:percent(?:age)?|net|sharp|sudden|big|recent) |% ?)?"
    r"(?:(?P<rise>rise|increase|growth(?: rates?)?|jump|spike|surge)"
    r"|(?P<fall>drop|fall|decrease|decline|dip)|change|difference|comparison)\b"
    r"(?: (?:in|of)\b(?! +ℙ))?"
)
MOVED_MOST = (
    rf"\b(?:(?:has |have )?(?:(?P<rise>{RISE_VERBS})|(?P<fall>{FALL_VERBS}))(?: the)?"
    r" (?:most|(?P<fast>fastest))"
    r"|(?:had|has|have|saw|showed|with) the"
    r" (?:biggest|largest|highest|greatest|most|(?P<rate>fastest))"
    r" (?:(?P<up>growth|increase|rise)|drop|fall|decrease|decline))\b(?: (?:in|of|by)\b(?! +ℙ))?"
)

STEPS = (
    rf"\b(?:(?P<unit>{UNIT})[- ](?:on|over|to|after)[- ](?P=unit)|(?P<short>mom|yoy|qoq|wow|dod))\b"
)
SHORT_STEPS = {"m": "month", "y": "year", "q": "quarter", "w": "week", "d": "day"}
VERSUS = r"(?:vs\.?|versus|against|than|compared? (?:to|with)|relative to)"
THE_ONE_BEFORE = (
    rf"(?:the )?(?:(?:previous|prior|preceding) (?P<a>{UNIT}|period)"
    rf"|(?P<b>{UNIT}|period) before(?: that| it)?"
    rf"|(?:a|one) (?P<c>{UNIT}) (?:earlier|ago|before)"
    rf"|same (?:{UNIT}|period|time) (?:of |in )?(?:last|the previous|a) (?P<d>{UNIT})(?: ago)?)\b"
)
GRAIN = (
    rf"\b(?:(?:by|per|each|every|for each) (?P<unit>{UNIT})|(?P<adverb>daily|weekly|monthly"
    r"|quarterly|yearly|annual(?:ly)?)|over time)\b"
)
ADVERBS = {"d": "day", "w": "week", "m": "month", "q": "quarter", "y": "year", "a": "year"}


def direction_in(move: re.Match[str] | None) -> Direction:
    return (
        "change" if not move else "rise" if move["rise"] else "fall" if move["fall"] else "change"
    )


def may_be_about_change(question: str) -> bool:
    said = words(question)
    repeats_a_unit = any(said.count(unit) > 1 for unit in SHORT_STEPS.values())
    return repeats_a_unit or not TELLTALES.isdisjoint(map(stem, said))

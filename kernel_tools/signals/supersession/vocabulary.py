"""The words in which columns, front matter and status lines speak of replacement."""

import re
from typing import Literal

from kernel_tools.words import name_words, word_set, words

Direction = Literal["replaced_by", "replaces"]

REPLACED = "super[sc]eded|replaced|obsoleted|overruled|overridden|succeeded"
REPLACES = "super[sc]edes|replaces|obsoletes|overrules"
PARTLY = "partly|partially|in part"
_DIRECTIONS: dict[Direction, re.Pattern[str]] = {
    "replaced_by": re.compile(
        rf"(is )?(({PARTLY}) )?(({REPLACED}|deprecated) ?(by|with|in favou?r of)\b.*)"
        r"|(successor|replacement)( (id|key|code|number|sku))?|被(取代|替代)|(取代|替代)者"
    ),
    "replaces": re.compile(rf"(({PARTLY}) )?({REPLACES})\b.*|取代|替代"),
}
_NOT_REFERENCES = word_set("date at on count reason note flag")
NOT_ACCEPTED = word_set(
    "draft drafting proposed proposal pending rejected withdrawn deferred declined abandoned"
    " cancelled canceled planned review wip discussion submitted postponed unapproved not"
)
RETIRED = word_set("superseded superceded replaced obsolete deprecated retired archived overruled")
_IN_CHINESE = {"草案": "draft", "草稿": "draft", "提议": "proposed", "待定": "pending"} | {
    "拒绝": "rejected",
    "撤回": "withdrawn",
    "取代": "superseded",
    "废弃": "deprecated",
}


def direction_of(name: str) -> Direction | None:
    """Which way a column or a field points, if it is about replacement at all."""
    parts = name_words(name)
    if _NOT_REFERENCES.intersection(parts[-1:]):
        return None
    said = " ".join(parts) if name.isascii() else "".join(parts)
    return next((way for way, pattern in _DIRECTIONS.items() if pattern.fullmatch(said)), None)


def is_unaccepted(status: str) -> bool:
    return not NOT_ACCEPTED.isdisjoint(_status_words(status))


def is_retired(status: str) -> bool:
    return not RETIRED.isdisjoint(_status_words(status)) and not is_partial(status)


def is_partial(text: str) -> bool:
    return bool(re.search(rf"\b({PARTLY}|partial)\b|部分", " ".join([*name_words(text), text])))


def _status_words(status: str) -> set[str]:
    return {*words(status), *(word for said, word in _IN_CHINESE.items() if said in status)}

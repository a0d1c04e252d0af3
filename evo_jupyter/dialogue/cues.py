"""Whether a question leans on an earlier one. One that is complete never does."""

import re
from enum import Enum, auto

from evo_jupyter.dialogue.pointers import those_in
from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import NOUN, QUANTITY, Outline
from evo_jupyter.planner.tables import Tables
from kernel_tools.tools.resolve import terms_named
from kernel_tools.words import Words, word_set, words


class Leaning(Enum):
    NONE = auto()
    MAYBE = auto()
    """It names nothing to measure or list: "Spain", "by month"."""
    QUESTION = auto()
    RESULT = auto()


_LINKS = r"(?:(?:ok|okay|so|and|but|now|then|also|great|thanks)\b[,!.]? *)"
LINKING = rf"^\W*{_LINKS}+"
ABOUT = (
    r"(?:(?:what|how) about|what if(?: we)?|(?:do |show |show me )?(?:the )?same(?: thing| question"
    r"| again| query)?(?=,| but| for| with| by| in| only)(?:,? but)?)"
)
_ASKING = (
    r"(?:please |(?:can|could) you )?(?:what|which|who|whom|whose|when|where|why|how|list|show|give"
    rf"|find|tell|count|name|compare|explain|return|select|get|display|{phrases.DID})\b"
)
IT = (
    r"\b(?:(?:break|split|sort|order|rank|group|show|do|limit|filter|narrow|restrict|make|compare)"
    rf"(?: me)?|(?:what|how|why)(?: much| many)? {phrases.DID}) (?:it(?! take| cost| to| that)"
    r"|(?:that|this)(?=\W*$| (?:for|in|by|with|without|per|so|to|down|up|again|only|just|happen\w*"
    rf"|compar\w+|chang\w+|{phrases.RISE_VERBS}|{phrases.FALL_VERBS}|ℙ+)\b))\b"
)
_NARROWS = r"^(?:only|just|excluding|exclude|except|without|ignoring|for|in|by|per|from|since)\b"
_FILTERS = (
    r"^(?:only|just|excluding|exclude|except|without|ignoring|where"
    r"|(?:for|in|from) (?:the )?𝕍|(?:for|in|across) all ℕ+\W*$|with ℚ)"
)
_LEAVES_OUT = r"^(?:drop|remove|leave out|skip|ignore|include|including|add)\b"
_SAYS_MORE = r"[,:]|\b(?:how|what|which|number of|count)\b|ℚ(?!ℚ| (?:is|of|[<>=]|(?:\w+ ){1,2}\d))"
_ENDS_AS_ONE = r"\b(?:instead|only|too|as well|again)\W*$"
_OTHER_LANGUAGES = r"^\W*(?:und|nur|et|seulement|y|solo|sólo|e|apenas|en|alleen|och|а|и)\b"
BY = r"\b(?:(?:broken down|split|grouped) )?(?:by|per|(?:for |in |on |at |of )?each) "
GROUP = (
    rf"{BY}(?P<keys>(?:ℕ+|{phrases.UNIT}s?)"
    rf"(?:(?:,| and|, and) (?:by )?(?:ℕ+|{phrases.UNIT}s?)| ℕ+)*)(?!\w)"
)
_NAMES_A_FIGURE = (
    r"\b(?:rows|records|(?:share|percent|percentage|proportion|fraction) of (?!(?:the )?total)"
    rf"|(?<=𝕍 )ratio|ratio of|(?:top|bottom|number of) (?:\w+ )?{phrases.UNIT}s)"
)
_MAX_WORDS = 8
_MAX_UNREAD_WORDS = 4
_OPENERS = word_set("ok okay so and but now then also great thanks same only just do")
_POINTERS = word_set(
    "about if it that this those these them their they result above answer instead only too well"
    " again growth change difference"
)
_SMALL_TALK = word_set("only just instead so not please break compared too well again")
_WHOLE_OPENERS = word_set("how what which who list total number count average")


def leaning_of(question: str, tables: Tables) -> Leaning:
    said = words(question)
    if not said:
        return Leaning.NONE
    if said[0] not in _OPENERS and _POINTERS.isdisjoint(said):
        # Most questions end here, and are linked only once.
        is_long = len(said) > _MAX_WORDS or (len(said) > 2 and said[0] in _WHOLE_OPENERS)
        opens_with_a_noun = any(t.kind != "filter" for t in terms_named(tables.box, said[0]))
        if (is_long and "compare" not in said) or (opens_with_a_noun and "is" not in said):
            return Leaning.NONE
    outline = Outline(without_link(question), tables)
    if those_in(outline):
        return Leaning.RESULT
    if outline.find(rf"^\W*{ABOUT}|^\W*(?:(?:can|could) you |please )?{IT}"):
        return Leaning.QUESTION
    if outline.find(rf"^\W*(?!where [ℕℚ]){_ASKING}|, {_ASKING}|\b(?:what|how|which) (?!are|is|ha)"):
        return _of_a_sentence(outline)
    return _of_a_phrase(outline, words(question[: len(question) - len(outline.text)]))


def leaning_in_chinese(question: str) -> Leaning:
    """For one that cannot be put into English, but that a model can read."""
    if re.match(r"\W*(?:其中|这些|它们|他们)", question):
        return Leaning.RESULT
    leans = re.match(r"\W*(?:那|只|仅|换成|改成|改为|不含|不包括|去掉)|.{1,6}呢\W*$", question)
    asks = re.search("多少|哪|什么|几|谁|吗", question)
    return Leaning.QUESTION if leans and not asks else Leaning.NONE


def without_link(question: str) -> str:
    return re.sub(LINKING, "", question, flags=re.IGNORECASE) or question


def _of_a_sentence(outline: Outline) -> Leaning:
    """ "Why?" and "Show only Spain" are not whole questions, though they open like one."""
    if outline.find(r"\binstead\W*$") and outline.find(r"^\W*(?:show|give|list)\b"):
        return Leaning.QUESTION
    if _has_subject(outline) or _has_own_words(outline):
        return Leaning.NONE
    if outline.find(r"^\W*(?:why|how come)\W*$|\b(?:only|just)\b"):
        return Leaning.QUESTION
    is_about_change = outline.find(phrases.MOVES, phrases.A_MOVE, phrases.VERSUS)
    is_shown = outline.find(r"^\W*(?:show|give)\b") and not outline.find("𝕍")
    return Leaning.MAYBE if is_about_change or is_shown else Leaning.NONE


def _of_a_phrase(outline: Outline, links: Words) -> Leaning:
    """ "And the profit?" leans. "And profit by region in May" says it all."""
    if outline.find(r"\binstead\b"):
        return Leaning.QUESTION
    is_bare = "and" in links and not outline.find(r"[ℙ𝕍]|\b(?:by|per|each)\b")
    if _has_subject(outline):
        is_filter = outline.find(_FILTERS) and not outline.find(_SAYS_MORE)
        return Leaning.QUESTION if is_bare or is_filter else Leaning.NONE
    if not _has_own_words(outline):
        return Leaning.QUESTION if links or outline.find(_NARROWS, _ENDS_AS_ONE) else Leaning.MAYBE
    # Words that only a model can read may well name the subject, so little else may stand here.
    length = len(words(outline.text))
    if length <= _MAX_UNREAD_WORDS and outline.find(_OTHER_LANGUAGES):
        return Leaning.MAYBE
    narrows = outline.find(_FILTERS if length > _MAX_UNREAD_WORDS else _NARROWS, _LEAVES_OUT)
    leans = length <= _MAX_WORDS and (is_bare or narrows) and not outline.find("[,:]")
    return Leaning.QUESTION if leans else Leaning.NONE


def _has_subject(outline: Outline) -> bool:
    """It names something to measure or list, apart from what it groups or sorts by."""
    apart = [match.span() for match in outline.find_all(rf"{GROUP}|\bby (?:\w+ )?ℚ+")]
    aside = [part for span in apart for part in outline.of_kind(NOUN + QUANTITY, span)]
    return any(part not in aside for part in outline.of_kind(NOUN + QUANTITY)) or bool(
        outline.find(_NAMES_A_FIGURE)
    )


def _has_own_words(outline: Outline) -> bool:
    rest = outline.text
    for pattern in (
        phrases.WHY,
        phrases.STEPS,
        phrases.THE_ONE_BEFORE,
        phrases.MOVES,
        phrases.A_MOVE,
    ):
        rest = re.sub(pattern, " ", rest, flags=re.IGNORECASE)
    own = {word for phrase in outline.unplaced for word in words(phrase)} & set(words(rest))
    return bool(own - _SMALL_TALK)

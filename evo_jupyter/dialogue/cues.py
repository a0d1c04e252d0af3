"""Whether a question leans on an earlier one. One that is complete never does."""

import re
from enum import Enum, auto

from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import NOUN, QUANTITY, Outline
from evo_jupyter.planner.tables import Tables
from kernel_tools.tools.resolve import terms_named
from kernel_tools.words import word_set, words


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
    r"(?: me)? (?:it|that|this)(?! (?:year|quarter|month|week|ℕ))"
    rf"|(?:what|how|why)(?: much| many)? {phrases.DID} (?:it|that|this)"
    r"(?! [ℕℚ]| take| cost| to| that))\b"
)
THOSE = r"\b(?:those|these|them|their|they|that (?:result|list)|the (?:above|last answer))\b"
_DEFINED_AFTER = (
    r"(?: ℕ+)? (?:𝕍|(?:who|that|which|with|whose|having|without|where|not|in|from|\w+ed|\w+ing)\b)"
)
_OF_THOSE = r"^(?:(?:which|who|how many|what \w+)(?: ones?)? (?:of|among)|(?:out )?of|among) $"
_NARROWS = r"^(?:only|just|excluding|exclude|except|without|ignoring|for|in|by|per|from|since)\b"
_FILTERS = r"^(?:only|just|excluding|exclude|except|without|ignoring|where|for 𝕍|in 𝕍|with ℚ)"
_SAYS_MORE = r"[,:]|\b(?:how|what|which|number of|count)\b|ℚ(?!ℚ| (?:is|of|[<>=]|(?:\w+ ){1,2}\d))"
_ENDS_AS_ONE = r"\b(?:instead|only|too|as well|again)\W*$"
_OTHER_LANGUAGES = r"^\W*(?:und|nur|et|seulement|y|solo|sólo|e|apenas|en|alleen|och|а|и)\b"
GROUP = (
    rf"\b(?:(?:broken down|split|grouped) )?(?:by|per|(?:for |in )?each) "
    rf"(?P<keys>(?:ℕ+|{phrases.UNIT}s?)"
    rf"(?:(?:,| and|, and) (?:by )?(?:ℕ+|{phrases.UNIT}s?)| ℕ+)*)(?!\w)"
)
_MAX_WORDS = 8
_OPENERS = word_set("ok okay so and but now then also great thanks same only just do")
_POINTERS = word_set(
    "about if it that this those these them their they result above answer instead only too well"
    " again growth change difference"
)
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
    is_linked = re.match(LINKING, question, re.IGNORECASE)
    outline = Outline(without_link(question), tables)
    if those_in(outline):
        return Leaning.RESULT
    subjects = _has_subject(outline)
    if outline.find(rf"^\W*{ABOUT}|^\W*(?:(?:can|could) you |please )?{IT}"):
        return Leaning.QUESTION
    if outline.find(rf"^\W*(?!where [ℕℚ]){_ASKING}|, {_ASKING}"):
        return _of_a_sentence(outline, subjects)
    if outline.find(r"\binstead\b"):
        return Leaning.QUESTION
    if subjects:
        # "And the profit?" leans. "And profit by region in May" says it all.
        is_bare = not outline.find(rf"[ℙ𝕍]|{GROUP}")
        is_and = is_linked and "and" in words(is_linked[0])
        is_filter = outline.find(_FILTERS) and not outline.find(_SAYS_MORE)
        return Leaning.QUESTION if (is_and and is_bare) or is_filter else Leaning.NONE
    if is_linked or (len(said) <= _MAX_WORDS and outline.find(_NARROWS, _ENDS_AS_ONE)):
        return Leaning.QUESTION
    is_foreign = outline.find(_OTHER_LANGUAGES)
    return Leaning.MAYBE if is_foreign or not _has_own_words(outline) else Leaning.NONE


def without_link(question: str) -> str:
    return re.sub(LINKING, "", question, flags=re.IGNORECASE) or question


def those_in(outline: Outline) -> re.Match[str] | None:
    """Not in "those who left", nor where an earlier clause of the question says who they are."""
    for match in outline.find_all(THOSE):
        before, after = outline.masked[: match.start()], outline.masked[match.end() :]
        is_relative = re.match(r"(?: ℕ+)? (?:who|that|with|whose)\b", after)
        if re.match(_OF_THOSE, before, re.IGNORECASE) and not is_relative:
            return match
        is_pronoun = match[0].lower() in ("them", "their", "they")
        has_antecedent = re.search(r"ℕ" if is_pronoun else r"ℕ.*(?:[,.?;]|\band\b)", before)
        is_vague = is_pronoun and outline.unplaced and len(words(before)) > 4
        is_defined = not is_pronoun and re.match(_DEFINED_AFTER, after)
        if not (has_antecedent or is_vague or is_defined):
            return match
    return None


def points_past(question: str, earlier: str, tables: Tables) -> bool:
    """ "These films" are all films, unless the earlier question was about films too."""
    outline = Outline(question, tables)
    those = those_in(outline)
    nouns = [part for part in outline.of_kind(NOUN) if those and part.start == those.end() + 1]
    if not (those and nouns) or those[0].lower() not in ("these", "those"):
        return False
    known = Outline(earlier, tables).parts if earlier else []
    return all(part.item.term != nouns[0].item.term for part in known)


def _of_a_sentence(outline: Outline, has_subject: bool) -> Leaning:
    """ "Why?" and "Show only Spain" are not whole questions, though they open like one."""
    if outline.find(r"\binstead\W*$") and outline.find(r"^\W*(?:show|give|list)\b"):
        return Leaning.QUESTION
    if has_subject or _has_own_words(outline):
        return Leaning.NONE
    if outline.find(r"^\W*(?:why|how come)\W*$|\b(?:only|just)\b"):
        return Leaning.QUESTION
    is_about_change = outline.find(phrases.MOVES, phrases.A_MOVE, phrases.VERSUS)
    is_shown = outline.find(r"^\W*(?:show|give)\b") and not outline.find("𝕍")
    return Leaning.MAYBE if is_about_change or is_shown else Leaning.NONE


def _has_subject(outline: Outline) -> bool:
    """It names something to measure or list, apart from what it groups or sorts by."""
    apart = [match.span() for match in outline.find_all(rf"{GROUP}|\bby (?:\w+ )?ℚ+")]
    aside = [part for span in apart for part in outline.of_kind(NOUN + QUANTITY, span)]
    return any(part not in aside for part in outline.of_kind(NOUN + QUANTITY)) or bool(
        outline.find(r"\b(?:rows|records)\b")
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
    return bool(own - {"only", "just", "instead", "so", "not", "please", "break", "compared"})

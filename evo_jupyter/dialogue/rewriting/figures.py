"""Changes what the earlier question measures, and by what it groups."""

import re

from evo_jupyter.dialogue.cues import BY, GROUP
from evo_jupyter.dialogue.rewriting.draft import ASKED, BOUND, KEY, RANKED, Draft
from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import NOUN, QUANTITY, Outline
from evo_jupyter.planner.plan import NoPlanError

_AGGREGATE = r"(?:total|sum of|average|avg|mean|median|maximum|minimum|max|min)"
_MEASURE = rf"(?:\b{_AGGREGATE} (?:of )?(?:the )?(?:ℕ+ )?)?ℚ+|\b(?:number of|count of) ℕ+"
_BY_A_NUMBER = rf"{BY}(?P<keys>ℚ+|hour)(?!\w)"


def change_groups(draft: Draft) -> None:
    old, new = draft.old, draft.new
    key = old.find(RANKED, ASKED)
    # After "top 3 shops by sales", "by cost" is a measure. After "sales by shop", "by hour" is not.
    is_by_a_number = [] if key else [_BY_A_NUMBER]
    like = old.find(GROUP, phrases.GRAIN, *is_by_a_number)
    said = new.find(GROUP, phrases.GRAIN, *(is_by_a_number if like else []))
    if not said or draft.sorts or new.find(phrases.STEPS):
        return
    words = new.said(said)
    keys = new.said(said, "keys") if "keys" in said.re.groupindex else ""
    draft.drop(said)
    if draft.adds:
        draft.put(None, words)
    elif key and keys and old.find(r"ℚ|\b(?:most|fewest|number of)\b"):
        draft.put(key.span("key"), keys)
    elif like and not re.search(r"(?:sorted|ordered) $", old.masked[: like.start()]):
        draft.put(like.span(), words if like.start() else words.replace("by ", "per "))
    else:
        draft.put(None, words)


def change_aggregate(draft: Draft) -> None:
    """ "And the median?" takes the place of "average", whatever that is of."""
    said = draft.new.find(rf"^(?:by |the )*({_AGGREGATE})$")
    likes = draft.old.find_all(rf"\b{_AGGREGATE}\b(?= (?:of )?(?:the )?[ℚℕ])")
    if said and len(likes) == 1 and not (draft.sorts or draft.old.find(r"ℚ(?:,| and) (?:\w+ )?ℚ")):
        draft.put(likes[0].span(), said[1])
        draft.drop(said)


def change_measure(draft: Draft) -> None:
    said = draft.new.find(rf"^(?:by |the )*(?P<said>{_MEASURE}|{_AGGREGATE}|count|how many)$")
    if not said or draft.sorts:
        return
    words, old = draft.new.said(said, "said"), draft.old
    likes = old.find_all(rf"(?:{_MEASURE}|\bhow many ℕ+)(?!ℚ|ℕ)(?! (?:is |of )?{BOUND})")
    if len(likes) != 1:
        raise NoPlanError(f"I cannot tell what “{words}” should take the place of.")
    draft.drop(said)
    draft.put(*_in_place_of(likes[0], old, said["said"], words))


def _in_place_of(
    like: re.Match[str], old: Outline, masked: str, words: str
) -> tuple[tuple[int, int], str]:
    parts = old.of_kind(QUANTITY + NOUN, like.span())
    measured = parts[-1]
    if not re.search("[ℚℕ]", masked):
        if measured.kind == NOUN or words.lower() in ("count", "how many"):
            raise NoPlanError(f"the question does not say the {words} of what.")
        return like.span(), f"{words} {re.sub(rf'(?i)^{_AGGREGATE} ', '', old.said(like))}"
    if measured.kind == NOUN and masked.endswith(QUANTITY) and like[0][:3].lower() == "how":
        return like.span(), f"{words} of {measured.text}"
    keeps_aggregate = masked.startswith(QUANTITY) and measured.kind == QUANTITY
    return (parts[0].start if keeps_aggregate else like.start(), like.end()), words


def change_noun(draft: Draft) -> None:
    said = draft.new.find(rf"^(?:for |the )*(?P<key>{KEY})$")
    if not said:
        return
    old, words = draft.old, draft.new.said(said, "key")
    key, group, nouns = old.find(RANKED, ASKED), old.find(GROUP), old.of_kind(NOUN)
    is_a_flag = any(part.item.tag == "field" for part in draft.new.of_kind(NOUN))
    if draft.narrows and is_a_flag and words.endswith("s"):
        # "Only smokers" keeps some rows, and the planner knows which columns can do that.
        draft.put(None, f"for {words}")
    elif key:
        draft.put(key.span("key"), words)
    elif group and len(old.of_kind(NOUN, group.span())) == len(nouns):
        draft.put(group.span("keys"), words)
    elif len(nouns) == 1 and not group:
        draft.put(nouns[0].span, words)
    else:
        raise NoPlanError(f"I cannot tell what “{words}” should take the place of.")
    draft.drop(said)

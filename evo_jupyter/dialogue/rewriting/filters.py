"""Changes which rows the earlier question is about."""

import re

from evo_jupyter.dialogue.rewriting.draft import BOUND, Draft
from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import NOUN, QUANTITY, VALUE, Outline
from evo_jupyter.planner.plan import NoPlanError

_VALUES = r"𝕍+(?:(?:,| and| or|, and|, or| vs\.?) 𝕍+)*"
_NEGATION = (
    r"\b(?:not|excluding|exclude|drop|remove|leave out|skip|ignore|except|without|ignoring"
    r"|other than|outside|never|no)\b"
)
_FILTER = (
    rf"(?:(?P<not>{_NEGATION} )|(?P<versus>\b{phrases.VERSUS} ))?"
    rf"(?:(?:for|in|from|at|on|with|of|the) )*(?P<values>{_VALUES})"
)


def lift(draft: Draft) -> None:
    """ "For all countries" takes the country away."""
    old, new = draft.old, draft.new
    said = new.find(r"^(?:for |in |across |over |of )?(?:all|every|any) (?:ℕ+|(time))$")
    if not said:
        return
    columns = {c for part in new.of_kind(NOUN) for c in part.columns}
    tables = {part.item.place.table for part in new.of_kind(NOUN) if part.item.place}
    columns |= {c for part in old.of_kind(VALUE) for c in part.columns if c[0] in tables}
    likes = old.find_all("ℙ+") if said[1] else _likes(old, columns)
    if len(likes) != 1:
        raise NoPlanError(f"I cannot tell which filter “{new.text}” should lift.")
    lead = re.search(r"(?:\b(?:for|in|from|at|of|the) )*$", old.masked[: likes[0].start()])
    draft.put(((lead or likes[0]).start(), likes[0].end()), "")
    draft.drop(said)


def move_bound(draft: Draft) -> None:
    said = draft.new.find(rf"^(?:(?:the |for |with |where |ones )*(?P<of>ℚ+)(?: is)? )?({BOUND})")
    if not said:
        return
    named = draft.new.of_kind(QUANTITY, said.span())
    for bound in draft.old.find_all(BOUND):
        tested = draft.old.of_kind(QUANTITY, (0, bound.start()))[-1:]
        is_same = not named or any(named[0].columns & part.columns for part in tested)
        if is_same and _is_upper(bound[0]) == _is_upper(said[2]):
            draft.put(bound.span(), draft.new.said(said, 2))
            draft.drop(said)
            return


def change_values(draft: Draft) -> None:
    while said := draft.new.find(rf"{_FILTER}(?P<noun> ℕ+)?"):
        old, new = draft.old, draft.new
        values, noun = new.said(said, "values"), new.said(said, "noun").strip()
        likes = _likes(old, {c for part in new.of_kind(VALUE, said.span()) for c in part.columns})
        if not likes and new.find(rf"ℕ+ (?:is |= ?)?{_FILTER}"):
            return
        draft.drop(said)
        if said["not"]:
            _leave_out(
                draft, likes, [part.text for part in new.of_kind(VALUE, said.span())], values
            )
        elif len(likes) > 1:
            raise NoPlanError(f"“{values}” could take the place of more than one value.")
        elif likes:
            link = "vs" if said["versus"] else "or" if draft.adds else None
            draft.put(likes[0].span(), f"{old.said(likes[0])} {link} {values}" if link else values)
            draft.drop(draft.new.find(r"^(?:(?:where|with|for) )?ℕ+(?: is| =)?$"))
        elif said["versus"]:
            raise NoPlanError(f"the earlier question has no value to set against “{values}”.")
        elif noun and (same := old.find("ℕ+")) and old.said(same) == noun:
            draft.put(same.span(), f"{values} {noun}")
        else:
            lead = re.match(r"(?:from|to|at)\b", said[0].lower())
            draft.put(None, f"{lead[0] if lead else 'for'} {values}")


def drop_repeated_noun(draft: Draft) -> None:
    """The "orders" of "only orders with a discount" is there already."""
    said = draft.new.find(r"^(?:for |the )*ℕ+(?= (?:with|where|that|over|above|under|below)\b)")
    known = {part.item.term for part in draft.old.of_kind(NOUN) if part.item.tag == "entity"}
    if said and draft.new.of_kind(NOUN, said.span())[0].item.term in known:
        draft.drop(said)


def _leave_out(draft: Draft, likes: list[re.Match[str]], names: list[str], said: str) -> None:
    """Values that the earlier question lists are struck from that list."""
    struck = {name.casefold() for name in names}
    for like in likes:
        listed = [part.text for part in draft.old.of_kind(VALUE, like.span())]
        kept = [name for name in listed if name.casefold() not in struck]
        if kept and len(kept) + len(struck) == len(listed):
            draft.put(like.span(), (" vs " if " vs" in like[0] else " or ").join(kept))
            return
    draft.put(None, f"excluding {said}")


def _likes(old: Outline, columns: set[tuple[str, str]]) -> list[re.Match[str]]:
    """The earlier question's values of these columns, but for those that it leaves out."""
    return [
        match
        for match in old.find_all(_VALUES)
        if all(part.columns & columns for part in old.of_kind(VALUE, match.span()))
        and not re.search(rf"{_NEGATION}(?: \w+)? $", old.masked[: match.start()], re.IGNORECASE)
    ]


def _is_upper(bound: str) -> bool:
    return bool(re.match(r"under|below|less|fewer|at most|<", bound.lower()))

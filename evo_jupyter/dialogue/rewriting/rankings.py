"""Ranks the earlier question's groups, or changes its ranking."""

from evo_jupyter.dialogue.cues import GROUP
from evo_jupyter.dialogue.rewriting.draft import (
    ASKED,
    HIGH,
    KEY,
    LOW,
    OPENING,
    RANKED,
    Draft,
    as_a_count,
)
from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.plan import NoPlanError

_RANKING = (
    rf"^(?:the |to )*(?:(?P<high>top|best|{HIGH})|bottom|worst|{LOW})(?: (?P<count>\w+))?"
    rf"(?: ones?| (?P<key>{KEY}))?$"
)


def rank(draft: Draft) -> None:
    old = draft.old
    ranked = old.find(RANKED)
    if ranked and draft.new.find(r"^\d{1,3}$"):
        draft.write(new=f"{ranked['end']} {draft.new.text}")
    said = draft.new.find(_RANKING)
    if not said:
        return
    end, named = "top" if said["high"] else "bottom", draft.new.said(said, "key")
    count = (said["count"] or "").replace("ones", "").replace("one", "1")
    draft.drop(said)
    if ranked:
        key = named or old.said(ranked, "key")
        draft.put(ranked.span(), f"{end} {count or ranked['count'] or ''} {key}")
    elif (asked := old.find(ASKED)) and (extreme := old.find(f"{HIGH}|{LOW}")):
        is_count = extreme[0].lower() in ("most", "fewest")
        words = ("most", "fewest") if is_count else ("highest", "lowest")
        draft.put(extreme.span(), words[end == "bottom"])
        key = named or old.said(asked, "key")
        draft.put(asked.span(), f"Which {count or asked['count'] or ''} {key}")
    elif (group := old.find(GROUP)) and " and " not in group["keys"] and not old.find(phrases.WHY):
        rest = old.edited((*match.span(), "") for match in (old.find(OPENING), group) if match)
        key = named or old.said(group, "keys")
        draft.put((0, len(old.text)), f"{end.title()} {count or 1} {key} by {as_a_count(rest)}")
    else:
        raise NoPlanError(f"I cannot tell what to take the {end} of.")

"""Makes a why-question of the earlier one."""

from evo_jupyter.dialogue.cues import GROUP
from evo_jupyter.dialogue.rewriting.draft import ASKED, HIGH, LOW, OPENING, Draft, as_a_count
from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.plan import NoPlanError

_RANKS_OR_LISTS = rf"{ASKED}|{HIGH}|{LOW}|\b(?:top|bottom|who|list)\b"
_HAS_A_FIGURE = r"ℚ|\b(?:how many|number of|count|compare|growth|change|why)\b|ℕ.*ℙ"
_BESIDE_THE_FIGURE = (
    phrases.WHY,
    phrases.ASKS_HOW_IT_MOVED,
    OPENING,
    phrases.MOVES,
    phrases.A_MOVE,
    phrases.MOVING,
    phrases.GRAIN,
    GROUP,
)


def ask_why(draft: Draft) -> None:
    old, new = draft.old, draft.new
    if old.find(_RANKS_OR_LISTS) or not old.find(_HAS_A_FIGURE):
        raise NoPlanError("“why” is about how one figure changed, and that question has none.")
    move = new.find(phrases.MOVES, phrases.A_MOVE, phrases.STANDS, phrases.MOVING)
    draft.drop(new.find(phrases.WHY), move, new.find(r"\b(?:it|that|this|so)\b(?: happen\w*)?"))
    edits = [(*m.span(), "") for pattern in _BESIDE_THE_FIGURE for m in old.find_all(pattern)]
    draft.write(old=as_a_count(old.edited(edits)))
    when = draft.old.find(rf"(?:\b(?:in|from|between|for) )?ℙ.*|{phrases.STEPS}")
    at = when.start() if when and when.start() else len(draft.old.text)
    draft.write(old=f"Why did {draft.old.edited([(at, at, phrases.direction_in(move))])}")

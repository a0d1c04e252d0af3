"""Writes a follow-up into the earlier question, for the built-in backbone.

Each part of it takes the place of its like: a country that of a country, a period that of a
period. What has no like is added. The planner then has to account for every word, as ever.
"""

import re

from evo_jupyter.dialogue.cues import ABOUT, IT, without_link
from evo_jupyter.dialogue.rewriting import figures, filters, rankings
from evo_jupyter.dialogue.rewriting.draft import Draft
from evo_jupyter.dialogue.rewriting.times import with_period
from evo_jupyter.dialogue.rewriting.why import ask_why
from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import NOUN, QUANTITY, VALUE, tidy
from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables

_STEPS = (
    filters.lift,
    filters.move_bound,
    filters.change_values,
    figures.change_groups,
    figures.change_aggregate,
    figures.change_measure,
    figures.change_noun,
    rankings.rank,
    filters.drop_repeated_noun,
)
_SAYS_NOTHING = re.compile(
    r"^(?:(?:can|could) you |please )?(?:(?:show|give|use|look at|do|add|including)(?: me)? )?"
    r"|\b(?:only|just|instead|too|as well|also|again|please|rather)\b|[?.!]+$",
    re.IGNORECASE,
)
_EMPTY = r"^(?:\W|\b(?:the|for|in|and|of|but|to|down|up|ones?|with)\b)*$"
_JUDGES = re.compile(r"\b(?:best|worst)\b", re.IGNORECASE)
_GAINS = re.compile(r"(?i)\b(?:revenue|sales|profit|income|margin|rating|score|turnover)s?\b")


def rewritten(earlier: str, follow_up: str, tables: Tables) -> str:
    """Raises NoPlanError if there is no one fair way to do it."""
    follow_up, judged = without_link(follow_up), _JUDGES.search(follow_up)
    if not judged or _GAINS.search(earlier):
        return _merged(earlier, follow_up, tables)
    # The worst delays are the highest, and the worst sales the lowest.
    ends = (_merged(earlier, _JUDGES.sub(end, follow_up), tables) for end in ("top", "bottom"))
    options = list(tables.settle(dict.fromkeys(ends)))
    if len(options) > 1:
        raise NoPlanError(f"“{judged[0]}” may mean the highest or the lowest.", options)
    return options[0]


def _merged(earlier: str, follow_up: str, tables: Tables) -> str:
    draft = Draft(earlier, follow_up, tables)
    if draft.old.unplaced and not draft.old.of_kind(QUANTITY + NOUN + VALUE):
        raise NoPlanError("the built-in planner cannot read the earlier question as a query.")
    if is_why := bool(draft.new.find(phrases.WHY)):
        ask_why(draft)
    draft.drop(draft.new.find(rf"^\W*{ABOUT}|{IT}(?: down| up| to)?"))
    draft.write(new=tidy(_SAYS_NOTHING.sub(" ", draft.new.text)))
    draft.write(*with_period(draft.old, draft.new, tables))
    for step in _STEPS:
        step(draft)
    rest = "" if draft.new.find(_EMPTY) else re.sub(r"^sort\b", "sorted", draft.new.text)
    if draft.sorts and draft.new.find(r"^(?:by |asc|desc|(?:high|low)est first)"):
        rest = f"sorted {rest}"
    return tidy(f"{draft.old.text} {rest}") + "?" * (is_why or earlier.rstrip().endswith("?"))

"""The earlier question as it is being edited, and what is left of the follow-up."""

import re

from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import Outline
from evo_jupyter.planner.tables import Tables

KEY = rf"(?:ℕ+|{phrases.UNIT}s?\b)"
RANKED = rf"\b(?P<end>top|bottom)(?: (?P<count>\d+|[a-z]{{3,6}}(?= {KEY})))? (?P<key>{KEY})"
ASKED = rf"^\W*(?:in |for )?(?:which|what) (?:(?P<count>\d+) )?(?P<key>{KEY})"
HIGH, LOW = r"\b(?:highest|most|largest|biggest)\b", r"\b(?:lowest|least|fewest|smallest)\b"
OPENING = (
    r"^\W*(?:(?:what|how much|is|was|are|were|show|give|list|plot|compare|me|the|our|did)\b\s*"
    r"|what['’]s )*"
)
BOUND = (
    r"(?:\b(?:over|above|under|below|(?:more|less|fewer|greater) than|at least|at most)|[<>]=?)"
    r" ?[$€£]?[\d,.]*\d[kKM]?"
)
_ADDS = r"\b(?:too|as well|also|add|including|down|split|further)\b"


class Draft:
    def __init__(self, earlier: str, follow_up: str, tables: Tables) -> None:
        self._tables = tables
        self.old = Outline(earlier.rstrip("?.! "), tables)
        self.new = Outline(follow_up.rstrip("?.! "), tables)
        if not self.new.find("^[ℙ𝕍ℚℕ]") and follow_up[1:2].islower():
            self.write(new=follow_up[0].lower() + self.new.text[1:])
        said = follow_up.lower()
        self.adds, self.sorts = bool(re.search(_ADDS, said)), "sort" in said
        self.narrows = bool(re.search(r"\b(?:only|just)\b", said))

    def write(self, old: str | None = None, new: str | None = None) -> None:
        if old is not None and old != self.old.text:
            self.old = Outline(old, self._tables)
        if new is not None and new != self.new.text:
            self.new = Outline(new, self._tables)

    def put(self, span: tuple[int, int] | None, text: str) -> None:
        """Into the earlier question. With no span, at its end."""
        start, end = span or (len(self.old.text),) * 2
        self.write(old=self.old.edited([(start, end, text)]))

    def drop(self, *matches: re.Match[str] | None) -> None:
        """From the follow-up."""
        if edits := [(*match.span(), "") for match in matches if match]:
            self.write(new=self.new.edited(edits))


def as_a_count(text: str) -> str:
    return re.sub(r"(?i) (?:are|were) there\b", "", re.sub(r"(?i)^how many\b", "number of", text))

"""A question with its data words masked, so that patterns can find and replace its parts.

Revenue by region for Spain last month   ->   ℚℚℚℚℚℚℚ by ℕℕℕℕℕℕ for 𝕍𝕍𝕍𝕍𝕍 ℙℙℙℙℙℙℙℙℙℙ
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from evo_jupyter.planner.inquiries.change.phrases import TELLTALES
from evo_jupyter.planner.items import Item, Mark, is_time_of_day
from evo_jupyter.planner.lexicon import KEYWORDS
from evo_jupyter.planner.linking.candidates import link
from evo_jupyter.planner.linking.lattice import readings, unplaced
from evo_jupyter.planner.periods import Period
from evo_jupyter.planner.plan import Ref, tests_in
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence, tokenize
from kernel_tools.words import stem, words

PERIOD, VALUE, QUANTITY, NOUN = "ℙ𝕍ℚℕ"
"""Letters that nobody types, and that have no other case."""
_NAMED, _SURE = 1.5, 1.9
_QUESTION_WORDS = ("where", "when", "who")
_IS_A_BOUND = re.compile(r"(\b(than|over|above|below|under|least|most|top|exceed\w*)|[<>=])\s*$")
_IS_BROKEN_DOWN = r"(?: and \w+)? (?:by|per) "
"""In "returns by month", the value is what is counted, and no filter on an earlier question."""

Edit = tuple[int, int, str]
"""The characters from one place to another, and what to put there."""


@dataclass(frozen=True)
class Part:
    kind: str
    start: int
    end: int
    text: str
    item: Item
    columns: frozenset[tuple[str, str]]
    """Each table and column that these words could name, or be a value of."""

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def period(self) -> Period:
        assert self.item.period is not None
        return self.item.period


class Outline:
    def __init__(self, text: str, tables: Tables) -> None:
        self.text = text
        sentence = tokenize(text)
        tokens = sentence.tokens
        items = [item for item in link(sentence, tables) if not _is_by_chance(item, sentence)]
        gaps = unplaced(items, len(tokens))
        self.unplaced = [sentence.text(gap.start, gap.stop) for gap in gaps]
        skipped = [Item("filler", at, at + 1, 3.0) for gap in gaps for at in gap]
        ways = readings([*items, *skipped], len(tokens))
        self.parts: list[Part] = []
        masked = list(text)
        for item in ways[0].items if ways else ():
            start, end = tokens[item.start].start, tokens[item.end - 1].end
            kind = _kind(item, text[:start].lower(), text[end:].lower())
            if kind and text[start:end].lower() not in _QUESTION_WORDS:
                alike = (each for each in items if (each.start, each.end) == (item.start, item.end))
                columns = frozenset(_columns(alike))
                self.parts.append(Part(kind, start, end, text[start:end], item, columns))
                masked[start:end] = kind * (end - start)
        self.masked = "".join(masked)

    def of_kind(self, kinds: str, within: tuple[int, int] | None = None) -> list[Part]:
        start, end = within or (0, len(self.text))
        return [p for p in self.parts if p.kind in kinds and start <= p.start and p.end <= end]

    def find(self, *patterns: str) -> re.Match[str] | None:
        """A match of the first pattern that has one."""
        found = (re.search(pattern, self.masked, re.IGNORECASE) for pattern in patterns)
        return next(filter(None, found), None)

    def find_all(self, pattern: str) -> list[re.Match[str]]:
        return list(re.finditer(pattern, self.masked, re.IGNORECASE))

    def said(self, match: re.Match[str], group: int | str = 0) -> str:
        """The words as they were typed."""
        return self.text[slice(*match.span(group))] if match[group] else ""

    def edited(self, edits: Iterable[Edit]) -> str:
        """Of edits that overlap, the one that starts first takes the others' characters too."""
        pieces, at = [], 0
        for start, end, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            pieces += [self.text[at:start], f" {new} "]
            at = max(at, end)
        return tidy("".join([*pieces, self.text[at:]]))


def tidy(text: str) -> str:
    text = re.sub(r"\s+(?=[,?!]|\.(\s|$)|['’]s\b)", "", " ".join(text.split()))
    return re.sub(r",+(?=[,?!]|$)", "", text).strip(" ,")


def _is_by_chance(item: Item, sentence: Sentence) -> bool:
    """Among thousands of titles, one is "Go Down" and another "Why Go". Names are guessed too."""
    said = sentence.text(item.start, item.end)
    if item.tag in ("entity", "field") and item.cost > _NAMED:
        return stem(said.lower()) in TELLTALES
    if (
        item.tag != "condition"
        or not said[1:].islower()
        or sentence.tokens[item.start].kind == "quoted"
    ):
        return False
    parts = words(said)
    of_change = [stem(word) in TELLTALES for word in parts]
    others = (word for word, is_told in zip(parts, of_change, strict=True) if not is_told)
    is_grammar = any(of_change) and all((w,) in KEYWORDS or w in ("go", "went") for w in others)
    return is_grammar and (len(parts) > 1 or sentence.word(0) == "why")


def _kind(item: Item, before: str, after: str) -> str | None:
    if is_time_of_day(item):
        return VALUE
    if item.tag == "period":
        return None if _IS_A_BOUND.search(before) and item.end == item.start + 1 else PERIOD
    if item.tag == "condition" and item.has(Mark.PLURAL) and re.match(_IS_BROKEN_DOWN, after):
        return NOUN
    if item.tag in ("condition", "text"):
        return None if item.has(Mark.WEAK) and item.cost > _SURE else VALUE
    # "Changed" is no column, though there is a `changed_at`.
    if item.tag not in ("field", "measure", "entity") or item.has(Mark.VERBAL):
        return None
    return QUANTITY if item.is_quantity else NOUN


def _columns(items: Iterable[Item]) -> Iterator[tuple[str, str]]:
    for item in items:
        tested = [test.subject for test in tests_in(item.condition)] if item.condition else []
        if is_time_of_day(item):
            yield "", "time of day"
        for ref in (*tested, item.value):
            if isinstance(ref, Ref):
                yield ref.place.table, ref.column or ref.name

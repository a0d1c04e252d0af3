"""Writes a follow-up into the earlier question, for the built-in backbone.

Each part of it takes the place of its like: a country that of a country, a period that of a
period. What has no like is added. The planner then has to account for every word, as ever.
"""

import re
from collections.abc import Callable

from evo_jupyter.dialogue.cues import ABOUT, GROUP, IT, without_link
from evo_jupyter.dialogue.times import with_period
from evo_jupyter.planner.inquiries.change import phrases
from evo_jupyter.planner.inquiries.outline import NOUN, QUANTITY, VALUE, Outline, tidy
from evo_jupyter.planner.plan import NoPlanError
from evo_jupyter.planner.tables import Tables

_AGGREGATE = r"(?:total|sum of|average|avg|mean|median|maximum|minimum|max|min)"
_MEASURE = rf"(?:\b{_AGGREGATE} (?:of )?(?:the )?(?:ℕ+ )?)?ℚ+|\b(?:number of|count of) ℕ+"
_KEY = rf"(?:ℕ+|{phrases.UNIT}s?\b)"
_RANKED = rf"\b(?P<end>top|bottom)(?: (?P<count>\d+|[a-z]{{3,6}}(?= {_KEY})))? (?P<key>{_KEY})"
_ASKED = rf"^\W*(?:in |for )?(?:which|what) (?:(?P<count>\d+) )?(?P<key>{_KEY})"
_HIGH, _LOW = r"\b(?:highest|most|largest|biggest)\b", r"\b(?:lowest|least|fewest|smallest)\b"
_OPENING = (
    r"^\W*(?:(?:what|how much|is|was|are|were|show|give|list|plot|compare|me|the|our|did)\b\s*"
    r"|what['’]s )*"
)
_VALUES = r"𝕍+(?:(?:,| and| or|, and|, or| vs\.?) 𝕍+)*"
_NEGATION = (
    r"\b(?:not|excluding|exclude|drop|remove|leave out|skip|ignore|except|without|ignoring"
    r"|other than|outside|never|no)\b"
)
_BOUND = (
    r"(?:\b(?:over|above|under|below|(?:more|less|fewer|greater) than|at least|at most)|[<>]=?)"
    r" ?[$€£]?[\d,.]*\d[kKM]?"
)
_SAYS_NOTHING = re.compile(
    r"^(?:(?:can|could) you |please )?(?:(?:show|give|use|look at|do|add|including)(?: me)? )?"
    r"|\b(?:only|just|instead|too|as well|also|again|please|rather)\b|[?.!]+$",
    re.IGNORECASE,
)
_EMPTY = r"^(?:\W|\b(?:the|for|in|and|of|but|to|down|up|ones?|with)\b)*$"


def rewritten(earlier: str, follow_up: str, tables: Tables) -> str:
    """Raises NoPlanError if there is no one fair way to do it."""
    return _Rewriter(earlier, without_link(follow_up), tables).whole()


class _Rewriter:
    def __init__(self, earlier: str, follow_up: str, tables: Tables) -> None:
        self._tables, self._said = tables, follow_up.lower()
        self._ending = "?" * earlier.rstrip().endswith("?")
        self._old = Outline(earlier.rstrip("?.! "), tables)
        self._new = Outline(follow_up.rstrip("?.! "), tables)
        if not self._new.find("^[ℙ𝕍ℚℕ]") and follow_up[1:2].islower():
            self._new = Outline(follow_up[0].lower() + self._new.text[1:], tables)
        self._adds = bool(
            re.search(r"\b(?:too|as well|also|add|including|down|split|further)\b", self._said)
        )

    def whole(self) -> str:
        if self._old.unplaced and not self._old.of_kind(QUANTITY + NOUN + VALUE):
            raise NoPlanError("the built-in planner cannot read the earlier question as a query.")
        is_why = self._new.find(phrases.WHY)
        if is_why:
            self._why()
        self._drop(self._new.find(rf"^\W*{ABOUT}|{IT}(?: down| up| to)?"))
        self._new = Outline(tidy(_SAYS_NOTHING.sub(" ", self._new.text)), self._tables)
        old, new = with_period(self._old, self._new, self._tables)
        self._old, self._new = self._outline(old, self._old), self._outline(new, self._new)
        steps: list[Callable[[], None]] = [
            self._widening,
            self._bound,
            self._values,
            self._groups,
            self._measure,
            self._noun,
            self._ranking,
            self._repeated_noun,
        ]
        for step in steps:
            step()
        rest = "" if self._new.find(_EMPTY) else re.sub(r"^sort\b", "sorted", self._new.text)
        if self._new.find(r"^(?:by |asc|desc|(?:high|low)est first)") and "sort" in self._said:
            rest = f"sorted {rest}"
        return tidy(f"{self._old.text} {rest}") + (self._ending or "?" * bool(is_why))

    def _outline(self, text: str, was: Outline) -> Outline:
        return was if text == was.text else Outline(text, self._tables)

    def _put(self, span: tuple[int, int] | None, text: str) -> None:
        """With no span, at the end."""
        start, end = span or (len(self._old.text),) * 2
        self._old = Outline(self._old.edited([(start, end, text)]), self._tables)

    def _drop(self, match: re.Match[str] | None) -> None:
        if match:
            self._new = Outline(self._new.edited([(*match.span(), "")]), self._tables)

    def _why(self) -> None:
        old, new = self._old, self._new
        move = new.find(phrases.MOVES, phrases.A_MOVE, phrases.STANDS, phrases.MOVING)
        verb = (
            "change"
            if not move
            else "rise"
            if move["rise"]
            else "fall"
            if move["fall"]
            else "change"
        )
        said = [new.find(phrases.WHY), move, new.find(r"\b(?:it|that|this|so)\b(?: happen\w*)?")]
        self._new = Outline(new.edited((*m.span(), "") for m in said if m), self._tables)
        if old.find(rf"{_ASKED}|{_HIGH}|{_LOW}|\b(?:top|bottom|who|list)\b") or not old.find(
            r"ℚ|\b(?:how many|number of|count|compare|growth|change|why)\b|ℕ.*ℙ"
        ):
            raise NoPlanError("“why” is about how one figure changed, and that question has none.")
        patterns = [phrases.WHY, phrases.ASKS_HOW_IT_MOVED, _OPENING, phrases.MOVES, phrases.A_MOVE]
        patterns += [phrases.MOVING, phrases.GRAIN, GROUP]
        edits = [(*m.span(), "") for pattern in patterns for m in old.find_all(pattern)]
        core = Outline(_as_a_count(old.edited(edits)), self._tables)
        when = core.find(rf"(?:\b(?:in|from|between|for) )?ℙ.*|{phrases.STEPS}")
        at = when.start() if when and when.start() else len(core.text)
        self._old = Outline(f"Why did {core.edited([(at, at, verb)])}", self._tables)

    def _widening(self) -> None:
        """ "For all countries" takes the country away."""
        new = self._new.find(r"^(?:for |in |across |over |of )?(?:all|every|any) (?:ℕ+|(time))$")
        if not new:
            return
        columns = {c for part in self._new.of_kind(NOUN) for c in part.columns}
        tables = {part.item.place.table for part in self._new.of_kind(NOUN) if part.item.place}
        columns |= {c for part in self._old.of_kind(VALUE) for c in part.columns if c[0] in tables}
        likes = self._old.find_all("ℙ+") if new[1] else self._likes(columns)
        if len(likes) != 1:
            raise NoPlanError(f"I cannot tell which filter “{self._new.text}” should lift.")
        lead = re.search(
            r"(?:\b(?:for|in|from|at|of|the) )*$", self._old.masked[: likes[0].start()]
        )
        self._put((lead.start() if lead else likes[0].start(), likes[0].end()), "")
        self._drop(new)

    def _bound(self) -> None:
        new = self._new.find(
            rf"^(?:(?:the |for |with |where |ones )*(?P<of>ℚ+)(?: is)? )?({_BOUND})"
        )
        for old in self._old.find_all(_BOUND) if new else ():
            assert new is not None
            tested = self._old.of_kind(QUANTITY, (0, old.start()))[-1:]
            named = self._new.of_kind(QUANTITY, new.span())
            is_same = not named or any(named[0].columns & part.columns for part in tested)
            if is_same and _is_upper(old[0]) == _is_upper(new[2]):
                self._put(old.span(), self._new.said(new, 2))
                return self._drop(new)
        return None

    def _values(self) -> None:
        pattern = (
            rf"(?P<not>{_NEGATION} )?(?:(?:for|in|from|at|on|with|of|the) )*(?P<values>{_VALUES})"
        )
        while new := self._new.find(rf"{pattern}(?P<noun> ℕ+)?"):
            said, noun = self._new.said(new, "values"), self._new.said(new, "noun").strip()
            columns = {c for part in self._new.of_kind(VALUE, new.span()) for c in part.columns}
            if self._new.find(rf"ℕ+ (?:is |= ?)?{pattern}") and not self._likes(columns):
                return
            likes = self._likes(columns)
            self._drop(new)
            if new["not"]:
                self._put(None, f"excluding {said}")
            elif len(likes) > 1:
                raise NoPlanError(f"“{said}” could take the place of more than one value.")
            elif likes:
                kept = f"{self._old.said(likes[0])} or " * self._adds
                self._put(likes[0].span(), f"{kept}{said}")
                self._drop(self._new.find(r"^(?:(?:where|with|for) )?ℕ+(?: is| =)?$"))
            elif noun and (same := self._old.find("ℕ+")) and self._old.said(same) == noun:
                self._put(same.span(), f"{said} {noun}")
            else:
                lead = re.match(r"(?:from|to|at)\b", new[0].lower())
                self._put(None, f"{lead[0] if lead else 'for'} {said}")

    def _likes(self, columns: set[tuple[str, str]]) -> list[re.Match[str]]:
        """The earlier question's values of these columns, but for those that it leaves out."""
        old = self._old
        return [
            match
            for match in old.find_all(_VALUES)
            if all(part.columns & columns for part in old.of_kind(VALUE, match.span()))
            and not re.search(
                rf"{_NEGATION}(?: \w+)? $", old.masked[: match.start()], re.IGNORECASE
            )
        ]

    def _groups(self) -> None:
        new = self._new.find(GROUP) or self._new.find(phrases.GRAIN)
        if not new or "sort" in self._said or self._new.find(phrases.STEPS):
            return None
        said, old = self._new.said(new), self._old
        keys = self._new.said(new, "keys") if "keys" in new.re.groupindex else ""
        self._drop(new)
        key = old.find(_RANKED) or old.find(_ASKED)
        if key and keys and not self._adds and old.find(r"ℚ|\b(?:most|fewest|number of)\b"):
            return self._put(key.span("key"), keys)
        for like in [] if self._adds else [*old.find_all(GROUP), *old.find_all(phrases.GRAIN)][:1]:
            if not re.search(r"(?:sorted|ordered) $", old.masked[: like.start()]):
                return self._put(like.span(), said if like.start() else said.replace("by ", "per "))
        return self._put(None, said)

    def _measure(self) -> None:
        new = self._new.find(rf"^(?:by |the )*(?P<said>{_MEASURE}|{_AGGREGATE}|count|how many)$")
        if not new or "sort" in self._said:
            return None
        said, old = self._new.said(new, "said"), self._old
        likes = old.find_all(rf"(?:{_MEASURE}|\bhow many ℕ+)(?!ℚ|ℕ)(?! (?:is |of )?{_BOUND})")
        if len(likes) != 1:
            raise NoPlanError(f"I cannot tell what “{said}” should take the place of.")
        (like,) = likes
        self._drop(new)
        measured = old.of_kind(QUANTITY + NOUN, like.span())[-1]
        if not re.search("[ℚℕ]", new["said"]):
            if measured.kind == NOUN or said.lower() in ("count", "how many"):
                raise NoPlanError(f"the question does not say the {said} of what.")
            of_what = re.sub(rf"(?i)^{_AGGREGATE} ", "", old.said(like))
            return self._put(like.span(), f"{said} {of_what}")
        if (
            measured.kind == NOUN
            and new["said"].endswith(QUANTITY)
            and like[0][:3].lower() == "how"
        ):
            said = f"{said} of {measured.text}"
        keeps_aggregate = new["said"].startswith(QUANTITY) and measured.kind == QUANTITY
        start = (
            old.of_kind(QUANTITY + NOUN, like.span())[0].start if keeps_aggregate else like.start()
        )
        return self._put((start, like.end()), said)

    def _noun(self) -> None:
        new = self._new.find(rf"^(?:for |the )*(?P<key>{_KEY})$")
        if not new:
            return
        old, said = self._old, self._new.said(new, "key")
        key, group, nouns = (
            old.find(_RANKED) or old.find(_ASKED),
            old.find(GROUP),
            old.of_kind(NOUN),
        )
        if key or (group and len(old.of_kind(NOUN, group.span())) == len(nouns)):
            self._put(key.span("key") if key else group and group.span("keys"), said)
        elif len(nouns) == 1 and not group:
            self._put(nouns[0].span, said)
        else:
            raise NoPlanError(f"I cannot tell what “{said}” should take the place of.")
        self._drop(new)

    def _repeated_noun(self) -> None:
        """The "orders" of "only orders with a discount" is there already."""
        new = self._new.find(r"^(?:for |the )*ℕ+(?= (?:with|where|that|over|above|under|below)\b)")
        known = {part.item.term for part in self._old.of_kind(NOUN) if part.item.tag == "entity"}
        if new and self._new.of_kind(NOUN, new.span())[0].item.term in known:
            self._drop(new)

    def _ranking(self) -> None:
        ranked = self._old.find(_RANKED)
        if ranked and self._new.find(r"^\d{1,3}$"):
            self._new = Outline(f"{ranked['end']} {self._new.text}", self._tables)
        new = self._new.find(
            rf"^(?:the |to )*(?:(?P<high>top|best|{_HIGH})|bottom|worst|{_LOW})(?: (?P<count>\w+))?"
            rf"(?: ones?| (?P<key>{_KEY}))?$"
        )
        if not new:
            return None
        old, end = self._old, "top" if new["high"] else "bottom"
        count = (new["count"] or "").replace("ones", "").replace("one", "1")
        named = self._new.said(new, "key")
        self._drop(new)
        if ranked:
            key = named or old.said(ranked, "key")
            return self._put(ranked.span(), f"{end} {count or ranked['count'] or ''} {key}")
        asked, extreme = old.find(_ASKED), old.find(f"{_HIGH}|{_LOW}")
        if asked and extreme:
            is_count = extreme[0].lower() in ("most", "fewest")
            words = ("most", "fewest") if is_count else ("highest", "lowest")
            self._put(extreme.span(), words[end == "bottom"])
            key = named or old.said(asked, "key")
            return self._put(asked.span(), f"Which {count or asked['count'] or ''} {key}")
        group = old.find(GROUP)
        if not group or " and " in group["keys"] or old.find(phrases.WHY):
            raise NoPlanError(f"I cannot tell what to take the {end} of.")
        opening = old.find(_OPENING)
        rest = _as_a_count(
            old.edited([(0, opening.end() if opening else 0, ""), (*group.span(), "")])
        )
        key = named or old.said(group, "keys")
        return self._put((0, len(old.text)), f"{end.title()} {count or 1} {key} by {rest}")


def _as_a_count(text: str) -> str:
    return re.sub(r"(?i) (?:are|were) there\b", "", re.sub(r"(?i)^how many\b", "number of", text))


def _is_upper(bound: str) -> bool:
    return bool(re.match(r"under|below|less|fewer|at most|<", bound.lower()))

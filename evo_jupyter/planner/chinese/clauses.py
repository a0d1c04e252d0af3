"""Sorts a question's words into clauses, by patterns over their parts of speech.

The letters are those of the lexicon. A word that no pattern takes rejects the question.
"""

import re
from collections.abc import Iterator

from evo_jupyter.planner.chinese import lexicon
from evo_jupyter.planner.chinese.segments import Word
from evo_jupyter.planner.plan import NoPlanError

_MEASURE = r"A?D?[EN]S|A?[EN]?QA?"


class Clauses:
    def __init__(self, words: list[Word]) -> None:
        self._words = [word for word in words if word.tag != lexicon.FILLER]
        self._tags = ""
        self._retag()
        if re.search("AG", self._tags):
            raise NoPlanError("An average of totals has to be asked in two steps.")
        self._count_where_meant()
        self.cues = {word.english for (word,) in self._take("F")}
        self.those, self.why = self._has("I"), self._has("Y")
        self.each = self._has("e|(?<=[VP])G(?![ENU])")
        # 高 and 少 tell of a change only in "higher than" or "why so high".
        is_compared = self.why or "K" in self._tags
        is_level = any(word.tag == "M" and word.said in "高低多少" for word in self._words)
        moves = [] if is_level and not is_compared else self._take("M")
        self.move = moves[0][0].english if moves else ""
        self.step = next((word for (word,) in self._take("R")), None)
        self.compares = self._has("K")
        self.periods = list(self._periods())
        self.compares |= self.each and len(self.periods) == 2
        self.conditions = [*self._values(), *self._bounds()]
        self.order = self._order()
        self.groups = list(self._groups())
        self.trend, self.share, self.lists = self._has("t"), self._has("%"), self._has("L")
        self.extreme = self.key = self.count = self.quality = ""
        extremes = list(self._extremes())
        self._ranking()
        self.measures = [*extremes, *self._measures()]
        self.asks_which = self._has("W")
        self.nouns = [word for (word,) in self._take("[EN]")]
        self.asks_how_many = self._has("C")
        self.aggregate = next((word.english for (word,) in self._take("A")), "")
        self._has("[&fgx]")
        if self._words:
            said = self._words[0].said
            raise NoPlanError(f"I cannot tell what part “{said}” plays in the question.")

    def _retag(self) -> None:
        self._tags = "".join(word.tag for word in self._words)

    def _take(self, pattern: str) -> list[list[Word]]:
        """The words of each match, which are then gone."""
        spans = [match.span() for match in re.finditer(pattern, self._tags)]
        taken = [self._words[start:end] for start, end in spans]
        for start, end in reversed(spans):
            del self._words[start:end]
        self._retag()
        return taken

    def _has(self, pattern: str) -> bool:
        return bool(self._take(pattern))

    def _count_where_meant(self) -> None:
        """订单数量 counts orders, though their table has a column 数量."""
        for match in re.finditer(r"(?<=[EN])Q(?![O9])", self._tags):
            noun, word = self._words[match.start() - 1 : match.end()]
            is_of_a_group = re.search("[GW]$", self._tags[: match.start() - 1]) or (
                noun.tag == lexicon.FIELD and self._tags[: match.start() - 1].endswith("V")
            )
            if lexicon.GRAMMAR.get(word.said, ("",))[0] != "S" or is_of_a_group:
                continue
            if lexicon.GOODS.search(noun.said):
                reason = f"“{noun.said}{word.said}” may count {noun.said} or add up {word.said}."
                raise NoPlanError(f"{reason} Say {noun.said}数 or 总{word.said}.")
            self._words[match.start()] = Word("S", word.said)
        self._retag()

    def _periods(self) -> Iterator[str]:
        for words in self._take("f?P(?:~Pf?|b)?d?"):
            first, *rest = (word.english for word in words if word.tag in "Pb")
            of = f"with {words[-1].english} " if words[-1].tag == "d" else ""
            if any(word.tag == "b" for word in words):
                yield f"{of}{rest[0]} {first}"
            elif rest:
                # 2024年1月到3月 names its year once.
                year = re.search(r" (\d{4}|\w+ year)$", first)
                is_bare = re.fullmatch(r"[A-Z]\w+(?: \d\d?)?", rest[0])
                yield f"{of}from {first} to {rest[0]}{year[0] if year and is_bare else ''}"
            else:
                yield f"{of}{'since' if words[0].tag == 'f' else 'in'} {first}"

    def _values(self) -> Iterator[str]:
        """A noun beside a value of its own column only says what that value is."""
        for at in reversed([match.start() for match in re.finditer("[EN]", self._tags)]):
            beside = re.match("X?V", self._tags[at + 1 :])
            near = [at - 1] * (at > 0) + ([at + beside.end()] if beside else [])
            is_asked = re.search("[GWCD9H]$", self._tags[:at]) or self._tags[at + 1 : at + 2] == "S"
            if not is_asked and any(_is_value_of(self._words[i], self._words[at]) for i in near):
                self._words[at] = Word("v", self._words[at].said)
        self._retag()
        self._has("v")
        for at in reversed([match.start() for match in re.finditer("(?<=V)V", self._tags)]):
            if _is_value_of(self._words[at], self._words[at - 1]):
                self._words.insert(at, Word("&", ""))
        self._retag()
        for words in self._take("X?V(?:&V)*x?"):
            values = [word.english for word in words if word.tag == lexicon.VALUE]
            if words[0].tag == "X" or words[-1].tag == "x":
                yield from (f"excluding {value}" for value in values)
            else:
                is_versus = (self.compares or self.each) and not self.periods[1:]
                self.compares &= not (is_versus and len(values) > 1)
                yield f"for {(' vs ' if is_versus else ' or ').join(values)}"

    def _bounds(self) -> Iterator[str]:
        for quantity, than, level, *same in self._take("QOAQ?"):
            if level.english != "average" or any(word.english != quantity.english for word in same):
                raise NoPlanError(f"I cannot tell what {quantity.said} is compared with.")
            yield f"with {quantity.english} {than.english} average"
        tested = r"(?:A?D?[EN]S|A?QA?|N)(?:O9|9B|9~9f?|9(?![EN]))"
        for words in self._take(rf"{tested}|O9[EN]?|9B"):
            numbers = [word.english for word in words if word.tag == lexicon.NUMBER]
            sign = next((word.english for word in words if word.tag in "OB"), "equal to")
            bound = f"between {' and '.join(numbers)}" if numbers[1:] else f"{sign} {numbers[0]}"
            subject = [word for word in words if word.tag in "AQENS"]
            tags = "".join(word.tag for word in subject)
            if tags.endswith("S") or words[-1].tag in "EN":
                noun = next(word.english for word in subject if word.tag in "EN")
                bound = bound.replace("above", "more than").replace("below", "fewer than")
                yield f"with {bound} {noun}"
            elif subject:
                yield f"with {_measure(subject, adds_up=False)} {bound}"
            else:
                yield bound

    def _order(self) -> str:
        by = ""
        for words in self._take("G(?:A?D?[EN]S|A?Q)(?=[Zz])|GN(?=z)"):
            by = f"by {_measure(words[1:], adds_up=False)} "
        directions = [word.english for (word,) in self._take("Z")]
        is_sorted = self._has("z") or bool(directions)
        return f"sorted {by}{''.join(directions[:1])}".strip() if is_sorted else ""

    def _groups(self) -> Iterator[str]:
        for words in self._take(
            "G[ENU](?:&G?[ENU]|[NU](?!S|Q*H))*g?|[NU]g|D[EN](?=A?Q|[EN]S)|U(?=A?Q[^H]|A?Q$|t)"
        ):
            yield from (word.english for word in words if word.tag in "ENU")

    def _extremes(self) -> Iterator[str]:
        """最高工资和最低工资 are two figures, and rank nothing."""
        for words in self._take("HQ?(?:&HQ?)+(?![9TEN])"):
            names = [word.english for word in words if word.tag == lexicon.QUANTITY]
            ends = [word.english for word in words if word.tag == "H"]
            if len(set(names)) != 1:
                raise NoPlanError("Ask for the highest and the lowest one at a time.")
            yield from (f"{end} {names[0]}" for end in ends)

    def _ranking(self) -> None:
        """Takes what is ranked, and leaves the measure that ranks it."""
        if self._tags.count("H") > 1:
            raise NoPlanError("Ask for the highest and the lowest one at a time.")
        if re.search("(?<![HQS])T9U", self._tags):
            raise NoPlanError("I cannot tell the first months from the best or the latest.")
        asked = self._take(r"W[ENU](?=.*[HJT])")
        after = self._take(r"(?<=[HJ])T?9?[ENU](?![SQ])|T9[ENU]?(?![S])|(?<=H)9")
        for word in (word for words in (*asked, *after) for word in words):
            if word.tag == "T":
                self.extreme = "highest" if word.english == "top" else "lowest"
            elif word.tag == lexicon.NUMBER:
                self.count = word.english
            elif word.tag != "W":
                self.key = word.english
        if (self.count and not self.key) or re.search(r"[HJ].*W[ENU]", self._tags):
            for words in self._take(r"W[ENU]|^[EN](?=A?Q|[EN]S)")[:1]:
                self.key = words[-1].english
        if self.key:
            self._has("W")
        self.quality = next((word.english for (word,) in self._take("J")), "")
        for (word,) in self._take("H"):
            self.extreme = word.english

    def _measures(self) -> Iterator[str]:
        is_single = bool(self.extreme and not (self.key or self.count))
        is_grouped = bool(self.groups or self.why or self.move or self.step or self.compares)
        is_listed = not is_grouped and not self.key and bool(re.search("[WL]|^[EN]&", self._tags))
        for words in self._take(rf"CD?[EN](?!S)|D?[EN]C|{_MEASURE}"):
            adds_up = not (is_single or is_listed or (self.lists and not is_grouped))
            yield _measure(words, adds_up, is_grouped)


def _is_value_of(value: Word, noun: Word) -> bool:
    is_value = value.tag == lexicon.VALUE
    return bool(is_value and value.part and noun.part and value.part.columns & noun.part.columns)


def _measure(words: list[Word], adds_up: bool, averages: bool = False) -> str:
    if any(word.tag == lexicon.QUANTITY for word in words):
        return _quantity(words, adds_up, averages)
    noun = next(word.english for word in words if word.tag in "EN")
    if not any(word.tag in "SC" for word in words):
        return noun
    if any(word.tag == "A" and word.english != "total" for word in words):
        raise NoPlanError("An average of counts has to be asked in two steps.")
    return f"number of {'different ' * any(word.tag == 'D' for word in words)}{noun}"


def _quantity(words: list[Word], adds_up: bool, averages: bool = False) -> str:
    """Its Chinese name tells whether it is added up or averaged, where the planner cannot."""
    quantity = next((word for word in words if word.tag == lexicon.QUANTITY), None)
    if quantity is None:
        raise NoPlanError(f"“{words[0].said}” is not a number that can be compared.")
    how = next((word.english for word in words if word.tag == "A"), "")
    is_metric = quantity.part is not None and quantity.part.item.tag == "measure"
    if not how and not is_metric:
        if lexicon.RATES.search(quantity.said):
            how = "average" * averages
        elif lexicon.AMOUNTS.search(quantity.said):
            how = "total" * adds_up
    owner = next((word for word in words if word.tag in "EN"), None)
    of = f" {'of' if owner.tag == lexicon.ENTITY else 'by'} {owner.english}" if owner else ""
    return f"{how} {quantity.english}{of}".strip()

"""Links stretches of a question to the ontology's terms."""

from collections.abc import Iterable, Iterator

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.lexicon import Entry
from evo_jupyter.planner.linking.clipped import cuts_of
from evo_jupyter.planner.linking.names import (
    ALIAS,
    AS_VERB,
    LOOSE,
    SHORTENED,
    Names,
    Wording,
    shortenings,
    verb_wordings,
    wordings,
)
from evo_jupyter.planner.linking.outclassed import without_outclassed
from evo_jupyter.planner.linking.senses import senses
from evo_jupyter.planner.plan import Measure, Ref
from evo_jupyter.planner.tables import Tables, ref_of, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.ontology.search import forms, normal
from kernel_tools.signals.vocabulary import PLAIN_TIMES
from kernel_tools.units import unit_in
from kernel_tools.words import name_words, singular, stem, words

_LONGEST_NAME = 12
_TOO_LOOSE = LOOSE + AS_VERB
_OWN_DEFINITION = 0.5
_LIGHT_VERBS = {phrase for phrase, found in lexicon.KEYWORDS.items() if Entry("verb") in found}
_JOINING = ("of", "the", "a", "an", "s")
_MARKS_IN_NAMES = ("%", "#", "€", "$")
_SIGNS = frozenset("%$€+*=<>")
_SMALL_WORDS = {*_JOINING, "in", "for", "and", "by", "is", "are", "with", "what"}
_BEFORE_NOUNS = ("the", "by", "and", ",", "of", "its", "their", "per", "each", "")
_INITIALS, _CLASSIFIED = 1.0, 0.9


class TermLinker:
    def __init__(self, sentence: Sentence, tables: Tables, unknown: Iterable[int] = ()) -> None:
        """The `unknown` tokens may be the full forms of abbreviations in the data's names."""
        self._sentence = sentence
        self._unknown = set(unknown)
        sought = (word for at in self._unknown for word in normal((sentence.word(at),)))
        self._short = {word: cuts for word in sought if (cuts := cuts_of(word, tables))}
        self._tables = tables
        self._index = tables.ontology.index

    def items_at(self, start: int) -> Iterator[Item]:
        sentence = self._sentence
        longest = 1 if self._is_loose_end(start) else _LONGEST_NAME
        for end in range(start + 1, min(start + longest, len(sentence.tokens)) + 1):
            text = sentence.text(start, end)
            phrases = sorted({normal(split(text)) for split in (name_words, words)} - {()})
            tried = [wording for phrase in phrases for wording in wordings(phrase, self._index)]
            tried += (wording for phrase in phrases for wording in shortenings(phrase, self._short))
            known = [wording for wording in tried if self._index.named_with(wording.words)]
            if sentence.word(end - 1) in (",", "?", ";") or (
                end > start + 1 and not known and sentence.word(end - 1) not in ("in", *_JOINING)
            ):
                break
            if end == start + 1 or not self._is_loose_end(end - 1) or sentence.word(end - 1) == "a":
                items = [item for wording in known for item in self._items(start, end, wording)]
                items = [item for item in items if _accounts_for_the_signs(item, text)]
                yield from without_outclassed(items, text, self._tables)
                yield from self._with_classifier(items, singular(sentence.word(end)))
        if self._may_be_a_verb(start):
            for wording in verb_wordings(sentence.word(start)):
                yield from self._items(start, start + 1, wording)
        yield from self._sharing_a_head(start)
        yield from self._run_together(start)
        yield from self._taken_apart(start)
        yield from self._by_initials(start)
        yield from self._rate_of_a_flag(start)

    def _is_loose_end(self, at: int) -> bool:
        token = self._sentence.tokens[at]
        return token.word in _JOINING or (
            token.kind == "mark" and token.word not in _MARKS_IN_NAMES
        )

    def _sharing_a_head(self, start: int) -> Iterator[Item]:
        """In "first and last name", "first" stands for the first name."""
        first, link, _, head = map(self._sentence.word, range(start, start + 4))
        if link in ("and", ",") and head.isalpha():
            phrase, second = (
                normal((first, head)),
                words_of(self._sentence.text(start + 2, start + 4)),
            )
            if len(phrase) == 2 and self._index.named_with(second):
                yield from self._items(start, start + 1, Wording(phrase, 0.2))

    def _run_together(self, start: int) -> Iterator[Item]:
        """Two words for one: "post code" for `postcode`."""
        for end in (start + 2, start + 3):
            first, second, *rest = parts = list(map(self._sentence.word, range(start, end)))
            if first.isascii() and all(map(str.isalpha, parts)):
                found = self._items(start, end, Wording(normal((first + second, *rest)), 0.1))
                yield from (item for item in found if not item.has(Mark.VERBAL))

    def _taken_apart(self, start: int) -> Iterator[Item]:
        """One word for two: "overtime" for `OverTime`."""
        word = singular(self._sentence.word(start)) if start in self._unknown else ""
        for cut in range(3, len(word) - 2):
            halves = Wording(normal((word[:cut], word[cut:])), 0.1, in_full=True)
            yield from self._items(start, start + 1, halves)

    def _by_initials(self, start: int) -> Iterator[Item]:
        """ "Body mass index" for `bmi`."""
        for end in (start + 3, start + 4):
            parts = list(map(self._sentence.word, range(start, end)))
            is_a_name = all(map(str.isalpha, parts)) and not {parts[0], parts[-1]} & _SMALL_WORDS
            if is_a_name and len(self._unknown.intersection(range(start, end))) > 1:
                initials = "".join(part[0] for part in parts)
                yield from self._items(start, end, Wording((initials,), _INITIALS))

    def _rate_of_a_flag(self, start: int) -> Iterator[Item]:
        """The "cancellation rate" is the share of rows that are `cancelled`."""
        for end in (start + 1, start + 2):
            phrase = words_of(self._sentence.text(start, end)) if self._sentence.word(end) else ()
            if phrase and singular(self._sentence.word(end)) == "rate":
                for key in sorted(self._index.named_with(phrase)):
                    term, mapping = self._tables.ontology.meaning(key)
                    is_named = Names(forms(term)).cost_as_verb(phrase) or _TOO_LOOSE
                    is_here = mapping.table in self._tables.box.by_name
                    if term.kind == "filter" and is_named < LOOSE and is_here:
                        ref = ref_of(term, mapping)
                        share = Measure("share", ref.place, where=predicates.holds(ref))
                        yield Item("measure", start, end + 1, LOOSE, value=share, term=key)

    def _with_classifier(self, items: list[Item], following: str) -> Iterator[Item]:
        """People say "phone number" for `phone`, and "staff member" for `staff`."""
        for item in items if following in lexicon.CLASSIFIERS else ():
            kind = item.ref.kind if item.tag == "field" else item.tag
            if item.tag == "entity" and not self._tables.is_person(item.where):
                continue
            is_loose = kind == "time" or (following, kind) == ("number", "dimension")
            is_close = item.cost <= SHORTENED + AS_VERB * is_loose
            is_finer = following == "year" and kind == "time" and not item.ref.numeric
            is_timed = (following, kind) == ("time", "measure") and _is_a_duration(item.ref)
            if (kind in lexicon.CLASSIFIERS[following] or is_timed) and is_close and not is_finer:
                longer = item.but(end=item.end + 1, cost=item.cost + _CLASSIFIED)
                is_plural = self._sentence.word(item.end) != following
                yield longer.unmarked(Mark.VERBAL).marked(Mark.PLURAL, is_plural)

    def _items(self, start: int, end: int, wording: Wording) -> Iterator[Item]:
        tables, last = self._tables, self._sentence.tokens[end - 1].word
        span = Item("", start, end, wording.penalty).marked(Mark.PLURAL, singular(last) != last)
        span = span.marked(Mark.GENERIC, set(wording.words) <= lexicon.UNSAID | {"title"})
        # "% of orders" is a share, unless the sign is part of a name.
        opening = self._sentence.word(start)
        sign = opening if opening in ("%", "#") and self._sentence.word(start + 1) == "of" else ""
        for key in sorted(self._index.named_with(wording.words)):
            term, mapping = tables.ontology.meaning(key)
            if sign and sign not in mapping.sql:
                continue
            if mapping.table in tables.box.by_name and not (
                wording.columns_only and term.kind == "entity"
            ):
                favour = _OWN_DEFINITION * (term.origin in ("user", "evolution"))
                for item, names in senses(span.but(term=key), wording.words, term, mapping, tables):
                    if priced := self._priced(item, wording, names):
                        yield priced.but(cost=priced.cost - favour - 0.05 * (item.tag == "entity"))

    def _priced(self, item: Item, wording: Wording, names: Names) -> Item | None:
        last = self._sentence.tokens[item.end - 1].word
        cost = names.cost(wording.words)
        if wording.in_full and (len(wording.words) < 2 or (cost or LOOSE) > SHORTENED):
            return None
        is_verb = wording.is_verb or self._is_a_verb(item, wording, cost)
        if cost is None and not wording.is_verb and self._may_be_a_verb(item.end - 1):
            cost, is_verb = names.cost_as_verb(wording.words), True
        if (
            not cost
            or cost + wording.penalty > _TOO_LOOSE
            or (wording.columns_only and cost >= LOOSE)
        ):
            return None
        if self._reaches_too_far(item, wording, names):
            return None
        # A "time to ship an order" is not meant by "order", nor by a guess at other words.
        is_loose_metric = item.tag == "measure" and cost >= LOOSE
        if is_loose_metric and (
            wording.penalty or set(wording.words) <= self._tables.words_for(item.where.table)
        ):
            return None
        if item.tag == "field" and item.has(Mark.PLURAL) and self._counts_a_flag(item):
            return None
        is_a_time = item.tag == "field" and item.ref.kind == "time" and not is_verb
        if is_a_time and cost > ALIAS and PLAIN_TIMES.isdisjoint(wording.words):
            # "Orders" are no order dates.
            if item.has(Mark.PLURAL):
                return None
            cost += 0.4
        if item.end == item.start + 1 and (last,) in lexicon.KEYWORDS and not is_verb:
            # An operator is taken for a column only when it plainly names one.
            if cost > ALIAS and (
                last.endswith("est")
                or last in ("on", "at", "by", "in", "to", "is", "from")
                or (last == "count" and cost >= LOOSE)
            ):
                return None
            cost += 0.6 * (cost >= LOOSE) + 0.8 * (wording.words == ("total",))
        return item.but(cost=item.cost + cost).marked(Mark.VERBAL, is_verb)

    def _counts_a_flag(self, field: Item) -> bool:
        """ "The most members" are the rows for which `member` holds, and not its yes and no."""
        before, after = self._sentence.word(field.start - 1), self._sentence.word(field.end)
        is_counted = before in ("most", "fewest", "many") or after in ("by", "per")
        return is_counted and self._tables.is_flag(field.ref)

    def _reaches_too_far(self, item: Item, wording: Wording, names: Names) -> bool:
        """The "date of birth" is the `birth_date`, but the "number of rooms" no `room_number`."""
        inside = map(self._sentence.word, range(item.start + 1, item.end - 1))
        if {"of", "the"}.isdisjoint(inside) or wording.words in names.forms:
            return False
        is_owner = any(wording.words[-1] in self._tables.words_for(t) for t in self._tables.names)
        return is_owner or item.tag != "field" or wording.words[0] in ("number", "name", "count")

    def _is_a_verb(self, item: Item, wording: Wording, cost: float | None) -> bool:
        before, is_one_word = self._sentence.word(item.start - 1), item.end == item.start + 1
        if not _is_inflected(self._sentence.tokens[item.end - 1].word):
            return item.tag == "entity" and before == "who" and is_one_word
        is_its_name = (cost or LOOSE) + wording.penalty <= ALIAS
        # "Was founded" is a verb, even where a column has just that name.
        tells_when = item.tag == "field" and item.ref.kind == "time" and before not in _BEFORE_NOUNS
        is_placed = tells_when or (item.tag == "entity" and before == "who")
        return (len(wording.words) == 1 and not is_its_name) or (is_one_word and is_placed)

    def _may_be_a_verb(self, at: int) -> bool:
        """By its ending, or by its place after "who" or "did": "who owns", "did Ann publish"."""
        word, before = self._sentence.word(at), list(map(self._sentence.word, range(at)))
        if not _is_inflected(word) and tuple(before[-1:]) in _LIGHT_VERBS:
            return False  # In "took leave", the verb has been said.
        is_inflected = _is_inflected(word) or (stem(word) in lexicon.DOERS and "tion" not in word)
        is_placed = before[-1:] in (["who"], ["that"]) or not {"do", "does", "did"}.isdisjoint(
            before
        )
        return word.isalpha() and (is_inflected or is_placed or (word,) in _LIGHT_VERBS)


def _is_a_duration(ref: Ref) -> bool:
    unit = unit_in(name_words(ref.name))
    return unit is not None and unit.quantity == "duration"


def _is_inflected(word: str) -> bool:
    return word.endswith(("ed", "ing")) or word in ("born", "built", "sent")


def _accounts_for_the_signs(item: Item, text: str) -> bool:
    """Names are matched by their words, but "% amount" and "$ orders" say more than those."""
    signs = _SIGNS.intersection(text)
    ref = item.value.ref if isinstance(item.value, Measure) else item.value
    if not (signs and isinstance(ref, Ref)):
        return not signs or item.tag != "entity"
    is_percentage = not lexicon.PERCENTAGES.isdisjoint(words_of(ref.name))
    return signs <= {*(ref.column or ref.name), "$", "€", *"%" * is_percentage}

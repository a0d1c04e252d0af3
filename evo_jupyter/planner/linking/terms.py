"""Links stretches of a question to the ontology's terms."""

from collections.abc import Iterable, Iterator

from evo_jupyter.builder.naming import CODE_WORDS
from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.lexicon import Entry
from evo_jupyter.planner.linking.names import (
    ALIAS,
    AS_VERB,
    EXACT,
    LOOSE,
    SHORTENED,
    Names,
    Wording,
    shortenings,
    verb_wordings,
    wordings,
)
from evo_jupyter.planner.linking.senses import senses
from evo_jupyter.planner.plan import Measure
from evo_jupyter.planner.tables import Tables, ref_of, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.abbreviations import abbreviates
from kernel_tools.ontology.search import forms, normal
from kernel_tools.signals.vocabulary import PLAIN_TIMES
from kernel_tools.words import name_words, singular, stem, words

_LONGEST_NAME = 12
_TOO_LOOSE = LOOSE + AS_VERB
_OWN_DEFINITION = 0.5
_LIGHT_VERBS = {phrase for phrase, found in lexicon.KEYWORDS.items() if Entry("verb") in found}
_JOINING = ("of", "the", "a", "an", "s")
_MARKS_IN_NAMES = ("%", "#", "€", "$")
_SMALL_WORDS = {*_JOINING, "in", "for", "and", "by", "is", "are", "with", "what"}
_INITIALS = 1.0


class TermLinker:
    def __init__(self, sentence: Sentence, tables: Tables, unknown: Iterable[int] = ()) -> None:
        """The `unknown` tokens may be the full forms of abbreviations in the data's names."""
        self._sentence = sentence
        self._unknown = set(unknown)
        sought = (word for at in self._unknown for word in normal((sentence.word(at),)))
        self._short = {word: cuts for word in sought if (cuts := _cuts_of(word, tables))}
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
                yield from _without_outclassed_tables(items, text, self._tables)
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
        """Two words for one: "super power" for `superpower`."""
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
            is_close = (
                following == "number" and kind == "dimension" and item.cost <= LOOSE
            ) or item.cost <= SHORTENED + AS_VERB * (kind == "time")
            is_finer = following == "year" and kind == "time" and not item.ref.numeric
            if kind in lexicon.CLASSIFIERS[following] and is_close and not is_finer:
                longer = item.but(end=item.end + 1, cost=item.cost + 0.9)
                is_plural = self._sentence.word(item.end) != following
                yield longer.unmarked(Mark.VERBAL).marked(Mark.PLURAL, is_plural)

    def _items(self, start: int, end: int, wording: Wording) -> Iterator[Item]:
        tables, last = self._tables, self._sentence.tokens[end - 1].word
        span = Item("", start, end, wording.penalty).marked(Mark.PLURAL, singular(last) != last)
        span = span.marked(Mark.GENERIC, set(wording.words) <= lexicon.UNSAID | {"title"})
        for key in sorted(self._index.named_with(wording.words)):
            term, mapping = tables.ontology.meaning(key)
            if mapping.table in tables.box.by_name and not (
                wording.columns_only and term.kind == "entity"
            ):
                favour = _OWN_DEFINITION * (term.origin in ("user", "evolution"))
                for item, names in senses(span.but(term=key), wording.words, term, mapping, tables):
                    if priced := self._priced(item, wording, names):
                        yield priced.but(cost=priced.cost - favour - 0.05 * (item.tag == "entity"))

    def _priced(self, item: Item, wording: Wording, names: Names) -> Item | None:
        last = self._sentence.tokens[item.end - 1].word
        is_inflected = _is_inflected(last)
        cost = names.cost(wording.words)
        if wording.in_full and (len(wording.words) < 2 or (cost or LOOSE) > SHORTENED):
            return None
        is_verb = (
            is_inflected and len(wording.words) == 1 and (cost or LOOSE) + wording.penalty > ALIAS
        )
        is_verb = (
            is_verb
            or wording.is_verb
            or (is_inflected and item.tag == "field" and self._tells_when(item))
            or (
                item.tag == "entity"
                and self._sentence.word(item.start - 1) == "who"
                and item.end == item.start + 1
            )
        )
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

    def _reaches_too_far(self, item: Item, wording: Wording, names: Names) -> bool:
        """The "date of birth" is the `birth_date`, but the "number of rooms" no `room_number`."""
        inside = map(self._sentence.word, range(item.start + 1, item.end - 1))
        if {"of", "the"}.isdisjoint(inside) or wording.words in names.forms:
            return False
        is_owner = any(wording.words[-1] in self._tables.words_for(t) for t in self._tables.names)
        return is_owner or item.tag != "field" or wording.words[0] in ("number", "name", "count")

    def _tells_when(self, item: Item) -> bool:
        """ "Was founded" is a verb, even where a column has just that name."""
        before = self._sentence.word(item.start - 1)
        is_noun = before in ("the", "by", "and", ",", "of", "its", "their", "per", "each", "")
        return item.ref.kind == "time" and item.end == item.start + 1 and not is_noun

    def _may_be_a_verb(self, at: int) -> bool:
        """By its ending, or by its place after "who" or "did": "who owns", "did Acme publish"."""
        word, before = self._sentence.word(at), list(map(self._sentence.word, range(at)))
        is_inflected = _is_inflected(word) or stem(word) in lexicon.DOERS
        is_placed = before[-1:] in (["who"], ["that"]) or not {"do", "does", "did"}.isdisjoint(
            before
        )
        return word.isalpha() and (is_inflected or is_placed or (word,) in _LIGHT_VERBS)


def _without_outclassed_tables(items: list[Item], text: str, tables: Tables) -> Iterator[Item]:
    """Beside a table called `orders`, "orders" does not mean `raw_orders` or `order_notes`."""
    entities = [item for item in items if item.tag == "entity" and not item.where.via]
    spelt = [
        e
        for e in entities
        if name_words(tables.box.by_name[e.where.table].stored_name) == name_words(text)
    ]
    best = spelt or [entity for entity in entities if entity.cost <= EXACT] or entities
    # Nor do "reviews" mean `review_count`, where there are reviews to count.
    is_table = any(entity.cost <= EXACT for entity in best)
    tallies = [item for item in items if is_table and _is_about_more(item)]
    own = {entity.where.table for entity in best}
    tallies += (
        i
        for i in items
        if is_table
        and i.tag == "field"
        and i.has(Mark.PLURAL)
        and i.where.table in own
        and i.cost > EXACT
    )
    tallies += (
        i
        for i in items
        if is_table and i.place and i.place.table not in own and not i.has(Mark.VERBAL)
    )
    return (item for item in items if item in best or item not in entities + tallies)


def _is_about_more(item: Item) -> bool:
    """`review_count` and `review_day` are not the reviews themselves, as `review_code` is."""
    naming = {"name", "title", *(() if item.has(Mark.PLURAL) else CODE_WORDS - {"id"})}
    return (item.is_quantity and item.cost > EXACT) or (
        item.tag == "field"
        and item.cost > ALIAS
        and not item.has(Mark.VERBAL)
        and naming.isdisjoint(words_of(item.ref.name))
    )


def _is_inflected(word: str) -> bool:
    return word.endswith(("ed", "ing")) or word in ("born", "built", "sent")


def _cuts_of(word: str, tables: Tables) -> list[tuple[str, bool]]:
    """The words in the data's names that may be `word` cut short, and whether each surely is."""
    cuts = []
    for short in tables.vocabulary if word.isalpha() else ():
        # `pclass` and `gtype` begin with the initial of what they classify.
        is_initialled = word in ("class", "type", "name") and short[1:] == word
        # A server folds `sbCustCountry` to one word, after a prefix that all its siblings share.
        before = short.removesuffix(word) if len(word) > 3 else short
        is_prefixed = 1 < len(before) < len(short) and any(
            p.startswith(before) for p in tables.prefixes
        )
        if (
            is_initialled
            or is_prefixed
            or (
                short[0] == word[0]
                and any(abbreviates(short, each) for each in (word, word.removesuffix("ed")))
            )
        ):
            cuts.append((short, True))
        elif word.startswith(short) and 3 <= len(short) < len(word) - 1:
            cuts.append((short, False))
    return cuts

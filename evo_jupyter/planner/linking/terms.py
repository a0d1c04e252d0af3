"""Links stretches of a question to the ontology's terms."""

from collections.abc import Iterator

from evo_jupyter.planner import lexicon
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
    verb_wordings,
    wordings,
)
from evo_jupyter.planner.linking.senses import senses
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.ontology.search import normal
from kernel_tools.words import name_words, singular, stem, words

_LONGEST_NAME = 12
_TOO_LOOSE = LOOSE + AS_VERB
_OWN_DEFINITION = 0.5
_LIGHT_VERBS = {phrase for phrase, found in lexicon.KEYWORDS.items() if Entry("verb") in found}
_JOINING = ("of", "the", "a", "an", "s")
_MARKS_IN_NAMES = ("%", "#", "€", "$")
_CLASSIFIERS = ("number", "title", "name", "year")


class TermLinker:
    def __init__(self, sentence: Sentence, tables: Tables) -> None:
        self._sentence = sentence
        self._tables = tables
        self._index = tables.ontology.index

    def items_at(self, start: int) -> Iterator[Item]:
        sentence = self._sentence
        longest = 1 if self._is_loose_end(start) else _LONGEST_NAME
        for end in range(start + 1, min(start + longest, len(sentence.tokens)) + 1):
            text = sentence.text(start, end)
            phrases = sorted({normal(split(text)) for split in (name_words, words)} - {()})
            tried = (wording for phrase in phrases for wording in wordings(phrase, self._index))
            known = [wording for wording in tried if self._index.named_with(wording.words)]
            if sentence.word(end - 1) in (",", "?", ";") or (
                end > start + 1 and not known and sentence.word(end - 1) != "in"
            ):
                break
            if end == start + 1 or not self._is_loose_end(end - 1) or sentence.word(end - 1) == "a":
                items = [item for wording in known for item in self._items(start, end, wording)]
                yield from _without_outclassed_tables(items, text, self._tables)
                yield from _with_classifier(items, singular(sentence.word(end)))
        if self._may_be_a_verb(start):
            for wording in verb_wordings(sentence.word(start)):
                yield from self._items(start, start + 1, wording)
        yield from self._sharing_a_head(start)
        yield from self._run_together(start)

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

    def _items(self, start: int, end: int, wording: Wording) -> Iterator[Item]:
        tables, last = self._tables, self._sentence.tokens[end - 1].word
        span = Item("", start, end, wording.penalty).marked(Mark.PLURAL, singular(last) != last)
        span = span.marked(Mark.GENERIC, set(wording.words) <= lexicon.UNSAID | {"title"})
        for key in sorted(self._index.named_with(wording.words)):
            term, mapping = tables.ontology.meaning(key)
            if mapping.table in tables.box.by_name and not (
                wording.columns_only and term.kind == "entity"
            ):
                favour = _OWN_DEFINITION * (term.origin == "user")
                for item, names in senses(span.but(term=key), wording.words, term, mapping, tables):
                    if priced := self._priced(item, wording, names):
                        yield priced.but(cost=priced.cost - favour - 0.05 * (item.tag == "entity"))

    def _priced(self, item: Item, wording: Wording, names: Names) -> Item | None:
        last = self._sentence.tokens[item.end - 1].word
        is_inflected = last.endswith(("ed", "ing")) or last == "born"
        cost = names.cost(wording.words)
        is_verb = (
            is_inflected and len(wording.words) == 1 and (cost or LOOSE) + wording.penalty > ALIAS
        )
        is_verb = (
            is_verb
            or wording.is_verb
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
        if item.end == item.start + 1 and (last,) in lexicon.KEYWORDS and not is_verb:
            # An operator is taken for a column only when it plainly names one.
            if cost > ALIAS and (
                last.endswith("est") or last in ("on", "at", "by", "in", "to", "is")
            ):
                return None
            cost += 0.6 * (cost >= LOOSE) + 0.8 * (wording.words == ("total",))
        return item.but(cost=item.cost + cost).marked(Mark.VERBAL, is_verb)

    def _may_be_a_verb(self, at: int) -> bool:
        """By its ending, or by its place after "who" or "did": "who owns", "did Acme publish"."""
        word, before = self._sentence.word(at), list(map(self._sentence.word, range(at)))
        is_inflected = word.endswith(("ed", "ing")) or word == "born" or stem(word) in lexicon.DOERS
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
    tallies = [item for item in items if is_table and item.is_quantity and item.cost > ALIAS]
    return (item for item in items if item in best or item not in entities + tallies)


def _with_classifier(items: list[Item], following: str) -> Iterator[Item]:
    """People say "phone number" for `phone`, and "job title" for `job`."""
    for item in items if following in _CLASSIFIERS else ():
        is_label = item.tag == "field" and item.cost <= SHORTENED and not item.is_quantity
        if is_label and (following != "year" or item.ref.numeric):
            yield item.but(end=item.end + 1, cost=item.cost + 0.6).unmarked(Mark.VERBAL)

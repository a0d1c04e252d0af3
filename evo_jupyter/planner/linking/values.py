"""Links phrases to the text values that columns really hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Junction, Place, Ref
from evo_jupyter.planner.tables import Tables, ref_of, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.ontology.records import Mapping, Term
from kernel_tools.sources.values import ValueMatch, values_of
from kernel_tools.words import Words, fold, singular, words

_EXACT, _REWORDED, _WEAK = 1.2, 1.7, 2.4
_CLUE = 0.3
_LONGEST_VALUE = 16
_MANY_VALUES = 100
_SIGNS = re.compile(r"[+#<>%]|(?<!\w)-(?=\d)|-$")


class ValueLinker:
    def __init__(self, sentence: Sentence, tables: Tables) -> None:
        self._sentence = sentence
        self._tables = tables

    def items(self, unknown: set[int], to_the_end: Collection[str] = ()) -> Iterator[Item]:
        """Only the `unknown` tokens, which no keyword or term explains, warrant a full scan."""
        sentence, count = self._sentence, len(self._sentence.tokens)
        spans = (
            (a, b) for a in range(count) for b in range(a + 1, min(a + _LONGEST_VALUE, count) + 1)
        )
        phrases = {span: phrase for span in spans if (phrase := words(sentence.text(*span)))}
        sought = [sentence.text(*span) for span in phrases if unknown.intersection(range(*span))]
        said = tuple({word for phrase in phrases.values() for word in phrase})
        for name in self._tables.names:
            table = self._tables.box.by_name[name]
            index = values_of(table)
            if name in to_the_end:
                index.look_to_the_end(table, sought)
            elif sought:
                index.look_beyond_sample(table, sought)
            for (start, end), phrase in phrases.items() if index.shares_a_word_with(said) else ():
                for match in index.find(phrase):
                    if ref := self._tables.column(Place(name), match.column):
                        many = len(index.of_column(match.column)) > _MANY_VALUES
                        yield from self._matched(start, end, ref, match, many)
            for at in filter(self._quoted, range(count)):
                yield from self._full_names(at, Place(name))
        yield from self._defined_labels(phrases)

    def _defined_labels(self, phrases: dict[tuple[int, int], Words]) -> Iterator[Item]:
        """The values of a defined dimension are in no column, so its mapping lists them."""
        ontology = self._tables.ontology
        for mapping in ontology.authored(Mapping):
            term = ontology.get(mapping.term, Term)
            if term and mapping.table in self._tables.names:
                labels = {words(value): value for value in mapping.values}
                for (start, end), phrase in phrases.items():
                    if phrase in labels:
                        item = self._item(
                            start, end, ref_of(term, mapping), [labels[phrase]], _EXACT
                        )
                        yield item.but(term=term.id)

    def _matched(
        self, start: int, end: int, ref: Ref, match: ValueMatch, many: bool
    ) -> Iterator[Item]:
        text, tokens = self._sentence.text(start, end), self._sentence.tokens[start:end]
        marks = [token.text for token in (tokens[0], tokens[-1]) if token.kind == "mark"]
        is_phrase = len(tokens) > 1 and text.startswith("the ") and text.islower()
        if is_phrase or not all(any(mark in value for value in match.values) for mark in marks):
            return
        for spellings in _meant(text, match.values):
            item = self._item(start, end, ref, spellings, _EXACT if match.exact else _REWORDED)
            if tokens[0].kind == "quoted":
                item = item.but(cost=item.cost - _CLUE)
            else:
                item = self._doubted(item, ref, spellings, many)
            # A row's own name is likelier than a mention of it in some other column.
            is_label = ref in self._tables.labels(ref.place) and not item.has(Mark.WEAK)
            item = item.marked(Mark.LABEL, is_label)
            is_plural = not match.exact and singular(tokens[-1].word) != tokens[-1].word
            item = item.marked(
                Mark.PLURAL, is_plural and tokens[-1].word not in words(spellings[0])
            )
            yield item.but(cost=item.cost - _CLUE * is_label + self._direction_cost(start, ref))

    def _doubted(self, item: Item, ref: Ref, spellings: list[str], many: bool) -> Item:
        """Among thousands of titles and codes, nearly any everyday word is some row's."""
        sentence = self._sentence
        text, tokens = sentence.text(item.start, item.end), sentence.tokens[item.start : item.end]
        if len(tokens) == 1 and tokens[0].kind in ("number", "date"):
            return item.marked(Mark.WEAK | Mark.NEEDS_FIELD)
        if not text.islower() and not sentence.opens_sentence(item.start):
            return item.but(cost=item.cost - _CLUE * (text in spellings))
        if "-" in text and text in map(str.lower, spellings):
            return item  # "No-show" is one word, though each half is a keyword.
        entries = [lexicon.KEYWORDS.get((token.word,), []) for token in tokens]
        tags = {entry.tag for each in entries for entry in each} if all(entries) else set()
        before = [word for at in range(item.start) if (word := sentence.word(at)) != "the"][-1:]
        if (
            "filler" in tags
            and before in (["in"], ["from"])
            and not sentence.word(item.end).isalpha()
        ):
            # In "customers in us", the last word is a country and no pronoun.
            return item.but(cost=0.0)
        by_chance = many and text not in spellings
        is_code = many and len(text) <= 3 and spellings[0].isupper()
        if tags - {"verb", "made"} or is_code or (by_chance and tags):
            return item.but(cost=_WEAK).marked(Mark.WEAK | Mark.NEEDS_FIELD)
        if by_chance and len(tokens) == 1:
            return item.but(cost=_WEAK).marked(Mark.WEAK)
        # "Orders placed in May" are all orders, unless the word stands beside "status".
        nearby = {sentence.word(at) for at in (item.start - 2, item.start - 1, item.end)}
        return item.but(cost=item.cost + ("made" in tags and nearby.isdisjoint(words_of(ref.name))))

    def _direction_cost(self, start: int, ref: Ref) -> float:
        """A place after "from" is the origin, and not the destination."""
        opposites = {"from": lexicon.DESTINATIONS, "to": lexicon.ORIGINS}
        opposite = opposites.get(self._sentence.word(start - 1), frozenset())
        return float(bool(opposite.intersection(words_of(ref.name))))

    def _full_names(self, at: int, place: Place) -> Iterator[Item]:
        """A quoted "Ada Novak", where first and last names are kept apart."""
        labels, (first, _, last) = self._tables.labels(place), self._quoted(at).partition(" ")
        if len(labels) == 2 and last:
            index = values_of(self._tables.box.by_name[place.table])
            tests = tuple(
                predicates.equals(ref, match.values)
                for ref, part in zip(labels, (first, last), strict=True)
                for match in index.find(words(part))
                if match.column == ref.column
            )
            if len(tests) == 2:
                name = Item("condition", at, at + 1, _EXACT, condition=Junction("AND", tests))
                yield name.marked(Mark.FULL_NAME)

    def _quoted(self, at: int) -> str:
        token = self._sentence.tokens[at]
        return token.text if token.kind == "quoted" else ""

    def _item(self, start: int, end: int, ref: Ref, values: list[str], cost: float) -> Item:
        condition, term = predicates.equals(ref, values), self._tables.term_of(ref)
        return Item("condition", start, end, cost, condition=condition, term=term)


def _meant(text: str, values: tuple[str, ...]) -> list[list[str]]:
    """Spellings that differ only in case or spacing are one value. A+ and A- are two."""
    same: dict[str, list[str]] = defaultdict(list)
    for value in values:
        if _SIGNS.findall(value.strip()) == _SIGNS.findall(text.strip()):
            same[" ".join(fold(value).split())].append(value)
    typed = " ".join(fold(text).split())
    return [same[typed]] if typed in same else list(same.values())

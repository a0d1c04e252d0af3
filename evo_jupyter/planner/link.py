"""Every meaning that each stretch of a question could have."""

import re
from collections.abc import Iterator
from decimal import Decimal

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.link_implied import link_adjective, link_implied, sale_tables
from evo_jupyter.planner.link_terms import link_terms
from evo_jupyter.planner.link_values import link_values
from evo_jupyter.planner.periods import periods_at
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence

# A word is taken for mere glue, or for one of these, only when it names nothing in the data.
_COSTS = {"filler": 0.6, "verb": 2.3, "made": 0.9, "grain": 1.5, "everything": 1.5, "name_of": 2.6}
_ALSO_NOUNS = frozenset({"value", "values", "table", "share", "issue", "release", "places"})
_NAMES_THE_TEXT = frozenset({"word", "letter", "substring", "string", "text", "phrase"})


def link(sentence: Sentence, tables: Tables) -> list[Item]:
    items = list(link_terms(sentence, tables))
    for at in range(len(sentence.tokens)):
        items += _keywords(sentence, at, tables)
        items += _numbers(sentence, at)
        items += link_implied(sentence, at, tables)
        periods = periods_at(sentence, at, tables.box.today)
        items += (Item("period", at, end, 0.9, period=period) for end, period in periods)
    known = {at for item in items if item.cost < 1.5 for at in range(item.start, item.end)}
    items += link_values(sentence, tables, set(range(len(sentence.tokens))) - known)
    items += [
        text for item in items if item.tag == "like" for text in _texts(sentence, item.end, known)
    ]
    return items


def _keywords(sentence: Sentence, start: int, tables: Tables) -> Iterator[Item]:
    for end in range(start + 1, min(start + lexicon.LONGEST_KEYWORD, len(sentence.tokens)) + 1):
        phrase = tuple(map(sentence.word, range(start, end)))
        entries = lexicon.KEYWORDS.get(phrase, ())
        plain: dict[tuple[str, str], Item] = {}
        for entry in entries:
            # Where sales are recorded, "sold" is about them and is never mere glue.
            is_sale = (
                entry.tag == "verb" and phrase[0] in lexicon.SALE_VERBS and sale_tables(tables)
            )
            if not is_sale and _fits_here(entry.tag, phrase, sentence, start):
                cost = _COSTS.get(entry.tag, 1.0) + 1.5 * (phrase[0] in _ALSO_NOUNS)
                item = Item(entry.tag, start, end, cost, meaning=entry.meaning)
                if entry.tag in ("sort", "direction"):
                    item = item.marked(*(m for m in ("alphabet", "rank") if m in " ".join(phrase)))
                if entry.about:
                    yield from link_adjective(item, phrase[0], entry, tables)
                    # Before a noun, it may leave the quality to that noun: "longest duration".
                    item = item.marked(f"about:{entry.about}")
                # "Largest" is an ordinary superlative as well as a word about size.
                earlier = plain.setdefault((entry.tag, entry.meaning), item)
                if earlier.marks:
                    plain[entry.tag, entry.meaning] = earlier.marked(*item.marks)
        yield from plain.values()


def _fits_here(tag: str, phrase: tuple[str, ...], sentence: Sentence, at: int) -> bool:
    """ "Which" opens a question or a clause. "Name" and "state" are verbs only at the start."""
    word, before = phrase[0], sentence.word(at - 1)
    if tag in lexicon.GLUE and sentence.is_code(at) and word not in ("and", "or"):
        return False
    opens = sentence.opens_sentence(at) or before in ("please", "you", "also", ",", "and", ":")
    if word in ("which", "who"):
        is_question = opens or (at == 1 and before in ("in", "on", "for", "from", "to", "at"))
        return is_question == (tag == "ask") or (before in (",", "me") and at > 1)
    if tag == "ask" and word in ("name", "state", "report", "return"):
        return opens and (word == "return" or sentence.word(at + 1) in ("the", "all", "every"))
    if word in ("when", "where"):
        return not sentence.opens_sentence(at)
    if phrase == ("one",):
        return sentence.word(at + 1) in ("with", "that", "who", "which", "has")
    return phrase != ("s",) or sentence.question[sentence.tokens[at].start - 1] in "'’"


def _numbers(sentence: Sentence, at: int) -> Iterator[Item]:
    token = sentence.tokens[at]
    if token.word in lexicon.UNITS and at and _number(sentence, at - 1 - (token.word == "old")):
        yield Item("unit", at, at + 1, 1.3, meaning=token.word)
    if token.word in ("old", "of") and sentence.word(at - 1) == "years":
        yield Item("unit", at - 1, at + 1 + (sentence.word(at + 1) == "age"), meaning="old")
    if (number := _number(sentence, at)) is not None:
        scale = lexicon.MAGNITUDES.get(sentence.word(at + 1), 1)
        number *= scale
        exact = int(number) if number == int(number) else float(number)
        yield Item("number", at, at + 1 + (scale > 1), number=exact)


def _number(sentence: Sentence, at: int) -> Decimal | None:
    token = sentence.tokens[at]
    if token.word in lexicon.NUMBER_WORDS:
        return Decimal(lexicon.NUMBER_WORDS[token.word])
    is_quoted_number = token.kind == "quoted" and re.fullmatch(r"-?\d+(\.\d+)?", token.text)
    if (token.kind != "number" and not is_quoted_number) or len(token.text) > 30:
        return None
    digits = re.sub(r"[^\d.-]", "", token.text.replace("−", "-"))
    return Decimal(digits) * {"k": 10**3, "m": 10**6}.get(token.word[-1], 1)


def _texts(sentence: Sentence, start: int, known: set[int]) -> Iterator[Item]:
    """What follows "contains" is text to look for, whether or not it is a whole value."""
    at = start + 2 * (
        sentence.word(start) in ("the", "a") and sentence.word(start + 1) in _NAMES_THE_TEXT
    )
    at += sentence.word(at) in _NAMES_THE_TEXT
    if at >= len(sentence.tokens):
        return
    is_announced = sentence.word(at - 1) in _NAMES_THE_TEXT
    is_plain_word = sentence.tokens[at].text.islower() and (
        (sentence.word(at),) in lexicon.KEYWORDS or at in known
    )
    if sentence.tokens[at].kind != "mark" and (
        is_announced or sentence.tokens[at].kind == "quoted" or not is_plain_word
    ):
        cost = 0.8 if sentence.tokens[at].kind == "quoted" else 1.1
        yield Item("text", start, at + 1, cost, meaning=sentence.tokens[at].text)

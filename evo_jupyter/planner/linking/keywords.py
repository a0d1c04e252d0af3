"""Links the words of the lexicon."""

from collections.abc import Iterator
from dataclasses import replace

from evo_jupyter.planner import lexicon
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.linking.implied import opens_a_question, sale_tables, sorts
from evo_jupyter.planner.linking.names import is_slip
from evo_jupyter.planner.linking.numbers import number_at
from evo_jupyter.planner.linking.qualities import link_adjective
from evo_jupyter.planner.periods import MONTHS
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.spelling import fewest_edits_from
from kernel_tools.units import unit_named
from kernel_tools.words import Words, stem, word_set

# A word is taken for mere glue, or for one of these, only when it names nothing in the data.
_COSTS = {"filler": 0.6, "verb": 2.3, "made": 0.9, "grain": 1.5, "everything": 1.5, "name_of": 2.6}
_COSTS |= {"range": 2.6, "than_all": 0.5, "than_some": 0.55}
_ALSO_NOUNS = word_set("value values table dataset share issue release places gap")
_HABITS = word_set("order orders ordering buy buys buying purchase use uses using visit visits pay")
_OF_AN_ORDER = word_set("order ascending descending terms")
_LONG_KEYWORDS = sorted(
    phrase[0]
    for phrase, entries in lexicon.KEYWORDS.items()
    if len(phrase) == 1 and len(phrase[0]) >= 7 and entries[0].tag not in lexicon.GLUE
)


def link_keywords(sentence: Sentence, start: int, tables: Tables) -> Iterator[Item]:
    longest = lexicon.LONGEST_FROM.get(sentence.word(start), 0)
    for end in range(start + 1, min(start + longest, len(sentence.tokens)) + 1):
        phrase = tuple(map(sentence.word, range(start, end)))
        if phrase not in lexicon.KEYWORDS:
            continue
        entries = [
            entry
            for entry in lexicon.KEYWORDS[phrase]
            if _fits_here(entry.tag, phrase, sentence, start)
            # Where sales are recorded, "sold" is about them and is never mere glue.
            and not (
                entry.tag == "verb" and phrase[0] in lexicon.SALE_VERBS and sale_tables(tables)
            )
        ]
        for tag, meaning in dict.fromkeys((entry.tag, entry.meaning) for entry in entries):
            cost = _COSTS.get(tag, 1.0) + 1.5 * (phrase[0] in _ALSO_NOUNS)
            # "Attended" is about the table of attendance sooner than mere glue.
            cost += 2 * (tag == "verb" and stem(phrase[0]) in tables.roots)
            item = Item(tag, start, end, cost, meaning=meaning)
            item = item.marked(Mark.ALPHABETICAL, "alphabet" in "".join(phrase))
            item = item.marked(Mark.BEST_FIRST, phrase[0].startswith("rank"))
            item = item.marked(Mark.ARTICLE, phrase in (("the",), ("a",), ("an",)))
            item = item.marked(Mark.AGENT, phrase[-1] == "active")
            item = item.marked(Mark.ADVERB, tag == "grain" and phrase[0].endswith(("ly", "al")))
            qualities = {e.about for e in entries if (e.tag, e.meaning) == (tag, meaning)}
            for quality in sorted(qualities - {"", "merit"}):
                yield from link_adjective(item, phrase[0], quality, tables)
            # An adjective may also leave the quality to its noun: "longest duration".
            yield item.but(about=frozenset(() if "" in qualities else qualities))


def link_spare_keywords(sentence: Sentence, at: int) -> Iterator[Item]:
    entry = lexicon.UNLESS_IN_THE_DATA.get(sentence.word(at))
    is_periodic = sentence.word(at - 1) in ("daily", "weekly", "monthly")
    if entry and (entry.meaning != "active" or is_periodic):
        yield Item(entry.tag, at, at + 1, meaning=entry.meaning)


def link_misspelt(sentence: Sentence, at: int, tables: Tables) -> Iterator[Item]:
    """ "Mininum" and "descennding"."""
    token = sentence.tokens[at]
    near = fewest_edits_from(token.word, _LONG_KEYWORDS, most=1)
    if near and is_slip(token.word, near[0]) and token.text.islower():
        tokens = [*sentence.tokens[:at], replace(token, word=near[0]), *sentence.tokens[at + 1 :]]
        for start in range(max(0, at - 2), at + 1):
            found = link_keywords(replace(sentence, tokens=tokens), start, tables)
            yield from (item.but(cost=item.cost + 1) for item in found if item.end > at)


def _fits_here(tag: str, phrase: Words, sentence: Sentence, at: int) -> bool:
    word, before, after = phrase[0], sentence.word(at - 1), sentence.word(at + 1)
    if tag == "verb" and (sorts(sentence, at) or (word, after) == ("shared", "by")):
        return False
    if tag in ("verb", "made") and _is_part_of_a_noun(sentence, at, len(phrase)):
        return False
    if (word, tag) == ("ordered", "sort"):
        is_bought = before in ("not", "never", "have", "has", "had", "who")
        ahead = map(sentence.word, range(at + 2, at + 5))
        return not is_bought and (after != "in" or not _OF_AN_ORDER.isdisjoint(ahead))
    if (word, tag) == ("order", "sort") and before.endswith("est"):
        return False
    if word == "without" and sentence.word(at - 2) == "with":
        return before not in ("and", "or", "vs", "versus")
    if (word, tag) == ("value", "filler") and after == "of":
        # The total value of the cars is not how many there are.
        return before not in ("total", "combined")
    if (word, tag) == ("through", "in"):
        return not (after in MONTHS or after[:1].isdigit())
    if phrase == ("about",):
        return at + 1 == len(sentence.tokens) or sentence.tokens[at + 1].kind != "number"
    if phrase in (("down",), ("out",)):
        return before not in ("is", "are", "was", "were", "went", "go", "sold", "not")
    if phrase in (("just",), ("still",), ("together",)) and _qualifies_a_verb(word, before, after):
        return False
    if phrase == ("be",):
        # What is to be shipped, or can be, has not been.
        return not (before in ("to", "can", "could", "would") and after.endswith("ed"))
    if word == "columns":
        return before not in ("many", "of")
    if tag in lexicon.GLUE and sentence.is_code(at) and word not in ("and", "or"):
        return False
    opens = sentence.opens_sentence(at) or before in ("please", "you", "also", ",", "and", ":")
    if (word, tag) == ("who", "ask"):
        # In "who owns it", the word stands for a person and is no mere glue.
        return opens and after in ("is", "are", "was", "were", "s")
    if word in ("which", "who"):
        # It opens either a question or a clause.
        is_question = opens or (at == 1 and before in ("in", "on", "for", "from", "to", "at"))
        return is_question == (tag == "ask") or (before in (",", "me") and at > 1)
    if tag == "ask" and word in ("name", "state", "report", "return"):
        return opens and (word == "return" or after in ("the", "all", "every"))
    if tag == "ask" and word not in ("what", "whats"):
        return opens or before in ("to", "then", "me", "just")
    if tag in ("than_some", "than_all"):
        return before == "than"
    if (word, tag) == ("within", "compare"):
        return after == "half" or bool(unit_named(sentence.word(at + 2)))
    if tag == "share" and word in ("%", "percent"):
        return not (at and sentence.tokens[at - 1].kind == "number")
    if word in ("when", "where"):
        return not opens_a_question(sentence, at)
    if word in lexicon.COMPARATIVES and len(phrase) == 1:
        return not {"or", "between"}.isdisjoint(token.word for token in sentence.tokens)
    if tag == "like" and phrase[-1] in ("like", "substring", "letter", "word", "phrase"):
        is_quoted = at + 1 < len(sentence.tokens) and sentence.tokens[at + 1].kind == "quoted"
        return is_quoted or len(phrase) > 1
    if phrase == ("number",):
        return before in ("the", "and") and after in ("and", "", ".", "?", "in")
    if phrase == ("in", "total"):
        return before not in ("difference", "gap")
    if phrase == ("only",):
        return at + 1 < len(sentence.tokens) and number_at(sentence, at + 1) is not None
    if phrase == ("of", "different"):
        return before not in ("count", "number", "numbers", "kinds", "types")
    if phrase == ("up",):
        return before.startswith("sign")
    if phrase == ("one",):
        return after in ("with", "that", "who", "which", "has")
    return phrase != ("s",) or sentence.question[sentence.tokens[at].start - 1] in "'’"


def _qualifies_a_verb(word: str, before: str, after: str) -> bool:
    """ "Just shipped" and "still order" mean lately, and "bought together" means in one basket."""
    if word == "together":
        return before.endswith("ed") or before in ("bought", "sold", "buy", "sell", "work")
    if word == "just":
        return after.endswith("ed") and before not in ("", "the", "for", "show", "me", "and")
    return after in _HABITS


def _is_part_of_a_noun(sentence: Sentence, at: int, length: int) -> bool:
    """As glue, "study" would be dropped from "by study topic", and any topic would do."""
    before, after = sentence.word(at - 1), sentence.word(at + length)
    if not after.isalpha() or lexicon.is_glue(after):
        return False
    is_gerund = sentence.word(at).endswith("ing")
    return (
        sentence.opens_sentence(at)
        or (before in lexicon.DETERMINERS)
        or (before in lexicon.PREPOSITIONS and not is_gerund)
    )

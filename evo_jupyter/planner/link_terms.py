"""Links phrases to the ontology's terms. The looser the match, the more it costs."""

from collections.abc import Iterator

from evo_jupyter.builder.naming import CODE_WORDS, without_id
from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.plan import Measure, Place
from evo_jupyter.planner.tables import Tables, ref_of, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.ontology.records import Mapping, Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.words import Words, name_words, singular, stem, words

EXACT, ALIAS, SHORTENED, LOOSE = 1.0, 1.1, 1.4, 1.9
_SYNONYM, _REPHRASED, _TYPO, _VERB = 0.9, 0.8, 1.2, 0.6
_LONGEST_NAME = 12
_VERSION_WORDS = frozenset({"clean", "cleaned", "final", "new", "old", "copy", "all", "log"})
_CLASSIFIERS = ("number", "title", "name", "year")
_EDGE_WORDS = ("of", "the", "an", "s")


def link_terms(sentence: Sentence, tables: Tables) -> Iterator[Item]:
    tokens, index = sentence.tokens, tables.ontology.index
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + _LONGEST_NAME, len(tokens)) + 1):
            if sentence.word(end - 1) in (",", "?", ";") or (
                tokens[start].kind == "mark" and tokens[start].word not in ("%", "#")
            ):
                break
            text = sentence.text(start, end)
            phrases = {normal(split(text)) for split in (name_words, words)} - {()}
            if tokens[start].word in _EDGE_WORDS or tokens[start].word == "a":
                phrases = {words(text)} if end - start == 1 else set()
            found = [
                hit for p in phrases for hit in _lookups(p, tables) if index.named_with(hit[0])
            ]
            if not found and end - start > 1:
                break
            is_cut = tokens[end - 1].word in _EDGE_WORDS or tokens[end - 1].kind == "mark"
            if not (
                is_cut and end - start > 1 and tokens[end - 1].word not in ("%", "€", "$", "#")
            ):
                items = [
                    i
                    for p, cost in found
                    for i in _items(Item("", start, end, cost), p, sentence, tables)
                ]
                yield from _without_outclassed_tables(items, text)
                if sentence.word(end).removesuffix("s") in _CLASSIFIERS:
                    yield from _with_classifier(items, singular(sentence.word(end)))
        yield from _sharing_a_head(sentence, start, tables)
        yield from _run_together(sentence, start, tables)


def _without_outclassed_tables(items: list[Item], text: str) -> Iterator[Item]:
    """Beside a table called `orders`, "orders" does not mean `raw_orders` or `order_notes`."""
    entities = [item for item in items if item.tag == "entity" and "role" not in item.marks]
    spelt = [e for e in entities if name_words(e.where.table) == name_words(text)]
    best = spelt or [entity for entity in entities if entity.cost <= EXACT] or entities
    return (item for item in items if item in best or item not in entities)


def _with_classifier(items: list[Item], word: str) -> Iterator[Item]:
    """ "phone number" for `phone`, "job title" for `job`."""
    for item in items:
        if item.tag == "field" and item.cost <= SHORTENED and item.ref.kind != "measure":
            if word != "year" or item.ref.numeric:
                yield item.but(
                    end=item.end + 1, cost=item.cost + 0.6, marks=item.marks - {"verbal"}
                )


def _lookups(phrase: Words, tables: Tables) -> Iterator[tuple[Words, float]]:
    """The phrase, and the phrase with one word swapped for a synonym or respelt."""
    yield phrase, 0
    if phrase in lexicon.REPHRASINGS:
        yield lexicon.REPHRASINGS[phrase], _REPHRASED
    index = tables.ontology.index
    for at, word in enumerate(phrase):
        swaps = {other: _SYNONYM for g in lexicon.SYNONYMS if word in g for other in g - {word}}
        if word.endswith("ed") and len(word) > 4:
            # "directed" points at `director`.
            roots = (word[:-2], word[:-1], stem(word))
            swaps |= {
                root + ending: _VERB for root in roots for ending in ("er", "or", "ee", "ment", "y")
            }
        elif (word,) not in lexicon.KEYWORDS and not index.named_with([word]):
            swaps |= {known: _TYPO for known in index.respell(word) if _is_slip(word, known)}
        for other, penalty in swaps.items():
            yield (*phrase[:at], other, *phrase[at + 1 :]), penalty


def _is_slip(typed: str, known: str) -> bool:
    """One letter changed often makes another real word: prize and price, county and country."""
    if sorted(typed) == sorted(known):
        return True
    same_ends = typed[:2] == known[:2] and typed[-1] == known[-1]
    return same_ends and (len(known) > 7 or set(typed) == set(known))


def _sharing_a_head(sentence: Sentence, start: int, tables: Tables) -> Iterator[Item]:
    """In "first and last name", "first" stands for the first name."""
    if sentence.word(start + 1) in ("and", ",") and sentence.word(start + 3).isalpha():
        phrase = normal((sentence.word(start), sentence.word(start + 3)))
        if len(phrase) == 2 and tables.ontology.index.named_with(
            words_of(sentence.text(start + 2, start + 4))
        ):
            yield from _items(Item("", start, start + 1, 0.2), phrase, sentence, tables)


def _run_together(sentence: Sentence, start: int, tables: Tables) -> Iterator[Item]:
    """ "super power" for `superpower`."""
    first, second = sentence.word(start), sentence.word(start + 1)
    if first.isalpha() and second.isalpha() and first.isascii():
        for end, rest in ((start + 2, ()), (start + 3, (sentence.word(start + 2),))):
            if all(word.isalpha() for word in rest):
                phrase = normal((first + second, *rest))
                found = _items(Item("", start, end, 0.1), phrase, sentence, tables)
                yield from (item for item in found if "verbal" not in item.marks)


def _items(span: Item, phrase: Words, sentence: Sentence, tables: Tables) -> Iterator[Item]:
    last = sentence.tokens[span.end - 1].word
    if singular(last) != last:
        span = span.marked("plural")
    if set(phrase) <= lexicon.UNSAID | {"title"}:
        span = span.marked("generic")
    is_verb = last.endswith(("ed", "ing")) or last == "born"
    is_keyword = span.end - span.start == 1 and (sentence.word(span.start),) in lexicon.KEYWORDS
    for key in sorted(tables.ontology.index.named_with(phrase)):
        term, mapping = tables.ontology.meaning(key)
        if mapping.table not in tables.box.by_name:
            continue
        for item, names, unsaid in _senses(span.but(term=key), term, mapping, tables):
            cost = _cost(phrase, names, unsaid)
            if span.cost == _REPHRASED and (term.kind == "entity" or (cost or LOOSE) >= LOOSE):
                continue
            verbal = (
                is_verb and len(phrase) == 1 and (cost is None or cost > ALIAS or span.cost > 0)
            )
            if cost is None and (is_verb or _follows_auxiliary(sentence, span.start)):
                stems = [tuple(map(stem, name)) for name in names]
                cost = _cost(tuple(map(stem, phrase)), stems, frozenset(map(stem, unsaid)))
                cost, verbal = cost and cost + _VERB, True
            if cost is None or (cost + span.cost > LOOSE + _VERB):
                continue
            if "pointer" in item.marks and not CODE_WORDS.intersection(phrase) and cost > ALIAS:
                continue
            if is_keyword and cost > ALIAS and last.endswith("est"):
                continue
            if is_keyword and not verbal:
                cost += 0.6 * (cost >= LOOSE) + 0.8 * (phrase == ("total",))
            cost -= 0.5 * (term.origin == "user") + 0.05 * (item.tag == "entity")
            yield (item.marked("verbal") if verbal else item).but(cost=item.cost + cost)


def _follows_auxiliary(sentence: Sentence, at: int) -> bool:
    """After "did", a verb has no ending to know it by: "did Marvel publish"."""
    return any(sentence.word(before) in ("do", "does", "did") for before in range(at))


def _senses(
    span: Item, term: Term, mapping: Mapping, tables: Tables
) -> Iterator[tuple[Item, list[Words], frozenset[str]]]:
    """What the term can be in a question, by which names, and which words of them may go unsaid."""
    names, place = list(forms(term)), Place(mapping.table)
    if term.kind == "entity":
        versions = frozenset(word for name in names for word in name if _marks_a_version(word))
        yield span.but(tag="entity", place=place), names, versions
        return
    ref = ref_of(term, mapping)
    own = frozenset(word for name in forms(tables.entity(place.table)) for word in name)
    if term.kind == "metric":
        yield span.but(tag="measure", value=Measure("metric", place, ref)), names, frozenset()
    elif term.kind == "filter":
        yield span.but(tag="condition", condition=predicates.holds(ref)), names, frozenset()
    else:
        joins = tables.joins(place.table) if term.kind != "measure" else []
        pointers = [j for j in joins if (j.table, j.columns) == (place.table, (ref.column,))]
        is_opaque = bool(pointers) and (ref.numeric or bool(CODE_WORDS.intersection(names[0])))
        unsaid = (lexicon.UNSAID - CODE_WORDS if is_opaque else lexicon.UNSAID) | own
        is_named_like_target = is_opaque and not CODE_WORDS.intersection(names[0])
        field = span.but(tag="field", value=ref, cost=span.cost + is_named_like_target)
        yield field.marked(*["pointer"] * (is_opaque and not is_named_like_target)), names, unsaid
        for join in pointers:
            # `eye_colour_id` names the colour that it points at: the eye colour.
            roles = [without_id(names[0])]
            target = frozenset(w for name in forms(tables.entity(join.to_table)) for w in name)
            is_plain = set(roles[0]) <= target | own or words_of(join.to_columns[0]) == words_of(
                join.columns[0]
            )
            if not is_plain or join.table == join.to_table:
                role = span.but(tag="entity", place=Place(join.to_table, join))
                yield role.marked("role"), roles, target | {"to", "by"}
            elif roles[0] and is_opaque and not set(roles[0]) <= own:
                yield span.but(tag="entity", place=Place(join.to_table)), roles, frozenset()


def _marks_a_version(word: str) -> bool:
    return any(character.isdigit() for character in word) or word in _VERSION_WORDS


def _cost(phrase: Words, names: list[Words], unsaid: frozenset[str]) -> float | None:
    said, best = set(phrase), None
    for at, name in enumerate(names):
        if not said <= set(name) or len(phrase) > len(name):
            continue
        left_out = set(name) - said
        if not left_out:
            cost = (ALIAS if at else EXACT) + (0.2 if phrase != name else 0)
        elif left_out <= unsaid and (
            said - unsaid or name[-1] in said or not left_out & lexicon.UNSAID
        ):
            cost = SHORTENED
        elif _head(name, unsaid) in said or name[-1] in said:
            # "price" may be the unit price, but "sales" is not the sales tax.
            cost = LOOSE
        else:
            continue
        best = min(cost, best or cost)
    return best


def _head(name: Words, unsaid: frozenset[str]) -> str:
    return next((word for word in reversed(name) if word not in unsaid), name[-1])

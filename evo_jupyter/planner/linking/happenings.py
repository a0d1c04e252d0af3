"""Links words for what became of a row: "cancellations", "return rate", "unpaid", "new"."""

from collections.abc import Iterator
from dataclasses import replace

from evo_jupyter.planner import lexicon, predicates
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Measure, Place, Ref, Test
from evo_jupyter.planner.tables import Tables, ref_of, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.signals.vocabulary import PLAIN_TIMES
from kernel_tools.sources.values import values_of
from kernel_tools.words import singular

_COST = 1.7
_MAX_STATES = 20


def link_happenings(sentence: Sentence, at: int, tables: Tables) -> Iterator[Item]:
    word, span = sentence.word(at), Item("condition", at, at + 1, _COST)
    is_rate = singular(sentence.word(at + 1)) == "rate"
    # "Refunds by month" may well ask for money.
    is_counted = singular(word) not in lexicon.MONEY_TABLES or (
        sentence.word(at - 1) in lexicon.BEFORE_A_COUNT and sentence.word(at - 2) != "amount"
    )
    for place in tables.places:
        if word == "new":
            for time in filter(_is_a_start, tables.dates(place)):
                new = _item(span, predicates.took_place(time), tables)
                yield new.marked(Mark.EVENT | Mark.UNDATED)
        elif is_rate:
            own = _tests_of(word, place, tables, of_some_rows=True)
            for test in own or _recorded_elsewhere(word, place, tables):
                share = Measure("share", place, where=test)
                yield _item(span, test, tables).but(end=at + 2, condition=None).as_measure(share)
        elif word.startswith("un") and word.endswith(("ed", "paid", "sent")):
            for test in _tests_of(word[2:], place, tables, of_some_rows=True):
                date = _time_in(test)
                undone = predicates.is_missing(date) if date else replace(test, negated=True)
                yield _item(span, undone, tables)
        elif singular(word) != word and is_counted:
            for test in _tests_of(word, place, tables):
                rows = _item(span, test, tables).marked(Mark.PLURAL)
                yield rows.marked(Mark.EVENT, _time_in(test))


def link_rate(sentence: Sentence, state: Item) -> Iterator[Item]:
    """The "no-show rate" is the share of rows with that status."""
    test = state.test if singular(sentence.word(state.end)) == "rate" else None
    ref = test.subject if test and test.equals and not state.has(Mark.WEAK) else None
    if isinstance(ref, Ref) and lexicon.OUTCOMES.intersection(words_of(ref.name)):
        rate = state.but(end=state.end + 1, cost=_COST, condition=None, marks=Mark.NONE)
        yield rate.as_measure(Measure("share", ref.place, where=test))


def _recorded_elsewhere(word: str, place: Place, tables: Tables) -> Iterator[Test]:
    """An order was returned if a row of `returns` points at it."""
    for other in tables.pointing_at(place) if word in lexicon.MISHAPS else ():
        is_named = words_of(tables.entity(other.table).name)[-1] == word
        if is_named and (link := tables.link_between(other, place)):
            yield predicates.referred_to(link[1], link[0])


def _tests_of(word: str, place: Place, tables: Tables, of_some_rows: bool = False) -> list[Test]:
    """A date that only some rows have is best, since it also tells when. Then a flag or a state."""
    act, own = lexicon.act_of(word), PLAIN_TIMES | tables.words_for(place.table)

    def names_it(name: str) -> bool:
        said = [each for each in words_of(name) if each not in own and each not in ("is", "flag")]
        return list(map(lexicon.act_of, said)) == [act]

    times = [ref for ref in tables.dates(place) if names_it(ref.name) and tables.has_happened(ref)]
    flags = [ref for ref in tables.fields(place) if names_it(ref.name) and tables.is_flag(ref)]
    return (
        [predicates.took_place(ref) for ref in times if tables.may_be_missing(ref)]
        or [_holds(ref, tables) for ref in flags]
        or [test for ref in tables.fields(place) for test in _states(ref, act, tables)]
        or [predicates.took_place(ref) for ref in times if not of_some_rows]
    )


def _holds(flag: Ref, tables: Tables) -> Test:
    return predicates.holds(ref_of(*tables.ontology.meaning(f"{tables.term_of(flag)}/flag")))


def _states(ref: Ref, act: str, tables: Tables) -> Iterator[Test]:
    profile = tables.profile(ref)
    if ref.column and profile and profile.distinct <= _MAX_STATES:
        held = sorted(values_of(tables.box.by_name[ref.place.table]).of_column(ref.column))
        said = {value: value.strip().lower() for value in held}
        done = [v for v in held if said[v].endswith("ed") and lexicon.act_of(said[v]) == act]
        yield from [predicates.equals(ref, done)] if done else ()


def _is_a_start(time: Ref) -> bool:
    return not lexicon.STARTS.isdisjoint(words_of(time.name))


def _time_in(test: Test) -> Ref | None:
    return test.subject if isinstance(test.subject, Ref) and test.subject.kind == "time" else None


def _item(span: Item, test: Test, tables: Tables) -> Item:
    assert isinstance(test.subject, Ref)
    return span.but(condition=test, term=tables.term_of(test.subject))

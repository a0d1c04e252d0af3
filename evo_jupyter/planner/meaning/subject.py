"""What a ranking picks, and by which value."""

from collections.abc import Sequence

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.grammar.measures import totals_of
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.joins import is_single
from evo_jupyter.planner.plan import Measure, NoPlanError, Ref
from evo_jupyter.planner.tables import Tables, is_additive


def stands_for_a_row(noun: Item) -> bool:
    return noun.tag == "entity" or noun.has(Mark.OWNED)


def subject_of(item: Item, clauses: Clauses, tables: Tables) -> Item:
    """The noun that a ranking, or a test of a total, is about."""
    value = item.test.subject if item.test else item.value
    nouns = [
        n for n in (*clauses.shown, *clauses.mentions) if not n.has(Mark.VERBAL | Mark.QUALIFIER)
    ]
    nouns = [noun for noun in nouns if not noun.has(Mark.NAMED)] or nouns
    if isinstance(value, Measure):
        nouns = [noun for noun in nouns if noun.place != value.place] or nouns
    described = [n for n in nouns if n.start == item.end and not n.lead and n.tag == "entity"]
    before = sorted((noun for noun in nouns if noun.start < item.start), key=lambda n: n.start)
    rows = list(filter(stands_for_a_row, before))
    if isinstance(value, Ref):
        # "The trip of a driver that is longest" ranks trips, since drivers have no length.
        rows = [noun for noun in rows if is_single(noun.where, value.place, tables)] or rows
    for noun in (*described, *rows[-1:], *before, *clauses.shown):
        return noun
    raise NoPlanError("the question does not say what is to be picked.")


def ranked_values(rank: Item, subject: Item, tables: Tables) -> Sequence[Ref | Measure]:
    """A field with many values for one subject must be summed up, perhaps in several ways."""
    has_one = is_single(subject.where, rank.where, tables)
    if isinstance(rank.value, Measure):
        if subject.tag == "entity" and rank.value.function == "count" and has_one:
            raise NoPlanError(f"each {tables.noun(subject.where)} has only one of those.")
        return [rank.value]
    ref = rank.ref
    if has_one and (
        stands_for_a_row(subject) or subject.value == ref or tables.is_unique(subject.ref)
    ):
        return [ref]
    if rank.has(Mark.IMPLIED) and subject.tag == "entity" and subject.start == rank.end:
        raise NoPlanError(f"{tables.noun(subject.where, many=True)} have no {ref.name}.")
    if rank.has(Mark.SUMMED):
        return totals_of(rank, tables)
    if is_additive(ref) and not rank.has(Mark.IMPLIED):
        return [Measure("sum", ref.place, ref)]
    if subject.tag == "field" and subject.where == ref.place and tables.is_identifying(subject.ref):
        return [ref]
    others = [] if ref.kind == "time" else ["avg"] if is_additive(ref) is False else ["avg", "sum"]
    return [Measure(function, ref.place, ref) for function in (rank.meaning or "max", *others)]

"""A question that is one query: plans it, runs it, and says how it was read."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from evo_jupyter.answer import Answer
from evo_jupyter.planner import refusal
from evo_jupyter.planner.choice import Candidate, likeliest_plans
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.linking.candidates import link
from evo_jupyter.planner.linking.lattice import unplaced
from evo_jupyter.planner.plan import TWO_TABLES, NoPlanError, Plan, Ref, tests_in
from evo_jupyter.planner.settled import as_settled
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from evo_jupyter.planner.wording import Wording
from evo_jupyter.sentences import describe_result
from kernel_tools.ontology.records import Amendment, Term
from kernel_tools.signals.missing import missing_fact
from kernel_tools.sql.checks import faults
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.sql.rules import with_required_filters
from kernel_tools.tools.resolve import describe
from kernel_tools.tools.results import Resolution
from kernel_tools.tools.toolbox import Result, Toolbox


@dataclass(frozen=True)
class Planned:
    """A question with its equally fair readings, the likeliest first."""

    sentence: Sentence
    candidates: list[Candidate]
    tables: Tables

    def run(self) -> Answer:
        return _run(self.sentence, self.candidates, self.tables)

    def changed(self, change: Callable[[Plan], Plan]) -> "Planned":
        plans = [change(each.plan) for each in self.candidates]
        candidates = [
            replace(each, plan=plan, statement=Statement(plan, self.tables))
            for each, plan in zip(self.candidates, plans, strict=True)
        ]
        return replace(self, candidates=as_settled(candidates, self.tables))


def answer_query(sentence: Sentence, tables: Tables) -> Answer:
    planned = _plan(sentence, tables)
    return planned if isinstance(planned, Answer) else planned.run()


def plan_query(sentence: Sentence, tables: Tables) -> Planned | Answer:
    """For a caller that changes the plan, so in one part and over definite periods.

    The Answer is a refusal.
    """
    planned = _plan(sentence, tables)
    if isinstance(planned, Answer):
        return planned
    if any(each.plan.beside for each in planned.candidates):
        return refusal.unknown(sentence.question, TWO_TABLES, [refusal.NAME_A_MODEL])
    definite = [each for each in planned.candidates if not _is_of_any_year(each.plan)]
    return replace(planned, candidates=definite or planned.candidates)


def _is_of_any_year(plan: Plan) -> bool:
    return any(test.period and test.period.any_year for test in tests_in(*plan.conditions))


def _plan(sentence: Sentence, tables: Tables) -> Planned | Answer:
    box = tables.box
    with box.step("plan", sentence.question) as step:
        items = link(sentence, tables)
        # The missing word may be a value in a table that no word of the question names.
        if unplaced(items, len(sentence.tokens)) and box.build(None):
            tables = Tables(box, tables.choices)
            items = link(sentence, tables)
        try:
            candidates = as_settled(likeliest_plans(sentence, items, tables), tables)
        except NoPlanError as error:
            answer = _refuse(sentence, items, error, tables)
            step.output = str(error) or f"not placed: {', '.join(answer.unplaced)}"
            return answer
        step.output = "; or ".join(Wording(each.plan, tables).reading() for each in candidates)
    return Planned(sentence, candidates, tables)


def _refuse(sentence: Sentence, items: list[Item], error: NoPlanError, tables: Tables) -> Answer:
    question = sentence.question
    gaps = unplaced(items, len(sentence.tokens))
    if error.options:
        step = "Choose a reading, or reword the question."
        answer = refusal.ambiguous(question, str(error), error.options, step)
    elif gaps:
        phrases = [sentence.text(gap.start, gap.stop) for gap in gaps]
        answer = refusal.not_understood(question, phrases, items, tables)
    else:
        steps = ["Reword it, or ask it in parts.", refusal.NAME_A_MODEL]
        answer = refusal.unknown(question, str(error), steps)
    sure = {(item.start, item.end): item for item in reversed(items) if item.cost < 1.3}
    answer.resolved = _resolved(sentence, [sure[span] for span in sorted(sure)], tables)
    answer.resolved += (Resolution(mention=phrase) for phrase in answer.unplaced)
    return answer


def _run(sentence: Sentence, candidates: list[Candidate], tables: Tables) -> Answer:
    """Readings that give the same result need no choosing, unless they are of unrelated tables."""
    best, *rivals = candidates
    box, root = tables.box, best.plan.root.table
    others = {rival.plan.root.table for rival in rivals} - {root}
    if any(not box.ontology.join_paths(root, other) for other in others):
        reason = f"The question fits {', '.join([root, *sorted(others)])} equally well."
        step = (
            f"Name the one you mean in the question, or ask with `%%evo --on {shlex.quote(root)}`."
        )
        return _ambiguous(sentence, reason, step, candidates, tables)
    result, rules = _result_of(best, box)
    for rival in rivals:
        if not _same(result.frame, _result_of(rival, box)[0].frame):
            reason = "The question can be read in more than one way, with different results."
            step = "Ask again with the words of the reading that you mean."
            return _ambiguous(sentence, reason, step, candidates, tables)
    if found := faults(box, result, sentence.question):
        reason = " ".join(fault.message for fault in found)
        unplaced = [fault.unplaced for fault in found if fault.unplaced]
        return refusal.unknown(sentence.question, reason, [refusal.NAME_A_MODEL], unplaced)
    # Nobody can tell from an empty result that a guess in the reading was wrong.
    is_unsure = result.frame.empty and best.has_guesses and not tables.choices
    if is_unsure and not missing_fact(box, result, sentence.question):
        reason = "This reading took some guesses and finds nothing, so it needs your confirmation."
        return _ambiguous(sentence, reason, "Confirm it, or reword it.", [best], tables)
    answer = _answer(sentence, best, result, tables)
    answer.notes += rules
    return answer


def _result_of(candidate: Candidate, box: Toolbox) -> tuple[Result, list[str]]:
    sql, rules = with_required_filters(candidate.statement.sql, box)
    return box.execute_sql(sql, ONTOLOGY_DIALECT), rules


def _ambiguous(
    sentence: Sentence, reason: str, step: str, candidates: list[Candidate], tables: Tables
) -> Answer:
    options = dict.fromkeys(Wording(candidate.plan, tables).reading() for candidate in candidates)
    return refusal.ambiguous(sentence.question, reason, list(options), step)


def _answer(sentence: Sentence, chosen: Candidate, result: Result, tables: Tables) -> Answer:
    plan, ranking = chosen.plan, chosen.plan.ranking
    subject = Wording(plan, tables, _learnt_names(sentence, chosen.items, tables)).subject()
    notes = list(chosen.statement.notes)
    if ranking and not (ranking.within or ranking.is_percent) and len(result.frame) > ranking.count:
        notes.append(f"{len(result.frame):,} rows are shown, because of a tie at the cut.")
    return Answer(
        question=sentence.question,
        status="answered",
        text=describe_result(subject, result.frame),
        reading=Wording(plan, tables).reading(),
        df=result.frame,
        sql=result.query.sql,
        notes=notes,
        resolved=_resolved(sentence, chosen.items, tables),
        path=chosen.statement.path,
    )


def _learnt_names(sentence: Sentence, items: Sequence[Item], tables: Tables) -> dict[Ref, str]:
    """An alias is learnt where the stored name means nothing to the reader."""
    said = {(i.term, words_of(sentence.text(i.start, i.end))): i.value for i in items if i.term}
    return {
        ref: alias
        for amendment in tables.ontology.authored(Amendment)
        for alias in amendment.aliases
        if isinstance(ref := said.get((amendment.term, words_of(alias))), Ref)
    }


def _resolved(sentence: Sentence, items: Sequence[Item], tables: Tables) -> list[Resolution]:
    resolved = []
    for item in items:
        if term := tables.ontology.get(item.term or "", Term):
            values = [str(value) for value in item.test.equals] if item.test else []
            mention = sentence.text(item.start, item.end)
            resolved.append(describe(tables.ontology, mention, term, values))
    return resolved


def _same(a: pd.DataFrame, b: pd.DataFrame) -> bool:
    def rows(frame: pd.DataFrame) -> list[list[str]]:
        return sorted(sorted(map(cell, row)) for row in frame.itertuples(index=False))

    def cell(value: object) -> str:
        return f"{value:.12g}" if isinstance(value, float) else str(value)

    return a.shape == b.shape and rows(a) == rows(b)

"""Finds the edits under which the built-in planner would give a taught question's answer."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.edits.content import AddJoin, RequireFilter
from evo_jupyter.evolution.edits.edit import Edit
from evo_jupyter.evolution.idioms import reworded, roots
from evo_jupyter.evolution.induction.alignment import Alignment, alignments
from evo_jupyter.evolution.induction.meanings import Meaning, meanings, needs
from evo_jupyter.evolution.induction.phrases import stretches
from evo_jupyter.evolution.induction.reading import TaughtQuery
from evo_jupyter.evolution.induction.shapes import query_tool
from evo_jupyter.evolution.proposal import Attribution, Failure, Proposal, Signature, Support
from evo_jupyter.evolution.runs import Runner
from kernel_tools.errors import EvoError
from kernel_tools.ontology.overlays import Patch
from kernel_tools.words import plural, singular, words

_MAX_TRIED = 12
_MAX_GUESSES = 2

Found = list[tuple[Edit, Support]]


class Inducer:
    """A proposal comes from one taught question alone, so that every other can judge it."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self._box = runner, runner.box
        self._found: dict[str, Found] = {}
        self._patches: dict[str, Patch | None] = {}

    def __call__(
        self, signature: Signature, failure: Failure, blamed: Attribution
    ) -> Iterator[Proposal]:
        case = failure.case
        if not (case and case.query):
            return
        self._runner.wear()
        taught = TaughtQuery(case, failure.run.unplaced, self._box)
        if blamed.layer == "tool":
            found: Found = [(edit, Support.PLAIN)] if (edit := query_tool(taught)) else []
        else:
            state = self._runner.state_of(case)
            if state not in self._found:
                self._found[state] = self._search(case, taught, failure.run.unplaced)
            found = self._found[state]
        for each, support in found:
            patch = self._patch(each)
            if patch and patch.layer == blamed.layer:
                # A question's other unknown words are learnt along with this signature's.
                own = [
                    p.lower() for p in failure.run.unplaced if {*roots(p)} & {*roots(patch.name)}
                ]
                about = replace(signature, subject=own[0]) if own else signature
                yield Proposal(patch, (case.question,), str(about), blamed.reason, support)

    def _search(self, case: Case, taught: TaughtQuery, unplaced: Sequence[str]) -> Found:
        joins = list(self._joins(taught))
        every = meanings(taught)
        stand_ins = {m: self._patch(m.edit(m.text)) for m in every if m.is_definition}
        usable = [meaning for meaning in every if stand_ins.get(meaning, True)]
        likely = alignments(stretches(taught, unplaced), usable, needs(taught))[:_MAX_TRIED]
        rules = [
            RequireFilter(table=each.tables[0], sql=each.sql)
            for each in taught.unsaid_conditions
            if len(each.tables) == 1 and not unplaced
        ]
        on_trial = list(filter(None, [*map(self._patch, joins), *stand_ins.values()]))
        structure: Found = [(edit, Support.PLAIN) for edit in (*joins, *rules)]
        for alignment in likely:
            wording = _worded(case.question, alignment)
            if self._runner.run(case, on_trial, wording=wording).outcome.passes:
                is_plain = len(alignment.pairs) == 1 and not alignment.pairs[0][1].is_idiom
                support = Support.PLAIN if is_plain else Support.FITTED
                return structure + [(m.edit(_lower(p)), support) for p, m in alignment.pairs]
        # The planner may be unable to read this question in any words, and yet it shows a meaning.
        guesses = {pair: None for each in likely[:_MAX_GUESSES] for pair in each.pairs}
        edits = (meaning.edit(_lower(p)) for p, meaning in guesses if not meaning.is_idiom)
        return structure + [(edit, Support.GUESSED) for edit in edits]

    def _joins(self, taught: TaughtQuery) -> Iterator[Edit]:
        for ends in taught.new_joins:
            ways = (
                AddJoin(
                    table=a.table.name,
                    columns=[a.column],
                    to_table=b.table.name,
                    to_columns=[b.column],
                )
                for a, b in (ends, ends[::-1])
            )
            yield from [way for way in ways if self._patch(way)][:1]

    def _patch(self, edit: Edit) -> Patch | None:
        key = f"{edit!r} {self._box.ontology.version}"
        if key not in self._patches:
            self._patches[key] = None
            self._runner.wear()
            with suppress(EvoError):
                self._patches[key] = edit.patch(self._box)
        return self._patches[key]


def _worded(question: str, alignment: Alignment) -> str:
    return reworded(question, {p: _inflected(p, meaning) for p, meaning in alignment.pairs})[0]


def _inflected(phrase: str, meaning: Meaning) -> str:
    last = words(phrase)[-1:] or ("",)
    is_plural = singular(last[0]) != last[0] and not meaning.is_idiom
    return plural(meaning.text) if is_plural else meaning.text


def _lower(phrase: str) -> str:
    return phrase if phrase.isupper() else phrase.lower()

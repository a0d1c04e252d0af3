"""One exploration's work: screening subjects, and looking up the best leads, within a budget."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from time import perf_counter

import numpy as np
import pandas as pd

from evo_jupyter.answer import Answer
from evo_jupyter.answering import checked_answer
from evo_jupyter.exploration.goal import Goal
from evo_jupyter.exploration.lead import Lead
from evo_jupyter.exploration.patterns import PATTERNS, WITHIN_A_GROUP
from evo_jupyter.exploration.ranking import beyond_chance, in_order
from evo_jupyter.exploration.results import Finding
from evo_jupyter.exploration.sample import FEWEST_ROWS, Sample, sample_of
from evo_jupyter.exploration.subject import Subject
from kernel_tools.errors import EvoError
from kernel_tools.sql.checks import faults
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.exposure import Exposure
from kernel_tools.tools.hops import hops_of
from kernel_tools.tools.toolbox import Toolbox

MAX_FINDINGS = 30
_MAX_DRILLED = 3
# The rest of the time is kept for the findings' own queries.
_FOR_SCREENING = 0.7


@dataclass(frozen=True)
class Budget:
    findings: int
    seconds: float

    def __post_init__(self) -> None:
        if not 0 < self.findings <= MAX_FINDINGS:
            raise EvoError(f"Ask for 1 to {MAX_FINDINGS} findings.")
        if not self.seconds > 0:
            raise EvoError("The seconds must be above zero.")


@dataclass
class _Batch:
    leads: list[Lead] = field(default_factory=list)
    tests: Counter[str] = field(default_factory=Counter)


class Search:
    def __init__(self, box: Toolbox, goal: Goal, budget: Budget) -> None:
        self.box, self.goal, self._budget = box, goal, budget
        self.samples: list[Sample] = []
        self.private: set[int] = set()
        """The ids of the findings whose queries read a private column."""
        self.was_cut_short = False
        self._batches = [_Batch()]
        self._found: dict[Lead, Finding | None] = {}
        self._started = perf_counter()

    @property
    def tests(self) -> int:
        return sum(batch.tests.total() for batch in self._batches)

    @property
    def leads(self) -> list[Lead]:
        return [lead for batch in self._batches for lead in beyond_chance(batch.leads, batch.tests)]

    def start_batch(self) -> None:
        """Later tests are weighed among themselves, and cost no earlier finding its place."""
        self._batches.append(_Batch())

    def has_time(self, share: float = _FOR_SCREENING) -> bool:
        has_time = perf_counter() - self._started < share * self._budget.seconds
        self.was_cut_short |= not has_time
        return has_time

    def wait(self, seconds: float) -> None:
        """A model's time has limits of its own."""
        self._started += seconds

    def screen(self, subject: Subject, only_new: bool = False) -> None:
        """With `only_new`, a lead must involve a facet that a model proposed."""
        self.box.progress(f"Exploring {subject.table.name}")
        sample = sample_of(subject, self._run)
        self.samples.append(sample)
        batch = self._batches[-1]
        patterns = WITHIN_A_GROUP if subject.is_drilled else PATTERNS
        for pattern in patterns if sample.size >= FEWEST_ROWS else ():
            batch.leads += (
                lead
                for lead in pattern(sample)
                if not only_new or any(f.is_proposed for f in lead.facets)
            )
            if not self.has_time():
                break
        batch.tests += sample.tests

    def drill(self) -> None:
        """Look inside the groups that stand out most: a pattern may hold in only one of them."""
        groups: dict[tuple[object, str], Subject] = {}
        screened = {(sample.subject.table, sample.subject.subset) for sample in self.samples}
        for lead in islice(in_order(self.leads, self.goal), self._budget.findings):
            if (group := lead.group()) and (group.table, group.subset) not in screened:
                groups[group.table, group.subset] = group
        self.start_batch()
        for group in list(groups.values())[:_MAX_DRILLED]:
            if self.has_time():
                self.screen(group)

    def findings(self) -> list[Finding]:
        found = self._borne_out()
        return [finding for _, finding in zip(range(self._budget.findings), found, strict=False)]

    def _borne_out(self) -> Iterator[Finding]:
        for at, lead in enumerate(in_order(self.leads, self.goal)):
            if lead not in self._found:
                if at >= 2 * self._budget.findings or (at and not self.has_time(1)):
                    return
                self._found[lead] = self._look_up(lead)
            if finding := self._found[lead]:
                yield finding

    def _run(self, sql: str) -> pd.DataFrame:
        frame = self.box.execute_sql(sql, ONTOLOGY_DIALECT).frame
        self.box.results.clear()
        return frame

    def _look_up(self, lead: Lead) -> Finding | None:
        started, box = perf_counter(), replace(self.box, trace=[], results=[])
        finding = checked_answer(self.goal.text, box, partial(self._answer, lead), trial=True)
        self.box.trace += box.trace
        finding.trace, finding.usage.seconds = box.trace, perf_counter() - started
        finding.version, finding.chart_request = box.ontology.version, lead.chart
        return finding if isinstance(finding, Finding) and finding.status == "answered" else None

    def _answer(self, lead: Lead, box: Toolbox) -> Answer:
        result = box.execute_sql(lead.sql(), ONTOLOGY_DIALECT)
        numbers = result.frame.select_dtypes("float64")
        is_sound = len(numbers) and not np.isinf(numbers).any(axis=None)
        told = is_sound and not faults(box, result, "") and lead.tell(result.frame)
        if not told:
            return Answer(question=lead.title, status="ambiguous", text="")
        subject = lead.subject
        among = f"among {subject.noun} with {subject.subset}, " if subject.subset else ""
        sentence = f"{among}{told}."
        finding = Finding(
            kind=lead.kind,
            question=lead.title,
            status="answered",
            text=sentence[0].upper() + sentence[1:],
            df=result.frame,
            sql=result.query.sql,
            notes=list(lead.notes),
            path=hops_of(box, result.query),
        )
        if Exposure(box.ontology, result.query).reads_private:
            self.private.add(id(finding))
        return finding

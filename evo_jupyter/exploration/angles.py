"""What a model adds: new measures, groupings and subsets. Code tests them as it tests its own.

So a model can say where to look, and never what is found.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from time import perf_counter
from typing import Literal

from pydantic import BaseModel, ValidationError

from evo_jupyter.agent.conversation import Conversation, UnfinishedError
from evo_jupyter.agent.settings import ModelSettings
from evo_jupyter.answer import Replayed
from evo_jupyter.exploration.results import Exploration, Finding
from evo_jupyter.exploration.search import Search
from evo_jupyter.exploration.subject import Facet, Subject, columns_in, qualified
from evo_jupyter.whole_file import write_whole
from kernel_tools.errors import QueryError, QueryTimeoutError
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import prepare
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.briefing import briefing
from kernel_tools.tools.declarations import Sql
from kernel_tools.tools.mentions import find_mentions
from kernel_tools.tools.preview import without_values
from kernel_tools.tools.tool import Text, Tool

_INSTRUCTIONS = """\
An analyst explores data with a goal. Code has tested every stored column, and the time between \
each two dates, for trends, spikes, outliers, imbalances and differences between groups.
Propose angles that it could not think of, and that serve the goal or would explain a finding: \
a measure such as a ratio, a dimension such as bands, the weekday or a keyword in free text, or a \
subset of rows to test on its own. Code tests them. State no findings yourself.
Use only the columns and labels shown, in the dialect of their table. Reply with one look_at, \
with an empty list if nothing is worth adding."""
_ONCE_MORE = "Reply with one last look_at: corrected or further angles, or an empty list."
_ROUNDS = 2
_MAX_NAME_CHARACTERS = 50
_MAX_FINDINGS_CHARACTERS = 3000


class Angle(BaseModel):
    role: Literal["measure", "dimension", "subset"]
    name: str
    sql: Sql
    table: Text = ""


class LookAt(Tool):
    tool_name = "look_at"
    angles: list[Angle]


class Deepening:
    def __init__(self, search: Search, subjects: Sequence[Subject], into: Exploration) -> None:
        self._search, self._box, self._into = search, search.box, into
        self._subjects = {subject.table.name: subject for subject in subjects}
        self._kept: list[Angle] = []

    def with_model(self, settings: ModelSettings, fresh: bool) -> None:
        """The angles are kept, so that running the notebook again calls no model."""
        path = self._file(settings)
        self._search.start_batch()
        with suppress(OSError, ValidationError):
            saved = None if fresh else LookAt.model_validate_json(path.read_bytes())
            if saved and not self._try(saved.angles, _ROUNDS):
                self._into.replayed = Replayed(model=settings.name)
        if not self._into.replayed:
            try:
                self._ask(settings)
            except UnfinishedError as error:
                self._into.notes.append(f"The model added nothing more. {error}")
                return
            with suppress(OSError):
                path.parent.mkdir(exist_ok=True)
                write_whole(path, LookAt(angles=self._kept).model_dump_json())
        if names := ", ".join(angle.name for angle in self._kept):
            earlier = " earlier" if self._into.replayed else ""
            self._into.notes.append(f"Also tested, as {settings.name} proposed{earlier}: {names}.")

    def _ask(self, settings: ModelSettings) -> None:
        box, goal, shown = self._box, self._search.goal.text, self._search.findings()
        about = f"{goal} ({', '.join(self._subjects)})"
        task = (
            f"{briefing(box, about, find_mentions(box, about))}\n\n"
            f"Goal: {about}\nFound so far:\n{self._listing(shown)}"
        )
        started = perf_counter()
        conversation = Conversation(box, settings, _INSTRUCTIONS, task, [LookAt])
        self._into.usage = conversation.usage
        for _ in range(_ROUNDS):
            first, *extra = conversation.next_calls()
            self._search.wait(perf_counter() - started)
            call = first.checked([LookAt])
            problems = self._try(call.angles) if isinstance(call, LookAt) else [str(call)]
            known, shown = {*map(id, shown)}, self._search.findings()
            new = [finding for finding in shown if id(finding) not in known]
            if not (problems or new) or not self._search.has_time():
                return
            conversation.tell(
                "\n".join([*problems, "Newly found:", self._listing(new), _ONCE_MORE])
            )
            for _ in extra:
                conversation.tell("Not run: make one call a turn.")
            started = perf_counter()

    def _try(self, angles: Sequence[Angle], rounds: int = 1) -> list[str]:
        """What is wrong with those that cannot be tested."""
        problems = []
        for angle in angles[: self._box.ontology.tool(LookAt.tool_name).limits["angles"] * rounds]:
            angle.name = clipped(angle.name, _MAX_NAME_CHARACTERS)
            try:
                if angle not in self._kept and self._search.has_time():
                    self._screen(angle)
                    self._kept.append(angle)
            except QueryTimeoutError:
                raise
            except QueryError as error:
                problems.append(f"{angle.name}: {without_values(error)}")
                if self._box.trace and self._box.trace[-1].failed:
                    self._box.trace[-1].output = without_values(error)
        return problems

    def _screen(self, angle: Angle) -> None:
        subject = self._subjects.get(angle.table or next(iter(self._subjects)))
        if subject is None:
            raise QueryError(f"The tables explored are {', '.join(self._subjects)}.")
        table = subject.table
        tree = prepare(f"SELECT ({angle.sql}\n) FROM {quoted(table.name)}", [table]).tree
        expression = tree.selects[0].unnest()
        sql = qualified(expression, table)
        if sql is None:
            raise QueryError("Give one expression over one row's columns, with no aggregate.")
        if angle.role == "subset":
            self._search.screen(subject.narrowed(sql, angle.name))
            return
        facet = Facet(angle.name, angle.role, sql, columns_in(expression, table), is_proposed=True)
        subject = replace(subject, facets=(*subject.facets, facet))
        self._search.screen(subject, only_new=True)

    def _listing(self, findings: Sequence[Finding]) -> str:
        lines = (
            f"- {each.question} (its values are private)"
            if id(each) in self._search.private
            else f"- {clipped(each.text, 400)}"
            for each in findings
        )
        return fitting(list(lines), _MAX_FINDINGS_CHARACTERS) or "nothing"

    def _file(self, settings: ModelSettings) -> Path:
        tables = [(name, each.table.columns) for name, each in self._subjects.items()]
        key = repr((self._search.goal.text.casefold().split(), settings.name, tables))
        # Named after the journal, the folder is ignored by git along with it.
        folder = Path(f"{self._box.ontology.journal.path}-angles")
        return folder / f"{sha256(key.encode(errors='replace')).hexdigest()[:16]}.json"

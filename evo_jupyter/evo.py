"""The one object behind the magics and the command line."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from threading import RLock
from time import perf_counter
from typing import TYPE_CHECKING, Any

import pandas as pd

from evo_jupyter.agent.settings import BUILTIN, ModelSettings
from evo_jupyter.answer import Answer
from evo_jupyter.answering import answer_question
from evo_jupyter.builder.build import Builder, BuildReport
from evo_jupyter.dialogue.history import CellRun, Dialogue
from evo_jupyter.evolution.drifted import explain_refusal
from evo_jupyter.evolution.failed_runs import failed_run
from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.evolution.key.file import FILE_NAME, KeyFile, read_key
from evo_jupyter.evolution.material import invitation, invite_after_refusal
from evo_jupyter.evolution.methods import Evolving
from evo_jupyter.evolution.teaching import KeyChange, Teacher
from evo_jupyter.inputs import as_date, as_question, as_words, seconds_in, unbroken, variable_name
from evo_jupyter.sharing.methods import Sharing
from evo_jupyter.status import Status
from evo_jupyter.trajectory import Trajectory
from kernel_tools.errors import EvoError, SourceError
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.overlays import Overlay
from kernel_tools.ontology.patches import Diff, Version
from kernel_tools.ontology.records import Term
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sources.catalog import Catalog, Connected
from kernel_tools.sources.reading import Conventions
from kernel_tools.tools.browse import browse
from kernel_tools.tools.resolve import resolve
from kernel_tools.tools.results import Hit, Resolution
from kernel_tools.tools.toolbox import Progress, Toolbox

if TYPE_CHECKING:
    from ipywidgets import Widget

    from evo_jupyter.evolution.checking import Ask
    from evo_jupyter.evolution.effects import Defined
    from evo_jupyter.evolution.report import Report
    from evo_jupyter.exploration.results import Exploration

RUNS_OF_A_SAMPLED_MODEL = 3


class Evo(Sharing, Evolving):
    """Answers questions about the sources connected to it.

    >>> evo = Evo()
    >>> evo.connect("shop.sqlite")
    >>> evo.ask("How many orders were shipped last month?").df

    `model` is "builtin" or a LiteLLM model name; None reads EVO_MODEL. `today` fixes the date
    for relative periods. DataFrames in `namespace` are sources with no connecting. `timeout`
    and `model_timeout` are the seconds allowed to one query and to one model call.
    """

    def __init__(
        self,
        workspace: str | os.PathLike[str] = ".evo",
        model: str | None = None,
        api_base: str | None = None,
        today: date | str | None = None,
        *,
        namespace: Mapping[str, object] | None = None,
        progress: Progress | None = None,
        timeout: float | None = None,
        model_timeout: float | None = None,
        running_cell: Callable[[], CellRun | None] | None = None,
    ) -> None:
        self.workspace = Path(workspace).expanduser().resolve()
        self._today = as_date(today)
        self._model = ModelSettings(
            name=model or os.environ.get("EVO_MODEL") or BUILTIN,
            api_base=api_base or os.environ.get("EVO_API_BASE"),
            timeout=model_timeout or seconds_in("EVO_MODEL_TIMEOUT", 120),
        )
        self._progress = progress or (lambda _: None)
        self._turn = RLock()
        namespace = {} if namespace is None else namespace
        self._catalog = Catalog(namespace, timeout or seconds_in("EVO_TIMEOUT", 60))
        journal = Journal(self.workspace)
        # Named after the journal, the lock is ignored by git along with it.
        key = KeyFile(self.workspace / FILE_NAME, lock=Path(f"{journal.path}-key.lock"))
        super().__init__(Ontology(journal), key, self.workspace)
        self._builder = Builder(self._catalog, self._ontology, self._progress)
        self._teacher = Teacher(self._key)
        self._dialogue = Dialogue(journal, namespace, running_cell)
        self.last_answer: Answer | None = None

    def connect(
        self,
        source: object,
        name: str | None = None,
        *,
        dayfirst: bool | None = None,
        decimal: str | None = None,
    ) -> Connected:
        """Add a frame, a file, a folder, a database (its file, URL or connection) or Spark.

        `dayfirst` and `decimal` settle dates and numbers that can be read in two ways.
        """
        if decimal not in (None, ".", ","):
            raise SourceError("The decimal mark is '.' or ','.")
        described = self._catalog.described_columns
        self._progress("Reading the source")
        try:
            name = name or variable_name(source)
            return self._catalog.connect(source, name, Conventions(dayfirst, decimal))
        finally:
            self._catalog.release()
            if self._catalog.described_columns != described:
                self._builder.start_over()

    def ask(
        self,
        question: str,
        fresh: bool = False,
        *,
        on: str | Sequence[str] = (),
        model: str | None = None,
    ) -> Answer:
        """Answer from the sources named in `on`, or from all of them.

        A taught or saved query is run again, unless `fresh`. A follow-up leans on the last call.
        """
        started, question = perf_counter(), as_question(question)
        settings, own = self._model.named(model), None if fresh else self._key.read()
        on = [on] if isinstance(on, str) else on
        how = {"replay": not fresh, "on": on, "dialogue": self._dialogue}
        with self._toolbox(self._dialogue.sources_in(on), settings.name) as box:
            key = own and self._borrowed.key(own, box)
            try:
                answer = self._answer(question, box, settings, key, **how)
            except EvoError as error:
                self._record(failed_run(question, settings.name, box, error))
                raise
            self._teacher.note(answer, box)
            self._borrowed.annotate(answer, own, box)
        answer.trace, answer.version = box.trace, self._ontology.version
        answer.model = settings.name
        answer.usage.seconds = perf_counter() - started
        self._record(Trajectory.of(answer))
        answer.notes += filter(None, [self._ontology.journal.problem])
        self.last_answer = answer
        return answer

    def explore(
        self,
        goal: str = "",
        fresh: bool = False,
        *,
        on: str | Sequence[str] = (),
        model: str | None = None,
        findings: int = 7,
        seconds: float = 30,
    ) -> "Exploration":
        """Up to so many `findings` that bear on an open goal, sought for up to so many `seconds`.

        What a model proposed for this goal before is tested again, unless `fresh`.
        """
        from evo_jupyter.exploration.explore import explore

        settings = self._model.named(model)
        with self._toolbox([on] if isinstance(on, str) else on, settings.name) as box:
            made = explore(goal, box, settings, fresh, findings, seconds)
            made.notes += self._catalog.problems + self._builder.problems
            return made

    def settle(self, question: str, option: str) -> Answer:
        """Choose one reading of an ambiguous question, and answer it that way from now on."""
        from evo_jupyter.replay.feedback import settle

        question = self._dialogue.whole(as_question(question))
        with self._toolbox() as box:
            settle(box, question, option)
        return self.ask(question)

    def mark_wrong(self, question: str) -> None:
        """Say that the latest answer was wrong, so that the question is worked out anew."""
        from evo_jupyter.replay.feedback import mark_wrong

        question = self._dialogue.whole(as_question(question))
        with self._toolbox() as box:
            mark_wrong(box, question)
            self._teacher.retract(box, question)
            self._borrowed.unsettle()

    def panel(self) -> "Widget":
        """The latest answer's views and the ontology browser, as a widget for any frontend."""
        from evo_jupyter.notebook.widgets import panel

        return panel(self)

    def build(self, questions: Sequence[str] = ()) -> BuildReport:
        """Build every table now. With a model, also propose the concepts that `questions` use."""
        questions = [*map(as_words, [questions] if isinstance(questions, str) else questions)]
        with self._toolbox() as box:
            box.build(None)
            if not questions or self._model.name == BUILTIN:
                return self._builder.report()
            from evo_jupyter.builder.concepts import propose_concepts

            accepted, rejected = propose_concepts(box, self._model, questions)
            report = self._builder.report()
            report.accepted, report.rejected = accepted, report.rejected + rejected
            return report

    def browse(self, text: str = "") -> list[Hit]:
        """The terms that best match `text`."""
        with self._toolbox() as box:
            return browse(box, as_words(text))

    def resolve(self, *mentions: str) -> list[Resolution]:
        """What each phrase stands for, with its mapping, constraints and evidence."""
        with self._toolbox() as box:
            return [resolve(box, as_words(mention)) for mention in mentions]

    def cypher(self, query: str) -> pd.DataFrame:
        """Run a read-only Cypher query on the ontology's graph."""
        with self._toolbox() as box:
            box.build(None)
            return self._ontology.graph.cypher(query)

    def define(
        self, name: str, sql: str, table: str | None = None, aliases: Sequence[str] = ()
    ) -> "Defined":
        """Name an aggregate (a metric), a condition (a filter) or an expression (a dimension)."""
        from evo_jupyter import editing
        from evo_jupyter.evolution.effects import with_effects

        with self._toolbox() as box:
            name, *aliases = map(
                as_words, [name, *([aliases] if isinstance(aliases, str) else aliases)]
            )
            define = partial(editing.define, box, name, unbroken(sql), table, aliases)
            ask = self._trial(self._model.named(BUILTIN))
            return with_effects(define, [name, *aliases], self._key_in_use, box, ask)

    def supersede(self, old: str, by: str, reason: str | None = None) -> Version:
        """Record that `by` replaces `old`: a table, a document or a term."""
        from evo_jupyter.superseding import supersede

        with self._toolbox() as box:
            return supersede(box, old, by, reason and as_words(reason))

    def teach(self, question: str, sql: str | None = None, unknown: bool = False) -> KeyChange:
        """Put a question into the answer key, with SQL in the source's dialect or as `unknown`.

        With neither, its latest answer is confirmed.
        """
        with self._toolbox() as box:
            change = self._teacher.teach(
                box, self._dialogue.whole(as_question(question)), sql and unbroken(sql), unknown
            )
            hint = invitation(self._key.read(), box, self._model.name)
            return replace(change, summary=f"{change.summary} {hint}".rstrip())

    def check(
        self,
        key: str | os.PathLike[str] | None = None,
        *,
        runs: int | None = None,
        model: str | None = None,
    ) -> "Report":
        """Grade the backbone's own answers against a key file, or against this workspace's key."""
        from evo_jupyter.evolution.checking import check_key

        settings = self._model.named(model)
        if runs is None:
            runs = 1 if settings.name == BUILTIN else RUNS_OF_A_SAMPLED_MODEL
        if runs < 1:
            raise EvoError("runs must be a whole number above zero.")
        given = None if key is None else read_key(Path(key).expanduser())
        with self._toolbox(backbone=settings.name) as box:
            entries = given or self._key_in_use(box)
            return check_key(entries, box, self._trial(settings), runs=runs, model=settings.name)

    def forget(self, name: str) -> Version | KeyChange | str:
        """Remove a taught question, a definition, an alias, or a term or join that is wrong."""
        from evo_jupyter import editing

        with self._toolbox() as box:
            taught = self._teacher.forget(box, name := as_words(name))
            return taught or self._borrowed.drop(name) or editing.forget(box, name)

    def history(self) -> list[Version]:
        """Every version of the ontology, oldest first."""
        return self._ontology.journal.history()

    def diff(self, a: Version | str, b: Version | str | None = None) -> Diff:
        """What changed from version `a` to `b`, or to now. A version's first digits will do."""
        journal = self._ontology.journal
        end = journal.head() if b is None else journal.version(_id(b)).id
        return journal.diff(journal.version(_id(a)).id, end)

    def rollback(self, version: Version | str) -> Version:
        """Return to `version` by adding a version that undoes the later ones."""
        from evo_jupyter import editing
        from evo_jupyter.sharing.adoption import follow_rollback

        made, journal = editing.roll_back(self._ontology, _id(version)), self._ontology.journal
        follow_rollback(journal.diff(made.parent, made.id), journal, self._key)
        return made

    def use_model(self, model: str, api_base: str | None = None) -> None:
        """From now on, send questions to this LiteLLM model, or to none for "builtin"."""
        self._model = ModelSettings(name=model, api_base=api_base, timeout=self._model.timeout)

    def status(self) -> Status:
        with self._toolbox():
            self._ontology.sync()
            return Status(
                model=self._model.name,
                workspace=self.workspace,
                version=self._ontology.version,
                sources=[self._catalog.describe(source) for source in self._catalog.sources],
                definitions=sorted({term.name for term in self._ontology.own(Term)}),
                attached=self._borrowed.describe(),
            )

    def source_names(self) -> list[str]:
        with self._tables() as box:
            sources = (source.name for source in self._catalog.sources)
            return sorted({*sources, *box.by_name})

    def completions(self, prefix: str) -> list[str]:
        """Names of terms, tables and columns. Reads no rows, so it is quick enough for Tab."""
        with self._tables() as box:
            names = {name for table in box.tables for name in (table.name, *table.columns)}
        for term in self._ontology.all(Term):
            names.update([term.name, *term.aliases])
        return sorted(name for name in names if name.lower().startswith(prefix.lower()))

    def close(self) -> None:
        self._catalog.close()
        self._ontology.close()

    @contextmanager
    def _toolbox(self, on: Sequence[str] = (), backbone: str | None = None) -> Iterator[Toolbox]:
        with self._tables() as whole:
            self._ontology.wear(Overlay(backbone or self._model.name))
            self._borrowed.settle(whole)
            yield self._box_for(self._catalog.select(on)) if on else whole

    @contextmanager
    def _tables(self) -> Iterator[Toolbox]:
        # JupyterLab may run a widget's callback on a thread of its own, while a cell runs.
        with self._turn:
            try:
                self._catalog.refresh()
                yield self._box_for(self._catalog.tables)
            finally:
                self._catalog.release()

    def _key_in_use(self, box: Toolbox) -> Key:
        return self._borrowed.key(self._key.read(), box)

    def _trial(self, settings: ModelSettings) -> "Ask":
        return partial(self._answer, settings=settings, replay=False, trial=True)

    def _box_for(self, tables: Sequence[Table]) -> Toolbox:
        build = partial(self._builder.ensure, tables)
        return Toolbox(self._ontology, tables, self._today or date.today(), self._progress, build)

    def _answer(
        self,
        question: str,
        box: Toolbox,
        settings: ModelSettings,
        key: Key | None = None,
        **how: Any,
    ) -> Answer:
        answer = answer_question(question, box, settings, key, **how)
        if answer.status == "unknown":
            explain_refusal(answer, box)
            invite_after_refusal(answer, key or Key(), box, settings.name)
        # The answer may lie in a source that cannot be read, and that is no "I don't know".
        problems = self._catalog.problems + self._builder.problems
        if problems and answer.status == "unknown":
            raise SourceError(" ".join([*problems, f"Without it: {answer.reason}"]))
        answer.notes += problems
        return answer

    def _record(self, run: Trajectory) -> None:
        with self._ontology.journal.if_possible():
            self._ontology.journal.add_trajectory(run.model_dump_json())


def _id(version: Version | str) -> str:
    return version.id if isinstance(version, Version) else version

"""The one object behind the magics and the command line."""

from collections.abc import Sequence
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

import pandas as pd

from evo_jupyter.agent.settings import BUILTIN, ModelSettings
from evo_jupyter.answer import Answer
from evo_jupyter.builder.build import BuildReport
from evo_jupyter.editing.methods import Editing
from evo_jupyter.evolution.failed_runs import failed_run
from evo_jupyter.evolution.guesses import harm_of, notes_on_guesses
from evo_jupyter.evolution.methods import Evolving
from evo_jupyter.inputs import as_question, as_words, variable_name
from evo_jupyter.sharing.methods import Sharing
from evo_jupyter.status import Status
from evo_jupyter.trajectory import Trajectory
from kernel_tools.errors import EvoError, SourceError
from kernel_tools.ontology.records import Term
from kernel_tools.sources.catalog import Connected
from kernel_tools.sources.reading import Conventions
from kernel_tools.tools.browse import browse
from kernel_tools.tools.resolve import resolve
from kernel_tools.tools.results import Hit, Resolution

if TYPE_CHECKING:
    from ipywidgets import Widget

    from evo_jupyter.exploration.results import Exploration


class Evo(Editing, Evolving, Sharing):
    """Answers questions about the sources connected to it.

    >>> evo = Evo()
    >>> evo.connect("shop.sqlite")
    >>> evo.ask("How many orders were shipped last month?").df

    `model` is "builtin" or a LiteLLM model name; None reads EVO_MODEL. `today` fixes the date
    for relative periods. DataFrames in `namespace` are sources with no connecting. `timeout`
    and `model_timeout` are the seconds allowed to one query and to one model call.
    """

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
            answer.notes += notes_on_guesses(answer, box)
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

            ask = self._trial(self._model.named(BUILTIN))
            harm = partial(harm_of, box, self._key_in_use(box), ask)
            accepted, rejected = propose_concepts(box, self._model, questions, harm)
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

    def _record(self, run: Trajectory) -> None:
        with self._ontology.journal.if_possible():
            self._ontology.journal.add_trajectory(run.model_dump_json())

"""What every method of `Evo` stands on: the sources, the workspace and a toolbox over them."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

from evo_jupyter.agent.settings import BUILTIN, ModelSettings
from evo_jupyter.answer import Answer
from evo_jupyter.answering import answer_question
from evo_jupyter.builder.build import Builder
from evo_jupyter.dialogue.history import CellRun, Dialogue
from evo_jupyter.evolution.drifted import explain_refusal
from evo_jupyter.evolution.key.entries import Key
from evo_jupyter.evolution.key.file import FILE_NAME, KeyFile
from evo_jupyter.evolution.teaching import Teacher
from evo_jupyter.inputs import as_date, as_seconds
from evo_jupyter.sharing.unborrowed import Unborrowed
from kernel_tools.errors import SourceError
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.overlays import Overlay
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sources.catalog import Catalog
from kernel_tools.tools.toolbox import Progress, Toolbox

if TYPE_CHECKING:
    from evo_jupyter.evolution.checking import Ask


class Core:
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
            timeout=as_seconds(model_timeout, "EVO_MODEL_TIMEOUT", 120),
        )
        self._progress = progress or (lambda _: None)
        self._turn = RLock()
        namespace = {} if namespace is None else namespace
        self._catalog = Catalog(namespace, as_seconds(timeout, "EVO_TIMEOUT", 60))
        journal = Journal(self.workspace)
        # Named after the journal, the lock is ignored by git along with it.
        self._key = KeyFile(self.workspace / FILE_NAME, lock=Path(f"{journal.path}-key.lock"))
        self._ontology, self._borrowed = Ontology(journal), Unborrowed()
        self._builder = Builder(self._catalog, self._ontology, self._progress)
        self._teacher = Teacher(self._key)
        self._dialogue = Dialogue(journal, namespace, running_cell)
        self.last_answer: Answer | None = None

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
        """A toolbox for which no row has been read."""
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
        """Asks the backbone itself: nothing is replayed, and nothing is left behind."""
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
            from evo_jupyter.evolution.material import invite_after_refusal

            explain_refusal(answer, box)
            invite_after_refusal(answer, key or Key(), box, settings.name)
        # The answer may lie in a source that cannot be read, and that is no "I don't know".
        problems = self._catalog.problems + self._builder.problems
        if problems and answer.status == "unknown":
            raise SourceError(" ".join([*problems, f"Without it: {answer.reason}"]))
        answer.notes += problems
        return answer

"""The methods of `Evo` by which the user edits the ontology, and looks back on its versions."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.core import Core
from evo_jupyter.evolution.key.entries import AnswerKeyError
from evo_jupyter.evolution.teaching import KeyChange
from evo_jupyter.inputs import as_words, unbroken
from kernel_tools.ontology.patches import Diff, Version
from kernel_tools.ontology.records import Adoption

if TYPE_CHECKING:
    from evo_jupyter.evolution.effects import Defined


class Editing(Core):
    def define(
        self, name: str, sql: str, table: str | None = None, aliases: Sequence[str] = ()
    ) -> "Defined":
        """Name an aggregate (a metric), a condition (a filter) or an expression (a dimension)."""
        from evo_jupyter.editing import changes
        from evo_jupyter.evolution.effects import with_effects

        with self._toolbox() as box:
            name, *aliases = map(
                as_words, [name, *([aliases] if isinstance(aliases, str) else aliases)]
            )
            define = partial(changes.define, box, name, unbroken(sql), table, aliases)
            ask = self._trial(self._model.named(BUILTIN))
            return with_effects(define, [name, *aliases], self._key_in_use, box, ask)

    def supersede(self, old: str, by: str, reason: str | None = None) -> Version:
        """Record that `by` replaces `old`: a table, a document or a term."""
        from evo_jupyter.editing.superseding import supersede

        with self._toolbox() as box:
            return supersede(box, old, by, reason and as_words(reason))

    def forget(self, name: str) -> Version | KeyChange | str:
        """Remove a taught question, a definition, an alias, or a term or join that is wrong."""
        from evo_jupyter.editing import changes

        with self._toolbox() as box:
            name = as_words(name)
            try:
                taught = self._teacher.forget(box, name)
            except AnswerKeyError:
                # With a damaged key, only what is surely no question can be forgotten.
                if not changes.is_defined(box.ontology, name):
                    raise
                taught = None
            return taught or self._borrowed.drop(name) or changes.forget(box, name)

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
        from evo_jupyter.editing import changes
        from evo_jupyter.sharing.adoption import follow_rollback

        journal = self._ontology.journal
        coming = journal.diff(journal.head(), journal.version(_id(version)).id)
        if any(isinstance(each.before or each.after, Adoption) for each in coming.changes):
            # Its entries must follow, so a damaged key stops it now and not halfway.
            self._key.read()
        made = changes.roll_back(self._ontology, _id(version))
        follow_rollback(journal.diff(made.parent, made.id), journal, self._key)
        return made


def _id(version: Version | str) -> str:
    return version.id if isinstance(version, Version) else version

"""Holds attachments for this kernel, and keeps what holds of them in force. Nothing is stored."""

from functools import reduce

from evo_jupyter.answer import Answer
from evo_jupyter.evolution.key.entries import Entry, Key, same_words
from evo_jupyter.evolution.key.scope import is_about
from evo_jupyter.sharing import notes
from evo_jupyter.sharing.conflicts import form
from evo_jupyter.sharing.contents import Contents, Item, Question, label, merged, nothing
from evo_jupyter.sharing.outcome import Outcome
from evo_jupyter.sharing.trial import Proofs, Trial
from evo_jupyter.sharing.unborrowed import Unborrowed
from evo_jupyter.sharing.wording import inventory, listed
from kernel_tools.ontology.store import Ontology
from kernel_tools.tools.toolbox import Toolbox


class Borrowed(Unborrowed):
    def __init__(self, ontology: Ontology) -> None:
        self.contents = nothing()
        self.outcome = Outcome()
        self._ontology = ontology
        self._by_place: dict[str, Contents] = {}
        self._proofs: Proofs = {}
        self._settled_on: object = None
        self._told: set[str] = set()

    def hold(self, place: str, contents: Contents) -> None:
        """In place of what came from there before."""
        self._by_place.pop(place, None)
        self._by_place[place] = contents
        first, *others = self._by_place.values()
        self.contents = reduce(merged, others, first)
        self._told.clear()
        self.unsettle()

    def unsettle(self) -> None:
        """Take it all out of force, until the next `settle`."""
        self._settled_on, self.outcome = None, Outcome()
        self._ontology.attached_queries = []
        self._ontology.borrow([])

    def settle(self, box: Toolbox) -> None:
        """Try it again whenever the data or the reader's own ontology has changed."""
        if not any(self.contents.items()):
            return
        ontology, tables = self._ontology, [(table, table.name) for table in box.tables]
        if (tables, ontology.journal.head()) == self._settled_on:
            return
        here = set(box.tables)
        self._proofs = {key: proof for key, proof in self._proofs.items() if key[1] <= here}
        self.unsettle()
        ontology.sync()
        outcome = Trial(box, self.contents, self._proofs, layers=None).run()
        ontology.borrow(outcome.records)
        ontology.attached_queries = [saved.model_dump(mode="json") for saved in outcome.queries]
        self.outcome, self._settled_on = outcome, (tables, ontology.version)

    def entries(self, own: Key, box: Toolbox) -> list[Entry]:
        """Those on which the reader's own key is silent."""
        if not self.outcome.entries:
            return []
        taught = {same_words(entry.question) for entry in own.questions if is_about(entry, box)}
        return [entry for entry in self.outcome.entries if same_words(entry.question) not in taught]

    def key(self, own: Key, box: Toolbox) -> Key:
        return own.model_copy(update={"questions": [*self.entries(own, box), *own.questions]})

    def annotate(self, answer: Answer, own: Key | None, box: Toolbox) -> None:
        entries = self.entries(own, box) if own else []
        answer.notes += notes.reliance(answer, box, self.outcome, entries)
        answer.notes += notes.refusals(answer, self.outcome, self._told)

    def drop(self, name: str) -> str | None:
        """Stop using what goes by this name, and say what that was."""
        gone = [item for item in self.outcome.accepted if _is_called(item, name)]
        if not gone:
            return None
        for place, contents in list(self._by_place.items()):
            self.hold(place, contents.keeping(lambda item: item not in gone))
        return f"Dropped {', '.join(map(label, gone))} from the attachment, in this kernel."

    def describe(self) -> list[str]:
        if not any(self.contents.items()):
            return []
        return [
            f"Attached: {inventory(self.contents)}",
            *listed("Not used", [str(each) for each in self.outcome.refused]),
            *listed("Inactive until adopted", [label(item) for item in self.outcome.inactive]),
            *listed("Waiting for their data", [label(item) for item in self.outcome.waiting]),
        ]


def _is_called(item: Item, name: str) -> bool:
    if isinstance(item, Question):
        return same_words(item.question) == same_words(name)
    return bool(form(name)) and form(getattr(item, "name", "")) == form(name)

"""Makes an attachment the reader's own, as one version that can be rolled back."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

from evo_jupyter.evolution.key.entries import Entry, same_words
from evo_jupyter.evolution.key.file import KeyFile
from evo_jupyter.evolution.key.scope import is_about
from evo_jupyter.replay.saved import SavedQuery, keep, own_records
from evo_jupyter.sharing.contents import AttachmentError, Contents, Item, label
from evo_jupyter.sharing.layers import try_layers
from evo_jupyter.sharing.outcome import Outcome, Refusal
from evo_jupyter.sharing.trial import Trial
from evo_jupyter.sharing.wording import listed
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.patches import Diff, Version
from kernel_tools.ontology.records import Adoption
from kernel_tools.ontology.tool_layer import QueryTool, ToolSpec
from kernel_tools.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Adopted:
    version: Version | None
    """None when there was nothing new."""
    adopted: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """Where the reader's own was kept."""
    failed: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        version = self.version
        return "\n".join(
            [
                f"Adopted as version {version.id}. `%evo rollback {version.parent}` undoes it."
                if version
                else "There was nothing new to adopt.",
                *listed("Now yours", self.adopted),
                *listed("Conflicts, where yours was kept", self.conflicts),
                *listed("Not adopted, since they fail here", self.failed),
                *listed("Not adopted, since their data is not connected", self.waiting),
            ]
        )


def adopt(box: Toolbox, contents: Contents, key: KeyFile) -> Adopted:
    """Call it with nothing borrowed."""
    if not any(contents.items()):
        raise AttachmentError(
            "There is nothing to adopt. Run an `%%evo_ontology` cell, or load an `.evo.json` file."
        )
    if not box.tables:
        raise AttachmentError("Connect the data first: what is adopted is checked against it.")
    layers = try_layers(box.ontology, contents)
    outcome = Trial(box, contents, {}, layers.records).run()
    refused = [*outcome.refused, *layers.refused]
    entries = _new_entries(outcome.entries, key, box, refused)
    queries = _new_queries(outcome.queries, box, refused)
    records = [*outcome.records, *layers.records]
    if entries or queries:
        records.append(_receipt(entries, queries))
    said = [item for item in outcome.accepted if not isinstance(item, Entry | SavedQuery)]
    items: list[Item] = [*said, *layers.accepted, *entries, *queries]
    writes = {record.id: record for record in records}
    summary = f"Adopted an attachment about {', '.join(contents.tables) or 'the tools'}"
    # The version goes first: after a crash it can be rolled back, or completed by adopting again.
    version = box.ontology.commit(writes, "user", summary)  # type: ignore[arg-type]
    key.exchange([], entries)
    for saved in queries:
        keep(box, saved)
    return Adopted(
        version,
        adopted=list(map(_shown, items)),
        conflicts=[str(each) for each in refused if each.is_conflict],
        failed=[str(each) for each in refused if not each.is_conflict],
        waiting=list(map(label, outcome.waiting)),
    )


def has_news(box: Toolbox, contents: Contents, borrowed: Outcome, key: KeyFile) -> bool:
    """Whether adopting would add anything. `borrowed` is the outcome that is in force."""
    return bool(
        borrowed.records
        or borrowed.inactive
        or _new_entries(borrowed.entries, key, box, [])
        or _new_queries(borrowed.queries, box, [])
        or try_layers(box.ontology, contents).records
    )


def follow_rollback(diff: Diff, journal: Journal, key: KeyFile) -> None:
    """Take out the entries and queries of each adoption undone, unless they were changed since."""
    for change in diff.changes:
        if isinstance(change.before, Adoption):
            key.exchange([Entry.model_validate(entry) for entry in change.before.key], [])
            for fields in change.before.queries:
                _withdraw(journal, SavedQuery.model_validate(fields))
        if isinstance(change.after, Adoption):
            key.exchange([], [Entry.model_validate(entry) for entry in change.after.key])
            for saved in map(SavedQuery.model_validate, change.after.queries):
                journal.save_query(same_words(saved.question), saved.model_dump_json(), [])


def _withdraw(journal: Journal, saved: SavedQuery) -> None:
    asked = same_words(saved.question)
    kept = journal.saved_queries(asked).items()
    if numbers := [n for n, body in kept if SavedQuery.model_validate_json(body) == saved]:
        journal.save_query(asked, None, numbers)


def _new_entries(
    entries: Sequence[Entry], key: KeyFile, box: Toolbox, refused: list[Refusal]
) -> list[Entry]:
    own = {same_words(e.question): e for e in key.read().questions if is_about(e, box)}
    for entry in entries:
        mine = own.get(same_words(entry.question), entry)
        if (mine.sql, mine.unknown) != (entry.sql, entry.unknown):
            reason = f"Theirs is {entry.sql or 'unknown'}."
            refused.append(Refusal(entry, reason, is_conflict=True))
    return [entry for entry in entries if same_words(entry.question) not in own]


def _new_queries(
    queries: Sequence[SavedQuery], box: Toolbox, refused: list[Refusal]
) -> list[SavedQuery]:
    new = []
    for saved in queries:
        own = [each for each in own_records(box, saved.question) if each.on == saved.on]
        if not own:
            new.append(saved)
        elif (own[0].sql, own[0].choices) != (saved.sql, saved.choices):
            reason = "You have your own, or marked its answer as wrong."
            refused.append(Refusal(saved, reason, is_conflict=True))
    return new


def _receipt(entries: Sequence[Entry], queries: Sequence[SavedQuery]) -> Adoption:
    key = tuple(entry.model_dump(mode="json") for entry in entries)
    saved = tuple(each.model_dump(mode="json") for each in queries)
    digest = hashlib.sha256(ascii((key, saved)).encode()).hexdigest()[:12]
    name = f"of key entries ({len(key)}) and saved queries ({len(saved)})"
    return Adoption(id=f"adoption/{digest}", name=name, key=key, queries=saved)


def _shown(item: Item) -> str:
    """Tool text steers a model from now on, so the reader sees all of it."""
    if isinstance(item, ToolSpec):
        return f"{label(item)}: “{item.description}” {item.limits or ''}".rstrip()
    if isinstance(item, Patch):
        texts = (f"“{p.description}”" for p in item.records if isinstance(p, ToolSpec | QueryTool))
        return " ".join([f"{label(item)}: {item.summary}", *texts])
    return label(item)

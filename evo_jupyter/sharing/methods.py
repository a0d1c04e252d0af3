"""The sharing methods of `Evo`."""

from __future__ import annotations

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from evo_jupyter.core import Core

# The rest is imported on use, since a first answer needs none of it.
if TYPE_CHECKING:
    from evo_jupyter.sharing.adoption import Adopted
    from evo_jupyter.sharing.borrowing import Borrowed
    from evo_jupyter.sharing.contents import Contents
    from evo_jupyter.sharing.imported import Imported
    from evo_jupyter.sharing.packing import Attachment, Packer
    from evo_jupyter.sharing.scope import Scope

_THE_CELL = ""


class Sharing(Core):
    def attachment(self, replacing: str | None = None) -> Attachment:
        """The `%%evo_ontology` cell for the sources at hand.

        What came with the notebook and is not adopted stays in it. `replacing` is the text of
        the notebook's cell, in case that has not been run.
        """
        from evo_jupyter.sharing.cell import read_text

        carried = self._held.contents
        if replacing and not any(carried.items()):
            carried = read_text(replacing)
        return self._packer.pack(self._scope(), self._key.read(), carried)

    def attachment_is_behind(self, cell_text: str) -> bool:
        """Whether attaching again would change what this cell says. An unreadable one is behind."""
        from evo_jupyter.sharing.cell import read_text
        from evo_jupyter.sharing.contents import AttachmentError, merged, nothing
        from evo_jupyter.sharing.scope import Scope, remembered

        try:
            cell = read_text(cell_text)
        except AttachmentError:
            return True
        live = self._scope()
        # After a restart its tables are not connected yet, and that changes nothing.
        away = {name: columns for name, columns in cell.tables.items() if name not in live.names}
        scope = Scope([*live.bindings, *remembered(self._ontology, away)])
        now, _ = self._packer.contents(scope, self._key.read(), cell)
        return not now.says_the_same_as(merged(nothing(), cell))

    def attach(self, notebook: str | os.PathLike[str], *, all_sources: bool = False) -> Attachment:
        """Write the attachment into a closed notebook.

        It is about the sources that the notebook names, and with `all_sources` all connected ones.
        """
        from evo_jupyter.sharing.cell import read_text
        from evo_jupyter.sharing.contents import nothing
        from evo_jupyter.sharing.notebook_file import NotebookFile
        from evo_jupyter.sharing.notebook_sources import scope_of

        file, key = NotebookFile(Path(notebook).expanduser()), self._key.read()
        carried = read_text(file.attachment) if file.attachment else nothing()
        with self._tables() as box:
            self._ontology.sync()
            made = self._packer.pack(scope_of(file.code, box, key, all_sources), key, carried)
        lines = [f"Attached to {file.path.name}.", *file.put(made.cell), made.summary]
        return replace(made, summary="\n".join(lines))

    def export(self, path: str | os.PathLike[str]) -> Attachment:
        """Write the ontology of the sources at hand as Ossie, in JSON for `.json` and else in YAML.

        A name that ends in `.evo.json` gets the attachment's own format.
        """
        from evo_jupyter.sharing.cell import OWN_SUFFIX, body_of
        from evo_jupyter.sharing.exporting import ossie_text, write_export
        from evo_jupyter.sharing.wording import counted

        target, made = Path(path).expanduser(), self.attachment()
        if target.name.lower().endswith(OWN_SUFFIX):
            write_export(target, body_of(made.contents) + "\n")
            return replace(made, summary=f"Exported to {target.name}.\n{made.summary}")
        with self._tables() as box:
            self._held.settle(box)
            write_export(target, ossie_text(box, made.contents, target))
            tables = counted({"table": len(box.built)})
        first = f"Exported to {target.name} as Ossie, with the columns, keys and joins of {tables}."
        return replace(made, summary=f"{first}\n{made.summary}")

    def load(self, path: str | os.PathLike[str]) -> Imported | str:
        """Bring in dbt's YAML or a dbt project, an Ossie file or an EvoOntology workspace.

        What holds on the data becomes one version. An `.evo.json` file is an attachment instead:
        it is used in this kernel, and not adopted.
        """
        from evo_jupyter.sharing.cell import OWN_SUFFIX, is_attachment_file, read_file, read_text
        from evo_jupyter.sharing.contents import nothing
        from evo_jupyter.sharing.importing import Importer
        from kernel_tools.ontology.exchange.reading import read_definitions

        file = Path(path).expanduser().resolve()
        if file.is_file() and (file.name.lower().endswith(OWN_SUFFIX) or is_attachment_file(file)):
            return self._hold(str(file), read_file(file))
        with self._tables() as box:
            box.progress(f"Reading {file.name}")
            model = read_definitions(file, (table.engine.dialect for table in box.tables))
            rest = read_text(model.attachment) if model.attachment else nothing()
            self._held.unsettle()
            self._ontology.sync()
            report = Importer(box, model, file, self.workspace).run()
        if any(rest.items()):
            report.notes.append(self._hold(str(file), rest))
        return report

    def use_attachment(self, text: str) -> str:
        """What running an `%%evo_ontology` cell does."""
        from evo_jupyter.sharing.cell import read_text
        from evo_jupyter.sharing.contents import nothing

        contents = read_text(text)
        if self._packer.is_own(contents):
            self._held.hold(_THE_CELL, nothing())
            return "This attachment was made in this workspace, so there is nothing to apply."
        return self._hold(_THE_CELL, contents)

    def adopt(self) -> Adopted:
        """Merge the attachment into this workspace. In a conflict, yours is kept."""
        from evo_jupyter.sharing.adoption import adopt

        with self._tables() as box:
            self._held.unsettle()
            self._ontology.sync()
            return adopt(box, self._held.contents, self._key)

    def can_adopt(self) -> bool:
        """Whether adopting would add anything, with the data that is connected now."""
        from evo_jupyter.sharing.adoption import has_news

        with self._tables() as box:
            self._held.settle(box)
            return has_news(box, self._held.contents, self._held.outcome, self._key)

    @cached_property
    def _held(self) -> Borrowed:
        from evo_jupyter.sharing.borrowing import Borrowed

        self._borrowed = held = Borrowed(self._ontology)
        return held

    @cached_property
    def _packer(self) -> Packer:
        from evo_jupyter.sharing.packing import Packer

        return Packer(self._ontology, self.workspace)

    def _hold(self, place: str, contents: Contents) -> str:
        from evo_jupyter.sharing.evolved import needs_adoption
        from evo_jupyter.sharing.wording import inventory

        # What is loaded on purpose is passed on like anyone else's.
        own = self._packer.is_own(contents)
        self._held.hold(place, contents.model_copy(update={"workspace": None}) if own else contents)
        layers = [
            *contents.tool_layer,
            *contents.schema_layer,
            *filter(needs_adoption, contents.patches),
        ]
        return (
            f"Using {inventory(contents)}, in this kernel only. It is checked against your data "
            "when you ask. It is not adopted: `%evo adopt` merges it into your workspace."
        ) + (" Until then its tool text and schema types are inactive." if layers else "")

    def _scope(self) -> Scope:
        from evo_jupyter.sharing.scope import Scope, bindings_of

        with self._tables() as box:
            self._ontology.sync()
            return Scope(bindings_of(self._ontology, box.tables))

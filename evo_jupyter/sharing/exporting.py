"""What `export` writes: Ossie, or the attachment's own JSON."""

import json
from pathlib import Path

import yaml

from evo_jupyter.sharing.cell import body_of, is_attachment_file
from evo_jupyter.sharing.contents import AttachmentError, Contents, Definition
from evo_jupyter.sharing.screening import holds_secret
from evo_jupyter.whole_file import write_whole
from kernel_tools.errors import EvoError
from kernel_tools.ontology.documentation import Documentation
from kernel_tools.ontology.exchange.files import parsed, text_of
from kernel_tools.ontology.exchange.ossie_writing import NAME, Writer
from kernel_tools.ontology.records import Term
from kernel_tools.tools.toolbox import Toolbox


def ossie_text(box: Toolbox, contents: Contents, path: Path) -> str:
    """What Ossie has no place for goes into an extension, so that `load` loses nothing."""
    ontology = box.ontology
    box.build("\n".join(contents.tables))
    if not box.built:
        raise AttachmentError("Connect the data first: an Ossie file describes its tables.")
    going = {(each.table, each.name) for each in contents.definitions}
    meanings = (ontology.meaning(t.id) for t in ontology.all(Term) if "/defined/" in t.id)
    definitions = [(t, m) for t, m in meanings if (m.table, t.name) in going]
    definitions.sort(key=lambda each: (each[1].table, each[0].name))
    written = {(mapping.table, term.name) for term, mapping in definitions}
    rest = contents.keeping(
        lambda item: (
            (item.table, item.name) not in written
            if isinstance(item, Definition)
            else not isinstance(item, Documentation)
        )
    )
    rest.workspace, rest.lineage = None, []
    rest.beside = {d.id: d.sql for d in contents.definitions if (d.table, d.name) in written}
    extension = json.dumps(json.loads(body_of(rest))) if any(rest.items()) else ""
    document = Writer(ontology, definitions, holds_secret).document(box.built, extension)
    if path.suffix.lower() == ".json":
        return json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    return yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=100)


def write_export(path: Path, text: str) -> None:
    """It overwrites only an earlier export."""
    if path.is_file() and path.stat().st_size and not _is_export(path):
        raise AttachmentError(f"{path} exists and is no earlier export, so it was left as it is.")
    try:
        write_whole(path, text)
    except OSError as error:
        raise AttachmentError(f"Cannot write {path}: {error.strerror}.") from error


def _is_export(path: Path) -> bool:
    try:
        match parsed(text_of(path), path):
            case {"semantic_model": [{"name": name}]}:
                return bool(name == NAME)
        return is_attachment_file(path)
    except EvoError:
        return False

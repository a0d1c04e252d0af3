"""Works out which tables a closed notebook is about, from its questions and saved answers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from evo_jupyter.evolution.key.entries import Key, same_words
from evo_jupyter.notebook.arguments import cut, parse, unquoted
from evo_jupyter.notebook.syntax import EVO_CELL, EVO_LINE
from evo_jupyter.notebook.verbs import ASK, find_verb
from evo_jupyter.sharing.cell import is_attachment
from evo_jupyter.sharing.conflicts import form
from evo_jupyter.sharing.contents import AttachmentError
from evo_jupyter.sharing.gathering import tables_read_by
from evo_jupyter.sharing.notebook_file import Cell, source_of
from evo_jupyter.sharing.scope import Scope, bindings_of, remembered
from evo_jupyter.view.bundle import ANSWER_MIME_TYPE
from kernel_tools.ontology.ids import entity_id
from kernel_tools.ontology.records import Binding, Supersession, Term
from kernel_tools.ontology.store import Ontology
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words, words


@dataclass
class _Clues:
    text: str = ""
    """Its code, and the SQL of its answers."""
    read: set[str] = field(default_factory=set)
    """The tables that its saved answers read, in lower case."""
    questions: set[str] = field(default_factory=set)
    defined: set[Words] = field(default_factory=set)
    connects: bool = False

    def mention(self, name: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", self.text, re.IGNORECASE) is not None


def scope_of(cells: Sequence[Cell], box: Toolbox, key: Key, all_live: bool) -> Scope:
    """A live table says which `df` is meant. Otherwise the journal and the notebook's text do."""
    clues, ontology = _clues(cells), box.ontology
    used = _used_by_its_lines(clues, ontology, key)
    known = ontology.bindings()
    names = clues.read | {b.name.lower() for b in known if b.id in used and clues.mention(b.name)}
    if not names and clues.connects and len(used) == 1:
        names = {binding.name.lower() for binding in known if binding.id in used}
    sources = {
        table.source
        for table in box.tables
        if all_live or table.name.lower() in names or clues.mention(table.source.name)
    }
    live = [table for table in box.tables if table.source in sources or not (names or sources)]
    bindings = bindings_of(ontology, live)
    for name in sorted(names - {binding.name.lower() for binding in bindings}):
        if candidates := [binding for binding in known if binding.name.lower() == name]:
            bindings.append(_likeliest(candidates, used, clues))
    bindings += _superseded_by(bindings, ontology)
    if not bindings:
        raise AttachmentError(
            "The notebook names no source that this workspace knows. Run and save it, "
            "or give its sources and its workspace."
        )
    return Scope(bindings, {same_words(question) for question in clues.questions})


def _clues(cells: Sequence[Cell]) -> _Clues:
    clues = _Clues()
    for cell in cells:
        if is_attachment(source := source_of(cell)):
            continue
        clues.text += f"\n{source}"
        for verb, text in _lines(source):
            subject = unquoted(cut(text, "=", at_most=1)[0])
            clues.connects |= verb == "connect"
            if verb == "define":
                clues.defined.add(form(subject))
            elif verb in ("ask", "teach"):
                clues.questions.add(subject if verb == "teach" else unquoted(text))
        for question, sql in _saved_answers(cell):
            clues.questions.add(question)
            clues.read |= tables_read_by(sql)
            clues.text += f"\n{sql}"
    return clues


def _lines(source: str) -> Iterator[tuple[str, str]]:
    """The verb and the text of each magic."""
    if magic := EVO_CELL.match(source):
        first, _, body = source[magic.end() :].partition("\n")
        yield ASK.name, f"{parse(first.strip(), ASK.options).text}\n{body}".strip()
        return
    for line in source.splitlines():
        if magic := EVO_LINE.match(line):
            verb, rest = find_verb(line[magic.end() :])
            yield verb.name, parse(rest, verb.options).text


def _saved_answers(cell: Cell) -> Iterator[tuple[str, str]]:
    for output in cell.get("outputs") or ():
        match output.get("data", {}).get(ANSWER_MIME_TYPE):
            case {"question": str(question), "folds": [*folds]}:
                yield question, next(filter(None, map(_sql_in, folds)), "")


def _sql_in(fold: object) -> str:
    match fold:
        case {"id": "sql", "entries": [{"facts": [{"text": str(sql)}]}]}:
            return sql
    return ""


def _used_by_its_lines(clues: _Clues, ontology: Ontology, key: Key) -> Counter[str]:
    """For each binding, how many of the notebook's questions and definitions have been on it."""
    used = Counter(term.binding for term in ontology.own(Term) if form(term.name) in clues.defined)
    for question in clues.questions:
        used.update(list(ontology.journal.fingerprints(" ".join(words(question)))))
    asked = set(map(same_words, clues.questions))
    for entry in key.questions:
        if entry.sql and same_words(entry.question) in asked:
            used.update(binding.id for binding in remembered(ontology, entry.tables))
    return used


def _likeliest(candidates: Sequence[Binding], used: Counter[str], clues: _Clues) -> Binding:
    ranks = [(used[each.id], sum(map(clues.mention, each.columns))) for each in candidates]
    if ranks.count(max(ranks)) > 1:
        raise AttachmentError(
            f"This workspace knows several tables called {candidates[0].name}, and the notebook "
            "does not show which is its own. Use `%evo attach` in the running notebook."
        )
    return candidates[ranks.index(max(ranks))]


def _superseded_by(bindings: Sequence[Binding], ontology: Ontology) -> list[Binding]:
    """No answer reads a superseded table, and yet the answers depend on its being set aside."""
    known = {binding.id: binding for binding in ontology.bindings()}
    edges = [edge for edge in ontology.own(Supersession) if edge.old.kind == "table"]
    chosen = list(bindings)
    for binding in chosen:
        for edge in edges:
            old = known.get(edge.old.id.removesuffix("/entity"))
            is_new = old and all(old.name != each.name for each in chosen)
            if old and is_new and edge.by.id == entity_id(binding.id):
                chosen.append(old)
    return chosen[len(bindings) :]

"""The superseded tables and terms that a question does not ask for."""

import re
from dataclasses import dataclass, field

from kernel_tools.ontology.records import Term
from kernel_tools.ontology.search import forms, normal
from kernel_tools.signals.supersession.chains import Chain, retiring
from kernel_tools.sources.base import Table
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words, name_words


@dataclass
class Retired:
    tables: dict[Table, Chain] = field(default_factory=dict)
    terms: dict[str, Chain] = field(default_factory=dict)


def retired_unasked(box: Toolbox, question: str) -> Retired:
    """One whose replacement is not at hand stays, and is flagged if it is used."""
    ontology, retired = box.ontology, Retired()
    successions = ontology.successions
    for old in successions.of_kind("table"):
        for chain in retiring(successions, old.id)[:1]:
            at_hand = (
                chain.end.kind == "table" and {old.table, chain.end.table} <= box.by_name.keys()
            )
            if at_hand and not _names_table(question, old.name, chain.end.table):
                retired.tables[box.by_name[old.table]] = chain
    asked = normal(name_words(question))
    for old in successions.of_kind("term"):
        for chain in retiring(successions, old.id)[:1]:
            term, new = ontology.get(old.id, Term), ontology.get(chain.end.id, Term)
            if term and new and chain.end.table in box.by_name:
                own = {forms(term)[0], *(set(forms(term)) - set(forms(new)))}
                if not any(_holds(asked, form) for form in own):
                    retired.terms[old.id] = chain
    return retired


def _names_table(question: str, old: str, new: str) -> bool:
    """Beside `sales_v2`, "sales" is the subject, and it takes "the sales table" to mean the old."""
    name = normal(name_words(old))
    if not set(name) < set(normal(name_words(new))):
        # "Sales of 2024" is a period, so joining words are not skipped here.
        return _holds(name_words(question), name_words(old)) or _holds(
            name_words(question), name_words(old)[::-1]
        )
    spelled = rf"{re.escape(old)}(?![\w-])"
    marked = rf"[`\"'“]{spelled}[`\"'”]|\b(table|frame|old) {spelled}|\b{spelled} (table|frame)\b"
    return bool(re.search(marked, question, re.IGNORECASE))


def _holds(said: Words, name: Words) -> bool:
    return any(said[at : at + len(name)] == name for at in range(len(said)))

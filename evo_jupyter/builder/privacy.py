"""Which columns look personal or secret. Their values reach no model and no journal."""

import re

import pyarrow.compute as pc

from evo_jupyter.builder.naming import PERSON_WORDS, entity_words
from kernel_tools.abbreviations import readable
from kernel_tools.ontology.records import Content, Mapping, Relation
from kernel_tools.sources.base import Table
from kernel_tools.sources.profile import ColumnProfile
from kernel_tools.words import singulars, word_set

_PRIVATE_NAME = re.compile(
    r"\b(e ?mail|mail|phone|telephone|mobile|cell|fax|address\d?|street|postal|postcode|zip|ssn"
    r"|social security|passport|national id|tax id|license|iban|swift|cvv|pin|ip|birth|birthday"
    r"|(card|account|routing|policy|insurance|patient) (number|no)|credit card"
    r"|password|passwd|pwd|secret|token|credential"
    r"|(api|access|private|license) ?key|hash|salt|cookie|login|user ?name|salary"
    r"|(first|last|middle|given|family|full|maiden|nick|sur|fore) ?name)\b"
    r"|姓名|电话|手机|邮箱|地址|身份证|密码|生日|工资|薪"
)
_PRIVATE_VALUE = (
    r"\S+@\S+\.\w+|^\d{3}-\d\d-\d{4}$|^\+\d[\d ()-]{7,}$|^(\d{4}[ -]?){3}\d{1,7}$"
    r"|^(sk|pk|ghp|xox\w)[-_]\S{8,}|^AKIA\w{12,}|^eyJ\S{16,}|://\S+:\S+@"
)
_IMPERSONAL = word_set(
    "airline airport album app application book brand building campaign category channel city"
    " class color company component conference country course currency dataset department domain"
    " drug feature film genre group item job journal language method model module movie package"
    " plan playlist product program project region repository restaurant school segment service"
    " shop site song state status store system team tier tool track type university venue"
    " warehouse"
)
_REPLACING = word_set("superseded replaced obsoleted overruled")


def is_private(table: Table, column: ColumnProfile) -> bool:
    name = singulars(readable(column.name))
    if _PRIVATE_NAME.search(" ".join(name)) or _PRIVATE_NAME.search(column.name):
        return True
    if column.texts is None:
        return False
    return _names_people(table, name) or bool(
        pc.any(pc.match_substring_regex(column.texts[:1000], _PRIVATE_VALUE)).as_py()
    )


def make_references_private(findings: dict[Table, list[Content]]) -> None:
    """Text that is proven to hold a private column's values is private, whatever it is called."""
    records = [record for found in findings.values() for record in found]
    mappings = {record.term: record for record in records if isinstance(record, Mapping)}
    pointing = {
        record.source
        for record in records
        if isinstance(record, Relation)
        and record.kind == "equivalence"
        and (target := mappings.get(record.target))
        and target.private
        and target.value_type == "text"
    }
    for found in findings.values() if pointing else ():
        found[:] = (
            each.but(private=True, values=())
            if isinstance(each, Mapping) and each.term in pointing
            else each
            for each in list(found)
        )


def _names_people(table: Table, name: tuple[str, ...]) -> bool:
    if name[-1:] != ("name",):
        is_agent = name[-1:] in (("by",), ("to",)) and _REPLACING.isdisjoint(name)
        return is_agent or not PERSON_WORDS.isdisjoint(name[-1:])
    if len(name) > 1:
        return name[-2] in PERSON_WORDS
    # A bare `name` is taken for a person's unless the table is plainly about something else.
    row = entity_words(table)[-1]
    is_lookup = len(table.columns) <= 2 and row not in PERSON_WORDS and bool(table.primary_key)
    return not (row in _IMPERSONAL or is_lookup)

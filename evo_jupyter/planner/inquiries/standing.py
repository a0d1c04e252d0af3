"""Which rows of a table are in force, and which are superseded."""

import re

from evo_jupyter.answer import Answer
from evo_jupyter.sentences import describe_result
from kernel_tools.signals.supersession.lookup import tracked_tables
from kernel_tools.signals.supersession.registers import Register, register_of
from kernel_tools.signals.supersession.vocabulary import REPLACED, is_retired, is_unaccepted
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.resolve import terms_named
from kernel_tools.tools.toolbox import Toolbox

_FRAME = re.compile(
    r"(?:which|what|(?P<count>how many)) (?P<noun>.+?) (?:are|were|have been)"
    rf"(?: still| currently)? (?P<state>current|in force|in effect|(?P<gone>{REPLACED}))",
    re.IGNORECASE,
)


def answer_standing(question: str, said: str, box: Toolbox) -> Answer | None:
    match = _FRAME.fullmatch(said)
    register = match and _register_called(match["noun"], box)
    if not match or not register:
        return None
    state, rows = match["state"].lower(), register.rows.values()
    # Where the data has its own word for it, the data's word is what is asked about.
    if any(row.status.lower() == state for row in rows) or terms_named(box, state):
        return None
    replaced = box.ontology.successions.keys_in(register.table, only_final=True)
    out = [
        row.key
        for row in rows
        if row.key in replaced
        or (not match["gone"] and (is_retired(row.status) or is_unaccepted(row.status)))
    ]
    is_out = f"{quoted(register.key)} IN ({register.literals(out)})" if out else "FALSE"
    shown = "COUNT(*) AS count" if match["count"] else register.naming_columns
    condition = is_out if match["gone"] else f"NOT {is_out}"
    sql = f"SELECT {shown} FROM {quoted(register.table)} WHERE {condition}"
    result = box.execute_sql(sql, ONTOLOGY_DIALECT)
    return Answer(
        question=question,
        status="answered",
        text=describe_result(f"{match['noun']} that are {state}", result.frame),
        df=result.frame,
        sql=result.query.sql,
    )


def _register_called(noun: str, box: Toolbox) -> Register | None:
    entities = [term for term in terms_named(box, noun) if term.kind == "entity"]
    found = [
        table for table in tracked_tables(box) if box.ontology.entity_of(table.name) in entities
    ]
    return register_of(box.ontology, found[0]) if len(found) == 1 else None

"""The few lines about the ontology that every prompt holds."""

from kernel_tools.ontology.records import Term
from kernel_tools.signals.supersession.chains import retiring
from kernel_tools.sources.documents.tables import passage_tables
from kernel_tools.sql.names import quoted
from kernel_tools.tools.bounds import fitting
from kernel_tools.tools.toolbox import Toolbox


def manifest(box: Toolbox) -> str:
    spec = box.ontology.tool("manifest")
    limits = spec.limits
    lines = [spec.description, f"Today is {box.today:%A}, {box.today.isoformat()}."]
    dialects = sorted({table.engine.dialect for table in box.tables})
    built = set(box.built)
    for dialect in dialects:
        tables = [table for table in box.tables if table.engine.dialect == dialect]
        names = [quoted(table.name) for table in sorted(tables, key=lambda t: t not in built)]
        room = limits["characters"] * 2 // 3 // len(dialects)
        listing = fitting(names, room, ", ", limits["tables"])
        lines.append(f"Tables queried in the {dialect} dialect: {listing}")
    if len({table.engine for table in box.tables}) > 1:
        lines.append(
            "A query may join tables of different sources. Write such a query in the duckdb "
            "dialect, and filter a large database table directly, since its rows are fetched."
        )
    if passage_tables(box.tables):
        lines.append("Documents are connected: find what they say with search_documents.")
    defined = [
        term.name + (" (superseded)" if retiring(box.ontology.successions, term.id) else "")
        for term in box.ontology.all(Term)
        if term.origin != "builder" and box.ontology.meaning(term.id)[1].table in box.by_name
    ]
    if defined:
        listing = fitting(defined, limits["characters"] // 3, ", ", limits["definitions"])
        lines.append(f"Defined terms: {listing}")
    return "\n".join(lines)

"""What people call the rows of a table of documents, whatever its folder is called."""

from evo_jupyter.builder.drafts import Draft
from evo_jupyter.builder.naming import distinct_names
from kernel_tools.ontology.records import Term
from kernel_tools.sources.documents.tables import DocumentTable


def name_documents(draft: Draft) -> None:
    if not isinstance(draft.table, DocumentTable):
        return
    documents = draft.table.documents
    records = sum(bool(each.number and "status" in each.fields) for each in documents)
    names = ["document", "doc", *(["ADR", "decision record"] * (records > len(documents) / 2))]
    for at, record in enumerate(draft.records):
        if isinstance(record, Term) and record.kind == "entity":
            # A row of `runbooks` is a runbook, but a row of `wiki` is no wiki.
            own = [record.name] if draft.table.stored_name.endswith("s") else []
            name, aliases = distinct_names([*own, *names, record.name, *record.aliases])
            draft.records[at] = record.but(name=name, aliases=aliases)

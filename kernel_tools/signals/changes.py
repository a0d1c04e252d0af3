"""Whether a question's data has changed since it was last answered, in any kernel."""

from kernel_tools.signals.fingerprint import Fingerprint, fingerprint
from kernel_tools.sql.query import Query
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import words


def changed_since_last_asked(box: Toolbox, question: str, query: Query) -> dict[str, int]:
    """The tables that differ from the last time, each with the number of rows it had then."""
    journal, asked = box.ontology.journal, " ".join(words(question))
    before, news, changed = journal.fingerprints(asked), {}, {}
    for table, columns in query.reads.items():
        binding = box.ontology.binding_of(table).id
        now = fingerprint(table, columns).model_dump_json()
        if before.get(binding) != now:
            news[binding] = now
            then = Fingerprint.model_validate_json(before.get(binding, now))
            if not then.fits(table):
                changed[table.name] = then.rows
    if news:
        journal.keep_fingerprints(asked, news)
    return changed

"""What is kept of an answered question, and where: the journal, or an attached notebook."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from evo_jupyter.agent.settings import BUILTIN
from evo_jupyter.evolution.key.entries import Entry, Text, same_words
from evo_jupyter.evolution.key.scope import is_about
from kernel_tools.change.results import Comparing
from kernel_tools.sources.base import Table
from kernel_tools.tools.toolbox import Toolbox


class SavedQuery(BaseModel):
    """It travels in shared notebooks, so it holds no results, rows or paths."""

    model_config = ConfigDict(extra="forbid")

    question: Text
    """As it stands alone: for a follow-up, this is the chain of questions up to it."""
    tables: dict[str, list[str]] = Field(min_length=1)
    """The tables that it is about, with their columns."""
    on: list[str] = []
    """The sources that the question was limited to."""
    choices: list[str] = []
    """The options by which the user settled its ambiguities."""
    sql: str = ""
    """In the source's dialect. With none, the backbone answers."""
    python: str = ""
    """What the model wrote to go on from the query's result. It is offered, never run."""
    change: Comparing | None = None
    """Set for a why-question, whose `sql` is the measure over the later period."""
    follows: str = ""
    """For a follow-up, a digest of the earlier answer's query."""
    model: str = Field(default=BUILTIN, max_length=200)
    """The model that wrote the query."""
    subject: str = ""
    """What was looked for. The sentence is rebuilt from this and the new result."""
    meanings: dict[str, str] = {}
    """A digest of each word, column and join that the query rests on."""
    copies: list[str] = []
    """The copies of its tables that were there when it was written."""
    today: date | None = None
    """The day from which its dates were counted, if they depend on one."""

    def is_about(self, box: Toolbox) -> bool:
        return is_about(self.as_entry(), box)

    def as_entry(self) -> Entry:
        """The answer key's rules on which data an entry holds for apply here too."""
        return Entry.model_construct(
            question=self.question, sql=self.sql or None, tables=self.tables
        )


def columns_by_table(tables: Iterable[Table]) -> dict[str, list[str]]:
    return {table.name: list(table.columns) for table in tables}


def keep(box: Toolbox, saved: SavedQuery) -> bool:
    """Adopt a query from elsewhere. False if the user's own query, or "wrong" mark, stands."""
    if any(each.on == saved.on for each in own_records(box, saved.question)):
        return False
    put(box, saved)
    return True


def put(box: Toolbox, saved: SavedQuery, whatever_on: bool = False) -> None:
    """Replace what is saved for this question on the tables at hand."""
    own = _own(box, saved.question)
    old = [key for key, each in own.items() if whatever_on or each.on == saved.on]
    box.ontology.journal.save_query(same_words(saved.question), saved.model_dump_json(), old)


def own_records(box: Toolbox, question: str) -> list[SavedQuery]:
    """Newest first. One with neither query nor choice still keeps an attached one from use."""
    return list(_own(box, question).values())


def attached_records(box: Toolbox, question: str) -> list[SavedQuery]:
    return list(_valid(box, box.ontology.attached_queries, same_words(question)))


def _own(box: Toolbox, question: str) -> dict[int, SavedQuery]:
    bodies = box.ontology.journal.saved_queries(same_words(question))
    records = {key: SavedQuery.model_validate_json(body) for key, body in bodies.items()}
    return {key: saved for key, saved in records.items() if saved.is_about(box)}


def _valid(box: Toolbox, given: Sequence[object], asked: str) -> Iterator[SavedQuery]:
    for fields in given:
        if isinstance(fields, dict) and same_words(str(fields.get("question"))) == asked:
            # A stranger's damaged entry must not stop the question from being answered.
            with suppress(ValidationError):
                if (saved := SavedQuery.model_validate(fields)).is_about(box):
                    yield saved

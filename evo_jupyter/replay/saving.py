"""Makes a SavedQuery of a model's answer, unless running it again could mislead."""

from evo_jupyter.agent.prose import Prose
from evo_jupyter.answer import Answer
from evo_jupyter.replay.asked import Asked
from evo_jupyter.replay.findings import holds_findings
from evo_jupyter.replay.grounds import Grounds
from evo_jupyter.replay.saved import SavedQuery, columns_by_table
from kernel_tools.sql.as_written import in_source_dialect
from kernel_tools.sql.query import prepare
from kernel_tools.tools.toolbox import Result, Toolbox


def worth_saving(asked: Asked, answer: Answer, box: Toolbox) -> SavedQuery | None:
    result = box.result_of(answer.df)
    if result is None:
        return None
    if change := answer.change:
        # The splits are made anew each time, since another dimension may lead by then.
        result = Result(prepare(change.sql, box.tables), result.frame)
    grounds = Grounds(box, asked.in_full, result.query, box.today)
    if holds_findings(box, result, grounds.unasked):
        answer.notes.append("Its query lists today's findings, so it is not saved for replay.")
        return None
    return SavedQuery(
        question=asked.question,
        tables=columns_by_table(result.query.reads),
        on=asked.on,
        choices=asked.choices,
        sql=in_source_dialect(result.query),
        python=answer.python,
        change=change.comparing if change else None,
        follows=asked.earlier.digest if asked.earlier else "",
        model=asked.settings.name,
        subject=_subject(asked.in_full, answer, result, box),
        meanings=grounds.meanings(),
        copies=grounds.copies(),
        today=box.today if grounds.dating.depends_on_the_day else None,
    )


def _subject(question: str, answer: Answer, result: Result, box: Toolbox) -> str:
    """The model's words are kept only if they stand with no rows to bear them out."""
    rowless = Result(result.query, result.frame.iloc[:0])
    text = answer.change.measure if answer.change else answer.text.partition(": ")[0]
    prose = Prose(box, question, text, rowless)
    return "" if prose.faults() else prose.subject()

"""An open goal's one way through: tables, screening, a model's angles, findings."""

from collections.abc import Iterator, Sequence
from time import perf_counter

from evo_jupyter.agent.settings import BUILTIN, ModelSettings
from evo_jupyter.exploration.goal import read_goal, tables_for
from evo_jupyter.exploration.results import Exploration
from evo_jupyter.exploration.sample import FEWEST_ROWS, MAX_ROWS
from evo_jupyter.exploration.search import Budget, Search
from evo_jupyter.exploration.subject import Subject
from evo_jupyter.exploration.survey import named_subsets, subject_of
from evo_jupyter.inputs import as_question
from evo_jupyter.view.table import counted
from kernel_tools.sources.base import Table
from kernel_tools.tools.mentions import resolutions
from kernel_tools.tools.toolbox import Toolbox

MAX_TABLES = 3
_MAX_SUBSETS = 3
_MAX_NAMED = 8


def explore(
    text: str, box: Toolbox, settings: ModelSettings, fresh: bool, findings: int, seconds: float
) -> Exploration:
    started, budget = perf_counter(), Budget(findings, seconds)
    text = as_question(text.strip() or "What stands out?")
    box.build(text)
    goal = read_goal(box, text)
    search, tables = Search(box, goal, budget), tables_for(box, goal)
    subjects: list[Subject] = []
    for table in tables[:MAX_TABLES]:
        if not subjects or search.has_time():
            box.build(table.name)
            subjects.append(subject_of(box, table, goal))
            search.screen(subjects[-1])
    subsets = {(s.table, s.subset): s for each in subjects for s in named_subsets(each, goal)}
    for subset in list(subsets.values())[:_MAX_SUBSETS]:
        if search.has_time():
            search.screen(subset)
    search.drill()

    made = Exploration(question=text, status="answered", text="", model=settings.name)
    if not (search.tests or search.was_cut_short):
        _refuse(made, search, subjects)
    else:
        if settings.name != BUILTIN:
            from evo_jupyter.exploration.angles import Deepening

            Deepening(search, subjects, made).with_model(settings, fresh)
        made.findings = search.findings()
        made.text, made.reading = _sentence(made, subjects), _reading(search, subjects)
        made.notes += _limits(search, subjects, tables)
    made.resolved = resolutions(box, goal.mentions, box.by_name)
    made.trace, made.version = box.trace, box.ontology.version
    made.usage.seconds = perf_counter() - started
    return made


def _refuse(made: Exploration, search: Search, subjects: Sequence[Subject]) -> None:
    if not subjects:
        step = "Make a DataFrame, or connect a file with `%evo connect FILE`."
        made.withdrawn("No table is connected.", step)
        return
    if any(sample.size >= FEWEST_ROWS for sample in search.samples):
        made.withdrawn(f"There is no measure, group or date to compare in {_names(subjects)}.")
        return
    where = f"{_names(subjects)}{f' in {subjects[0].period}' if subjects[0].period else ''}"
    made.withdrawn(f"With fewer than {FEWEST_ROWS} rows of {where}, any pattern could be chance.")


def _sentence(made: Exploration, subjects: Sequence[Subject]) -> str:
    if not made.findings:
        return f"Nothing stands out in {_names(subjects)} beyond what chance would give."
    return f"{counted(len(made.findings), 'finding')} in {_names(subjects)}, most notable first."


def _reading(search: Search, subjects: Sequence[Subject]) -> str:
    words = ", ".join(f"“{word}”" for word in search.goal.steering_words)
    period = next((f" in {subject.period}" for subject in subjects if subject.period), "")
    steering = f"steered by {words}" if words else "with no word of the goal to steer them"
    return f"{counted(search.tests, 'test')} on {_names(subjects)}{period}, {steering}"


def _limits(search: Search, subjects: Sequence[Subject], tables: Sequence[Table]) -> Iterator[str]:
    goal, kinds = search.goal, {lead.kind for lead in search.leads}
    if goal.is_unplaced:
        yield "The goal names no table, column or value, so it did not narrow the search."
    for word in dict.fromkeys(goal.kinds.values()):
        asked = [kind for kind in goal.kinds if goal.kinds[kind] == word]
        if kinds and kinds.isdisjoint(asked):
            yield f"The goal says “{word}”, but no {asked[0]} stands out."
    for subject in subjects:
        name = subject.table.name
        yield from subject.notes
        if goal.period and not subject.period:
            yield f"The rows of {name} have no dates by which to limit them to {goal.period}."
        if "trend" in goal.kinds and not subject.calendar:
            yield f"{name} has too few dates to look for a trend."
        if subject.left_out:
            yield f"Not tested in {name}, unless the goal names them: {_some(subject.left_out)}."
    if not all(sample.is_whole for sample in search.samples):
        yield f"Patterns were sought in {MAX_ROWS:,} rows. Each finding's figures are of all rows."
    if others := [table.name for table in tables[len(subjects) :]]:
        yield f"Not explored: {_some(others)}. Name a table in the goal, or use `--on`."
    if search.was_cut_short:
        yield "Time ran out before all was tested. Allow more with `%evo explore --seconds N`."


def _names(subjects: Sequence[Subject]) -> str:
    return ", ".join(subject.table.name for subject in subjects)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MAX_NAMED:,} more" if len(names) > _MAX_NAMED else ""
    return ", ".join(names[:_MAX_NAMED]) + more

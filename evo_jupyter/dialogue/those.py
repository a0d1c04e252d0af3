"""A question about an earlier answer's rows, with the built-in backbone: "which of those ...".

It is put to that answer's frame. If the frame lacks a word, it is put to the data, held to the
same rows.
"""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from evo_jupyter.agent.earlier import RESULT
from evo_jupyter.answer import Answer
from evo_jupyter.builder.build import Builder
from evo_jupyter.builder.naming import is_id
from evo_jupyter.dialogue.chain import unchained
from evo_jupyter.dialogue.cues import without_link
from evo_jupyter.dialogue.pointers import THOSE
from evo_jupyter.planner import refusal
from evo_jupyter.planner.backbone import plan_and_answer
from evo_jupyter.planner.chinese import in_english
from evo_jupyter.planner.inquiries.outline import tidy
from evo_jupyter.planner.inquiries.query import Planned, plan_query
from evo_jupyter.planner.plan import (
    Measure,
    NoPlanError,
    Plan,
    Ref,
    Test,
    is_aggregate,
    tests_in,
)
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import tokenize
from kernel_tools.ontology.journal import Journal
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.catalog import Catalog
from kernel_tools.sql.names import quoted
from kernel_tools.tools.toolbox import Toolbox

_SECONDS = 60
_OPENS_WITH_THOSE = rf"^\W*(?:out of|of|among|from|for|in) {THOSE}(?:,| (?=which|what|how|who))\s*"
_BARE_EXTREME = (
    r"\b(?:is|was|are|were|has|have|had) (?:the )?"
    r"(?:(?P<high>highest|largest|biggest|most|best|top)|lowest|smallest|least|fewest|worst)\W*$"
)
_BARE_BOUND = (
    r"\b(?:is|was|are|were|has|have) (?=(?:above|over|below|under|\w+ than|at \w+st) \S+$)"
)
_BARE_TOTAL = r"\b(total|sum|average|mean|median|highest|lowest|maximum|minimum)(?=\W*$)"


def answer_about(question: str, earlier: Answer, box: Toolbox, choices: list[str]) -> Answer:
    """`question` is a chain, whose last link is about the result of `earlier`."""
    tables = Tables(box, choices)
    assert earlier.df is not None
    said = in_english(unchained(question)[1], tables)
    is_a_figure = earlier.df.shape == (1, 1) and _figures(earlier.df)
    on_frame = None if is_a_figure else _on_frame(said, earlier, box, choices)
    if on_frame and on_frame.status != "unknown":
        return on_frame
    try:
        planned = _planned(question, tables)
    except NoPlanError as error:
        steps = ["Ask it as a whole question.", refusal.NAME_A_MODEL]
        return on_frame or refusal.unknown(question, str(error), steps)
    return planned if isinstance(planned, Answer) else planned.run()


def _on_frame(said: str, earlier: Answer, box: Toolbox, choices: list[str]) -> Answer:
    frame = earlier.df
    assert frame is not None
    with box.step(RESULT, said) as step:
        answer = _ask_apart(_about_the_frame(said, frame), frame, box.today, choices)
        step.output = answer.reading or answer.status
    answer.freshness, answer.superseded = earlier.freshness, earlier.superseded
    answer._watches, answer.resolved = earlier._watches, []
    answer.next_steps = answer.next_steps[-1:]
    return answer


def _ask_apart(question: str, frame: pd.DataFrame, today: date, choices: list[str]) -> Answer:
    """In an ontology of its own: the frame is no source, and must not rival the real ones."""
    catalog = Catalog({RESULT: frame}, _SECONDS)
    catalog.refresh()
    with TemporaryDirectory() as folder:
        ontology = Ontology(Journal(Path(folder)))
        try:
            Builder(catalog, ontology, _quiet).ensure(catalog.tables, None)
            box = Toolbox(ontology, catalog.tables, today, _quiet, lambda _: False)
            return plan_and_answer(question, box, choices)
        finally:
            ontology.close()


def _quiet(_: str) -> None:
    """It is over at once."""


def _figures(frame: pd.DataFrame) -> list[str]:
    return [
        str(name)
        for name, kind in frame.dtypes.items()
        if is_numeric_dtype(kind) and not is_bool_dtype(kind) and not is_id(str(name))
        if name != "year"
    ]


def _about_the_frame(said: str, frame: pd.DataFrame) -> str:
    """A frame with one figure need not be told which is "the highest"."""
    text = _with_noun(said, "rows")
    text = re.sub(r" (?:of|for|among|in|from) rows(?=\W*$)", "", text)
    figures = _figures(frame)
    for name in map(str, frame.columns):
        text = re.sub(rf"\brows {re.escape(name)}s?\b", "rows", text, flags=re.IGNORECASE)
    if len(figures) == 1 or "change" in figures or "delta" in figures:
        figure = next((name for name in ("change", "delta") if name in figures), figures[0])
        text = re.sub(
            _BARE_EXTREME,
            lambda m: f"has the {'highest' if m['high'] else 'lowest'} {figure}",
            text,
        )
        text = re.sub(_BARE_BOUND, lambda _: f"have {figure} ", text.rstrip("?. "))
        text = re.sub(_BARE_TOTAL, lambda m: f"{m[0]} {figure}", text)
    return text


def _with_noun(said: str, noun: str) -> str:
    text = without_link(said)
    if opening := re.match(_OPENS_WITH_THOSE, text, re.IGNORECASE):
        text = re.sub(
            r"^(which|who|how many)(?: ones?)? (?=(?:is|are|was|were|ha[sd]|have|did|do)\b)",
            r"\1 of those ",
            text[opening.end() :],
            flags=re.IGNORECASE,
        )
    text = re.sub(r"^who of\b", "which of", text, flags=re.IGNORECASE)
    text = re.sub(rf"\b(which|many)(?: ones?)? (?:of|among) (?={THOSE})", r"\1 ", text, flags=re.I)
    text = re.sub(r"\btheir (.*?)(\W*)$", r"the \1 of those\2", text, flags=re.IGNORECASE)
    stem = re.escape(noun[:-2] if len(noun) > 4 else noun)
    return tidy(re.sub(rf"{THOSE}(?: {stem}\w*)?", lambda _: noun, text, flags=re.IGNORECASE))


def _planned(question: str, tables: Tables) -> Planned | Answer:
    head, last = unchained(question)
    last = in_english(last, tables)
    if not head:
        return plan_query(tokenize(last), tables)
    earlier = _planned(head, tables)
    if isinstance(earlier, Answer) or earlier.candidates[0].plan.outer:
        raise NoPlanError("I cannot tell which rows the earlier answer stands for.")
    plan, tables = earlier.candidates[0].plan, earlier.tables
    shown = _shown(plan)
    is_of_rows = shown is None or tables.is_identifying(shown) or not (plan.groups or plan.distinct)
    place = shown.place if shown and (plan.groups or plan.distinct) else plan.root
    noun = tables.noun(place, many=True) if is_of_rows or not shown else shown.name
    if not is_of_rows:
        # A region is no table, and so "has" nothing.
        last = re.sub(rf"(?i) (?:do|did) {THOSE} have\b", " are there", last)
    planned = plan_query(tokenize(_with_noun(last, noun)), tables)
    if isinstance(planned, Answer):
        return planned
    keys = tables.key(place) if is_of_rows else [shown] if shown else []
    return planned.changed(
        lambda new: _held_to(new, plan, keys or [shown] if shown else keys, tables)
    )


def _shown(plan: Plan) -> Ref | None:
    """What each row of the result is, if it is no single figure."""
    if any(isinstance(c, Measure) and c.function in ("distinct", "share") for c in plan.columns):
        raise NoPlanError("I cannot tell which rows the earlier answer stands for.")
    if len({ref.place for ref in plan.groups}) > 1 or sum(g.kind != "key" for g in plan.groups) > 2:
        raise NoPlanError("the earlier answer has several kinds of thing in it.")
    return next((column for column in plan.columns if isinstance(column, Ref)), None)


def _held_to(new: Plan, old: Plan, keys: list[Ref], tables: Tables) -> Plan:
    """Where it measures the same rows, it keeps their conditions: revenue stays that of May."""
    is_selective = bool(old.ranking) or any(map(is_aggregate, old.conditions))
    tested = {test.subject for test in tests_in(*new.conditions)} if old.groups else set()
    if new.root == old.root:
        kept = (c for c in old.conditions if not is_aggregate(c))
        kept = (c for c in kept if tested.isdisjoint(test.subject for test in tests_in(c)))
        new = replace(
            new,
            conditions=(*new.conditions, *kept),
            related=(*new.related, *old.related),
            mentions=(*new.mentions, *old.mentions),
        )
        if not (is_selective or tested):
            return new
    if len(keys) != 1:
        raise NoPlanError("nothing tells the earlier answer's rows from the others.")
    (key,) = keys
    columns = (key, *(column for column in old.columns if column != key)) if _shown(old) else (key,)
    groups = tuple(dict.fromkeys((key, *old.groups))) if old.groups else ()
    inner = Statement(replace(old, columns=columns, groups=groups, order=()), tables)
    check = f"IN (SELECT {quoted(inner.names[0])} FROM ({inner.sql}) AS {RESULT})"
    return replace(
        new, conditions=(*new.conditions, Test(key, (check,), "is in the earlier answer"))
    )

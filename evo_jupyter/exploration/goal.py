"""What the words of a goal point at: tables, columns, values, a period and kinds of pattern."""

import re
from dataclasses import dataclass

from evo_jupyter.exploration.results import Kind
from evo_jupyter.exploration.sample import FEWEST_ROWS
from evo_jupyter.planner.periods import Period, periods_at
from evo_jupyter.planner.tokens import tokenize
from kernel_tools.abbreviations import readable
from kernel_tools.signals.events import dating_of, is_lookup
from kernel_tools.signals.supersession.retired import retired_unasked
from kernel_tools.sources.base import Table
from kernel_tools.sources.documents.tables import DocumentTable
from kernel_tools.tools.mentions import Mention, Sense, find_mentions
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import singular, singulars, word_set, words

_ASKS_FOR: dict[tuple[Kind, ...], str] = {
    ("trend", "departure"): r"\b(trend|over time|grow|increas|decreas|declin|ris(e|ing)|fall"
    r"|chang|evol)|趋势|增长|下降",
    ("spike", "outlier"): r"\b(outlier|anomal|spike|unusual|extreme|surge|peak|burst|sudden)|异常",
    ("imbalance", "concentration"): r"\b(imbalanc|distribut|uneven|skew|concentrat|dominat"
    r"|disproportion|workload)|分布",
    ("difference",): r"\b(differ|dispar|discrep|compar|var(y|i)|gap)|差异",
    ("correlation", "concentration"): r"\b(correlat|relation|associat)|相关",
}
_ASKS_HOW_LONG = re.compile(
    r"\b(duration|how long|longer|slow|faster|delay|turnaround|time (to|taken|spent)|m?ttr"
    r"|(resolution|processing|lead|cycle|response|delivery|completion|handling) (time|period))"
    r"|时长|耗时",
    re.IGNORECASE,
)
_GENERAL = word_set(
    "what whats stands stand there anything something interesting notable surprising strange find"
    " show tell explore analyse analyze look about data dataset table tables this these that here"
    " patterns insights findings summarise summarize should know with from going please give some"
)
_VAGUE = word_set("time times number count value total id year month day in to of by at")


@dataclass(frozen=True)
class Goal:
    text: str
    mentions: list[Mention]
    kinds: dict[Kind, str]
    """Each kind of pattern that is asked for, with the word that asks."""
    duration_words: str
    period: Period | None
    name_parts: dict[tuple[str, str], str]
    """The tables and columns of which a word names a part, as "costs" does of `rep_cost`."""

    @property
    def senses(self) -> list[Sense]:
        return [sense for mention in self.mentions for sense in mention.senses]

    @property
    def steering_words(self) -> list[str]:
        said = [*(each.text for each in self.mentions), *self.name_parts.values()]
        said += [*self.kinds.values(), self.duration_words]
        return list(dict.fromkeys(filter(None, said)))

    @property
    def is_unplaced(self) -> bool:
        """It seems to be about something in particular, and that is not in the data."""
        steering = {word for phrase in self.steering_words for word in words(phrase)}
        particular = set(words(self.text)) - steering - _GENERAL
        is_steered = self.mentions or self.name_parts or self.period or self.duration_words
        return not is_steered and any(len(word) > 3 for word in particular)

    def names(self, table: str, columns: tuple[str, ...]) -> bool:
        """It names these columns, or a value of them."""
        return any((table, column) in self.name_parts for column in columns) or any(
            sense.mapping.table == table
            and sense.term.kind != "entity"
            and not set(columns).isdisjoint(sense.mapping.columns)
            for sense in self.senses
        )


def read_goal(box: Toolbox, text: str) -> Goal:
    kinds = {
        kind: found[0]
        for group, pattern in _ASKS_FOR.items()
        if (found := re.search(rf"(?:{pattern})[a-z]*", text, re.IGNORECASE))
        for kind in group
    }
    how_long = _ASKS_HOW_LONG.search(text)
    mentions = find_mentions(box, text)
    parts = _name_parts(box, text, mentions)
    is_duration = how_long and not any(
        word.startswith(how_long[0].lower()) for word in parts.values()
    )
    duration_words = how_long[0] if how_long and is_duration else ""
    return Goal(text, mentions, kinds, duration_words, _period(box, text), parts)


def tables_for(box: Toolbox, goal: Goal) -> list[Table]:
    """Those that the goal names; else those it names a part of; else all, events first."""
    retired = retired_unasked(box, goal.text).tables
    tables = [t for t in box.tables if t not in retired and not isinstance(t, DocumentTable)]
    named = {sense.mapping.table for sense in goal.senses if sense.term.kind == "entity"}
    measured = {s.mapping.table for s in goal.senses if s.term.kind in ("measure", "metric")}
    wanted = named | measured | {table for table, _ in goal.name_parts}
    built = [table for table in tables if box.ontology.entity_of(table.name)]
    touched = {sense.mapping.table for sense in goal.senses}

    def promise(table: Table) -> tuple[bool, ...]:
        is_enough = table.profile.rows >= FEWEST_ROWS
        return (
            is_enough,
            table.name in touched,
            not is_lookup(box, table),
            bool(dating_of(box, table)),
        )

    chosen = [table for table in built if table.name in wanted] or built
    ranked = sorted(chosen, key=lambda table: (promise(table), table.profile.rows), reverse=True)
    # A large catalog is built only as far as the goal's words reach.
    return ranked or tables


def _name_parts(box: Toolbox, text: str, mentions: list[Mention]) -> dict[tuple[str, str], str]:
    """Only measures, by the last word of their name, which says what they are."""
    placed = {word for mention in mentions for word in words(mention.text)}
    loose = {singular(word): word for word in words(text) if word not in placed | _GENERAL | _VAGUE}
    found = {
        (table.name, column): name
        for table in box.built
        for column in table.columns
        if (name := singulars(readable(column))) and name[-1] in loose
        if table.profile.columns[column].numeric
    }
    # "Repair costs" are `rep_cost` alone, where "costs" would be every cost.
    closer = {
        key: name
        for key, name in found.items()
        if name[1:] and any(word.startswith(name[-2]) for word in loose)
    }
    return {key: loose[name[-1]] for key, name in (closer or found).items()}


def _period(box: Toolbox, text: str) -> Period | None:
    sentence = tokenize(text)
    found = [
        (end - start, period)
        for start in range(len(sentence.tokens))
        for end, period in periods_at(sentence, start, box.today)
        if not (period.any_year or period.weekdays)
    ]
    return max(found, key=lambda each: each[0])[1] if found else None

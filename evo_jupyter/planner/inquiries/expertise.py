"""Who knows X: its owner, the most active and the most recent, as separate facts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from evo_jupyter.answer import Answer
from evo_jupyter.builder.naming import PERSON_WORDS
from evo_jupyter.planner import refusal
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.joins import is_single
from evo_jupyter.planner.linking.candidates import link
from evo_jupyter.planner.plan import Measure, NoPlanError, Ordering, Place, Plan, Ref, Test, Value
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence, tokenize
from kernel_tools.signals.activity import activity_of
from kernel_tools.signals.events import event_time
from kernel_tools.signals.results import Activity
from kernel_tools.sql.names import literal, quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.resolve import resolve

_QUESTION = re.compile(
    r"whom? (?:knows(?: the most| most| best)?(?: about)?|understands|can help(?: me)? with"
    r"|(?:should|do|can) (?:i|we) (?:ask|talk to|contact) (?:about|for|on)|to ask about"
    r"|(?:is|are)(?: the| an| our)? experts? (?:on|in|for))"
    r" (?:the )?(?P<topic>.+?)(?: best| well)?\W*",
    re.IGNORECASE,
)
_OWNER_ALONE = "SELECT 'owner' AS role, name FROM owner"
_OWNER_WITH_ACTIVITY = (
    "SELECT 'owner' AS role, name, COALESCE(count, 0) AS count, last_seen "
    "FROM owner LEFT JOIN activity USING (name)"
)
_OWNING = frozenset({"owner", "maintainer"})
_LEAVING = frozenset({"left", "leave", "termination", "terminated", "departure", "exit"})


@dataclass(frozen=True)
class _People:
    """A way from the rows of a table to the people whom they name."""

    rows: Place
    role: str
    name: tuple[Ref, ...]


def answer_expertise(sentence: Sentence, tables: Tables) -> Answer | None:
    match = _QUESTION.fullmatch(sentence.question)
    if match is None:
        return None
    question, topic = sentence.question, match["topic"]
    tests = _topics(tokenize(topic), tables)
    if not tests:
        return refusal.not_understood(question, [topic], [], tables)
    ways = [way for test in tests if (way := _Expertise(test, tables)).owner or way.actors]
    options = tables.settle(
        {f"{way.test.subject.place.table} where {way.column} {way.test.words}": way for way in ways}
    )
    ways = list(options.values())
    if len(ways) > 1:
        return refusal.ambiguous(
            question, f"“{topic}” names several things.", list(options), "Say which."
        )
    reason = f"No owner and no activity is recorded for {topic}."
    return (ways[0].answer(question) if ways else None) or refusal.unknown(question, reason, [])


def _topics(topic: Sentence, tables: Tables) -> list[Test]:
    """The likeliest values that the topic names, with or without its table's or column's name."""
    items = link(topic, tables)
    nouns = [item for item in items if item.tag in ("entity", "field")]

    def is_whole(value: Item) -> bool:
        spans = [(value.start, value.end)]
        spans += [(n.start, value.end) for n in nouns if n.end == value.start]
        spans += [(value.start, n.end) for n in nouns if n.start == value.end]
        return (0, len(topic.tokens)) in spans

    values = [
        i for i in items if i.test and i.test.equals and is_whole(i) and not i.has(Mark.NEEDS_FIELD)
    ]
    return [i.test for i in values if i.test and i.cost <= min(value.cost for value in values)]


class _Expertise:
    def __init__(self, test: Test, tables: Tables) -> None:
        assert isinstance(test.subject, Ref)
        self.test, self.column, self._tables = test, test.subject.name, tables
        place = test.subject.place
        ways = (
            way for rows in (place, *tables.pointing_at(place)) for way in _people_of(rows, tables)
        )
        owners = (
            way
            for way in ways
            if (way.rows == place and _OWNING & set(words_of(way.role)))
            or ((via := way.name[0].place.via) and tables.is_ownership(via))
        )
        self.owner = next(owners, None)
        active = [
            way
            for rows in tables.places
            if event_time(tables.box, tables.box.by_name[rows.table]) and self._is_about_topic(rows)
            for way in _people_of(rows, tables)
            if way != self.owner
        ]
        # Commits say more of who knows a thing than the odd incident does.
        self.actors = max(
            active, key=lambda way: tables.box.by_name[way.rows.table].profile.rows, default=None
        )

    def answer(self, question: str) -> Answer | None:
        box, topic = self._tables.box, str(self.test.equals[0])
        statements = [Statement(plan, self._tables) for plan in self._plans()]
        result = box.execute_sql(self._sql(statements), ONTOLOGY_DIALECT)
        if result.frame.empty:
            return None
        roles = {
            role: list(rows["name"]) for role, rows in result.frame.groupby("role", sort=False)
        }
        activity = self._activity(statements[-1]) if self.actors else []
        gone = {row.name for row in activity if row.stale} | self._leavers()
        spoken = {name: name + " (gone quiet)" * (name in gone) for name in result.frame["name"]}
        facts = [
            f"{str(role).capitalize()}: {', '.join(spoken[name] for name in names)}."
            for role, names in roles.items()
        ]
        here = [name for names in roles.values() for name in names if name not in gone]
        advice = f"Ask {here[0]}." if here else "Nobody who knows it is active now."
        events = self._tables.noun(self.actors.rows, many=True) if self.actors else ""
        return Answer(
            question=question,
            status="answered",
            text=" ".join([advice, *facts]),
            reading=f"the owner of {topic}"
            + f", and who has the most and the latest {events}" * bool(events),
            df=result.frame,
            sql=result.query.sql,
            notes=[f"No owner is recorded for {topic}."]
            if self.owner and "owner" not in roles
            else [],
            activity=activity,
            resolved=[resolve(box, topic)],
            path=[hop for statement in statements for hop in statement.path],
        )

    def _plans(self) -> Iterator[Plan]:
        if self.owner:
            yield Plan(self.owner.rows, self.owner.name, conditions=(self.test,), distinct=True)
        if self.actors:
            tables, rows, name = self._tables, self.actors.rows, self.actors.name
            time = tables.column(rows, event_time(tables.box, tables.box.by_name[rows.table]) or "")
            count = Measure("count", rows)
            key = tables.key(name[0].place) if name[0].place != rows else []
            columns: tuple[Value, ...] = (*name, count, Measure("max", rows, time))
            yield Plan(
                rows,
                columns,
                (*key, *name),
                (self.test,),
                order=(Ordering(count, descending=True),),
            )

    def _sql(self, statements: list[Statement]) -> str:
        views, parts = [], []
        if self.owner:
            views.append(f"owner AS ({_named(statements[0])})")
            parts.append(_OWNER_WITH_ACTIVITY if self.actors else _OWNER_ALONE)
        if self.actors:
            views.append(f"activity AS ({_named(statements[-1], 'count', 'last_seen')})")
            parts += [
                f"SELECT {literal(role)} AS role, name, count, last_seen FROM activity "
                f"WHERE {column} = (SELECT MAX({column}) FROM activity)"
                for role, column in (("most active", "count"), ("most recent", "last_seen"))
            ]
        return f"WITH {', '.join(views)} {' UNION ALL '.join(parts)}"

    def _activity(self, ranking: Statement) -> list[Activity]:
        box = self._tables.box
        return activity_of(box, box.execute_sql(ranking.sql, ONTOLOGY_DIALECT))

    def _leavers(self) -> set[str]:
        """An owner who has left may have no activity to show it."""
        name = self.owner.name if self.owner and self.owner.name[0].place.via else ()
        times = (r for r in self._tables.fields(name[0].place) if r.kind == "time") if name else ()
        left = next((ref for ref in times if _LEAVING & set(words_of(ref.name))), None)
        if left is None:
            return set()
        sql = (
            f"SELECT {_joined([ref.sql for ref in name])} FROM {quoted(left.place.table)} "
            f"WHERE {left.sql} <= '{self._tables.box.today}'"
        )
        return set(self._tables.box.execute_sql(sql, ONTOLOGY_DIALECT).frame.iloc[:, 0])

    def _is_about_topic(self, rows: Place) -> bool:
        try:
            return is_single(rows, self.test.subject.place, self._tables)
        except NoPlanError:
            return False


def _people_of(rows: Place, tables: Tables) -> Iterator[_People]:
    joins = {j.columns[0]: j for j in tables.joins(rows.table) if j.table == rows.table}
    for ref in tables.fields(rows):
        join = joins.get(ref.column or "")
        if join and tables.is_person(Place(join.to_table)):
            if name := tables.labels(Place(join.to_table, join)):
                yield _People(rows, ref.name, tuple(name))
        elif ref.type == "text" and PERSON_WORDS.intersection(words_of(ref.name)):
            yield _People(rows, ref.name, (ref,))


def _named(statement: Statement, *facts: str) -> str:
    """Its last columns as these facts, and those before them as one name."""
    columns = list(map(quoted, statement.names))
    name, rest = columns[: len(columns) - len(facts)], columns[len(columns) - len(facts) :]
    renamed = "".join(f", {column} AS {fact}" for column, fact in zip(rest, facts, strict=True))
    outputs = f"{_joined(name)} AS name{renamed}"
    return f"SELECT {outputs} FROM ({statement.sql}) WHERE {name[0]} IS NOT NULL"


def _joined(columns: list[str]) -> str:
    return " || ' ' || ".join(columns)

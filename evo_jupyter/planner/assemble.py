"""From clauses to plans. Several plans mean that the words have several fair readings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evo_jupyter.planner.clauses import Clauses
from evo_jupyter.planner.coherence import check_coherence
from evo_jupyter.planner.filters import date_periods, scope_filters
from evo_jupyter.planner.implicit import spell_out
from evo_jupyter.planner.items import Item
from evo_jupyter.planner.joins import JoinTree
from evo_jupyter.planner.plan import (
    Condition,
    Measure,
    NoPlanError,
    Ordering,
    Place,
    Plan,
    Ranking,
    Ref,
    Rollup,
    Test,
    Value,
    is_aggregate,
    places_in,
)
from evo_jupyter.planner.tables import Tables, is_additive


def assemble(clauses: Clauses, tables: Tables) -> Iterator[Plan]:
    for explicit in spell_out(clauses, tables):
        check_coherence(explicit, tables)
        measured = (
            item.where for item in (*explicit.measures, *explicit.words.values()) if item.value
        )
        counted = (
            p
            for i in explicit.conditions
            if i.condition and is_aggregate(i.condition)
            for p in places_in(i.condition)
        )
        focus = [*counted, *measured, *(item.where for item in explicit.shown)]
        if "rank" in explicit.words and explicit.words["rank"].value:
            focus.insert(0, explicit.words["rank"].where)
        for dated in date_periods(explicit, focus, tables):
            yield from _Assembler(dated, tables).plans()


class _Assembler:
    def __init__(self, clauses: Clauses, tables: Tables) -> None:
        self.clauses = clauses
        self.tables = tables
        self.rank = clauses.words.get("rank")
        self.measures = list(dict.fromkeys(item.measure for item in clauses.measures))
        self.totals = [i for i in clauses.conditions if i.condition and is_aggregate(i.condition)]

    def plans(self) -> Iterator[Plan]:
        clauses = self.clauses
        if (
            clauses.measures
            and (self.rank or self.totals)
            and not (clauses.shown or clauses.groups)
        ):
            yield from self._over_a_selection()
        elif self.rank:
            yield from self._ranked(self.rank)
        elif self.totals and not clauses.groups:
            yield self._per(self._subject(self.totals[0]), self.measures)
        elif clauses.measures:
            yield from self._aggregated()
        else:
            yield from self._listed()

    def _listed(self) -> Iterator[Plan]:
        shown = self.clauses.shown
        owners = [
            item
            for item in self.clauses.mentions
            if item.led_by("of", "in") and not item.marks & {"qualifier", "verbal"}
        ]
        is_by_value = (
            all(item.tag == "field" and "owned" not in item.marks for item in shown)
            and not owners
            and not any(self.tables.is_unique(item.ref) for item in shown)
        )
        columns = [ref for item in shown for ref in self._shown(item)]
        is_category = len(columns) == 1 and columns[0].kind in ("dimension", "key")
        distinct = "distinct" in self.clauses.words or (is_by_value and is_category)
        plan = self._plan(
            shown[0].where, columns, by_value=is_by_value and is_category, distinct=distinct
        )
        if any(map(is_aggregate, plan.conditions)):
            plan = replace(plan, groups=tuple(columns), distinct=False)
        yield plan
        if is_category or shown[0].tag == "entity":
            yield from self._tested_as_totals(plan, is_by_value)

    def _tested_as_totals(self, plan: Plan, by_value: bool) -> Iterator[Plan]:
        """ "Regions with revenue above 100" may be about one row or about each region's total."""
        named = {item.where for item in self.clauses.mentions}
        for item in self.clauses.conditions:
            test = item.test
            if (
                test
                and isinstance(test.subject, Ref)
                and is_additive(test.subject)
                and not test.equals
            ):
                place = test.subject.place
                repeats = by_value or not self._is_single(plan.root, place)
                if (
                    repeats
                    and place not in named
                    and not item.marks
                    and test.checks != ("IS NULL",)
                ):
                    total = item.but(
                        condition=replace(test, subject=Measure("sum", place, test.subject))
                    )
                    conditions = [
                        total if other is item else other for other in self.clauses.conditions
                    ]
                    yield from _Assembler(
                        replace(self.clauses, conditions=conditions), self.tables
                    ).plans()

    def _aggregated(self) -> Iterator[Plan]:
        clauses, first = self.clauses, self.measures[0]
        nouns = sorted([*clauses.shown, *clauses.groups], key=lambda item: item.start)
        outer = clauses.words.get("outer")
        entities = [item for item in nouns if item.tag == "entity"]
        if len({measure.place for measure in self.measures}) > 1 or (outer and entities):
            if not entities or (outer and len(nouns) > 1):
                raise NoPlanError("the question measures two tables at once. Ask for each in turn.")
            plan = self._per(entities[0], self.measures, roll_up=True)
        else:
            counts_values = not nouns and len(self.measures) == 1 and first.function == "distinct"
            plan = self._grouped(nouns, self.measures, by_value=counts_values)
            if counts_values and first.ref and any(map(is_aggregate, plan.conditions)):
                plan = replace(plan, columns=(first.ref,), groups=(first.ref,), outer="count")
        if outer and (not nouns or len(self.measures) > 1):
            raise NoPlanError(
                "an average of totals needs to say per what: per customer, per month."
            )
        yield replace(plan, outer=outer.meaning, order=()) if outer else plan

    def _over_a_selection(self) -> Iterator[Plan]:
        """How many customers have more than 5 orders; the average age of those who do."""
        item, measure = self.clauses.measures[0], self.measures[0]
        if len(self.measures) == 1 and measure.function in ("count", "distinct"):
            noun = (
                item.but(tag="field", value=measure.ref)
                if measure.ref
                else item.but(tag="entity", place=measure.place, value=None)
            )
            selection = replace(self.clauses, shown=[noun], measures=[])
            for plan in _Assembler(selection, self.tables).plans():
                if plan.ranking and plan.ranking.value == measure:
                    raise NoPlanError("I cannot tell what is to be ranked.")
                yield replace(plan, outer="count", order=())
        elif self.rank or not self.clauses.mentions:
            raise NoPlanError(
                "a total over a ranked or grouped selection is beyond the built-in planner."
            )
        else:
            plan = self._per(self._subject(self.totals[0]), [], roll_up=True)
            if any(each.place != plan.root for each in self.measures):
                raise NoPlanError("the question measures two tables at once. Ask for each in turn.")
            yield replace(plan, columns=tuple(self.measures), order=())

    def _ranked(self, rank: Item) -> Iterator[Plan]:
        subject, descending = self._subject(rank), rank.meaning != "min"
        within = [ref for item in self.clauses.groups for ref in self._identified(item)[1]]
        for value in self._ranked_values(rank, subject):
            if isinstance(value, Ref):
                plan = self._ranked_rows(subject, value, rank)
            else:
                counts_none = value.function in ("count", "distinct") and not descending
                plan = self._per(subject, [*self.measures, value], roll_up=counts_none)
                value = next(c for c in plan.columns if value in (c, getattr(c, "measure", None)))
            ranking = Ranking(value, descending, _whole(rank.number), tuple(within))
            yield replace(plan, ranking=ranking, order=self._order(plan.columns), distinct=False)

    def _ranked_values(self, rank: Item, subject: Item) -> Sequence[Ref | Measure]:
        """A field that has many values for one subject must be summed up somehow."""
        value = rank.value
        if isinstance(value, Measure):
            if (
                subject.tag == "entity"
                and value.function == "count"
                and self._is_single(subject.where, value.place)
            ):
                raise NoPlanError(f"each {self.tables.noun(subject.where)} has only one of those.")
            return [value]
        assert isinstance(value, Ref)
        is_row = (
            subject.tag == "entity"
            or subject.value == value
            or "owned" in subject.marks
            or self.tables.is_unique(subject.ref)
        )
        if is_row and self._is_single(subject.where, value.place):
            return [value]
        if "implied" in rank.marks and subject.tag == "entity" and subject.start == rank.end:
            raise NoPlanError(f"{self.tables.noun(subject.where, many=True)} have no {value.name}.")
        extreme = rank.meaning or "max"
        if "summed" in rank.marks or (is_additive(value) and "implied" not in rank.marks):
            functions = ["sum"]
        elif (
            subject.tag == "field"
            and self.tables.is_identifying(subject.ref)
            and subject.where == value.place
        ):
            return [value]
        elif value.kind == "time":
            functions = [extreme]
        else:
            functions = [extreme, "avg", *["sum"] * (is_additive(value) is not False)]
        return [Measure(function, value.place, value) for function in functions]

    def _ranked_rows(self, subject: Item, value: Ref, rank: Item) -> Plan:
        if self.measures or self.totals:
            raise NoPlanError("the question both picks rows and adds them up.")
        nouns = [*self.clauses.groups, *self.clauses.shown]
        columns = [ref for item in nouns for ref in self._shown(item)]
        if _whole(rank.number) > 1 and not all(
            self._is_single(subject.where, c.place) for c in columns
        ):
            raise NoPlanError("the question ranks one thing and lists another.")
        return self._plan(subject.where, [*columns, value])

    def _per(self, subject: Item, measures: list[Measure], roll_up: bool = False) -> Plan:
        """One row for each subject, with its measures."""
        clauses = self.clauses
        nouns = sorted({*clauses.groups, *clauses.shown}, key=lambda item: item.start)
        tested = [
            t.subject for i in self.totals if (t := i.test) and isinstance(t.subject, Measure)
        ]
        if subject.tag != "entity" and "owned" not in subject.marks:
            return self._grouped(nouns, [*measures, *tested])
        place = subject.where
        if not (roll_up or tested) or (self.rank and clauses.groups):
            others = (item for item in nouns if item not in clauses.groups)
            if not all(self._is_single(place, item.where) for item in others):
                raise NoPlanError("the question ranks one thing and lists another.")
            return self._grouped(nouns, measures, self._key(place))
        plan = self._plan(place, [ref for item in nouns for ref in self._identified(item)[0]])
        if self.rank and not all(self._is_single(place, column.place) for column in plan.columns):
            raise NoPlanError("the question ranks one thing and lists another.")
        return self._rolled_up(plan, [*measures, *tested])

    def _rolled_up(self, plan: Plan, measures: list[Measure]) -> Plan:
        """Conditions on the measured rows go into the roll-up. The rest stay with the subject."""
        root = plan.root
        plain = [c for c in plan.conditions if not is_aggregate(c)]
        tree = JoinTree(
            root, [*(m.place for m in measures), *plan.mentions, *places_in(*plain)], self.tables
        )
        rollups: dict[Value, Rollup] = {}
        for measure in measures:
            if tree.is_single(measure.place):
                raise NoPlanError(f"each {self.tables.noun(root)} has only one of those.")
            step = tree.path_to(measure.place)[:1]
            inside = tuple(
                c for c in plain if all(tree.path_to(p)[:1] == step for p in places_in(c))
            )
            mentions = tuple(p for p in plan.mentions if tree.path_to(p)[:1] == step)
            rollups[measure] = Rollup(root, measure, inside, mentions)
        taken = {part for r in rollups.values() for part in (*r.conditions, *r.mentions)}
        conditions = [_with_subject(c, rollups) for c in plan.conditions if c not in taken]
        columns = (*plan.columns, *rollups.values())
        order = [replace(key, value=rollups.get(key.value, key.value)) for key in plan.order]
        return replace(
            plan,
            columns=columns,
            conditions=tuple(conditions),
            mentions=tuple(place for place in plan.mentions if place not in taken),
            order=tuple(order or [Ordering(columns[-1], descending=True)]),
        )

    def _grouped(
        self,
        nouns: list[Item],
        measures: list[Measure],
        key: Sequence[Ref] = (),
        by_value: bool = False,
    ) -> Plan:
        if not measures:
            raise NoPlanError("“or” between totals is beyond the built-in planner.")
        root = measures[0].place
        if any(measure.place != root for measure in measures):
            raise NoPlanError("the question measures two tables at once. Ask for each in turn.")
        identified = [self._identified(item) for item in nouns]
        columns = [ref for shown, _ in identified for ref in shown]
        groups = tuple(dict.fromkeys([*key, *(ref for _, keys in identified for ref in keys)]))
        if any(m.ref in groups and m.function != "count" for m in measures):
            raise NoPlanError("the question groups a field by itself.")
        own = self.tables.key(root)
        counts_rows = any(measure.function == "count" for measure in measures)
        if counts_rows and own and set(own) <= set(groups):
            raise NoPlanError(f"each {self.tables.noun(root)} would be counted once, by itself.")
        plan = self._plan(root, [*columns, *measures], groups=groups, by_value=by_value)
        if plan.order and not columns:
            raise NoPlanError("a single total cannot be sorted.")
        if plan.order or not columns:
            return plan
        times = [Ordering(ref, descending=False) for ref in columns if ref.kind == "time"]
        return replace(plan, order=(*times, Ordering(measures[0], descending=True)))

    def _plan(
        self,
        root: Place,
        columns: Sequence[Value],
        by_value: bool = False,
        distinct: bool = False,
        groups: tuple[Ref, ...] = (),
    ) -> Plan:
        filters = scope_filters(self.clauses, root, by_value, self.tables)
        shown = tuple(dict.fromkeys(columns))
        mentions = tuple(
            dict.fromkeys(item.where for item in self.clauses.mentions if item.where != root)
        )
        return Plan(
            root,
            shown,
            groups,
            filters.conditions,
            mentions,
            filters.related,
            order=self._order(shown),
            distinct=distinct,
        )

    def _order(self, columns: Sequence[Value]) -> tuple[Ordering, ...]:
        keys = []
        for item in self.clauses.order:
            value = item.value
            measures = [column for column in columns if not isinstance(column, Ref)]
            if isinstance(value, Ref):
                # "Sorted by amount", when what is shown is the total amount.
                value = next((m for m in measures if getattr(m, "ref", None) == value), value)
            elif "grain" in item.marks:
                value = next((c for c in columns if isinstance(c, Ref) and c.kind == "time"), None)
            elif value is None:
                by_name = "alphabet" in item.marks or not (measures or "count" in item.marks)
                texts = [
                    c
                    for c in columns
                    if isinstance(c, Ref) and (c.type == "text" or len(columns) == 1)
                ]
                candidates = texts if by_name else measures
                value = candidates[0] if len(candidates) == 1 else None
            if value is None:
                raise NoPlanError("the question does not say what to sort by.")
            ranks = "rank" in item.marks and not item.meaning
            keys.append(Ordering(value, item.meaning == "max" or ranks))
        return tuple(keys)

    def _subject(self, item: Item) -> Item:
        """The noun that a ranking or a test of a total is about."""
        clauses = self.clauses
        nouns = [
            n for n in (*clauses.shown, *clauses.mentions) if not n.marks & {"verbal", "qualifier"}
        ]
        nouns = [n for n in nouns if "named" not in n.marks] or nouns
        measure = item.test.subject if item.test else item.value
        if isinstance(measure, Measure):
            nouns = [n for n in nouns if n.tag != "entity" or n.where != measure.place] or nouns
        following = [n for n in nouns if n.start == item.end and not n.lead and n.tag == "entity"]
        before = sorted((n for n in nouns if n.start < item.start), key=lambda noun: noun.start)
        entities = [noun for noun in before if noun.tag == "entity" or "owned" in noun.marks]
        if isinstance(measure, Ref):
            # "The price of the track in the Rock genre which is longest" ranks tracks.
            entities = [n for n in entities if self._is_single(n.where, measure.place)] or entities
        if chosen := following[:1] or entities[-1:] or before[:1] or clauses.shown[:1]:
            return chosen[0]
        raise NoPlanError("the question does not say what is to be picked.")

    def _shown(self, noun: Item) -> list[Ref]:
        if noun.tag == "field":
            return [noun.ref]
        if "whole" in noun.marks:
            return self.tables.fields(noun.where)
        if len(self.clauses.shown) > 1 or "distinct" in self.clauses.words:
            return (
                self.tables.labels(noun.where)
                or self.tables.key(noun.where)
                or self.tables.fields(noun.where)
            )
        return self.tables.identity(noun.where)

    def _identified(self, noun: Item) -> tuple[list[Ref], list[Ref]]:
        """What to show of a group, and what to group by. Two customers may share a name."""
        if noun.tag == "field":
            return [noun.ref], [noun.ref]
        key, labels = self._key(noun.where), self.tables.labels(noun.where)
        shown = self.tables.identity(noun.where) if labels else key
        is_lookup = labels and self.tables.is_unique(*labels)
        return shown, shown if is_lookup and len(self.tables.fields(noun.where)) <= 2 else [
            *key,
            *shown,
        ]

    def _key(self, place: Place) -> list[Ref]:
        if key := self.tables.key(place) or self.tables.labels(place):
            return key
        raise NoPlanError(f"nothing tells one row of {place.table} from another.")

    def _is_single(self, start: Place, end: Place) -> bool:
        return JoinTree(start, [end], self.tables).is_single(end)


def _with_subject(condition: Condition, rollups: dict[Value, Rollup]) -> Condition:
    if isinstance(condition, Test):
        return replace(condition, subject=rollups.get(condition.subject, condition.subject))
    if is_aggregate(condition):
        raise NoPlanError("“or” between totals is beyond the built-in planner.")
    return condition


def _whole(count: float | None) -> int:
    if count is not None and (count < 1 or count != int(count)):
        raise NoPlanError(f"{count} is not a number of rows to pick.")
    return int(count or 1)

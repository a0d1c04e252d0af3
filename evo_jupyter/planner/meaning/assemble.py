"""Chooses a plan's shape: a list, totals by group, a ranking, or a count of one of those."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evo_jupyter.planner.grammar.clauses import Clauses
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.joins import is_single
from evo_jupyter.planner.meaning.filters import Filters
from evo_jupyter.planner.meaning.ordering import ordering
from evo_jupyter.planner.meaning.rollups import rolled_up
from evo_jupyter.planner.meaning.subject import ranked_values, stands_for_a_row, subject_of
from evo_jupyter.planner.plan import (
    TWO_TABLES,
    Measure,
    NoPlanError,
    Ordering,
    Place,
    Plan,
    Ranking,
    Ref,
    Value,
    adds_up,
    is_aggregate,
    tests_in,
)
from evo_jupyter.planner.tables import Tables, is_additive


def _is_in_time(ref: Ref) -> bool:
    return ref.kind == "time" or (ref.numeric and ref.name in ("month", "quarter", "hour"))


def _dangling_references(root: Place, groups: Sequence[Ref], tables: Tables) -> dict[Ref, Ref]:
    """A code that its lookup table lacks still makes a group, so the root's column is used."""
    own, targets = {}, [place.table for place in tables.pointed_at(root)]
    for join in tables.joins(root.table):
        if targets.count(join.to_table) == len(join.columns) == 1:
            near = tables.column(root, join.columns[0])
            far = tables.column(Place(join.to_table), join.to_columns[0])
            if near and far and far in groups and tables.dangles(near, join):
                own[far] = near
    return own


class Assembler:
    def __init__(self, clauses: Clauses, tables: Tables) -> None:
        self.clauses = clauses
        self.tables = tables
        self.measures = list(dict.fromkeys(item.measure for item in clauses.measures))

    def plans(self) -> Iterator[Plan]:
        clauses, totals = self.clauses, self.clauses.tested_totals
        if clauses.measures and (clauses.rank or totals) and not clauses.nouns:
            yield from self._over_a_selection()
        elif clauses.rank:
            yield from self._ranked(clauses.rank)
        elif totals and not clauses.groups:
            yield self._per(subject_of(totals[0], clauses, self.tables), self.measures)
        elif clauses.measures:
            yield self._aggregated()
            first, *others = self.measures
            is_labels = first.function == "distinct" and first.ref and first.ref.type == "text"
            are_buyers = any(mention.has(Mark.SALE) for mention in clauses.mentions)
            if (is_labels or (are_buyers and first.function == "count")) and not (
                others or clauses.nouns
            ):
                yield from self._tested_as_totals(first.place, by_value=bool(is_labels))
        else:
            yield from self._listed()

    def _listed(self) -> Iterator[Plan]:
        """ "The statuses" are the different ones. "The statuses of the orders" are one an order."""
        clauses, first = self.clauses, self.clauses.shown[0]
        columns = [ref for noun in clauses.shown for ref in self._shown(noun)]
        is_category = len(columns) == 1 and columns[0].kind in ("dimension", "key")
        by_value = (
            is_category and not self._is_of_rows(first) and not self.tables.is_unique(first.ref)
        )
        plan = self._plan(first.where, columns, by_value=by_value)
        if any(map(is_aggregate, plan.conditions)):
            yield replace(plan, groups=tuple(columns))
        else:
            # Values that are sorted by something else are those of the rows.
            by_value = by_value and all(key.value in columns for key in plan.order)
            yield replace(plan, distinct=by_value or "distinct" in clauses.words)
        if is_category or first.tag == "entity":
            yield from self._tested_as_totals(first.where, by_value)

    def _is_of_rows(self, noun: Item) -> bool:
        clauses = self.clauses
        owners = (
            m for m in clauses.mentions if m.led_by("of", "in") and not m.led_by("verb", "both")
        )
        is_owned = not all(owner.has(Mark.QUALIFIER | Mark.VERBAL) for owner in owners)
        # No one row is in both of two classes.
        both = (c.test for c in clauses.conditions if c.has(Mark.ALL_OF) and c.led_by("both"))
        spans_rows = any(test and test.subject.place == noun.where for test in both)
        return stands_for_a_row(noun) or (is_owned and not spans_rows)

    def _tested_as_totals(self, root: Place, by_value: bool) -> Iterator[Plan]:
        """ "Regions with revenue above 100" may be about one row or about each region's total."""
        for item in self.clauses.conditions:
            test, is_plain = item.test, not item.unmarked(Mark.ARTICLE | Mark.SUMMED).marks
            if not (test and test.is_bound and is_plain and isinstance(ref := test.subject, Ref)):
                continue
            named = [m for m in self.clauses.mentions if m.where == ref.place]
            # So may "over 30 days of leave", though it names the rows.
            is_amount = item.has(Mark.SUMMED) and [m.start for m in named] == [item.end + 1]
            repeats = by_value or not is_single(root, ref.place, self.tables)
            is_unnamed = all(mention.has(Mark.SALE) for mention in named)
            if repeats and (is_amount or (is_additive(ref) and is_unnamed)):
                total = replace(test, subject=Measure("sum", ref.place, ref))
                clauses = self.clauses.without(*named).swapped({item: item.but(condition=total)})
                yield from Assembler(clauses, self.tables).plans()

    def _aggregated(self) -> Plan:
        nouns, first, outer = self.clauses.nouns, self.measures[0], self.clauses.words.get("outer")
        entities = [noun for noun in nouns if noun.tag == "entity"]
        if outer and (len(nouns) != 1 or len(self.measures) > 1):
            raise NoPlanError("an average of totals must say per what: per customer, per month.")
        if entities and (outer or any(measure.place != first.place for measure in self.measures)):
            plan = self._per(entities[0], self.measures, counting_none=True)
        else:
            counts_values = not nouns and self.measures == [first] and first.function == "distinct"
            plan = self._grouped(self.measures, by_value=counts_values)
            if first.ref and counts_values and any(map(is_aggregate, plan.conditions)):
                plan = replace(plan, columns=(first.ref,), groups=(first.ref,), outer="count")
        return replace(plan, outer=outer.meaning, order=()) if outer else plan

    def _over_a_selection(self) -> Iterator[Plan]:
        """How many customers have more than 5 orders; the average age of those who do."""
        clauses, item, measure = self.clauses, self.clauses.measures[0], self.measures[0]
        if self.measures == [measure] and measure.function in ("count", "distinct"):
            noun = item.but(tag="field" if measure.ref else "entity", value=measure.ref)
            noun = noun if measure.ref else noun.but(place=measure.place)
            for plan in Assembler(clauses.but(shown=[noun], measures=[]), self.tables).plans():
                if plan.ranking and plan.ranking.value == measure:
                    raise NoPlanError("I cannot tell what is to be ranked.")
                yield replace(plan, outer="count", order=())
        elif clauses.rank or not clauses.mentions:
            raise NoPlanError("a total over a ranked selection is beyond the built-in planner.")
        else:
            subject = subject_of(clauses.tested_totals[0], clauses, self.tables)
            if any(each.place != subject.where for each in self.measures):
                raise NoPlanError(TWO_TABLES)
            yield replace(self._per(subject, []), columns=tuple(self.measures), order=())

    def _ranked(self, rank: Item) -> Iterator[Plan]:
        clauses, count = self.clauses, 1 if rank.number is None else rank.number
        is_percent = rank.unit == "percent"
        if count < 1 or count != int(count) or (is_percent and count > 100):
            raise NoPlanError(f"{count} is not a number of rows to pick.")
        subject, descending = subject_of(rank, clauses, self.tables), rank.meaning != "min"
        within = tuple(ref for group in clauses.groups for ref in self._grouping(group))
        for value in ranked_values(rank, subject, self.tables):
            if isinstance(value, Measure):
                is_total = adds_up(value) and value.place != subject.where
                fewest = (is_total or value.function in ("count", "distinct")) and not descending
                plan = self._per(subject, [*self.measures, value], counting_none=fewest)
            elif self.measures or clauses.tested_totals:
                raise NoPlanError("the question both picks rows and adds them up.")
            else:
                columns = [
                    ref for noun in (*clauses.groups, *clauses.shown) for ref in self._shown(noun)
                ]
                plan = self._plan(subject.where, [*columns, value])
            if count > 1 or is_percent or isinstance(value, Measure):
                self._check_one_row_each(subject)
            shown = next(c for c in plan.columns if value in (c, getattr(c, "measure", None)))
            if clauses.order and rank.number is None and not within:
                # One winner needs no sorting, so the whole ranking is wanted.
                yield replace(plan, order=(Ordering(shown, descending),))
                continue
            ranking = Ranking(shown, descending, int(count), within, rank.has(Mark.NTH), is_percent)
            yield replace(plan, ranking=ranking, order=ordering(clauses.order, plan.columns))

    def _check_one_row_each(self, subject: Item) -> None:
        others = self.clauses.shown if stands_for_a_row(subject) else []
        if not all(is_single(subject.where, noun.where, self.tables) for noun in others):
            raise NoPlanError("the question ranks one thing and lists another.")

    def _per(self, subject: Item, measures: list[Measure], counting_none: bool = False) -> Plan:
        """One row for each subject, with its measures."""
        clauses = self.clauses
        conditions = (item.condition for item in clauses.tested_totals if item.condition)
        tested = [t.subject for t in tests_in(*conditions) if isinstance(t.subject, Measure)]
        if not stands_for_a_row(subject):
            return self._grouped([*measures, *tested])
        if not (counting_none or tested) or (clauses.rank and clauses.groups):
            return self._grouped(measures, self.tables.distinguishing(subject.where))
        plan = self._plan(
            subject.where, [ref for noun in clauses.nouns for ref in self._heading(noun)]
        )
        return rolled_up(plan, [*measures, *tested], self.tables)

    def _grouped(
        self, measures: list[Measure], key: Sequence[Ref] = (), by_value: bool = False
    ) -> Plan:
        root, nouns = measures[0].place, self.clauses.nouns
        columns = [ref for noun in nouns for ref in self._heading(noun)]
        groups = tuple(dict.fromkeys([*key, *(r for noun in nouns for r in self._grouping(noun))]))
        for measure in measures:
            if measure.place != root:
                raise NoPlanError(TWO_TABLES)
            self._check_many_rows_each(measure, groups)
        own = _dangling_references(root, groups, self.tables)
        columns, groups = [own.get(r, r) for r in columns], tuple(own.get(r, r) for r in groups)
        plan = replace(self._plan(root, [*columns, *measures], by_value), groups=groups)
        if plan.order and not columns:
            raise NoPlanError("a single total cannot be sorted.")
        times = [Ordering(ref, descending=False) for ref in columns if _is_in_time(ref)]
        usual = (*times, Ordering(measures[0], descending=True)) if columns else ()
        return replace(plan, order=plan.order or usual)

    def _check_many_rows_each(self, measure: Measure, groups: Sequence[Ref]) -> None:
        """Nobody asks for each row's own count, or its own average."""
        tables, root = self.tables, measure.place
        key = set(tables.key(root))
        names = (
            g for g in groups if g.place == root and g.kind != "time" and tables.is_identifying(g)
        )
        is_row = (key and key <= set(groups)) or (
            self.clauses.rank and any(map(tables.is_unique, names))
        )
        finds_repeats = any(item.has(Mark.REPEATS) for item in self.clauses.conditions)
        if (measure.ref in groups and not measure.operands) or (
            measure.function == "count" and is_row and not finds_repeats
        ):
            raise NoPlanError("the question groups something by itself.")
        is_own = key and any(noun.place == root for noun in self.clauses.nouns)
        if is_own and measure.function in ("avg", "min", "max", "median", "stddev"):
            raise NoPlanError(f"each {tables.noun(root)} has only one of those.")

    def _plan(self, root: Place, columns: Sequence[Value], by_value: bool = False) -> Plan:
        filters = Filters(self.clauses, root, by_value, self.tables)
        shown = tuple(dict.fromkeys(columns))
        mentioned = (item.where for item in self.clauses.mentions if item.where != root)
        return Plan(
            root,
            shown,
            conditions=tuple(filters.conditions),
            mentions=tuple(dict.fromkeys(mentioned)),
            related=tuple(filters.related),
            order=ordering(self.clauses.order, shown),
        )

    def _shown(self, noun: Item) -> list[Ref]:
        """The columns that list a noun."""
        tables, place = self.tables, noun.where
        if noun.tag == "field":
            return [noun.ref]
        is_one_of_several = len(self.clauses.shown) > 1 or "distinct" in self.clauses.words
        brief = tables.labels(place) or tables.key(place) if is_one_of_several else []
        if noun.has(Mark.WHOLE) or not (brief or tables.labels(place)):
            return tables.fields(place)
        return brief or self._heading(noun)

    def _heading(self, noun: Item) -> list[Ref]:
        """The columns that name a group."""
        if noun.tag == "field":
            return [noun.ref]
        has_name = self.tables.labels(noun.where)
        if not has_name:
            return self.tables.distinguishing(noun.where)
        # People know a thing by its code as well as by its name.
        codes = [ref for ref in self.tables.key(noun.where) if ref.type == "text"]
        return list(dict.fromkeys([*codes, *self.tables.identity(noun.where)]))

    def _grouping(self, noun: Item) -> list[Ref]:
        """Two customers may share a name, so an entity is grouped by its key too."""
        heading = self._heading(noun)
        is_enough = noun.tag == "field" or self.tables.is_lookup(noun.where)
        return heading if is_enough else [*self.tables.distinguishing(noun.where), *heading]

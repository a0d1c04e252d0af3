"""What a SELECT's join conditions say about its rows, before any of them is read."""

from collections.abc import Collection, Iterator, Sequence

from sqlglot import exp

from kernel_tools.sql.clauses import group_keys, merges_rows, own, row_conditions
from kernel_tools.sql.flow import Field, Flow, Relation, Value
from kernel_tools.sql.uniqueness import uniqueness


class Grain:
    def __init__(self, flow: Flow, select: exp.Select) -> None:
        self._flow, self._select = flow, select
        self.leaves = flow.leaves(select)
        pairs = [pair for layer in flow.layers(select) for pair in self._equalities(layer)]
        self._equal = [
            (field, flow.fields(other))
            for a, b in pairs
            for one, other in ((a, b), (b, a))
            if isinstance(field := flow.settled(one), Field)
        ]

    @property
    def join_fields(self) -> set[Field]:
        return {field for field, others in self._equal if others}

    def is_never_repeated(self, leaf: Relation, keys: Sequence[exp.Expr]) -> bool:
        """Proven keys lead from one row of `leaf`, in one group, to one row of every other leaf."""
        if self._is_lateral(leaf):
            return True
        fixed = {key for key in map(self._flow.settled, keys) if isinstance(key, Field)}
        reached, progress = {leaf}, None
        while progress != (len(fixed), len(reached)):
            progress = len(fixed), len(reached)
            for field, others in self._equal:
                if all(other in fixed or other.relation in reached for other in others):
                    fixed.add(field)
            for other in self.leaves:
                names = {field.name for field in fixed if field.relation is other}
                if other not in reached and self._is_key(other, names):
                    reached.add(other)
        return reached.issuperset(self.leaves)

    def is_grouped_by_row(
        self, leaf: Relation, keys: Sequence[exp.Expr], labels: Collection[str]
    ) -> bool:
        """The keys hold a key of `leaf`, or one of the `labels` that its rows go by."""
        fixed = {field for key in keys for field in self._flow.fields(key)}
        fixed |= {field for field, others in self._equal if others <= fixed}
        names = {field.name for field in fixed if field.relation is leaf}
        return not names.isdisjoint(map(str.lower, labels)) or self._is_key(leaf, names)

    def is_one_row(self, leaves: Sequence[Relation]) -> bool:
        return all(self._is_key(leaf, ()) for leaf in leaves)

    def dangling(self) -> list[tuple[Relation, Relation]]:
        """Each leaf that is joined to one other and never used, with that other."""
        used = {field.relation for value in self._used() for field in self._flow.fields(value)}
        pairs = []
        for leaf in (each for each in self.leaves if each not in used):
            tied = {o.relation for f, others in self._equal if f.relation is leaf for o in others}
            if len(tied) == 1 and (other := tied.pop()) in self.leaves:
                pairs.append((leaf, other))
        return pairs

    def _used(self) -> Iterator[exp.Expr]:
        yield from self._select.selects
        clauses = ("group", "having", "order", "qualify")
        yield from filter(None, map(self._select.args.get, clauses))
        for layer in self._flow.layers(self._select):
            for condition in row_conditions(layer):
                sides = condition.iter_expressions() if isinstance(condition, exp.EQ) else ()
                if sum(isinstance(side, exp.Column) for side in sides) < 2:
                    yield condition

    def islands(self) -> list[list[Relation]]:
        """The leaves, in sets that no condition ties to each other."""
        islands = [[leaf] for leaf in self.leaves]
        for tie in self._ties():
            tied = {field.relation for field in tie}
            merged = [leaf for island in islands if tied.intersection(island) for leaf in island]
            islands = [island for island in islands if not tied.intersection(island)]
            islands += [merged] if merged else []
            if len(islands) == 1:
                break
        return islands

    def _is_lateral(self, leaf: Relation) -> bool:
        """UNNEST and LATERAL make new rows for each row that they are given."""
        read = () if leaf.table else self._flow.fields(leaf.node)
        return any(field.relation in self.leaves and field.relation is not leaf for field in read)

    def _ties(self) -> Iterator[set[Field]]:
        yield from ({field, *others} for field, others in self._equal)
        for layer in self._flow.layers(self._select):
            yield from map(self._flow.fields, own(layer, exp.Predicate))
            # A condition may also be a bare function, and a lateral item needs none.
            yield from map(self._flow.fields, row_conditions(layer))
            for relation in self._flow.relations(layer):
                if not relation.table and not relation.passes_on:
                    yield {Field(relation, ""), *self._flow.fields(relation.node)}

    def _equalities(self, select: exp.Select) -> Iterator[tuple[Value, Value]]:
        flow, relations = self._flow, self._flow.relations(select)
        for at, join in enumerate(select.args.get("joins") or (), 1):
            shared = [name.name.lower() for name in join.args.get("using") or ()]
            for name in flow.names(relations[at]) if join.method == "NATURAL" else shared:
                for earlier in (each for each in relations[:at] if flow.has(each, name)):
                    yield Field(earlier, name), Field(relations[at], name)
        yield from ((c.left, c.right) for c in row_conditions(select) if isinstance(c, exp.EQ))

    def _is_key(self, leaf: Relation, names: Collection[str]) -> bool:
        if table := leaf.table:
            columns = tuple(filter(None, map(table.column_named, sorted(names))))
            # A small table's profile answers for single columns, so those are tried first.
            tries = [*((column,) for column in columns), *([columns] if columns[1:] else [])]
            return any(uniqueness(table, each) for each in tries)
        body = leaf.body
        if not isinstance(body, exp.Select):
            return False
        given = [value for name in names for value in self._flow.behind(Field(leaf, name))]
        if merges_rows(body) and not body.find(exp.Rollup, exp.Cube, exp.GroupingSets):
            needed: Sequence[Value] = group_keys(body)
        elif body.args.get("distinct"):
            needed = [value for _, value in self._flow.outputs(body)]
        else:
            return False
        known = list(map(self._flow.settled, given))
        return all(self._flow.settled(key) in known for key in needed)

"""The SQL of totals that are taken over different rows, and joined by their groups."""

from dataclasses import replace

from evo_jupyter.planner.plan import Measure, Plan, Ref, adds_up, tests_in
from evo_jupyter.planner.sql import naming
from evo_jupyter.planner.sql.compile import Statement
from evo_jupyter.planner.sql.expressions import clause
from evo_jupyter.planner.tables import Tables
from kernel_tools.sql.names import quoted
from kernel_tools.words import name_words


def statement_of(plan: Plan, tables: Tables) -> Statement:
    return _SideBySide(plan, tables) if plan.beside else Statement(plan, tables)


class _SideBySide(Statement):
    """Each part is added up before any is joined, so none repeats another's rows."""

    def __init__(self, plan: Plan, tables: Tables) -> None:
        self._plan, self._tables = plan, tables
        plans = [replace(p, columns=(*p.groups, *_totals(p)), order=()) for p in plan.parts]
        self._parts = {
            f"part_{number}": (each, Statement(each, tables))
            for number, each in enumerate(plans, 1)
        }
        statements = [statement for _, statement in self._parts.values()]
        self.edges = list(dict.fromkeys(edge for each in statements for edge in each.edges))
        self.notes = list(dict.fromkeys(note for each in statements for note in each.notes))
        self._keys = dict(zip(plan.groups, statements[0].names, strict=False))
        outputs = self._outputs()
        self.names = naming.distinct([name for _, name in outputs])
        pairs = zip(outputs, self.names, strict=True)
        views = [f"{alias} AS ({each.sql})" for alias, (_, each) in self._parts.items()]
        views += [f"all_groups AS ({self._all_groups()})"] if plan.groups else []
        order = (
            outputs[plan.columns.index(key.value)][0] + " DESC" * key.descending
            for key in plan.order
        )
        self.sql = (
            f"WITH {', '.join(views)} "
            f"SELECT {', '.join(naming.aliased(sql, name) for (sql, _), name in pairs)} "
            f"FROM {self._joined()}{clause('ORDER BY', order)}"
        )

    def _outputs(self) -> list[tuple[str, str]]:
        """The SQL and the heading of each column."""
        shown = (self._keys[ref] for ref in self._plan.columns if isinstance(ref, Ref))
        outputs = [(f"all_groups.{quoted(name)}", name) for name in shown]
        for alias, (plan, statement) in self._parts.items():
            names = statement.names[len(plan.groups) :]
            for total, name in zip(_totals(plan), names, strict=True):
                sql = f"{alias}.{quoted(name)}"
                sql = f"COALESCE({sql}, 0)" if adds_up(total) else sql
                outputs.append((sql, "_".join([*self._adjectives(plan), name])))
        return outputs

    def _adjectives(self, plan: Plan) -> list[str]:
        """What tells its rows from those of the other parts."""
        tests = tests_in(*self._plan.only_in(plan))
        said = (t.equals[0] if t.equals else getattr(t.subject, "name", "") for t in tests)
        return [word for each in said for word in name_words(str(each)) if word != "date"]

    def _all_groups(self) -> str:
        return " UNION ".join(
            f"SELECT {', '.join(map(quoted, statement.names[: len(plan.groups)]))} FROM {alias}"
            for alias, (plan, statement) in self._parts.items()
        )

    def _joined(self) -> str:
        if not self._keys:
            return " CROSS JOIN ".join(self._parts)
        joins = ["all_groups"]
        for alias, (_, statement) in self._parts.items():
            pairs = zip(statement.names, self._keys.values(), strict=False)
            on = (
                f"{alias}.{quoted(a)} IS NOT DISTINCT FROM all_groups.{quoted(b)}" for a, b in pairs
            )
            joins.append(f"LEFT JOIN {alias} ON {' AND '.join(on)}")
        return " ".join(joins)


def _totals(plan: Plan) -> list[Measure]:
    return [column for column in plan.columns if isinstance(column, Measure)]

"""How many of Spider's gold queries the checks stop, and how many seeded faults they catch.

uv run python benchmarks/checks.py SPIDER_FOLDER [--part development] [--list FILE]

Mutations and the rules that show a gold query to be faulty use sqlite3 and sqlglot alone, and
none of the product's code.
"""

import argparse
import json
import random
import sqlite3
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import sqlglot
from sqlglot import exp

from evo_jupyter import Evo
from kernel_tools.errors import EvoError
from kernel_tools.sql.checks import faults
from kernel_tools.sql.checks.inspection import UNPROBED
from kernel_tools.tools.toolbox import Toolbox

MAX_STEPS = 5_000_000
"""Of SQLite's machine, for one query. Unlike a time limit, it is the same on every run."""
Link = tuple[str, str, str, str]
"""A declared foreign key: child table and column, parent table and column."""


class Database:
    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(
            f"{path.resolve().as_uri()}?mode=ro", uri=True, cached_statements=0
        )
        self.connection.text_factory = lambda raw: raw.decode(errors="replace")
        names = self.rows("SELECT lower(name) FROM sqlite_master WHERE type = 'table'") or []
        self.columns = {
            str(table): [
                str(c)
                for (c,) in self.rows(f"SELECT lower(name) FROM pragma_table_info('{table}')") or []
            ]
            for (table,) in names
        }
        keys = 'SELECT lower("from"), lower("table"), lower("to") FROM pragma_foreign_key_list'
        self.links: list[Link] = [
            (table, str(column), str(parent), str(key))
            for table in self.columns
            for column, parent, key in self.rows(f"{keys}('{table}')") or []
        ]

    def rows(self, sql: str) -> list[tuple[object, ...]] | None:
        """None if it does not run."""
        self.connection.set_progress_handler(lambda: True, MAX_STEPS)
        try:
            return self.connection.execute(sql).fetchall()
        except sqlite3.Error:
            return None

    def parse(self, sql: str) -> exp.Expr:
        """With double-quoted text as literals, and each column tied to its table."""
        tree = sqlglot.parse_one(sql, "sqlite")
        for column in list(tree.find_all(exp.Column)):
            if column.table or column.is_star:
                continue
            if owner := self.owner(column):
                column.set("table", exp.to_identifier(owner.alias_or_name))
            elif column.this.quoted:
                column.replace(exp.Literal.string(column.name))
        return tree

    def owner(self, column: exp.Column) -> exp.Table | None:
        for table in tables_of(column.parent_select):
            is_named = column.table.lower() in ("", table.alias_or_name.lower())
            if is_named and column.name.lower() in self.columns.get(table.name.lower(), ()):
                return table
        return None

    def close(self) -> None:
        self.connection.close()


def tables_of(select: exp.Select | None) -> list[exp.Table]:
    return [t for t in select.find_all(exp.Table) if t.parent_select is select] if select else []


def totals_in(tree: exp.Expr) -> list[exp.AggFunc]:
    found = tree.find_all(exp.Sum, exp.Avg, exp.Count)
    return [call for call in found if not isinstance(call.this, exp.Distinct)]


def compared_literals(tree: exp.Expr) -> list[tuple[exp.Column, exp.Literal]]:
    return [
        (literal.parent.this, literal)
        for literal in tree.find_all(exp.Literal)
        if isinstance(literal.parent, exp.EQ | exp.NEQ | exp.In | exp.Like)
        and isinstance(literal.parent.this, exp.Column)
    ]


def picture(rows: list[tuple[object, ...]] | None) -> list[str] | None:
    if rows is None:
        return None
    return sorted(str([f"{v:.9g}" if isinstance(v, float) else v for v in row]) for row in rows)


# Fan-out mutations. Each changes one SELECT that holds a sum, an average or a count.


def join_children(
    select: exp.Select, db: Database, dice: random.Random, how: str, times: int = 1
) -> bool:
    ways = [(t, link) for t in tables_of(select) for link in db.links if link[2] == t.name.lower()]
    for at, (table, (child, column, _, key)) in enumerate(dice.sample(ways, min(times, len(ways)))):
        on = f'extra{at}."{column}" = "{table.alias_or_name}"."{key}"'
        source = f'(SELECT "{column}" FROM "{child}")' if how == "subquery" else f'"{child}"'
        if how == "cte":
            select.root().with_(f"linked{at}", f"SELECT * FROM {source}", copy=False)  # type: ignore[attr-defined]
            source = f"linked{at}"
        if how == "comma":
            select.join(f"{source} AS extra{at}", copy=False).where(on, copy=False)
        else:
            kind = "LEFT" if how == "left" else "INNER"
            select.join(f"{source} AS extra{at}", on=on, join_type=kind, copy=False)
    return len(ways) >= times


def join_sibling(select: exp.Select, db: Database, dice: random.Random) -> bool:
    """Two tables that point at the same parent, joined to each other."""
    ways = [
        (table, own[1], other)
        for table in tables_of(select)
        for own in db.links
        for other in db.links
        if own[0] == table.name.lower() and own[2:] == other[2:]
    ]
    if ways:
        table, column, (sibling, link, _, _) = dice.choice(ways)
        on = f'extra."{link}" = "{table.alias_or_name}"."{column}"'
        select.join(f'"{sibling}" AS extra', on=on, copy=False)
    return bool(ways)


def drop_condition(select: exp.Select, db: Database, dice: random.Random) -> bool:
    joins = [join for join in select.args.get("joins") or () if join.args.get("on")]
    if joins:
        dice.choice(joins).set("on", None)
    return bool(joins)


def join_and_sum_distinct(select: exp.Select, db: Database, dice: random.Random) -> bool:
    calls = [c for c in totals_in(select) if not isinstance(c, exp.Count)]
    for call in calls:
        call.set("this", exp.Distinct(expressions=[call.this]))
    return bool(calls) and join_children(select, db, dice, "left")


FAN_OUTS: dict[str, Callable[[exp.Select, Database, random.Random], bool]] = {
    "child table, JOIN": partial(join_children, how="inner"),
    "child table, LEFT JOIN": partial(join_children, how="left"),
    "child table, comma join": partial(join_children, how="comma"),
    "child table in a subquery": partial(join_children, how="subquery"),
    "child table in a CTE": partial(join_children, how="cte"),
    "two child tables": partial(join_children, how="left", times=2),
    "sibling table": join_sibling,
    "join condition dropped": drop_condition,
    "child table and SUM(DISTINCT)": join_and_sum_distinct,
}


def fan_out_mutants(gold: exp.Expr, db: Database, dice: random.Random) -> Iterator[tuple[str, str]]:
    for kind, mutate in (
        dice.sample(list(FAN_OUTS.items()), len(FAN_OUTS)) if totals_in(gold) else ()
    ):
        tree = gold.copy()
        select = dice.choice(totals_in(tree)).parent_select
        assert select
        tables = tables_of(select)
        if mutate(select, db, dice) and repeats_rows(select, tables, db):
            yield kind, tree.sql("sqlite")


def repeats_rows(select: exp.Select, tables: list[exp.Table], db: Database) -> bool:
    """A join that only drops rows changes the result too, but is no fan-out."""
    if len(tables) == len(tables_of(select)) == len(select.args.get("joins") or ()) + 1 and any(
        not join.args.get("on") for join in select.args.get("joins") or ()
    ):
        return True
    ids = [f'"{table.alias_or_name}".rowid' for table in tables]
    return bool(ids and db.rows(rows_of(select, "1", ids) + " HAVING COUNT(*) > 1 LIMIT 1"))


def rows_of(select: exp.Select, output: str, keys: list[str]) -> str:
    """The SELECT's own FROM and WHERE, under another grouping."""
    clauses = [
        select.args.get("from_"),
        *(select.args.get("joins") or ()),
        select.args.get("where"),
    ]
    ctes = select.root().args.get("with_")
    body = " ".join(clause.sql("sqlite") for clause in clauses if clause)
    return f"{ctes.sql('sqlite') if ctes else ''} SELECT {output} {body} GROUP BY {', '.join(keys)}"


# Wrong-literal mutations. Each respells one literal that is compared with a column.


def with_typo(text: str, dice: random.Random) -> str:
    at = dice.randrange(len(text))
    head, tail = text[:at], text[at + 1 :]
    return dice.choice(
        [head + tail, head + text[at] * 2 + tail, head + tail[:1] + text[at] + tail[1:]]
    )


RESPELLINGS: dict[str, Callable[[str, random.Random], str]] = {
    "other case": lambda text, dice: dice.choice([text.upper(), text.lower(), text.title()]),
    "typo": with_typo,
    "plural or singular": lambda text, _: text[:-1] if text.endswith("s") else text + "s",
    "abbreviated": lambda text, _: "".join(w[0] for w in text.split()) if " " in text else text[:3],
    "spacing": lambda text, dice: (
        text.replace(" ", dice.choice("_-")) if " " in text else text + " "
    ),
    "invented": lambda _, dice: dice.choice(["Unknown", "N/A", "active", "Other", "Atlantis"]),
}


def literal_mutants(gold: exp.Expr, db: Database, dice: random.Random) -> Iterator[tuple[str, str]]:
    kinds = [*RESPELLINGS, "other column's value", "other number"]
    for kind in dice.sample(kinds, len(kinds)) if compared_literals(gold) else ():
        tree = gold.copy()
        is_numeric = kind == "other number"
        pairs = [
            (c, v)
            for c, v in compared_literals(tree)
            if v.name.strip("% ") and v.is_number == is_numeric
        ]
        if not pairs:
            continue
        column, literal = dice.choice(pairs)
        if not (table := db.owner(column)):
            continue
        core = literal.name.strip("%")
        if is_numeric:
            wrong = str(int(float(core)) * dice.choice([1, 10]) + dice.randint(1, 99))
        elif kind in RESPELLINGS:
            wrong = RESPELLINGS[kind](core, dice)
        else:
            row = (db.rows(f'SELECT * FROM "{table.name}" LIMIT 1') or [()])[0]
            wrong = dice.choice([v for v in row if isinstance(v, str) and v.strip()] or [core])
        literal.set("this", literal.name.replace(core, wrong))
        # Another value that the column holds asks another question, and is no wrong literal.
        if wrong and is_absent(column, literal, db):
            yield kind, tree.sql("sqlite")


# Rules that show a gold query to be faulty.


def is_absent(column: exp.Column, literal: exp.Literal, db: Database, ignoring: str = "{}") -> bool:
    table, operator = db.owner(column), "LIKE" if isinstance(literal.parent, exp.Like) else "="
    sides = (ignoring.format(side) for side in (f'"{column.name}"', literal.sql("sqlite")))
    return (
        bool(table)
        and db.rows(f'SELECT 1 FROM "{table and table.name}" WHERE {f" {operator} ".join(sides)}')
        == []
    )


def proven_fault(gold: exp.Expr, db: Database) -> str | None:
    for column, literal in compared_literals(gold):
        if is_absent(column, literal, db) and not is_absent(column, literal, db, "LOWER(TRIM({}))"):
            return "its literal is stored in another case or with spaces around it"
    for select in {id(s): s for call in totals_in(gold) if (s := call.parent_select)}.values():
        conditions = [e for e in select.find_all(exp.EQ) if isinstance(e.right, exp.Column)]
        tied = {
            side.table.lower()
            for e in conditions
            if isinstance(e.left, exp.Column)
            and e.left.text("table").lower() != e.right.text("table").lower()
            for side in e.find_all(exp.Column)
        }
        names = {table.alias_or_name.lower() for table in tables_of(select)}
        if len(names) > 1 and names - tied:
            return "it totals over a table that no condition joins"
    return None


@dataclass
class Outcome:
    part: str
    family: str
    kind: str
    question: str
    sql: str
    stopped_by: str
    reason: str
    unprobed: bool


def check(box: Toolbox, sql: str, question: str) -> tuple[str, str, bool]:
    box.trace.clear()
    box.results.clear()
    try:
        found = faults(box, box.execute_sql(sql), question)
    except EvoError as error:
        return "error", str(error), False
    unprobed = any(step.output == UNPROBED for step in box.trace)
    return (found[0].check, found[0].message, unprobed) if found else ("", "", unprobed)


def measure(path: Path, part: str, cases: list[dict[str, str]], seed: int) -> Iterator[Outcome]:
    with tempfile.TemporaryDirectory() as workspace, closing(Database(path)) as db:
        evo = Evo(workspace, model="builtin")
        evo.connect(path)
        with closing(evo), evo._toolbox() as box:
            box.build(None)
            for case in cases:
                sql, question = case["gold_sql"], case["question"]
                gold, dice = db.parse(sql), random.Random(f"{seed} {case['id']}")
                verdict = check(box, sql, question)
                fault = verdict[0] and proven_fault(gold, db)
                yield Outcome(part, "gold", fault or "", question, sql, *verdict)
                # A mutant of a query that is stopped anyway would be caught for nothing.
                if verdict[0]:
                    continue
                expected = picture(db.rows(sql))
                for family, mutants in (("fan-out", fan_out_mutants), ("literal", literal_mutants)):
                    for kind, mutant in mutants(gold, db, dice):
                        if picture(db.rows(mutant)) not in (None, expected):
                            verdict = check(box, mutant, question)
                            yield Outcome(part, family, kind, question, mutant, *verdict)
                            break


def share(count: int, total: int) -> str:
    return f"{count:,} of {total:,} ({count / (total or 1):.2%})"


def report(outcomes: list[Outcome], in_detail: bool) -> None:
    gold = [each for each in outcomes if each.family == "gold"]
    stopped = [each for each in gold if each.stopped_by]
    print("  gold stopped:", share(len(stopped), len(gold)))
    print("  gold stopped wrongly:", share(sum(not each.kind for each in stopped), len(gold)))
    if in_detail:
        for label, count in sorted(
            Counter(f"{e.stopped_by}: {e.kind or 'not shown faulty'}" for e in stopped).items()
        ):
            print(f"    {label}: {count}")
    for families in (["fan-out"], ["literal"], ["fan-out", "literal"]):
        mutants = [each for each in outcomes if each.family in families]
        print(f"  {' and '.join(families)} caught:", caught(mutants))
        for kind in (
            sorted({each.kind for each in mutants}) if in_detail and not families[1:] else ()
        ):
            print(f"    {kind}:", caught([each for each in mutants if each.kind == kind]))
    print(
        "  with a probe that could not run:",
        share(sum(e.unprobed for e in outcomes), len(outcomes)),
    )


def caught(mutants: list[Outcome]) -> str:
    return share(sum(each.stopped_by not in ("", "error") for each in mutants), len(mutants))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spider", type=Path)
    parser.add_argument("--part", choices=["development", "held-out"])
    parser.add_argument("--questions", default="questions.jsonl")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--list", type=Path, help="write every outcome here, as JSON lines")
    options = parser.parse_args()
    by_database = defaultdict(list)
    for line in (options.spider / options.questions).read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        by_database[case["db"]].append(case)
    outcomes: list[Outcome] = []
    for at, name in enumerate(sorted(by_database)):
        part = "held-out" if at % 3 == 2 else "development"
        if options.part in (None, part):
            outcomes += measure(options.spider / name, part, by_database[name], options.seed)
            if options.list:
                options.list.write_text("".join(json.dumps(vars(e)) + "\n" for e in outcomes))
    for part in () if options.part else ("development", "held-out"):
        print(part)
        report([each for each in outcomes if each.part == part], in_detail=False)
    print(options.part or "all")
    report(outcomes, in_detail=True)


if __name__ == "__main__":
    main()

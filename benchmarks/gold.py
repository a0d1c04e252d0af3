"""A gold query on its database, and the rules that show it to be faulty, without the product."""

import sqlite3
from pathlib import Path

import sqlglot
from sqlglot import exp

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

"""Small awkward tables, and random queries over them."""

import random
from datetime import date, datetime

import pyarrow as pa

VALUES = {
    "k": [None, 1, 2, 3, 4, 5],
    "s": [None, "a", "A", "a ", "b", "B", "Zürich", "zurich", "it's", "a\\b", "Kiss", "%", "北京"],
    "f": [None, 0.0, 0.1, 1.1, 2.0, -3.5],
    "d": [None, date(2023, 12, 31), date(2024, 1, 1), date(2024, 1, 31), date(2024, 6, 15)],
    "t": [None, datetime(2023, 12, 31, 23, 30), datetime(2024, 1, 1), datetime(2024, 6, 15, 12)],
}
_OPERATORS = ["=", "<>", "<", "<=", ">", ">="]
_JOINS = ["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]


def table(seed, rows=14):
    pick = random.Random(seed).choice
    return pa.table({name: [pick(each) for _ in range(rows)] for name, each in VALUES.items()})


def literal(value):
    return "NULL" if value is None else "'" + str(value).replace("'", "''") + "'"


class Queries:
    def __init__(self, seed, tables):
        self._random, self._tables = random.Random(seed), tables
        self._pick = self._random.choice

    def query(self):
        self._ctes = []
        sql = f"SELECT x.k, x.s, x.d, y.f, y.t, y.s AS other FROM {self._source()} AS x"
        column = self._pick("kkssfd")
        join = f" {self._pick(_JOINS)} {self._source()} AS y"
        sql += join + self._pick([f" USING ({column})", *[self._on("x", "y")] * 5])
        aliases = "xy"
        if self._random.random() < 0.4:
            kind = self._pick([*_JOINS, "SEMI JOIN", "ANTI JOIN"])
            sql += f" {kind} {self._source()} AS z{self._on(self._pick('xy'), 'z')}"
            aliases += "z" * (kind in _JOINS)
        tests = [self._test(aliases) for _ in range(self._pick([0, 1, 1, 2]))]
        ctes = f"WITH {', '.join(self._ctes)} " * bool(self._ctes)
        return ctes + sql + f" WHERE {' AND '.join(tests)}" * bool(tests)

    def total(self):
        """Aggregates over a join of stored tables."""
        small, large = "here AS x", f"{self._pick(self._tables[1:])} AS y"
        ends = self._pick([(small, large), (large, small)])
        rows = f" {self._pick(_JOINS)} ".join(ends)
        rows += self._pick([f" USING ({self._pick('ks')})", *[self._on("x", "y")] * 5])
        rows += f" WHERE {self._test('xy')}" * (self._random.random() < 0.4)
        periods = ["YEAR(y.d)", "DATE_TRUNC('month', y.t)", "STRFTIME(y.t, '%Y-%m')", "HOUR(y.t)"]
        keys = self._pick([[], ["x.s"], ["x.k"], ["y.s"], *(["x.s", each] for each in periods)])
        outputs = [*keys, *(self._aggregate() for _ in range(3))]
        groups = f" GROUP BY {', '.join(keys)}" * bool(keys)
        groups += " HAVING COUNT(*) > 1" * (self._random.random() < 0.2)
        named = (f"{output} AS c{at}" for at, output in enumerate(outputs))
        return f"SELECT {', '.join(named)} FROM {rows}{groups}"

    def _aggregate(self):
        value = self._pick(["y.f", "y.f", "y.k", "x.f", "x.k - y.k", "DISTINCT y.k"])
        call = f"{self._pick(['SUM', 'AVG', 'COUNT', 'MIN', 'MAX'])}({value})"
        call = self._pick([call] * 5 + ["COUNT(*)", "COUNT(y.s)", "SUM(y.k)"])
        call += f" FILTER (WHERE {self._plain('x')})" * (self._random.random() < 0.2)
        call = self._pick([call] * 5 + [f"SUM({call}) OVER ()", f"{call} // 2"])
        return f"ROUND({call}, 4)"

    def _on(self, a, b):
        column = self._pick("kkssfd")
        more = f" AND {self._plain(self._pick([a, b]))}" * (self._random.random() < 0.4)
        return f" ON {a}.{column} = {b}.{self._pick([column] * 5 + [_alike(column)])}{more}"

    def _source(self):
        name = self._pick(self._tables)
        inner = self._pick(
            [
                *[None] * 6,
                f"SELECT * FROM {name} AS i WHERE {self._plain('i')}",
                f"SELECT k, s, MAX(f) AS f, MIN(d) AS d, MIN(t) AS t FROM {name} GROUP BY 1, 2",
                f"SELECT DISTINCT k + 1 AS k, s, f, d, t FROM {name}",
                f"SELECT k, s, f, d, t FROM {name} ORDER BY k, s, f, d, t LIMIT 5",
                f"SELECT COUNT(*) OVER (PARTITION BY s) AS k, s, f, d, t FROM {name}",
                f"SELECT j.k, i.s, j.f, i.d, j.t FROM {self._pick(self._tables)} AS i "
                f"{self._pick(_JOINS)} {name} AS j{self._on('i', 'j')}",
            ]
        )
        if inner and self._random.random() < 0.5:
            self._ctes.append(f"c{len(self._ctes)} AS ({inner})")
            return f"c{self._random.randrange(len(self._ctes))}"
        return f"({inner})" if inner else name

    def _test(self, aliases):
        alias, column = self._pick(aliases), self._pick("ksd")
        rows = f"FROM {self._pick(self._tables)} AS q WHERE {self._plain('q')}"
        member = f"{alias}.{column} IN (SELECT q.{column} {rows})"
        exists = f"EXISTS (SELECT 1 {rows} AND q.{column} = {alias}.{column})"
        one, other = self._plain(alias), self._plain(self._pick(aliases))
        return self._pick(
            [
                *[one] * 6,
                *[
                    f"({one} OR {other})",
                    f"NOT ({one} AND {other})",
                    f"({one} AND {other} OR {one})",
                ],
                *[member, f"NOT {member}", f"({member}) IS NOT TRUE", f"({member} OR {one})"],
                *[exists, f"NOT {exists}", f"({alias}.k, {alias}.s) IN (SELECT k, s {rows})"],
            ]
        )

    def _plain(self, alias):
        name, operator = self._pick(list(VALUES)), self._pick(_OPERATORS)
        column, (a, b) = f"{alias}.{name}", (self._constant(name) for _ in "ab")
        forms = [f"{column} {operator} {a}", f"{a} {operator} {column}", f"{column} IN ({a}, {b})"]
        forms += [f"{column} BETWEEN {a} AND {b}", f"{column} NOT IN ({a})"]
        forms += [f"{column} IS NULL", f"{column} IS NOT NULL"]
        forms += [f"NOT ({column} {operator} {a})"]
        forms += [f"NULLIF({column}, {a}) IS {self._pick(['', 'NOT'])} NULL"]
        if name == "k":
            forms += [column, f"NOT {column}"]
        if name == "s":
            pattern = self._pick(["'a%'", "'Z_rich'", "'%ü%'", "'%\\%'", "'KISS'", "'北%'"])
            forms += [f"{column} {self._pick(['LIKE', 'ILIKE', 'NOT LIKE'])} {pattern}"] * 2
            forms += [f"LOWER({column}) = LOWER({a})", f"UPPER({column}) IN ('ZÜRICH', 'A')"]
        if name in "dt":
            forms += [f"YEAR({column}) {operator} 2024", f"CAST({column} AS DATE) {operator} {a}"]
            forms += [f"DATE_TRUNC('month', {column}) {operator} DATE '2024-01-01'"]
            forms += [f"{column} {operator} DATE '2024-02-01' - INTERVAL 1 MONTH"]
        return self._pick(forms)

    def _constant(self, name):
        value = self._pick(VALUES[name][1:] + [2.5] * (name == "k"))
        return str(value) if name in "kf" else literal(value)


def _alike(column):
    return {"k": "f", "f": "k", "d": "t"}.get(column, column)

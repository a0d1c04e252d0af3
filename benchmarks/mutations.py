"""Faults seeded into a gold query: fan-outs and wrong literals. It uses none of the product."""

import random
from collections.abc import Callable, Iterator
from functools import partial

from gold import Database, compared_literals, is_absent, tables_of, totals_in
from sqlglot import exp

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

"""SQL expressions from a file: parsed under the guard, and put together within a size."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sqlglot import exp

from kernel_tools.errors import QueryError, QueryRefusedError
from kernel_tools.ontology.exchange.model import ExchangeError
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.names import identifier
from kernel_tools.words import word_set

MAX_CHARACTERS = 20_000
MAX_NODES = 2000
MAX_STEPS = 100
MAX_NODES_IN_ALL = 1_000_000
UNITS = word_set("year quarter month week day hour minute second millisecond microsecond")

Known = Callable[[exp.Column], exp.Expr | None]


def expression(sql: str, dialects: Sequence[str]) -> exp.Expr:
    """As the first dialect reads it that knows its functions."""
    if "{{" in sql or "{%" in sql:
        raise ExchangeError("Its SQL holds Jinja, which is never run.")
    if len(sql) > MAX_CHARACTERS:
        raise ExchangeError(f"Its SQL is longer than {MAX_CHARACTERS:,} characters.")
    doubtful: list[exp.Expr] = []
    faults: list[QueryError] = []
    for dialect in dialects:
        try:
            tree = one_expression(sql, dialect)
        except QueryRefusedError:
            raise
        except QueryError as error:
            faults.append(error)
            continue
        if not any(map(_is_misread, tree.walk())):
            return tree
        doubtful.append(tree)
    if doubtful:
        return doubtful[0]
    raise faults[0]


def one_expression(sql: str, dialect: str) -> exp.Expr:
    query = parse_query(f"SELECT {sql}", dialect)
    has_clauses = any(given for clause, given in query.args.items() if clause != "expressions")
    if len(query.selects) != 1 or has_clauses or query.selects[0].is_star:
        raise QueryError("Its SQL is not one expression.")
    return query.selects[0].unalias().pop()


def substituted(tree: exp.Expr, known: Known) -> exp.Expr:
    """A copy, with what `known` gives for a column in its place. Subqueries stay as they are."""
    holder, size = exp.Paren(this=tree.copy()), 0
    for column in [c for c in holder.find_all(exp.Column) if not c.find_ancestor(exp.Select)]:
        if (part := known(column)) is not None:
            # Each of a chain of metrics can double the one before it.
            if (size := size + sum(1 for _ in part.walk())) > MAX_NODES:
                raise ExchangeError("Its SQL is too large once what it refers to is spelled out.")
            column.replace(part.copy() if column.parent is holder else enclosed(part.copy()))
    return holder.this.pop()  # type: ignore[no-any-return]


def enclosed(part: exp.Expr) -> exp.Expr:
    is_compound = isinstance(part, exp.Binary | exp.Predicate | exp.Not | exp.Neg)
    return exp.Paren(this=part) if is_compound else part


def column_of(name: str, table: str | None = None) -> exp.Column:
    return exp.Column(this=identifier(name), table=identifier(table) if table else None)


def plain_column(tree: exp.Expr) -> str | None:
    return tree.name if isinstance(tree, exp.Column) and not tree.table else None


class Trail:
    """The definitions that one definition is being spelled out through."""

    def __init__(self) -> None:
        self._through: list[str] = []
        self._steps = self._nodes = 0

    def counted(self, tree: exp.Expr) -> exp.Expr:
        """Many definitions, each within its own limit, could still take hours."""
        self._nodes += sum(1 for _ in tree.walk())
        return tree

    @contextmanager
    def through(self, name: str) -> Iterator[None]:
        if name in self._through:
            raise ExchangeError(f"{name} is defined by way of itself.")
        if self._nodes > MAX_NODES_IN_ALL:
            raise ExchangeError("The definitions before it hold as much SQL as one load takes.")
        self._steps = self._steps + 1 if self._through else 0
        if self._steps > MAX_STEPS:
            raise ExchangeError(f"It refers to other definitions more than {MAX_STEPS} times.")
        self._through.append(name)
        try:
            yield
        finally:
            self._through.pop()


def _is_misread(node: exp.Expr) -> bool:
    """Dialects put the unit of DATEDIFF in different places."""
    unit = node.args.get("unit") if isinstance(node, exp.Func) else None
    is_strange = unit is not None and unit.name.lower().removesuffix("s") not in UNITS
    return is_strange or isinstance(node, exp.Anonymous)

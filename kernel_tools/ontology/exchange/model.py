"""What a file says, whatever its format, and before any of it is tried on the data.

A table goes by its key in `Model.tables`, in a formula's SQL too.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlglot import exp

from kernel_tools.errors import EvoError
from kernel_tools.ontology.documentation import Meaning, Reference

MAX_DESCRIPTION_CHARACTERS = 2000
MAX_NAME_CHARACTERS = 200
MAX_FORMULAS = 20_000


class ExchangeError(EvoError):
    """A file of definitions cannot be read or written, or a part of it cannot be carried over."""


@dataclass(frozen=True)
class LeftOut:
    what: str
    reason: str


@dataclass
class Described:
    """One table."""

    names: list[str]
    """Those under which it may be stored, the likeliest first."""
    schema: str = ""
    meaning: Meaning = field(default_factory=Meaning)
    columns: dict[str, Meaning] = field(default_factory=dict)
    keys: list[tuple[str, ...]] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)

    def describe(self, column: str, meaning: Meaning) -> None:
        self.columns[column] = self.columns.get(column, Meaning()) | meaning


@dataclass(frozen=True)
class Formula:
    name: str
    table: str | None
    """None where every column is qualified, and the joins must tell whose rows it is about."""
    sql: exp.Expr
    meaning: Meaning
    is_ours: bool = False
    """It comes from our own export, and is to be defined again just as it was."""


@dataclass
class Model:
    format: str
    tables: dict[str, Described] = field(default_factory=dict)
    formulas: list[Formula] = field(default_factory=list)
    """Of two with one name on one table, the first stands."""
    left_out: list[LeftOut] = field(default_factory=list)
    attachment: str = ""
    """What our own export holds beyond the format's own parts."""

    def table(self, key: str) -> Described:
        return self.tables.setdefault(key, Described([key]))

    def define(self, formula: Formula) -> None:
        if len(self.formulas) >= MAX_FORMULAS:
            raise ExchangeError(f"One load takes at most {MAX_FORMULAS:,} definitions.")
        if len(formula.name) > MAX_NAME_CHARACTERS:
            raise ExchangeError(f"A name has at most {MAX_NAME_CHARACTERS} characters.")
        self.formulas.append(formula)

    def leave_out(self, what: str, reason: str) -> None:
        self.left_out.append(LeftOut(what[: 2 * MAX_NAME_CHARACTERS], reason))

    @contextmanager
    def attempting(self, what: str) -> Iterator[None]:
        """One part that cannot be carried over does not stop the rest."""
        try:
            yield
        except EvoError as error:
            self.leave_out(what, str(error))
        except RecursionError:
            self.leave_out(what, "It is nested too deeply.")


def meaning_of(
    description: str = "", aliases: Sequence[str] = (), private: bool = False
) -> Meaning:
    text = " ".join(description[: 10 * MAX_DESCRIPTION_CHARACTERS].split())
    if len(text) > MAX_DESCRIPTION_CHARACTERS:
        text = text[: MAX_DESCRIPTION_CHARACTERS - 1] + "…"
    names = (alias.strip() for alias in aliases if 0 < len(alias.strip()) <= MAX_NAME_CHARACTERS)
    return Meaning(description=text, aliases=tuple(dict.fromkeys(names)), private=private)

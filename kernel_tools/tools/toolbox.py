"""One question's view of the data. Every backbone works through it, and it keeps the trace."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from time import perf_counter

import pandas as pd

from kernel_tools.errors import EvoError, QueryError
from kernel_tools.ontology.records import Join
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sql.query import Query, prepare
from kernel_tools.sql.run import run, to_frame
from kernel_tools.tools.results import Step

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Result:
    query: Query
    frame: pd.DataFrame


@dataclass(eq=False)
class Toolbox:
    ontology: Ontology
    tables: Sequence[Table]
    """The only tables that may be read."""
    today: date
    progress: Progress
    build: Callable[[str | None], bool]
    """Builds the tables that a text may be about, or all for None. True if any were new."""
    trace: list[Step] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    set_aside: Mapping[Table, str] = field(default_factory=dict)
    """Superseded tables that were taken out of `tables`, each with its replacement."""
    unchecked: list[str] = field(default_factory=list)
    """Notes on the signals that could not be worked out."""

    @cached_property
    def by_name(self) -> dict[str, Table]:
        return {table.name: table for table in self.tables}

    @property
    def built(self) -> list[Table]:
        return [table for table in self.tables if table.name in self.ontology.entities]

    def joins_of(self, *tables: str) -> list[Join]:
        """The proven joins from these tables to any that may be read."""
        joins = (relation.join for table in tables for relation in self.ontology.joins_of(table))
        here = self.by_name
        return [j for j in dict.fromkeys(joins) if j and j.table in here and j.to_table in here]

    def execute_sql(self, sql: str, dialect: str | None = None) -> Result:
        with self.step("execute_sql", sql) as step:
            self.progress("Running the query")
            query = prepare(sql, [*self.tables, *self.set_aside], dialect)
            for table in query.reads.keys() & self.set_aside.keys():
                raise QueryError(f"{table.name} is superseded. Use {self.set_aside[table]}.")
            step.input = query.sql
            frame = to_frame(run(query))
            step.output = f"{len(frame):,} × {len(frame.columns)} result"
            if transfers := query.engine.transfers:
                step.output += f". Fetched {'; '.join(transfers)}"
            self.results.append(Result(query, frame))
            return self.results[-1]

    def result_of(self, frame: pd.DataFrame | None) -> Result | None:
        return next((result for result in self.results if result.frame is frame), None)

    @contextmanager
    def step(self, tool: str, given: str = "") -> Iterator[Step]:
        step, started = Step(tool=tool, input=given), perf_counter()
        self.trace.append(step)
        try:
            yield step
        except EvoError as error:
            step.output, step.failed = str(error), True
            raise
        finally:
            step.seconds = perf_counter() - started

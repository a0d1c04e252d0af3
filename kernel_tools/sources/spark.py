"""A SparkSession or a Spark DataFrame as a source. Only results and a sample leave Spark."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary

import pyarrow as pa
from pyspark.errors import PySparkException
from sqlglot import exp

from kernel_tools.errors import ConnectionLostError, EvoError, QueryError
from kernel_tools.sources.base import ColumnNote, Engine, Reads
from kernel_tools.sources.deadline import run_with_deadline
from kernel_tools.sources.live import LiveSource, LiveTable
from kernel_tools.sources.profile import SAMPLE_ROWS
from kernel_tools.sources.remote import RemoteTable
from kernel_tools.sources.rows import arrow_table
from kernel_tools.sql.dialects.spelling import rename_table
from kernel_tools.sql.lineage import cte_named
from kernel_tools.sql.screen import screened

Result = TypeVar("Result")


class SparkEngine(Engine):
    dialect = "spark"
    is_locked = False

    def __init__(self, timeout: float, session: Any) -> None:
        super().__init__(timeout)
        self.session = session

    def fetch(self, sql: str, reads: Reads, max_rows: int) -> pa.Table:
        tree = screened(sql, self.dialect)
        frames = {t.stored_name: t.frame for t in reads if isinstance(t, SparkTable) and t.frame}

        def work() -> pa.Table:
            with self._views_of(frames) as views:
                text = _reading_views(tree, views) if views else sql
                # Spark would replace ${env:NAME} even inside a string.
                return self._collected(self.session.sql(text.replace("${", "$\\{")), max_rows)

        return self.run(work)

    def run(self, work: Callable[[], Result]) -> Result:
        """Its jobs are tagged, so that stopping them leaves the user's own jobs running."""
        tag = f"evo-{uuid4().hex}"

        # A classic session's own tags are known only to the thread that added them.
        context = vars(self.session).get("_sc")
        add_tag = context.addJobTag if context else self.session.addTag
        drop_tag = context.removeJobTag if context else self.session.removeTag
        cancel = context.cancelJobsWithTag if context else self.session.interruptTag

        def tagged() -> Result:
            add_tag(tag)
            try:
                return work()
            finally:
                # The thread will run other queries.
                drop_tag(tag)

        try:
            return run_with_deadline(tagged, lambda: cancel(tag), self.timeout)
        except EvoError:
            raise
        except Exception as error:  # Py4J, gRPC and PySpark share no base class.
            if self.is_stopped():
                raise ConnectionLostError(
                    "The Spark session has stopped. Start a new one, and connect that."
                ) from None
            raise QueryError(f"Spark says: {_said(error)}") from error

    def release(self) -> None:
        """The session is the user's."""

    def _collected(self, frame: Any, max_rows: int) -> pa.Table:
        places = [f"c{place}" for place in range(len(frame.columns))]
        # As in a frame, a moment is read on the clock of its own time zone: here, the session's.
        outputs = [
            f"CAST({place} AS TIMESTAMP_NTZ)" if kind == "timestamp" else place
            for place, (_, kind) in zip(places, frame.dtypes, strict=True)
        ]
        local = frame.toDF(*places).selectExpr(*outputs)
        if max_rows > SAMPLE_ROWS + 1:
            return local.limit(max_rows).toArrow().rename_columns(frame.columns)
        # `take` reads only as many partitions as it needs, where Arrow would start on them all.
        return arrow_table(frame.columns, local.take(max_rows))

    @contextmanager
    def _views_of(self, frames: dict[str, Any]) -> Iterator[dict[str, str]]:
        views: dict[str, str] = {}
        try:
            for name, frame in frames.items():
                # Without the filter, dropping the view would drop the user's cache of the frame.
                frame.where("true").createTempView(view := f"evo_{uuid4().hex}")
                views[name] = view
            yield views
        finally:
            for view in views.values():
                self.session.catalog.dropTempView(view)

    def is_stopped(self) -> bool:
        try:
            # It starts no job, and a stopped session would still plan a query.
            if context := vars(self.session).get("_sc"):
                context.getJobTags()
            self.session.sql("SELECT 1")
        except Exception:
            return True
        return False


@dataclass(eq=False, kw_only=True)
class SparkTable(RemoteTable):
    frame: Any = field(default=None, compare=False)
    """Set if it is a DataFrame, which has no name in Spark."""

    @property
    def mark_proves_all(self) -> bool:
        """A table that Spark reads over JDBC has no files to show a change."""
        return False

    def _plain_sql(self, column: str, within: exp.Expr | None) -> str | None:
        kind = self.types[column]
        if kind in ("tinyint", "smallint", "int") and self._is_factor(within):
            return "CAST(x AS BIGINT)"
        # 0.1 is otherwise 0.10000000149, and 100 * 100 overflows a byte.
        wider = {"float": "CAST(CAST(x AS STRING) AS DOUBLE)", "tinyint": "CAST(x AS INT)"}
        return wider.get("tinyint" if kind == "smallint" else kind)


class SparkSource(LiveSource):
    kind = "Spark"
    engine: SparkEngine

    def __init__(self, name: str, target: Any, timeout: float, on_demand: bool = False) -> None:
        session = getattr(target, "sparkSession", target)
        # One engine for each session, so that its tables and DataFrames join inside Spark.
        engine = _engines.setdefault((id(session), timeout), SparkEngine(timeout, session))
        super().__init__(name, engine, target)
        self._frame = None if target is session else target
        self._on_demand = on_demand

    @property
    def has_ended(self) -> bool:
        return self.engine.is_stopped()

    def marks(self, tables: Sequence[LiveTable]) -> list[object]:
        return self.engine.run(lambda: list(map(self._mark, tables)))

    def _mark(self, table: LiveTable) -> object:
        """What it is computed from, which takes no job to find out."""
        try:
            frame = self._frame or self.engine.session.table(table.stored_as.sql("spark"))
            return frame.semanticHash(), hash(frozenset(frame.inputFiles()))
        except PySparkException:
            return None

    def _layout(self) -> object:
        return () if self._frame else None

    def _list_tables(self) -> list[LiveTable]:
        self.notes = []
        return self.engine.run(self._of_frame if self._frame else self._of_session)

    def _of_frame(self) -> list[LiveTable]:
        try:
            return [self._table("", self.name, self._frame)]
        except QueryError as error:
            self.notes.append(str(error))
            return []

    def _of_session(self) -> list[LiveTable]:
        """Spark describes one table at a time, so one that was never read is not asked again."""
        places, current = self._places(), self.engine.session.catalog.currentDatabase()
        unread = {
            ("".join(table.stored_in), table.stored_name): table
            for table in self._tables
            if table.read_at is None and not self._listing_is_old
        }
        tables = []
        for schema, name in places:
            try:
                table = unread.get((schema, name)) or self._listed(schema, name)
            except (QueryError, PySparkException) as error:
                self.notes.append(f"Left out: {name}. {_said(error)}")
            else:
                # A temporary view hides a table of its name.
                table.schema = schema if schema != current or ("", name) in places else ""
                tables.append(table)
        return tables

    def _places(self) -> dict[tuple[str, str], None]:
        """The schema and name of every table. A temporary view has no schema."""
        session, places = self.engine.session, dict[tuple[str, str], None]()
        schemas = {row[0] for row in session.sql("SHOW DATABASES").collect()}
        for schema in sorted({*schemas, "global_temp"} - {"information_schema"}):
            # The account may have no right to some of them.
            with suppress(PySparkException):
                listed = session.sql(f"SHOW TABLES IN {schema}").collect()
                places |= dict.fromkeys((row[0], row[1]) for row in listed)
        return places

    def _listed(self, schema: str, name: str) -> LiveTable:
        stored = exp.table_(name, db=schema or None, quoted=True).sql("spark")
        table = self._table(schema, name, self.engine.session.table(stored))
        if schema:
            table.comment = self.engine.session.catalog.getTable(stored).description or ""
        return table

    def _table(self, schema: str, name: str, frame: Any) -> SparkTable:
        fields = frame.schema.fields
        if len({each.name.lower() for each in fields}) < len(fields):
            raise QueryError(f"{name} has two columns of one name. Rename or drop one of them.")
        return SparkTable(
            source=self,
            engine=self.engine,
            stored_in=(schema,) if schema else (),
            stored_name=name,
            frame=self._frame,
            on_demand=self._on_demand,
            columns=tuple(each.name for each in fields),
            types={each.name: each.dataType.simpleString() for each in fields},
            column_notes={
                each.name: ColumnNote(comment)
                for each in fields
                if (comment := each.metadata.get("comment"))
            },
        )


_engines: WeakValueDictionary[tuple[int, float], SparkEngine] = WeakValueDictionary()


def _reading_views(tree: exp.Query, views: dict[str, str]) -> str:
    copy = tree.copy()
    for node in copy.find_all(exp.Table):
        if not node.db and node.name in views and not cte_named(node):
            rename_table(node, views[node.name])
    text = copy.sql("spark", copy=False)
    screened(text, "spark")
    return text


def _said(error: Exception) -> str:
    """Without the plan and the Java stack that follow."""
    lines = [line for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
    is_wrapped = lines[0].startswith("An error occurred while calling") and lines[1:]
    return lines[1 if is_wrapped else 0].removeprefix(": ")[:600]

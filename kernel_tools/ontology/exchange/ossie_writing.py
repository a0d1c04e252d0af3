"""Writes Open Semantic Interchange (Apache Ossie) files."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from pydantic import BaseModel
from sqlglot import exp

from kernel_tools.ontology.documentation import Meaning
from kernel_tools.ontology.exchange.expressions import column_of, one_expression, substituted
from kernel_tools.ontology.records import Join, Mapping, Term, ValueType
from kernel_tools.ontology.store import Ontology
from kernel_tools.sources.base import Table
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.words import name_words

VERSION = "0.2.0.dev0"
VENDOR = "EVO_JUPYTER"
NAME = "evo_jupyter"
"""That of the semantic model, which tells an export from a file that somebody wrote."""

Json = dict[str, Any]

_DATATYPES: dict[ValueType, str] = {
    "integer": "Integer",
    "number": "Float",
    "text": "String",
    "boolean": "Boolean",
    "date": "Date",
    "timestamp": "DateTime",
}


class Exact(BaseModel):
    """Our extension of a field or a metric: what Ossie's names and dialect cannot hold."""

    name: str = ""
    dataset: str = ""
    sql: str = ""
    is_metric: bool = False
    private: bool = False


def portable_sql(sql: str, dataset: str | None) -> str:
    """In Ossie's dialect, where a metric qualifies each column by its dataset."""
    tree = one_expression(sql, ONTOLOGY_DIALECT)
    tree = substituted(tree, lambda column: column_of(column.name, column.table or dataset))
    return exp.Paren(this=tree).sql("snowflake", comments=False)[1:-1]


class Writer:
    """`definitions` are the terms that go in beside the tables' own columns."""

    def __init__(
        self,
        ontology: Ontology,
        definitions: Sequence[tuple[Term, Mapping]],
        is_secret: Callable[[str], bool],
    ) -> None:
        self._ontology, self._definitions, self._is_secret = ontology, definitions, is_secret

    def document(self, tables: Sequence[Table], attachment: str) -> Json:
        names = {table.name for table in tables}
        found = (r.join for table in tables for r in self._ontology.joins_of(table.name) if r.join)
        joins = [join for join in dict.fromkeys(found) if {join.table, join.to_table} <= names]
        taken: set[str] = set()
        model = {
            "name": NAME,
            "datasets": [self._dataset(table) for table in tables],
            "relationships": list(_relationships(joins)),
            "metrics": [_defined(t, m, taken) for t, m in self._definitions if t.kind == "metric"],
            "custom_extensions": _extension(attachment),
        }
        return {"version": VERSION, "semantic_model": [_filled(model)]}

    def _dataset(self, table: Table) -> Json:
        ontology, entity = self._ontology, self._ontology.entity_of(table.name)
        said = ontology.documentation.get(ontology.binding_of(table).id)
        keys = [list(rule.columns) for rule in ontology.keys_of(table.name)]
        others = [list(key) for key in (said.keys if said else ()) if list(key) not in keys]
        columns = (
            self._column(*ontology.meaning(term.id), name, said.columns.get(name) if said else None)
            for name in table.columns
            if (term := ontology.column_term(table.name, name))
        )
        taken = {column.lower() for column in table.columns}
        defined = (
            _defined(term, mapping, taken)
            for term, mapping in self._definitions
            if mapping.table == table.name and term.kind != "metric"
        )
        # Two sources may each store a table of one name.
        stored = [table.schema, table.stored_name] if table.schema else [table.name]
        return _filled(
            {
                "name": table.name,
                "source": ".".join(map(quoted, stored)),
                "primary_key": keys[0] if keys else None,
                "unique_keys": [*keys[1:], *others],
                **self._described(entity, said.table if said else None),
                "fields": [*columns, *defined],
            }
        )

    def _column(self, term: Term, mapping: Mapping, name: str, said: Meaning | None) -> Json:
        private = Exact(private=True) if said and said.private else None
        return _computed(name, quoted(name), term, mapping, private) | self._described(term, said)

    def _described(self, term: Term | None, said: Meaning | None) -> Json:
        """The builder's own aliases stay behind, since they only respell the name."""
        text = term.description if term and not self._is_secret(term.description) else ""
        return _words(text, said.aliases if said else ())


def _defined(term: Term, mapping: Mapping, taken: set[str]) -> Json:
    is_metric = term.kind == "metric"
    exact = Exact(name=term.name, dataset=mapping.table, sql=mapping.sql, is_metric=is_metric)
    sql = portable_sql(mapping.sql, mapping.table if is_metric else None)
    field = _computed(_unique(term.name, taken), sql, term, mapping, exact)
    return field | _words(term.description, term.aliases)


def _computed(name: str, sql: str, term: Term, mapping: Mapping, exact: Exact | None) -> Json:
    groups = term.kind in ("dimension", "time", "filter")
    return _filled(
        {
            "name": name,
            "expression": {"dialects": [{"dialect": "ANSI_SQL", "expression": sql}]},
            "datatype": _DATATYPES.get(mapping.value_type),
            "dimension": {"is_time": term.kind == "time"} if groups else None,
            "custom_extensions": exact and _extension(exact.model_dump_json(exclude_defaults=True)),
        }
    )


def _relationships(joins: Sequence[Join]) -> Iterator[Json]:
    taken: set[str] = set()
    for join in joins:
        yield {
            "name": _unique(f"{join.table} to {join.to_table}", taken),
            "from": join.table,
            "to": join.to_table,
            "from_columns": list(join.columns),
            "to_columns": list(join.to_columns),
        }


def _words(description: str, aliases: Sequence[str]) -> Json:
    context = {"synonyms": list(aliases)} if aliases else None
    return _filled({"description": description, "ai_context": context})


def _extension(data: str) -> list[Json]:
    return [{"vendor_name": VENDOR, "data": data}] if data else []


def _unique(name: str, taken: set[str]) -> str:
    plain = "_".join(name_words(name))
    numbered = (plain if number == 1 else f"{plain}_{number}" for number in count(1))
    taken.add(free := next(each for each in numbered if each not in taken))
    return free


def _filled(fields: Json) -> Json:
    return {key: value for key, value in fields.items() if value}

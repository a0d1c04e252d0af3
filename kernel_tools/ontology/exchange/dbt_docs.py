"""dbt's documentation: descriptions, doc blocks, and the tests that declare keys and joins."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from kernel_tools.ontology.documentation import Meaning, Reference
from kernel_tools.ontology.exchange.dbt_shapes import Named, Relation, Tested
from kernel_tools.ontology.exchange.model import (
    MAX_DESCRIPTION_CHARACTERS,
    ExchangeError,
    Model,
    meaning_of,
)

_BLOCK_MARK = re.compile(r"\{%-?\s*(?:docs\s+(\w+)|enddocs)\s*-?%\}")
_DOC = re.compile(r"""\{\{-?\s*doc\((?:\s*['"]\w+['"]\s*,)?\s*['"](\w+)['"]\s*\)\s*-?\}\}""")
_PADDING = re.compile(r"-{4,}")
_CALL = re.compile(r"(?:\{\{\s*)?(ref|source)\s*\((.*)\)\s*(?:\}\})?", re.DOTALL)
_ARGUMENT = re.compile(r"""(?:^|,)\s*['"]([^'"]+)['"]""")
_PERSONAL = re.compile(r"(?<![a-z])(pii|phi|sensitive)(?![a-z])", re.IGNORECASE)
_SAID_TO_BE_PERSONAL = re.compile(r"(?<![Nn]o )(?<![Nn]ot )(?<![Nn]on-)\bPII\b")
_NO = ("false", "no", "none", "0", "")


def doc_blocks(markdown: str) -> Iterator[tuple[str, str]]:
    opened = None
    for mark in _BLOCK_MARK.finditer(markdown):
        if opened and opened[1] and not mark[1]:
            text = _PADDING.sub("---", " ".join(markdown[opened.end() : mark.start()].split()))
            yield opened[1], text[: MAX_DESCRIPTION_CHARACTERS + 1]
        opened = mark


def table_key(call: str) -> str:
    """`ref('orders')` and `source('shop', 'orders')` are matched as text."""
    match = _CALL.fullmatch(call.strip())
    if not match:
        return call.strip()
    if not (arguments := _ARGUMENT.findall(match[2])):
        raise ExchangeError("Its table is named by Jinja, which is never run.")
    return ".".join(arguments) if match[1] == "source" else str(arguments[-1])


class Docs:
    def __init__(self, model: Model, blocks: Mapping[str, str]) -> None:
        self._model, self._blocks = model, blocks

    def meaning(self, part: Named, *aliases: str, of: str = "") -> Meaning:
        text = part.description[: 2 * MAX_DESCRIPTION_CHARACTERS]
        text = _DOC.sub(lambda call: self._blocks.get(call[1], call[0]), text)
        if "{{" in text or "{%" in text:
            missing = _DOC.search(text)
            self._model.leave_out(
                f"the description of {of}{part.name}",
                f"There is no doc block {missing[1]}."
                if missing
                else "It holds Jinja, which is never run.",
            )
            text = ""
        meta = part.meta | part.config.meta
        flags = (key for key, value in meta.items() if str(value).lower() not in _NO)
        marks = " ".join([*flags, *part.tags, *part.config.tags])
        private = _PERSONAL.search(marks) or _SAID_TO_BE_PERSONAL.search(text)
        synonyms = meta.get("synonyms")
        listed = [s for s in synonyms if isinstance(s, str)] if isinstance(synonyms, list) else []
        return meaning_of(text, [*aliases, part.label, *listed], bool(private))

    def read(self, relation: Relation, key: str, schema: str = "") -> None:
        table = self._model.table(key)
        table.names = [*filter(None, [relation.config.alias, relation.identifier]), relation.name]
        table.schema, table.meaning = schema, table.meaning | self.meaning(relation)
        self._tests(relation, key, "")
        for column in relation.columns:
            table.describe(column.name, self.meaning(column, of=f"{key}."))
            self._tests(column, key, column.name)

    def _tests(self, part: Tested, key: str, column: str) -> None:
        constraints = ({each.get("type"): each} for each in part.constraints)
        for test in (*part.tests, *part.data_tests, *constraints):
            name, given = _named(test)
            place = f"{key}.{column}" if column else key
            with self._model.attempting(f"the test {name} on {place}"):
                self._test(name, given, key, column)

    def _test(self, name: str, given: Mapping[str, Any], key: str, column: str) -> None:
        table = self._model.table(key)
        listed = given.get("combination_of_columns") or given.get("columns")
        own = _names(listed or given.get("column_name") or column)
        theirs = _names(given.get("field") or given.get("to_columns"))
        if own and name in ("unique", "unique_combination_of_columns", "primary_key"):
            table.keys.append(own)
        elif own and theirs and name in ("relationships", "relationships_where", "foreign_key"):
            other = table_key(str(given.get("to", "")))
            self._model.table(other)
            table.references.append(Reference(columns=own, to_table=other, to_columns=theirs))
        else:
            raise ExchangeError("It declares no key and no join.")


def _named(test: object) -> tuple[str, Mapping[str, Any]]:
    """A test's name without its package, and its arguments."""
    name, given = test, {}
    if isinstance(test, dict) and test:
        name, given = (test["test_name"], test) if "test_name" in test else next(iter(test.items()))
    given = given if isinstance(given, dict) else {}
    arguments = given.get("arguments")
    return str(name)[:100].rpartition(".")[2], arguments if isinstance(arguments, dict) else given


def _names(given: object) -> tuple[str, ...]:
    return tuple(str(name) for name in (given if isinstance(given, list) else [given]) if name)

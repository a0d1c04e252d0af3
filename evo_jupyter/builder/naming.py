"""Readable names for tables and columns, and the other names people would use for them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from kernel_tools.abbreviations import abbreviates, expand, readable
from kernel_tools.sources.base import ColumnNote, Table, once_per_table
from kernel_tools.units import without_unit
from kernel_tools.words import Words, name_words, singular, singulars, spoken, word_set, words

ID_WORDS = frozenset({"id", "key", "uuid", "guid", "pk", "fk", "sk"})
CODE_WORDS = ID_WORDS | {"code", "number", "no", "ref"}
PERSON_WORDS = word_set(
    "actor agent applicant approver assignee author buyer caller candidate client commander"
    " committer contact contributor creator customer decider developer doctor donor driver"
    " employee engineer faculty guest instructor lead leader maintainer manager member nurse"
    " owner passenger patient person player professor recipient reporter representative"
    " requester resolver responder reviewer salesperson seller sender staff student subscriber"
    " supervisor technician teacher tenant user worker"
)
_LAYER_WORDS = word_set("raw stg staging src dim fct fact tbl table df ref data vw")
_KINDS_OF_PLACE = (word_set("state province county region"), word_set("city town village"))
_MAX_DESCRIPTION_NAME_WORDS = 5


def entity_words(table: Table) -> Words:
    """What one row is: `stg_order_items` holds order items."""
    return _entity_words(table.stored_name)


@lru_cache(maxsize=1 << 14)
def _entity_words(name: str) -> Words:
    parts = readable(name)
    core = tuple(word for word in parts if word not in _LAYER_WORDS) or parts
    return (*core[:-1], singular(core[-1])) if core else (name,)


def entity_aliases(table: Table, keys: Iterable[str]) -> list[str]:
    """A frame called `df` whose key is `order_id` holds orders."""
    # So does a sheet keyed by `Order No`. A declared key of that kind may be another table's.
    named_by_key = (without_id(readable(k)) for k in keys if is_id(k) or not table.primary_key)
    return [table.name, table.stored_name, *(spoken(name) for name in named_by_key if name)]


def column_names(table: Table, column: str, note: ColumnNote) -> list[str]:
    """The column's readable name, then its aliases."""
    parts = readable(column)
    prefix = _shared_prefix(table.columns)
    core = expand(name_words(column)[len(prefix) :]) if prefix else parts
    is_named_by_unit = set(without_unit(core)) <= set(entity_words(table))
    if table.profile.columns[column].numeric and not is_named_by_unit:
        core = without_unit(core)
    if len(core) > 3 and core[-2:] == ("to", "date"):
        core = core[:-3]
    names = [spoken(parts) or column, column, spoken(core), note.label]
    if len(parts) > 1 and (parts[:2] == ("no", "of") or parts[-1] == "no"):
        names.append(spoken(tuple("number" if word == "no" else word for word in parts)))
    if parts[-2:] == ("email", "address"):
        names.append(spoken(parts[:-1]))
    # `state_province` holds whichever of them applies.
    if len(core) > 1 and any(set(core) - {"or"} <= kinds for kinds in _KINDS_OF_PLACE):
        names += (word for word in core if word != "or")
    # Brackets hold a unit or a remark: "price (€)".
    names.append(spoken(readable(re.sub(r"\s*[(\[（].*[)\]）]$", "", column))))
    summary = words(re.split(r"[.,;:(]", note.description)[0])
    if len(summary) <= _MAX_DESCRIPTION_NAME_WORDS:
        names.append(spoken(summary))
    return names


def distinct_names(names: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    """The first name, and those of the rest that differ from it and from each other."""
    by_words: dict[Words, str] = {}
    for name in filter(None, names):
        by_words.setdefault(singulars(name_words(name)), name)
    first, *rest = by_words.values()
    return first, tuple(rest)


def is_id(column: str) -> bool:
    if column.endswith(("编号", "编码", "单号", "工号", "学号")):
        return True
    parts = readable(column)
    return bool(parts) and (parts[-1] in ID_WORDS or (parts[0] == "id" and len(parts) > 1))


def is_initialled_id(table: Table, column: str) -> bool:
    return column.lower() == initialled_id(entity_words(table))


def initialled_id(entity: Words) -> str:
    """`aid` in `author`."""
    return f"{_initials(entity)}id"


def without_id(parts: Words) -> Words:
    return tuple(word for word in parts if word not in CODE_WORDS)


@once_per_table
def label_columns(table: Table) -> tuple[str, ...]:
    """The columns by which people tell one row from another."""
    texts = [name for name, column in table.profile.columns.items() if column.type == "text"]
    own = singulars(entity_words(table))
    shared = len(_shared_prefix(table.columns))
    names = {singulars(expand(name_words(c)[shared:]) if shared else readable(c)): c for c in texts}
    in_chinese = [(*whose, *word) for whose in (own, ()) for word in ("姓名", "名称")]
    for wanted in ((*own, "name"), (own[-1], "name"), ("name",), ("full", "name"), *in_chinese):
        if wanted in names:
            return (names[wanted],)
    first, last = (
        next((column for name, column in names.items() if name[-len(end) :] == end), None)
        for end in (("first", "name"), ("last", "name"))
    )
    if first and last:
        return (first, last)
    for wanted in (own, (*own, "title"), ("title",), ("username",), ("user", "name"), ("label",)):
        if wanted in names:
            return (names[wanted],)
    # `house_name` in `warehouse`, `cname` in `client`.
    for name, column in names.items():
        head = "".join(name).removesuffix("name")
        is_own = head in "".join(own) or _initials(own) == head or abbreviates(head, own[-1])
        if head != "".join(name) and is_own:
            return (column,)
    # `school` beside the key `school_id`.
    keyed = without_id(readable(table.primary_key[0])) if len(table.primary_key) == 1 else ()
    if keyed in names and names[keyed] not in table.primary_key:
        return (names[keyed],)
    has_key = bool(table.primary_key) or any(map(is_id, table.columns))
    is_lookup = has_key and len(table.columns) == 2 and len(texts) == 1 and not is_id(texts[0])
    return tuple(texts) if is_lookup and table.profile.columns[texts[0]].looks_unique else ()


def _initials(parts: Words) -> str:
    return "".join(word[0] for word in parts)


@lru_cache(maxsize=1 << 10)
def _shared_prefix(columns: tuple[str, ...]) -> Words:
    """`o_total`, `o_status` and `o_date` all start with a word that tells nothing."""
    split = [name_words(column) for column in columns]
    shared = takewhile(lambda place: len(set(place)) == 1, zip(*split, strict=False))
    prefix = tuple(place[0] for place in shared) if len(columns) > 2 else ()
    return prefix if all(len(parts) > len(prefix) for parts in split) else ()

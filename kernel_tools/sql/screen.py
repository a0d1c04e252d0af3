"""A stricter guard, for engines that cannot be locked: servers, and the user's own connections.

A read-only transaction still lets a function read a file, end a session or call another server,
and anyone can define more of them. So only functions that are known to be harmless get through.
"""

import re
from functools import lru_cache

from sqlglot import exp

from kernel_tools.errors import QueryRefusedError
from kernel_tools.sql.guard import parse_query
from kernel_tools.sql.lineage import Lineage
from kernel_tools.words import word_set

# Beyond those that sqlglot has a class for.
_HARMLESS = word_set(
    "adddate addtime age array_position bit_count btrim cardinality century char_length"
    " clock_timestamp conv convert_tz crc32 curtime date date_part datepart datetime decade div"
    " epoch_ms every field find_in_set format from_days gcd hash hashtext isfinite isnan isodow"
    " isoyear json_array_length json_length json_type json_unquote json_valid json_value"
    " jsonb_array_length jsonb_typeof julianday justify_days justify_hours justify_interval lcm"
    " mad make_date make_interval make_timestamp makedate maketime mid mod nanvl now octet_length"
    " period_add period_diff pmod printf product quote regexp_match regexp_matches"
    " regexp_split_to_array scale sec_to_time std strftime strip_accents subdate subtime sysdate"
    " time time_format time_to_sec timediff timestampadd timezone to_days to_seconds total trunc"
    " try_strptime try_to_date try_to_number try_to_timestamp typeof unix_timestamp unixepoch"
    " weekday yearweek"
)
# sqlglot has a class for these, but they reach beyond the tables.
_OUTSIDE = re.compile(
    r"current(?!date|time).*|sessionuser|nextvaluefor|dynamicidentifier|secret|read.*"
    r"|(ai|ml).*|predict|vectorsearch|generate(?!series|datearray|timestamparray).*"
)
# All else that a query may be made of. Spark's TRANSFORM, for one, would start a program.
_PLAIN_SYNTAX = word_set(
    "add alias aliases all any attimezone between bitwiseand bitwiseleftshift bitwisenot"
    " bitwiseor bitwiserightshift bitwisexor boolean bracket characterset column cte cube datatype"
    " datatypeparam distinct div dot dpipe eq escape except fetch filter from fromtimezone glob"
    " group groupingsets gt gte having hexstring identifier ignorenulls ilike in intdiv intersect"
    " interval intervalspan is join jsonkeyvalue jsonpath jsonpathkey jsonpathroot"
    " jsonpathsubscript jsonpathwildcard jsonvalue kwarg lambda lateral like limit limitoptions"
    " literal lt lte mod mul national neg neq not null nullsafeeq nullsafeneq offset order ordered"
    " overlaps paren pivot pivotalias qualify rawstring respectnulls rollup select similarto slice"
    " star sub subquery table tablealias tuple union values var where window windowspec with"
    " withingroup"
)


@lru_cache(maxsize=256)
def screened(sql: str, dialect: str) -> exp.Query:
    """Checks the very text that will be sent. Do not edit the tree."""
    tree = parse_query(sql, dialect)
    for node in tree.walk():
        # MySQL runs what stands in /*! ... */.
        if node.comments:
            raise QueryRefusedError("A comment cannot be sent to this source.")
        if isinstance(node, exp.Func):
            _refuse_unless_harmless(node)
        # PostgreSQL reads (value).name as name(value).
        elif node.key not in _PLAIN_SYNTAX or (node.key, dialect) == ("dot", "postgres"):
            raise _refusal(node.sql(dialect))
    return tree


def refuse_calls_as_columns(lineage: Lineage) -> None:
    """PostgreSQL reads `t.name` as `name(t)` when `t` has no such column."""
    tree = lineage.scopes[-1].expression
    calls = [
        source
        for source in tree.find_all(exp.Table, exp.UDTF)
        if isinstance(source, exp.Func) or isinstance(source.this, exp.Func)
    ]
    for column in (each for each in tree.find_all(exp.Column) if each.table and not each.is_star):
        is_unknown = any(column is each for each in lineage.unresolved) or any(
            column.name.lower() not in map(str.lower, call.alias_column_names or [call.alias])
            for call in calls
            if call.alias.lower() == column.table.lower()
        )
        if is_unknown:
            raise QueryRefusedError(f"There is no column {column.table}.{column.name}.")


def _refuse_unless_harmless(call: exp.Func) -> None:
    is_unknown = isinstance(call, exp.Anonymous | exp.AnonymousAggFunc)
    name = (call.name if is_unknown else call.sql_name()).lower()
    is_in_schema = isinstance(call.parent, exp.Dot) and call.arg_key == "expression"
    is_in_schema |= isinstance(call.parent, exp.Table) and bool(call.parent.db)
    if is_in_schema or (name not in _HARMLESS if is_unknown else _OUTSIDE.fullmatch(call.key)):
        raise _refusal(f"The function {name}")


def _refusal(what: str) -> QueryRefusedError:
    return QueryRefusedError(
        f"{what[:100]} is not allowed: on this source a query may use standard functions and "
        "connected tables only."
    )

"""What replaced a source, and whether it is still in force."""

import re
from collections.abc import Sequence
from typing import Literal

import pandas as pd

from evo_jupyter.answer import Answer
from evo_jupyter.planner import refusal
from evo_jupyter.planner.inquiries.standing import answer_standing
from evo_jupyter.planner.tables import Tables
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.ontology.records import Replaceable, Supersession
from kernel_tools.signals.supersession.chains import Chain, chains_from, hop, reachable, retiring
from kernel_tools.signals.supersession.lookup import rows_titled_with, sources_named, tracked_tables
from kernel_tools.signals.supersession.registers import register_of
from kernel_tools.signals.supersession.vocabulary import (
    REPLACED,
    REPLACES,
    is_partial,
    is_retired,
    is_unaccepted,
)
from kernel_tools.sql.names import quoted
from kernel_tools.sql.query import ONTOLOGY_DIALECT
from kernel_tools.tools.results import Hop

Asked = Literal["successor", "predecessor", "standing", "current"]

_WHAT = r"(?:what|which)(?P<noun>(?: \w+){0,2}?)"
_IS = r"(?:what|which)(?: is|['’]s| was)"
_CURRENT = r"current|in force|in effect|valid|up[- ]to[- ]date|applicable"
_FRAMES: tuple[tuple[Asked, str], ...] = (
    ("predecessor", rf"{_WHAT} (?:did|does) (?P<x>.+) (?:replace|super[sc]ede|obsolete|overrule)"),
    ("predecessor", rf"{_WHAT} (?:is|was|are|were) (?:{REPLACED}) by (?P<x>.+)"),
    ("predecessor", rf"{_IS} the predecessor (?:of|to) (?P<x>.+)"),
    ("successor", rf"{_WHAT} (?:is|was|has) (?P<x>.+?)(?: been)? (?:{REPLACED}) (?:by|with)"),
    ("successor", rf"{_WHAT} (?:has |have )?(?:{REPLACED}|{REPLACES}) (?P<x>.+)"),
    ("successor", rf"{_IS} the (?:replacement|successor) (?:of|for|to) (?P<x>.+)"),
    ("successor", rf"(?P<why>why|when) (?:is|was) (?P<x>.+) (?:{REPLACED})"),
    ("successor", r"(?:什么|哪个|谁)(?:取代|替代)了(?P<x>.+)"),
    ("successor", r"(?P<x>.+)被(?:什么|哪个|谁)(?:取代|替代)了?"),
    ("current", rf"{_IS} the (?:current|latest|newest) (?:version|revision) of (?P<x>.+)"),
    ("standing", rf"(?:is|are) (?P<x>.+?)(?: still)? (?:{_CURRENT})"),
    ("standing", r"(?:does|do) (?P<x>.+) still (?:apply|hold|stand)"),
    ("standing", rf"(?:is|was|has) (?P<x>.+?)(?: been)? (?P<no>{REPLACED}|obsolete|outdated)"),
    ("standing", r"(?P<x>.+?)(?:还|仍然|是否)+有效吗?"),
)
_CUES = (
    rf"(?i){REPLACED}|{REPLACES}|{_CURRENT}|replace|super[sc]ede|obsolete|overrule|outdated"
    r"|cessor|version|revision|still|代|有效"
)
"""Every frame has one of these, and other questions are spared the rest."""
_MAX_OPTIONS = 8


def answer_replacement(sentence: Sentence, tables: Tables) -> Answer | None:
    said = " ".join(sentence.question.split()).rstrip("?？.。! ")
    if not re.search(_CUES, said):
        return None
    for asked, frame in _FRAMES:
        if match := re.fullmatch(frame, said, re.IGNORECASE):
            return _Inquiry(sentence.question, tables, asked, match).answer()
    return answer_standing(sentence.question, said, tables.box)


class _Inquiry:
    def __init__(self, question: str, tables: Tables, asked: Asked, match: re.Match[str]) -> None:
        self._question, self._asked, self._phrase = question, asked, match["x"]
        self._tables, self._box = tables, tables.box
        self._parts = match.groupdict()
        self._successions = tables.ontology.successions

    def answer(self) -> Answer | None:
        tracked = tracked_tables(self._box)
        found = sources_named(self._box, self._phrase, tracked)
        found = self._one_line(found or rows_titled_with(self._box, self._phrase, tracked))
        if not found:
            # "Which fitter replaced the pump?" and "Is order 7 valid?" are about other things.
            if not tracked or self._asked in ("standing", "current") or self._parts.get("noun"):
                return None
            reason = f"No table, document, record or definition is called “{self._phrase}”."
            return refusal.unknown(self._question, reason, [], [self._phrase])
        if len(found) > 1:
            cited = {f"{_cited(each)} in {each.table}": each for each in found}
            found = [each for text, each in cited.items() if text in self._tables.choices] or found
        if len(found) > 1:
            options = list(cited)[:_MAX_OPTIONS]
            reason = f"“{self._phrase}” could be any of {len(found)}."
            return refusal.ambiguous(self._question, reason, options, "Name the one you mean.")
        source = found[0]
        # "Is sales up to date?" asks about freshness, and "Is price valid?" about values.
        is_vague = self._asked == "standing" and re.search(
            r"(?i)date\W*$|valid\W*$", self._question
        )
        if is_vague and not source.key and not self._successions.after(source.id):
            return None
        with self._box.step("supersession", source.name) as step:
            answer = self._before(source) if self._asked == "predecessor" else self._after(source)
            step.output = f"{len(answer.path)} edges"
        return answer

    def _one_line(self, found: list[Replaceable]) -> list[Replaceable]:
        """Versions that share a name are one thing: the first stands for it, or the last."""
        successions = self._successions
        step = successions.before if self._asked == "predecessor" else successions.after
        for source in found if 1 < len(found) <= _MAX_OPTIONS else ():
            line = {end.id for edge in reachable(step, source.id) for end in (edge.old, edge.by)}
            if line.issuperset(each.id for each in found):
                return [source]
        return found

    def _after(self, source: Replaceable) -> Answer:
        chains = chains_from(self._successions, source.id)
        name = _cited(source)
        if any(chain.circular for chain in chains):
            circle = " → ".join(chains[0].signal().chain)
            return self._unknown(f"The records go round in a cycle: {circle}.", chains)
        if ends := [chain.end for chain in chains if chain.retires]:
            text = f"{name} is superseded by {' and '.join(map(_route, chains))}."
            if self._parts.get("why"):
                first = chains[0].edges[0]
                text += f" Date: {first.date or 'not recorded'}."
                text += f" Reason: {first.reason or 'none given'}."
            return self._answered(self._verdict(False) + text, ends, chains)
        if is_retired(source.status) and not chains and self._asked != "standing":
            return self._unknown(
                f"{name} is marked {source.status}, but no replacement is recorded."
            )
        holds = not (is_retired(source.status) or is_unaccepted(source.status))
        if not holds or (is_partial(source.status) and not chains):
            text = f"The status of {name} is {source.status}, and no replacement is in force."
        elif chains:
            text = f"{name} is still in force."
        else:
            text = f"Nothing has replaced {name}, so it is still in force."
        text = " ".join([self._verdict(holds) + text, *map(_reservation, chains)])
        in_part = [chain.end for chain in chains if chain.edges[0].partial]
        return self._answered(text, in_part if self._asked == "successor" else [source], chains)

    def _before(self, source: Replaceable) -> Answer:
        direct = self._successions.before(source.id)
        edges = reachable(self._successions.before, source.id)
        replaced = [edge.old for edge in direct if edge.final]
        earlier = dict.fromkeys(e.old for e in edges if e.old not in replaced and e.old != source)
        text = f"{_cited(source)} replaced {_listed(replaced) or 'nothing in full'}."
        if not direct:
            text = f"{_cited(source)} replaced nothing."
        if earlier:
            text += f" Before that came {_listed([*earlier])}."
        reserved = [Chain([edge]) for edge in direct if not edge.final]
        text = " ".join([text, *map(_reservation, reserved)])
        chains = [chain for edge in edges for chain in retiring(self._successions, edge.old.id)]
        in_part = [chain.start for chain in reserved if chain.edges[0].partial]
        answer = self._answered(text, replaced + in_part, chains + reserved)
        answer.path = _hops([*reversed(edges), *direct])
        return answer

    def _verdict(self, in_force: bool) -> str:
        if self._asked != "standing" or self._parts.get("no"):
            return ""
        return "Yes. " if in_force else "No. "

    def _answered(self, text: str, rows: Sequence[Replaceable], chains: list[Chain]) -> Answer:
        answer = Answer(question=self._question, status="answered", text=text)
        answer.df = pd.DataFrame({"name": pd.Series([row.name for row in rows], dtype="str")})
        homes = {row.table if row.key else "" for row in rows}
        table = self._box.by_name.get(homes.pop()) if len(homes) == 1 else None
        if table and (register := register_of(self._box.ontology, table)):
            result = self._box.execute_sql(
                f"SELECT {register.naming_columns} FROM {quoted(table.name)} "
                f"WHERE {quoted(register.key)} IN ({register.literals(row.key for row in rows)})",
                ONTOLOGY_DIALECT,
            )
            answer.df, answer.sql = result.frame, result.query.sql
        return _with_chains(answer, chains)

    def _unknown(self, reason: str, chains: Sequence[Chain] = ()) -> Answer:
        step = "Record what replaces it: `%evo supersede OLD by NEW`."
        return _with_chains(
            refusal.unknown(self._question, reason, [] if chains else [step]), chains
        )


def _with_chains(answer: Answer, chains: Sequence[Chain]) -> Answer:
    signals = (chain.signal() for chain in chains)
    answer.superseded = list({(each.source, each.by): each for each in signals}.values())
    answer.path = _hops([edge for chain in chains for edge in chain.edges])
    return answer


def _hops(edges: Sequence[Supersession]) -> list[Hop]:
    return [hop(edge) for edge in {edge.id: edge for edge in edges}.values()]


def _cited(source: Replaceable) -> str:
    if source.kind == "absent":
        return f"{source.name}, which is not in the connected data"
    if not source.key:
        return source.name
    is_told = source.kind == "document" or source.key in source.name
    return f"“{source.name}”" + ("" if is_told else f" ({source.key})")


def _listed(sources: Sequence[Replaceable]) -> str:
    more = f" and {len(sources) - _MAX_OPTIONS} more" if len(sources) > _MAX_OPTIONS else ""
    return ", ".join(map(_cited, sources[:_MAX_OPTIONS])) + more


def _route(chain: Chain) -> str:
    between = _listed([edge.by for edge in chain.edges[:-1]])
    marked = f", itself marked {chain.end.status}" if is_retired(chain.end.status) else ""
    return _cited(chain.end) + marked + (f", by way of {between}" if between else "")


def _reservation(chain: Chain) -> str:
    edge = chain.edges[0]
    old, new = _cited(edge.old), _cited(chain.end)
    status = f" (its status is {edge.by.status})" if edge.proposed and edge.by.status else ""
    if edge.partial:
        return f"{old} is only partly superseded, by {new}{status}."
    return f"{new} was only proposed to replace {old}{status}."

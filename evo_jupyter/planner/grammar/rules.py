"""A small rewriting engine. A rule names a run of tags and merges those items into fewer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from evo_jupyter.planner.items import BREAKS, Item
from evo_jupyter.planner.tables import Tables

Rewritten = Item | list[Item] | None
Rewrite = TypeVar("Rewrite", bound=Callable[..., Rewritten])


@dataclass(frozen=True)
class _Rule:
    tags: list[set[str]]
    crosses: list[bool]
    rewrite: Callable[..., Rewritten]

    def matches(self, items: Sequence[Item]) -> bool:
        return all(
            (item.tag in tags or "*" in tags) and (crosses or not item.lead & BREAKS)
            for item, tags, crosses in zip(items, self.tags, self.crosses, strict=True)
        )


@dataclass
class Rules:
    """Rules run in the order in which they are written, each until it no longer applies."""

    _rules: list[_Rule] = field(default_factory=list)

    def on(self, pattern: str) -> Callable[[Rewrite], Rewrite]:
        """`pattern` is tags in a row. `a|b` is either, and `*` is any.

        `&a` may follow "and", "or" or a comma, which otherwise end a match.
        The rule is called with the tables and the items, and returns None to pass.
        """
        parts = pattern.split()
        tags = [set(part.lstrip("&").split("|")) for part in parts]
        crosses = [at == 0 or part.startswith("&") for at, part in enumerate(parts)]

        def register(rewrite: Rewrite) -> Rewrite:
            self._rules.append(_Rule(tags, crosses, rewrite))
            return rewrite

        return register

    def apply(self, items: list[Item], tables: Tables) -> list[Item]:
        present = {item.tag for item in items}
        for rule in self._rules:
            if present.isdisjoint(rule.tags[0]):
                continue
            at, size = 0, len(rule.tags)
            while at + size <= len(items):
                if items[at].tag not in rule.tags[0]:
                    at += 1
                    continue
                run = items[at : at + size]
                merged = rule.rewrite(tables, *run) if rule.matches(run) else None
                merged = [merged] if isinstance(merged, Item) else merged
                if merged is None or merged == run:
                    at += 1
                else:
                    items = [*items[:at], *merged, *items[at + size :]]
                    present.update(item.tag for item in merged)
                    at = max(0, at - size)
        return items

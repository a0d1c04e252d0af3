"""Which questions a patch can affect, so that no other is run again."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from evo_jupyter.evolution.idioms import IDIOM
from evo_jupyter.evolution.templates import fixed_words
from kernel_tools.ontology.overlays import Patch
from kernel_tools.ontology.records import (
    Amendment,
    Constraint,
    Mapping,
    Node,
    Relation,
    Term,
)
from kernel_tools.ontology.search import normal
from kernel_tools.ontology.tool_layer import QueryTool, ToolSpec
from kernel_tools.spelling import fewest_edits_from
from kernel_tools.words import name_words, stem, words

_MIN_RESPELT = 5


@dataclass
class Reach:
    everything: bool = False
    words: set[str] = field(default_factory=set)
    """A question is affected if it has any of these."""
    wordings: list[set[str]] = field(default_factory=list)
    """Or all of one of these."""

    def covers(self, said: set[str]) -> bool:
        if self.everything or not self.words.isdisjoint(said):
            return True
        slips = (word for word in said if len(word) >= _MIN_RESPELT)
        return any(wording <= said for wording in self.wordings) or any(
            fewest_edits_from(word, self.words, most=2) for word in slips
        )


def stems(*texts: str) -> set[str]:
    spellings = (split(text) for text in texts for split in (words, name_words))
    return {stem(word) for spelling in spellings for word in (*spelling, *normal(spelling))}


def reach_of(patch: Patch, by_model: bool) -> Reach:
    """New words reach the questions that use them. A rule or a join reaches any question, since
    there is no telling which tables a backbone will choose."""
    reach = Reach()
    for record in patch.records:
        match record:
            case Term():
                reach.words |= _telling([record.name, *record.aliases])
            case Amendment() if record.aliases:
                reach.words |= _telling(record.aliases) & stems(patch.name) or stems(patch.name)
            case Node() if record.node_type == IDIOM.name:
                reach.words |= stems(str(record.extra["said"]))
            case Mapping() if record.values:
                reach.words |= stems(*record.values)
            case Constraint() | Relation(kind="association"):
                reach.everything = True
            case QueryTool() if not by_model:
                reach.wordings.append(
                    set(map(stem, fixed_words(record))) & stems(record.description)
                )
            case Relation(kind="derivation" | "equivalence"):
                pass
            case Amendment() | Node() | Relation() | ToolSpec() | QueryTool():
                reach.everything |= by_model
    return reach


def _telling(names: Iterable[str]) -> set[str]:
    return {stem(word) for name in names for word in normal(name_words(name))}

"""Idioms: words that stand for no data, but for a way of asking. Evolution adds their node type."""

from collections.abc import Iterable, Mapping

from evo_jupyter.planner.tokens import tokenize
from kernel_tools.ontology.records import Node
from kernel_tools.ontology.schema import NodeType
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.words import Words, stem, words

IDIOM = NodeType(
    id="node:Idiom",
    origin="evolution",
    name="Idiom",
    fields={"said": "text", "means": "text"},
    reference="asked_with",
)


def roots(text: str) -> Words:
    return tuple(map(stem, words(text)))


def idioms_for(box: Toolbox, unplaced: Iterable[str]) -> dict[str, str]:
    """Those that could account for some of these words."""
    missing = {root for phrase in unplaced for root in roots(phrase)}
    return {
        said: str(node.extra["means"])
        for node in box.ontology.authored(Node)
        if node.node_type == IDIOM.name
        and box.ontology.get(node.id, Node)
        and box.ontology.meaning(node.term)[1].table in box.by_name
        and missing.intersection(roots(said := str(node.extra["said"])))
    }


def reworded(question: str, replacements: Mapping[str, str]) -> tuple[str, dict[str, str]]:
    """The question with each phrase replaced in any inflection, and the replacements made."""
    sentence, wanted = tokenize(question), {roots(said): said for said in replacements}
    found = [stem(sentence.word(at)) for at in range(len(sentence.tokens))]
    pieces, made, copied, at = [], {}, 0, 0
    while at < len(found):
        fitting = [phrase for phrase in wanted if tuple(found[at : at + len(phrase)]) == phrase]
        if phrase := max(fitting, key=len, default=()):
            means = made[sentence.text(at, at + len(phrase))] = replacements[wanted[phrase]]
            pieces += [question[copied : sentence.tokens[at].start], means]
            copied = sentence.tokens[at + len(phrase) - 1].end
        at += len(phrase) or 1
    return "".join([*pieces, question[copied:]]), made

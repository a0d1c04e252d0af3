"""What `resolve` found for one phrase, as a model is shown it."""

from kernel_tools.ontology.records import Term
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.resolve import resolve
from kernel_tools.tools.table_card import table_card
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import join_line, term_line, value_line

_MAX_MENTION_CHARACTERS = 200


def explain(box: Toolbox, mention: str, question: str, characters: int) -> str:
    found = resolve(box, mention[:_MAX_MENTION_CHARACTERS])
    phrase, mapping = clipped(mention, _MAX_MENTION_CHARACTERS), found.mapping
    term = box.ontology.get(mapping.term, Term) if mapping else None
    if mapping is None or term is None:
        lines = [f'"{phrase}" matches no term and no stored value.']
    elif found.values:
        lines = [value_line(box, phrase, mapping, found.values, question)]
    elif term.kind == "entity":
        table = box.by_name[mapping.table]
        card = table_card(box, table, characters * 2 // 3, box.ontology.index.rank(question))
        lines = [card, *(f"Join {join_line(join)}" for join in box.joins_of(table.name))]
    else:
        lines = [f'"{phrase}" means {term_line(box, *box.ontology.meaning(term.id))}']
    shown = box.ontology.tool("resolve").limits["evidence"]
    lines += (f"Proven: {proof.claim}" for proof in found.evidence[:shown])
    if found.nearest:
        lines.append(f"Similar terms: {', '.join(found.nearest)}")
    return fitting(lines, characters)

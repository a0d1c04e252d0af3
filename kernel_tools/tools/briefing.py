"""What a question's own words resolve to, told to a model before it asks."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kernel_tools.ontology.records import Amendment
from kernel_tools.ontology.search import normal
from kernel_tools.signals.events import labels_of
from kernel_tools.signals.supersession.chains import retiring
from kernel_tools.signals.supersession.lookup import sources_named
from kernel_tools.sql.names import literal
from kernel_tools.tools.bounds import clipped, fitting
from kernel_tools.tools.exposure import is_private
from kernel_tools.tools.mentions import Mention, Sense
from kernel_tools.tools.needed_tables import named_tables, with_connecting
from kernel_tools.tools.table_card import table_card
from kernel_tools.tools.toolbox import Toolbox
from kernel_tools.tools.wording import is_definition, join_line, term_line, value_line
from kernel_tools.words import name_words

_MENTIONED = 1000
_MAX_CHAIN_CHARACTERS = 400
_MAX_LOOSE_MATCHES = 12
_MIN_CARD_CHARACTERS = 300


def briefing(box: Toolbox, question: str, mentions: Sequence[Mention], scale: int = 1) -> str:
    """`scale` multiplies the limits, for several questions at once."""
    spec = box.ontology.tool("briefing")
    room, most = spec.limits["characters"] * scale, spec.limits["tables"] * scale
    relevance = box.ontology.index.rank(question)
    meanings = (box.ontology.meaning(key) for key, _ in relevance.most_common())
    loose = [each for each in meanings if each[1].table in box.by_name][:_MAX_LOOSE_MATCHES]
    similar = list(dict.fromkeys(mapping.table for _, mapping in loose))
    named = named_tables(box, mentions) or similar[:1] or [t.name for t in box.built[:1]]
    needed = with_connecting(box, named[:most])[:most]
    _favour_mentioned(box, mentions, relevance)

    lines = list(_mention_lines(box, question, mentions, needed))
    definitions = [term_line(box, term, mapping) for term, mapping in loose if is_definition(term)]
    lines += [each for each in definitions if not any(line.endswith(each) for line in lines)]
    terms = fitting(list(dict.fromkeys(lines)), room // 3)
    joins_room = min(room // 4, len(_joins(box, needed, room)) + room // 10)
    spare = [name for name in _nearby(box, needed, similar, most) if name not in needed]
    cards = _cards(
        box, needed, spare[: most - len(needed)], room - len(terms) - joins_room, relevance
    )
    joins = _joins(box, list(cards), room - len(terms) - sum(map(len, cards.values())))
    return "\n".join(filter(None, [spec.description, terms, *cards.values(), joins]))


def _favour_mentioned(box: Toolbox, mentions: Sequence[Mention], relevance: Counter[str]) -> None:
    for sense in (sense for mention in mentions for sense in mention.senses):
        for column in sense.mapping.columns:
            if term := box.ontology.column_term(sense.mapping.table, column):
                relevance[term.id] += _MENTIONED


def _mention_lines(
    box: Toolbox, question: str, mentions: Sequence[Mention], tables: Sequence[str]
) -> Iterator[str]:
    """Tables and columns need no line here, since their cards describe them."""
    most = box.ontology.tool("briefing").limits["meanings"]
    for mention in mentions:
        telling = [sense for sense in mention.senses if _needs_a_line(box, mention, sense)]
        for sense in sorted(telling, key=lambda sense: sense.mapping.table not in tables)[:most]:
            if sense.values:
                yield value_line(box, mention.text, sense.mapping, sense.values, question)
                yield from _replacements(box, mention, sense)
            else:
                yield f'"{mention.text}" means {term_line(box, sense.term, sense.mapping)}'


def _replacements(box: Toolbox, mention: Mention, sense: Sense) -> Iterator[str]:
    """One join would find the next in the chain, which may be superseded itself."""
    successions, table = box.ontology.successions, box.by_name[sense.mapping.table]
    if successions and not any(is_private(box.ontology, table, c) for c in labels_of(box, table)):
        for source in sources_named(box, mention.text, [table]):
            for chain in retiring(successions, source.id):
                steps = " -> ".join(literal(edge.by.name) for edge in chain.edges)
                line = f'"{mention.text}" is superseded by {steps}. Only the last is in force.'
                yield clipped(line, _MAX_CHAIN_CHARACTERS)


def _needs_a_line(box: Toolbox, mention: Mention, sense: Sense) -> bool:
    """A card gives no aliases, so one that was learnt has to be spelt out."""
    learnt = (a.aliases for a in box.ontology.authored(Amendment) if a.term == sense.term.id)
    said = normal(name_words(mention.text))
    is_learnt = any(normal(name_words(alias)) == said for aliases in learnt for alias in aliases)
    return bool(sense.values) or is_definition(sense.term) or is_learnt


def _nearby(box: Toolbox, needed: list[str], similar: list[str], most: int) -> list[str]:
    """Tables that the question may need without naming them; in a small catalog, all."""
    joins = box.joins_of(*needed)
    neighbours = [*(join.to_table for join in joins), *(join.table for join in joins)]
    others = [table.name for table in box.built] if len(box.tables) <= most else []
    return list(dict.fromkeys([*similar[:3], *neighbours, *others]))


def _cards(
    box: Toolbox, needed: list[str], spare: list[str], room: int, relevance: Counter[str]
) -> dict[str, str]:
    """The needed tables share the room, the narrow ones first. Spare ones take what is left."""
    cards = dict.fromkeys(needed, "")
    for done, name in enumerate(sorted(needed, key=lambda n: len(box.by_name[n].columns))):
        cards[name] = table_card(box, box.by_name[name], room // (len(needed) - done), relevance)
        room -= len(cards[name]) + 1
    for name in spare:
        if room >= _MIN_CARD_CHARACTERS:
            cards[name] = table_card(box, box.by_name[name], room, relevance)
            room -= len(cards[name]) + 1
    return cards


def _joins(box: Toolbox, tables: list[str], room: int) -> str:
    """Those among the first tables come first."""
    among = [join for join in box.joins_of(*tables) if {join.table, join.to_table} <= set(tables)]
    among.sort(key=lambda join: max(tables.index(join.table), tables.index(join.to_table)))
    return fitting([f"Join {join_line(join)}" for join in among], room)

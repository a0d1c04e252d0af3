"""Links "depends on X" and "affected if X goes down" to the rows that a walk from X reaches."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from evo_jupyter.planner import predicates
from evo_jupyter.planner.items import Item, Mark
from evo_jupyter.planner.plan import Condition, Junction, Place, Ref, Test, places_in, tests_in
from evo_jupyter.planner.sql.expressions import Expressions
from evo_jupyter.planner.tables import Tables, words_of
from evo_jupyter.planner.tokens import Sentence
from kernel_tools.words import word_set

if TYPE_CHECKING:
    from kernel_tools.ontology.instances import EdgeType

_DEPENDING = word_set(
    "depend dependency dependent upstream downstream require requirement callee caller"
)
_REPORTING = word_set("manager report supervisor boss")
_FAR = r"(?:directly (?:or|and) indirectly|indirectly|transitively|ultimately|recursively)"
_NEEDS = r"(?:depends?|depending|rel(?:y|ies)|relying) (?:up)?on|needs?|requires?|calls?|uses?"
_WOULD = r"(?:(?:is|are|would|will|could|gets?) )?(?:be )?"
_SUFFERS = r"(?:affected|impacted|breaks?|fails?|(?:goes|go) down|stops? working|at risk)"
_FAILS = r"(?:(?:goes|went|is|were|was) down|fails|failed|breaks|broke|crashes|has an outage)"


@dataclass(frozen=True)
class _Form:
    """The words before and after the name of the row that the walk starts from."""

    before: str
    after: str
    kind: frozenset[str]
    words: str
    reverse: bool = False
    repeat: bool = False


_FORMS = (
    _Form(
        f"(?:{_FAR} |directly )?(?:{_NEEDS})|dependents of",
        "",
        _DEPENDING,
        "depends on {}",
        reverse=True,
    ),
    _Form(
        "(?:do|does)?",
        f"(?:{_FAR} |directly )?(?:{_NEEDS})|s dependencies",
        _DEPENDING,
        "is needed by {}",
    ),
    _Form("dependencies (?:of|for)", "", _DEPENDING, "is needed by {}"),
    _Form("upstream of", "", _DEPENDING, "is needed by {}", repeat=True),
    _Form(f"{_WOULD}{_SUFFERS} (?:if|when)", _FAILS, _DEPENDING, "depends on {}", True, True),
    _Form(
        f"{_WOULD}(?:affected|impacted) by(?: an? (?:outage|failure) (?:of|in))?",
        "(?:going down|failing)?",
        _DEPENDING,
        "depends on {}",
        True,
        True,
    ),
    _Form("downstream (?:of|from)|blast radius of", "", _DEPENDING, "depends on {}", True, True),
    _Form("if", f"{_FAILS}(?: ,)?", _DEPENDING, "depends on {}", True, True),
    _Form(
        f"{_FAR} reports? to|reports? {_FAR} to|(?:works? )?under",
        "",
        _REPORTING,
        "reports to {}",
        True,
        True,
    ),
    _Form("reports? to", f"(?:, )?{_FAR}", _REPORTING, "reports to {}", True, True),
)
_LONGEST_CUE = 8
_CUES = re.compile(
    r"depend|rel[yi]|need|requir|call|use|stream|affect|impact|\bif\b|blast|under|report"
)


def link_paths(sentence: Sentence, items: Sequence[Item], tables: Tables) -> Iterator[Item]:
    said = " ".join(map(sentence.word, range(len(sentence.tokens))))
    if not _CUES.search(said):
        return
    from kernel_tools.tools.traverse import edges_of

    goes_far = bool(re.search(rf"{_FAR}|everything|\ball\b", said))
    for edge in (edge for edge in edges_of(tables.box) if edge.loops):
        for name in _names_of_rows(sentence, items, edge, tables):
            for form in _FORMS:
                if form.kind & {*words_of(edge.name), *words_of(edge.target.column)} and (
                    span := _span(sentence, name, form)
                ):
                    test = _reached(
                        edge, name, replace(form, repeat=form.repeat or goes_far), tables
                    )
                    yield Item("condition", *span, condition=test, term=name.term).marked(
                        Mark.WALKED
                    )
                    yield from _leftovers(sentence, form)


def _leftovers(sentence: Sentence, form: _Form) -> Iterator[Item]:
    """In "if X fails, what else breaks?", the words that are apart from X belong to the walk."""
    for start in range(len(sentence.tokens)):
        for end in range(start + 1, min(start + 4, len(sentence.tokens)) + 1):
            phrase = " ".join(map(sentence.word, range(start, end)))
            is_effect = form.before == "if" and re.fullmatch(_WOULD + _SUFFERS, phrase)
            if is_effect or re.fullmatch(f"everything|else|everyone|{_FAR}", phrase):
                yield Item("filler", start, end, 0.5)


def _names_of_rows(
    sentence: Sentence, items: Sequence[Item], edge: "EdgeType", tables: Tables
) -> Iterator[Item]:
    """Values that name a row of the place, with any "the" and "service" around them."""
    place = Place(edge.source.table)
    ends = (tables.column(place, end.key) for end in (edge.source, edge.target))
    naming = {*ends, *tables.labels(place), *tables.key(place)}
    names = [
        i for i in items if i.test and i.test.subject in naming and not i.has(Mark.NEEDS_FIELD)
    ]
    pairs = ((a, b) for a in names for b in names if a.end == b.start and a.test and b.test)
    names += [
        a.through(b, condition=Junction("AND", (a.test, b.test)))
        for a, b in pairs
        if a.test and b.test
    ]
    for name in names:
        is_noun = [
            sentence.word(at) in tables.words_for(place.table) for at in (name.start - 1, name.end)
        ]
        start, end = name.start - is_noun[0], name.end + is_noun[1]
        yield name.but(start=start - (sentence.word(start - 1) == "the"), end=end)


def _span(sentence: Sentence, name: Item, form: _Form) -> tuple[int, int] | None:
    """The widest stretch around the name that the form matches."""

    def matches(pattern: str, start: int, end: int) -> bool:
        return bool(re.fullmatch(pattern, " ".join(map(sentence.word, range(start, end)))))

    starts = range(max(0, name.start - _LONGEST_CUE), name.start + 1)
    ends = range(min(len(sentence.tokens), name.end + _LONGEST_CUE), name.end - 1, -1)
    start = next((at for at in starts if matches(form.before, at, name.start)), None)
    end = next((at for at in ends if matches(form.after, name.end, at)), None)
    return None if start is None or end is None else (start, end)


def _reached(edge: "EdgeType", name: Item, form: _Form, tables: Tables) -> Condition:
    from kernel_tools.tools.traverse import traverse

    assert name.condition is not None
    (place,), condition = places_in(name.condition), name.condition
    near, far = (edge.target, edge.source) if form.reverse else (edge.source, edge.target)
    if edge.is_list and name.test and (column := tables.column(place, near.key)):
        condition = replace(name.test, subject=column)
    where = Expressions({place: ""}, qualify=False, empty_sum_is_zero=False).condition(condition)
    found = traverse(tables.box, edge, where, form.reverse, form.repeat)
    key = tables.column(place, far.key)
    assert isinstance(key, Ref)
    keys = [row.key for row in found.rows]
    checks = predicates.equals(key, keys).checks if keys else ("IS NULL",)
    start = " ".join(str(test.equals[0]) for test in tests_in(name.condition))
    words = form.words.format(start) + (", directly or not" if form.repeat else "")
    path = tuple((hop.source, hop.relation, hop.target, hop.detail) for hop in found.path)
    return Test(
        key if edge.is_list else replace(key, name=tables.noun(place)), checks, words, path=path
    )

"""The index's short cuts give what scoring every term would."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_tools.ontology.records import Term
from kernel_tools.ontology.search import TermIndex, forms, normal
from kernel_tools.words import name_words

WORDS = ["ship", "shipping", "shipped", "order", "orders", "amount", "net", "of", "region"]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)
terms = st.builds(
    Term,
    id=st.uuids().map(str),
    binding=st.just("table"),
    name=phrases,
    kind=st.sampled_from(["entity", "measure"]),
    aliases=st.lists(phrases, max_size=2).map(tuple),
    description=st.just("") | phrases,
)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(terms, max_size=12), phrases | st.sampled_from(["amuont", "reg net"]))
def test_search_agrees_with_a_scan(known, text):
    index, phrase = TermIndex(), normal(name_words(text))
    for term in known:
        index.add(term)
    for term in known[:2]:
        index.remove(term)
    index.hidden = frozenset(term.id for term in known[2:3])
    rank, scores = index.rank(text), {}
    for term in (term for term in known[3:] if term.id in rank):
        covered = max(len({*phrase} & {*form}) / len(form) for form in forms(term))
        scores[term.id] = rank[term.id] * (1 + covered + 0.2 * (term.kind == "entity"))

    best = list(index.best(text))

    assert dict(best) == pytest.approx(scores)
    assert best == sorted(dict(best).items(), key=lambda hit: (-hit[1], hit[0]))
    named = {term.id for term in known[3:] if sorted(phrase) in map(sorted, forms(term))}
    assert index.called(phrase) == named

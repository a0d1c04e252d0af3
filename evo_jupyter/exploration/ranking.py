"""Which leads are more than chance, and which of those are worth a reader's time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

from evo_jupyter.exploration.goal import Goal
from evo_jupyter.exploration.lead import Lead
from evo_jupyter.exploration.results import Kind

CHANCE_OF_ANY_FALSE_FINDING = 0.005
_WANTED_FACET, _WANTED_VALUE, _WANTED_KIND = 2.0, 1.6, 1.5
_SAME_KIND, _SAME_FACET = 0.7, 0.8
_STRONGER = 1.2
_DRILLED, _ASIDE = 0.6, 0.25
_SAME_ROWS = 0.75
_FROM_OUTSIDE = {"trend": "departure", "spike": "spike", "imbalance": "concentration"}


def beyond_chance(leads: Sequence[Lead], tests: Counter[str]) -> list[Lead]:
    """Bonferroni's rule, with an equal share for each kind, so that many pairs drown no trend."""
    share = CHANCE_OF_ANY_FALSE_FINDING / len(get_args(Kind))
    return [lead for lead in leads if lead.chance * tests[lead.kind] < share]


def in_order(leads: Sequence[Lead], goal: Goal) -> Iterator[Lead]:
    """The most notable first. Each lowers the worth of those like it."""
    worth = {lead: lead.effect * _relevance(lead, goal) for lead in leads}
    for lead in leads:
        if any(_is_true_of_all(lead, other) for other in leads):
            del worth[lead]
    while worth:
        best = max(worth, key=worth.__getitem__)
        yield best
        worth = {
            lead: value * _novelty(lead, best)
            for lead, value in worth.items()
            if not _repeats(lead, best)
        }


def _relevance(lead: Lead, goal: Goal) -> float:
    named = {value.lower() for sense in goal.senses for value in sense.values}
    is_named = lead.subject.subset and not lead.subject.is_drilled
    has_value = is_named or any(str(label).lower() in named for label in lead.labels)
    roles = {facet.role for facet in lead.facets if facet.is_wanted or facet.is_proposed}
    # Whoever names a measure is asking about it, and not about the rest of the table.
    is_aside = "measure" not in roles and any(
        facet.is_wanted and facet.role == "measure" for facet in lead.subject.facets
    )
    return (
        _WANTED_FACET ** len(roles)
        * (_WANTED_VALUE if has_value else 1)
        * (_ASIDE if is_aside else 1)
        * (_DRILLED if lead.subject.is_drilled else 1)
        * (_WANTED_KIND if lead.kind in goal.kinds else 1)
    )


def _novelty(lead: Lead, shown: Lead) -> float:
    shares_a_facet = not _names(lead).isdisjoint(_names(shown))
    return (_SAME_KIND if lead.kind == shown.kind else 1) * (_SAME_FACET if shares_a_facet else 1)


def _repeats(lead: Lead, shown: Lead) -> bool:
    if lead.subject.table is not shown.subject.table:
        is_alike = lead.kind == shown.kind and lead.labels == shown.labels and bool(lead.labels)
        return is_alike and [f.columns for f in lead.facets] == [f.columns for f in shown.facets]
    if lead.subject.subset != shown.subject.subset:
        return _is_of_that_subset(lead, shown) or _is_of_that_subset(shown, lead)
    if lead.kind != shown.kind:
        return False
    if _names(lead) == _names(shown):
        return True
    # "Assigned to Ann" and "closed by Ann" are nearly the same rows.
    if lead.rows is None or shown.rows is None or lead.rows.shape != shown.rows.shape:
        return False
    is_alike = lead.facets[:-1] == shown.facets[:-1]
    return (
        is_alike and (lead.rows & shown.rows).sum() >= _SAME_ROWS * (lead.rows | shown.rows).sum()
    )


def _is_true_of_all(inner: Lead, outer: Lead) -> bool:
    """What is found within a subset is often found in the whole table too, and no weaker."""
    is_within = inner.subject.subset and not outer.subject.subset
    if is_within and inner.subject.is_drilled:
        return _gist(inner)[:-1] == _gist(outer)[:-1] and inner.effect < _STRONGER**3 * outer.effect
    is_alike = bool(is_within) and _gist(inner) == _gist(outer)
    return is_alike and inner.effect < _STRONGER * outer.effect


def _is_of_that_subset(inner: Lead, outer: Lead) -> bool:
    """A rise within a group is that group's departure from the rest, seen from inside."""
    groups = {facet.having(label) for facet in outer.facets for label in outer.labels}
    is_alike = _FROM_OUTSIDE.get(inner.kind) == outer.kind and _names(inner) < _names(outer)
    return is_alike and inner.subject.subset in groups and len(_names(outer) - _names(inner)) == 1


def _gist(lead: Lead) -> tuple[object, ...]:
    return lead.subject.table, lead.kind, _names(lead), lead.labels


def _names(lead: Lead) -> set[str]:
    return {facet.name for facet in lead.facets}

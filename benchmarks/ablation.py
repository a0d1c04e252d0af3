"""The ontology and the loop with one part taken out, to measure what that part is worth."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from unittest.mock import patch as replaced

from evo_jupyter import Evo
from evo_jupyter.evolution.cases import Case
from evo_jupyter.evolution.gate.judge import Gate
from evo_jupyter.evolution.gate.ruling import Findings
from evo_jupyter.evolution.loop import Evolution
from evo_jupyter.evolution.proposal import Attribution, Failure, Signature
from kernel_tools.ontology.overlays import Layer, Patch
from kernel_tools.ontology.records import Content, Evidence, Mapping, Relation, Term
from kernel_tools.ontology.schema import Schema, terms_of
from kernel_tools.words import name_words, spoken

Records = dict[str, Content]
Mask = Callable[[Records], Records]

LAYERS: tuple[Layer, ...] = ("content", "tool", "schema")


@contextmanager
def masked(evo: Evo, mask: Mask) -> Iterator[None]:
    """Meanwhile, only what `mask` keeps of the Content layer is in force."""
    ontology = evo._ontology
    whole = ontology._in_force

    def kept(schema: Schema) -> Records:
        return mask(whole(schema))

    with replaced.object(ontology, "_in_force", kept):
        ontology._behind = True
        yield
    ontology._behind = True


def no_ontology(records: Records) -> Records:
    """What a catalog gives: tables and columns under their stored names, and declared joins."""
    kept = no_mappings(records)
    bare: Records = {}
    for key, record in kept.items():
        if isinstance(record, Term):
            mapping = kept[f"{key}/mapping"]
            stored = mapping.table if record.kind == "entity" else mapping.columns[0]
            bare[key] = record.but(name=spoken(name_words(stored)) or stored, description="")
        elif isinstance(record, Mapping) or (isinstance(record, Relation) and record.join):
            bare[key] = record
    return bare


def no_mappings(records: Records) -> Records:
    """A term leads to data only by being a table or a column: no alias, definition, label or
    proven join does."""
    stored = {
        key
        for key, record in records.items()
        if isinstance(record, Term)
        and record.origin == "builder"
        and record.kind not in ("metric", "filter")
    }
    kept: Records = {}
    for key, record in records.items():
        is_found_join = isinstance(record, Relation) and record.join and not record.join.declared
        if stored.issuperset(terms_of(record) or [key]) and not is_found_join:
            kept[key] = record
            if isinstance(record, Term):
                kept[key] = record.but(aliases=())
            elif isinstance(record, Mapping):
                kept[key] = record.but(values=())
    return kept


def no_evidence(records: Records) -> Records:
    return {key: record for key, record in records.items() if not isinstance(record, Evidence)}


class _OpenGate(Gate):
    def compare(
        self, patch: Patch, cases: dict[str, Case], sources: Sequence[str], evidence: str
    ) -> Findings:
        return Findings(fixed=["(not judged)"])


class NoGate(Evolution):
    """Whatever passes its probe is accepted."""

    gate_kind = _OpenGate


class NoAttribution(Evolution):
    """Each failure goes to a layer drawn by lot."""

    def attribute(self, signature: Signature, failure: Failure) -> list[Attribution]:
        layer = random.Random(f"{signature} {failure.question}").choice(LAYERS)
        return [Attribution(layer, "Drawn by lot.")]


def only(layer: Layer) -> type[Evolution]:
    class OneLayer(Evolution):
        def attribute(self, signature: Signature, failure: Failure) -> list[Attribution]:
            return [Attribution(layer, "No other layer may change.")]

    return OneLayer

"""Propose, probe, commit: only what a probe confirms enters the ontology."""

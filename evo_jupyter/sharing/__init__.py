"""Notebooks and files that carry an ontology to another workspace."""

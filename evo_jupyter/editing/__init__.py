"""The user's own word on the ontology."""

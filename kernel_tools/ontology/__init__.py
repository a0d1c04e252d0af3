"""The three ontology layers, their journal and their graph."""

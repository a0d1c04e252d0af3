"""The tools through which every backbone reaches the ontology and the data."""

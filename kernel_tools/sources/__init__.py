"""Frames, files and databases, presented as one catalog of tables."""

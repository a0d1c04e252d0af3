"""Guarding, understanding and running SQL."""

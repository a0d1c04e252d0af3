"""Decides whether a patch helps, on questions that it was not derived from."""

"""Typed edits to one layer each. An edit becomes a patch only if a probe bears it out."""

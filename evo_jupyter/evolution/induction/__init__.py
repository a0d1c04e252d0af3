"""Proposes patches with no model, from taught questions and their SQL."""

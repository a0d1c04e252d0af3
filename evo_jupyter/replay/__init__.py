"""Answers a question again from its saved query, with no model call."""

"""Everyday Chinese, put into the English that the planner reads. Names stay as they are."""

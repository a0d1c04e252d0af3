"""Kinds of question that are not one query over tables. Each returns None for other questions."""

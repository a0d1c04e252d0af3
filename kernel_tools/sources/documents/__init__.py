"""Markdown and text files as a source: a table of documents, and passages to search and quote."""

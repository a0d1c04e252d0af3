"""Queries whose tables lie in several engines.

Such a query means what it would if all its tables were in one DuckDB. The databases send the rows
that may matter, and the whole query then runs here, so a database only ever gets to send too many.
"""

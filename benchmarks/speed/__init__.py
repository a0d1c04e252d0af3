"""Times evo-jupyter beside bare pandas + DuckDB, Vanna and PandasAI, in one run."""

"""Facts about data. Calls no model and imports nothing of Jupyter or evo_jupyter."""

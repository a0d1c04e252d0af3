"""Step 3: clauses become typed plans."""

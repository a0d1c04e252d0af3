"""Step 2: linked items merge into phrases, and phrases fall into clauses."""

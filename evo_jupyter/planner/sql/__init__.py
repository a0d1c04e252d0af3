"""Step 4: a plan becomes SQL."""

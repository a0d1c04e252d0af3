"""Says whether an answer is right, from its result and status alone."""

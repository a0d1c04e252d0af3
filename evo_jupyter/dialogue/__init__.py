"""Follow-ups: what a question leans on, and the whole question that it comes to."""

"""Step 1: what each stretch of the question could stand for."""

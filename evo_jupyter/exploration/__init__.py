"""Open goals: patterns are screened on rows, guarded against chance, and shown by their own SQL."""

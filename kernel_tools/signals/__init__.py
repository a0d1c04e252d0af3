"""Trust signals. They are computed by code from the data, never by a model."""

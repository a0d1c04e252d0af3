"""The answer key: its entries, its file, and the data that each entry is about."""

"""What supersedes what: reading it from the data, and following it to what is in force."""

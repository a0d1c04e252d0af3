"""Charts: the words that ask for one, the figure that fits a result, and its drawings."""

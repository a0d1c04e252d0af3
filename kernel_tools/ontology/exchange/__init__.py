"""Other tools' formats for definitions. Their files are data: nothing in them is run."""

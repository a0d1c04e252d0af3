"""One state of a frame, for each library that makes frames."""

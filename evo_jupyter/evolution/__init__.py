"""The answer key and its grader, and the gated loop that learns from them."""

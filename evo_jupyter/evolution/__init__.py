"""What the assistant is measured against: the answer key, its grader and its reports."""

"""A follow-up joined to the question before it, so that it stands alone: "A → and for Spain?"."""

ARROW = " → "


def chained(earlier: str, follow_up: str) -> str:
    return f"{earlier}{ARROW}{follow_up}"


def unchained(question: str) -> tuple[str, str]:
    """The earlier question, which is empty if there is none, and the last link."""
    earlier, _, last = question.rpartition(ARROW)
    return earlier, last

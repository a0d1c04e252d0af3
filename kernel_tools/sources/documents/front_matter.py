"""The YAML fields at the top of a document."""

import re
from collections.abc import Sequence

from kernel_tools.words import name_words

_FIELD_LINE = re.compile(r"(\w[\w -]*):\s+(\S.*)")


def front_matter(lines: Sequence[str]) -> tuple[dict[str, str], int, bool]:
    """The fields as text, the number of lines that they take, and whether they are sound YAML."""
    start = next((at for at, line in enumerate(lines) if line.strip()), 0)
    if lines[start].rstrip() != "---":
        return {}, 0, True
    rest = list(enumerate(lines))[start + 1 :]
    end = next((at for at, line in rest if line.rstrip() in ("---", "...")), None)
    if end is None:
        end = next((at for at, line in rest if not _FIELD_LINE.match(line)), len(lines))
        fields = _line_by_line(lines[start + 1 : end])
        return fields, end if fields else 0, not fields
    import yaml

    block = lines[start + 1 : end]
    try:
        # This loader keeps values as they are written: 0015 is no octal, and `no` no boolean.
        given = yaml.load("\n".join(block), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        fields = _line_by_line(block)
        return fields, end + 1 if fields else 0, not fields
    if not isinstance(given, dict):
        return {}, 0, True
    return _as_fields(given), end + 1, True


def _line_by_line(lines: Sequence[str]) -> dict[str, str]:
    matches = filter(None, map(_FIELD_LINE.match, lines))
    return _as_fields({match[1]: match[2].strip("\"' ") for match in matches})


def _as_fields(given: dict[str, object]) -> dict[str, str]:
    fields = {"_".join(name_words(name)): _as_text(value) for name, value in given.items()}
    return {name: text for name, text in fields.items() if name and text not in ("", "null", "~")}


def _as_text(value: object) -> str:
    items = value if isinstance(value, list) else [value]
    # An unquoted wiki link, [[Other page]], is read as a list in a list.
    flat = (part for item in items for part in (item if isinstance(item, list) else [item]))
    return ", ".join(part.strip() for part in flat if isinstance(part, str))

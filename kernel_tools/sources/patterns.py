"""Paths with wildcards, such as `exports/**/sales_*.csv`. Light enough for the command line."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_WILDCARD = re.compile(r"[*?]|\[.+\]")


def is_there(path: str | Path) -> bool:
    """Whether a file or folder has this path, or any file fits it as a pattern."""
    return _exists(path) or any(files_matching(Path(path)))


def is_pattern(path: Path) -> bool:
    """A file may really be called `sales [old].csv`."""
    return not _exists(path) and _WILDCARD.search(str(path.relative_to(root_of(path)))) is not None


def root_of(pattern: Path) -> Path:
    """The deepest folder on the way to it that exists. Brackets up to there are no wildcards."""
    return next(filter(_exists, pattern.parents), Path(pattern.anchor))


def files_matching(pattern: Path) -> Iterator[Path]:
    if not is_pattern(pattern):
        return
    root = root_of(pattern)
    try:
        for file in root.glob(str(pattern.relative_to(root))):
            if file.is_file() and not any(map(is_clutter, file.relative_to(root).parts)):
                yield file
    except (OSError, ValueError):
        return


def is_clutter(name: str) -> bool:
    """What systems and programs leave beside data, such as Excel's lock file."""
    return name.startswith((".", "~$", "__", "node_modules")) and "=" not in name


def without_wildcards(name: str) -> str:
    return re.sub(r"([-_. ])[-_. ]+", r"\1", _WILDCARD.sub("", name)).strip("-_. ")


def _exists(path: str | Path) -> bool:
    # Path.exists raises when a question is too long to be a file's name.
    return os.path.exists(path)  # noqa: PTH110

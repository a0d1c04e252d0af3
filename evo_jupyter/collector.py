"""Pauses the garbage collector for work that makes many objects and little garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Each full collection walks the whole kernel, which takes as long as a first answer."""
    if not gc.isenabled() or gc.get_freeze_count():
        yield
        return
    # What is garbage by now must not be moved along with them.
    gc.collect(1)
    gc.disable()
    try:
        yield
    finally:
        # This moves them to the oldest generation, which they would reach only by being walked.
        gc.freeze()
        gc.unfreeze()
        gc.enable()

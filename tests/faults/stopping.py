"""Makes something happen at the nth step of the product's code, wherever that falls."""

import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import evo_jupyter
import kernel_tools

_PRODUCT = tuple(str(Path(package.__file__).parent) for package in (evo_jupyter, kernel_tools))


@contextmanager
def at_step(nth, happen):
    """Python looks for a signal as a function starts and as a built-in one returns.

    Yields a counter of those steps.
    """
    steps = count()

    def watch(frame, event, _):
        is_step = event in ("call", "c_return") and frame.f_code.co_filename.startswith(_PRODUCT)
        if is_step and next(steps) == nth:
            happen()

    sys.setprofile(watch)
    try:
        yield steps
    finally:
        sys.setprofile(None)


def press_stop():
    raise KeyboardInterrupt

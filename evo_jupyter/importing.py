"""Importing hundreds of modules without the garbage collector's pauses."""

import gc
import sys
from importlib import import_module
from types import ModuleType


def import_quickly(name: str) -> ModuleType:
    """Imports make many objects and no garbage, and each collection walks the whole kernel."""
    if name in sys.modules or not gc.isenabled() or gc.get_freeze_count():
        return import_module(name)
    gc.disable()
    try:
        return import_module(name)
    finally:
        # This moves them to the oldest generation, which they would reach only by being walked.
        gc.freeze()
        gc.unfreeze()
        gc.enable()

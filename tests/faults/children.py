"""Runs a test's function in another process, for faults that cannot be undone."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path

import pytest

on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="It needs Linux's signals and limits."
)

_ROOT = Path(__file__).parents[2]
_DROP_CAPABILITY, _OVERRIDE_PERMISSIONS = 24, 1


def start(function, *arguments, **options):
    """It runs in the test's folder, and is given its arguments as text."""
    file, name = Path(function.__code__.co_filename), function.__name__
    module = ".".join(file.relative_to(_ROOT).with_suffix("").parts)
    code = f"import sys; from {module} import {name}; {name}(*sys.argv[1:])"
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(_ROOT)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def finish(child):
    """What it printed. An assertion that fails there fails here."""
    try:
        printed, errors = child.communicate(timeout=300)
    finally:
        child.kill()
    assert child.returncode == 0, errors
    return printed


def obey_permissions():
    """Before a child starts: root could otherwise write into a read-only folder."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(_DROP_CAPABILITY, _OVERRIDE_PERMISSIONS, 0, 0, 0) == 0

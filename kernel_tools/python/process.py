"""Runs Python on a copy of a frame, within limits that stop mistakes, but not malice."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import pandas as pd

from kernel_tools.environment import count_in
from kernel_tools.errors import EvoError

SWITCH = "EVO_PYTHON"
_CHILD = Path(__file__).with_name("child.py")
_MAX_ERROR_BYTES = 600
_MAX_FILE_BYTES = 16 * 2**20
# Each thread of these libraries reserves memory that counts against the limit.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Limits:
    seconds: int
    megabytes: int
    characters: int = 4000

    @classmethod
    def from_environment(cls) -> "Limits":
        """These are not in the Tool layer, which a patch or an attachment may change."""
        return cls(count_in("EVO_PYTHON_SECONDS") or 30, count_in("EVO_PYTHON_MEGABYTES") or 2048)


@dataclass(frozen=True)
class Outcome:
    output: str
    """What it printed, the value of its last expression, and then its error."""
    failure: str = ""


def is_switched_on() -> bool:
    return os.environ.get(SWITCH, "").strip().lower() in ("1", "true", "yes", "on")


def run_python(code: str, frame: pd.DataFrame, limits: Limits) -> Outcome:
    if os.name != "posix":
        raise EvoError(f"{SWITCH} needs limits on a process that this system does not have.")
    with (
        TemporaryDirectory(prefix="evo-python-", ignore_cleanup_errors=True) as folder,
        TemporaryFile() as output,
        TemporaryFile() as errors,
    ):
        frame.to_pickle(Path(folder, "df.pickle"))
        Path(folder, "code.txt").write_text(code, encoding="utf-8", errors="replace")
        bounds = (limits.seconds + 1, limits.megabytes * 2**20, _MAX_FILE_BYTES)
        paths = filter(os.path.isabs, sys.path)
        process = subprocess.Popen(
            [sys.executable, "-I", "-u", "-X", "utf8", _CHILD, *map(str, bounds), *paths],
            cwd=folder,
            env={"HOME": folder, "TMPDIR": folder, "MPLBACKEND": "agg", **_ONE_THREAD},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        failure = _awaited(process, limits)
        output.seek(0)
        # The error is at the end of its stream, after any warnings.
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - _MAX_ERROR_BYTES))
        printed = output.read(4 * limits.characters + 1).decode(errors="replace")
        error = errors.read().decode(errors="replace").strip()
    if len(printed) > limits.characters:
        printed = f"{printed[: limits.characters]}\n… The rest is cut off."
    return Outcome("\n".join(filter(None, [printed.strip(), failure and error])), failure)


def _awaited(process: subprocess.Popen[bytes], limits: Limits) -> str:
    """Why it failed, if it did. Whatever it started ends with it, on the stop button too."""
    try:
        status = process.wait(limits.seconds)
    except subprocess.TimeoutExpired:
        return f"It was stopped at its limit of {limits.seconds} seconds."
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    if status < 0:
        return f"It crashed, perhaps at its limit of {limits.megabytes:,} MB."
    return "It failed." if status else ""

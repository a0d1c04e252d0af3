"""A real Jupyter kernel, timed from the client's side."""

import ast
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any
from uuid import uuid4

import psutil
from jupyter_client import KernelManager

ENVIRONMENT = {
    # Installed packages have their bytecode, and compiling it at each import would hide the rest.
    **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
    "EVO_MODEL": "builtin",
    "OPENAI_API_KEY": "none",
    "DO_NOT_TRACK": "true",
    "SCARF_NO_ANALYTICS": "true",
}
_DATA = Path(__file__).with_name("data.py")


class Kernel:
    def __init__(self, manager: KernelManager, folder: Path) -> None:
        self.folder = folder
        self.client = manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(60)
        self._process = psutil.Process(manager.provisioner.pid)

    def run(self, code: str, cell: str = "") -> float:
        """Seconds until the cell has finished and all its output has arrived."""
        content = {"code": code, "silent": False, "allow_stdin": False}
        message = self.client.session.msg("execute_request", content, metadata={"cellId": cell})
        seconds, outputs = self._exchange(message)
        self.client.get_shell_msg(timeout=60)
        if error := outputs.get("error"):
            raise RuntimeError(f"{error['ename']}: {error['evalue']}\nin: {code}")
        self._shown = outputs.get("execute_result")
        return seconds

    def value(self, expression: str) -> Any:
        self.run(f"repr(({expression}))")
        return ast.literal_eval(ast.literal_eval(self._shown["data"]["text/plain"]))

    def make(self, frames: str) -> None:
        """Define the variables of a dict, made by an expression that may use `data.py`."""
        self.run(
            f"import runpy\nglobals().update(eval({frames!r}, runpy.run_path({str(_DATA)!r})))"
        )

    def act(self, action: str, **arguments: object) -> float:
        """Seconds that the side panel waits for this action."""
        comm = {"comm_id": uuid4().hex, "data": {}}
        self._exchange(self.client.session.msg("comm_open", comm | {"target_name": "evo-jupyter"}))
        request = comm | {"data": {"action": action, "arguments": arguments}}
        seconds, outputs = self._exchange(self.client.session.msg("comm_msg", request))
        if error := outputs["comm_msg"]["data"].get("error"):
            raise RuntimeError(f"{action}: {error}")
        return seconds

    def resident(self) -> float:
        """In MiB."""
        return self._process.memory_info().rss / 2**20

    def _exchange(self, message: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        started, outputs = perf_counter(), {}
        self.client.shell_channel.send(message)
        while outputs.get("status") != {"execution_state": "idle"}:
            output = self.client.get_iopub_msg(timeout=600)
            if output["parent_header"].get("msg_id") == message["header"]["msg_id"]:
                outputs[output["msg_type"]] = output["content"]
        return perf_counter() - started, outputs


@contextmanager
def new_kernel(python: str = sys.executable, folder: Path | None = None) -> Iterator[Kernel]:
    """In an empty folder, unless one is given."""
    with TemporaryDirectory() as empty:
        manager, folder = KernelManager(), folder or Path(empty)
        manager.kernel_spec.argv = [python, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        manager.start_kernel(cwd=folder, env=ENVIRONMENT, stderr=subprocess.DEVNULL)
        try:
            kernel = Kernel(manager, folder)
            try:
                yield kernel
            finally:
                kernel.client.stop_channels()
        finally:
            manager.shutdown_kernel(now=True)

"""The kernel's end of the JupyterLab extension's comm. Each request gets one reply.

A request is `{"action": ..., "arguments": {...}}`; a reply holds `result` or `error`.
"""

from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from IPython.core.interactiveshell import ExecutionResult

from evo_jupyter.printable import printable
from kernel_tools.errors import EvoError

if TYPE_CHECKING:
    from comm.base_comm import BaseComm

    from evo_jupyter.notebook.comm_actions import Actions
    from evo_jupyter.notebook.session import Session

TARGET = "evo-jupyter"

Message = dict[str, Any]


class Frontends:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._open: set[str] = set()
        if kernel := getattr(session.shell, "kernel", None):
            kernel.comm_manager.register_target(TARGET, self._accept)
            session.shell.events.register("post_run_cell", self._note_result)

    @property
    def any_open(self) -> bool:
        return bool(self._open)

    @cached_property
    def _actions(self) -> "Actions":
        from evo_jupyter.notebook.comm_actions import Actions

        return Actions(self._session.evo)

    def _accept(self, comm: "BaseComm", _: Message) -> None:
        self._open.add(comm.comm_id)
        comm.on_msg(partial(self._reply, comm))
        comm.on_close(lambda _: self._open.discard(comm.comm_id))

    def _reply(self, comm: "BaseComm", message: Message) -> None:
        request = message["content"]["data"]
        try:
            result = self._actions.run(request["action"], request.get("arguments", {}))
            comm.send({"result": result})
        except EvoError as error:
            comm.send({"error": printable(str(error))})
        except Exception as error:
            comm.send({"error": f"{type(error).__name__}. The kernel's log has the details."})
            raise

    def _note_result(self, result: ExecutionResult | None) -> None:
        # Until a magic has made the Evo there is no answer, and nothing heavy must be imported.
        if result and result.info and result.info.cell_id and "evo" in vars(self._session):
            self._actions.answers.note(result.info.cell_id, result.result)

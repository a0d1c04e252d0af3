"""Runs the server's work on the main thread, where it is stopped as the stop button stops a cell.

Every engine ends its query on a KeyboardInterrupt, so cancelling needs nothing more of them.
"""

import _thread
import asyncio
import signal
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

Result = TypeVar("Result")

# Not SIGINT, which must still end the server.
_STOP = signal.Signals["SIGUSR1" if hasattr(signal, "SIGUSR1") else "SIGBREAK"]


class _Stopped(KeyboardInterrupt):
    pass


@dataclass
class _Job:
    work: Callable[[], Any]
    outcome: Future[Any] = field(default_factory=Future)
    is_unwanted: bool = False


class MainThread:
    """Jobs run one at a time, since a workspace and its sources serve one question at a time."""

    def __init__(self) -> None:
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._current: _Job | None = None

    async def do(self, work: Callable[[], Result]) -> Result:
        job = _Job(work)
        self._jobs.put(job)
        try:
            return await asyncio.wrap_future(job.outcome)  # type: ignore[no-any-return]
        except asyncio.CancelledError:
            job.is_unwanted = True
            _thread.interrupt_main(_STOP)
            raise

    def work_for(self, server: Coroutine[None, None, None]) -> None:
        """Call it on the main thread. It returns when `server`, on a thread of its own, ends."""
        serving = _Job(lambda: asyncio.run(server))

        def serve() -> None:
            try:
                serving.outcome.set_result(serving.work())
            except BaseException as error:
                serving.outcome.set_exception(error)
            self._jobs.put(None)

        signal.signal(_STOP, self._stop_if_unwanted)
        Thread(target=serve, daemon=True).start()
        while job := self._jobs.get():
            try:
                self._run(job)
            except _Stopped:
                continue
        serving.outcome.result()

    def _run(self, job: _Job) -> None:
        self._current = job
        try:
            if job.outcome.set_running_or_notify_cancel() and not job.is_unwanted:
                job.outcome.set_result(job.work())
        except Exception as error:
            job.outcome.set_exception(error)
        finally:
            self._current = None

    def _stop_if_unwanted(self, *_: object) -> None:
        """The signal may come late, when another job has begun."""
        if self._current and self._current.is_unwanted:
            self._current = None
            raise _Stopped

"""Running a query so that both a time limit and the notebook's stop button end it."""

import os
import signal
import socket
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from select import select
from threading import Event, Thread, current_thread, main_thread
from time import monotonic
from typing import ClassVar, TypeVar

from kernel_tools.errors import QueryTimeoutError

Result = TypeVar("Result")

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0


class _Worker(Thread):
    """It is used again, since an engine is half a millisecond slower on a thread new to it."""

    _idle: ClassVar[list["_Worker"]] = []

    def __init__(self) -> None:
        super().__init__(name="evo-jupyter query", daemon=True)
        self.jobs: SimpleQueue[Callable[[], None]] = SimpleQueue()

    @classmethod
    def idle_or_new(cls) -> "_Worker":
        with suppress(IndexError):
            # No thread survives a fork.
            if (worker := cls._idle.pop()).is_alive():
                return worker
        (worker := cls()).start()
        return worker

    def run(self) -> None:
        while True:
            self.jobs.get()()
            self._idle.append(self)


def settle(outcome: Future[Result], work: Callable[[], Result]) -> None:
    """As an executor would, but those refuse all work once the main thread has ended."""
    try:
        outcome.set_result(work())
    except BaseException as error:
        outcome.set_exception(error)


def run_with_deadline(
    work: Callable[[], Result], interrupt: Callable[[], None], timeout: float
) -> Result:
    """Engines do not look for signals while they compute, so the work runs in a thread.

    After a timeout or KeyboardInterrupt the connection may still be busy and must be dropped.
    """
    outcome: Future[Result] = Future()
    try:
        _Worker.idle_or_new().jobs.put(partial(settle, outcome, work))
        if not _finishes(outcome, timeout, lambda: None):
            raise _timed_out(timeout)
        return outcome.result()
    finally:
        # Repeated, because an interrupt that arrives before the query starts is lost.
        _finishes(outcome, _GRACE_SECONDS, interrupt)


def run_here_with_deadline(
    work: Callable[[], Result], interrupt: Callable[[], None], timeout: float
) -> Result:
    """For a connection that is tied to this thread.

    Python handles a signal only once the work returns, but at once writes it to the wakeup file.
    """
    listening, ringing = socket.socketpair()
    ringing.setblocking(False)
    hears_signals, is_late = current_thread() is main_thread(), Event()
    usual = signal.set_wakeup_fd(ringing.fileno()) if hears_signals else -1

    def watch() -> None:
        deadline = monotonic() + timeout
        while True:
            if not select([listening], [], [], max(deadline - monotonic(), _POLL_SECONDS))[0]:
                is_late.set()
                interrupt()
            elif not (signals := listening.recv(64)):
                return
            else:
                if signal.SIGINT in signals:
                    interrupt()
                # An event loop may be waiting for them there.
                with suppress(OSError):
                    os.write(usual, signals)

    watcher = Thread(target=watch, daemon=True)
    try:
        watcher.start()
        return work()
    except Exception:
        if is_late.is_set():
            raise _timed_out(timeout) from None
        raise
    finally:
        if hears_signals:
            signal.set_wakeup_fd(usual)
        ringing.close()
        watcher.join()
        listening.close()


def _timed_out(timeout: float) -> QueryTimeoutError:
    return QueryTimeoutError(
        f"The query was stopped after {timeout:g} seconds. Narrow the question, "
        "or allow more time with Evo(timeout=...) or EVO_TIMEOUT."
    )


def _finishes(outcome: Future[Result], seconds: float, meanwhile: Callable[[], None]) -> bool:
    deadline = monotonic() + seconds
    while not outcome.done() and monotonic() < deadline:
        meanwhile()
        wait([outcome], _POLL_SECONDS)
    return outcome.done()

"""Running a query so that both a time limit and the notebook's stop button end it."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from time import monotonic
from typing import TypeVar

from kernel_tools.errors import QueryTimeoutError

Result = TypeVar("Result")

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2.0


def run_with_deadline(
    work: Callable[[], Result], interrupt: Callable[[], None], timeout: float
) -> Result:
    """Engines do not look for signals while they compute, so the work runs in a thread.

    After a timeout or KeyboardInterrupt the connection may still be busy and must be dropped.
    """
    outcome: Future[Result] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    try:
        Thread(target=attempt, daemon=True).start()
        if not _finishes(outcome, timeout, lambda: None):
            raise QueryTimeoutError(
                f"The query was stopped after {timeout:g} seconds. Narrow the question, "
                "or allow more time with Evo(timeout=...) or EVO_TIMEOUT."
            )
        return outcome.result()
    finally:
        # Repeated, because an interrupt that arrives before the query starts is lost.
        _finishes(outcome, _GRACE_SECONDS, interrupt)


def _finishes(outcome: Future[Result], seconds: float, meanwhile: Callable[[], None]) -> bool:
    deadline = monotonic() + seconds
    while not outcome.done() and monotonic() < deadline:
        meanwhile()
        wait([outcome], _POLL_SECONDS)
    return outcome.done()

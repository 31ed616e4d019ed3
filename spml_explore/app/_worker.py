"""The thread on which panels compute and draw, so that the page keeps answering."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from spml_explore.data import InputError

T = TypeVar("T")

# One thread for all panels: heavy imports and Numba's compiler do not take to being raced,
# and a one-core server is never swamped by runs that nobody wants any more.
_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="spml-explore")


async def in_worker(work: Callable[..., T], *arguments: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREAD, work, *arguments)


class Interrupted(BaseException):
    """Unwinds work that was stopped or retired. Not an Exception, so that nothing swallows it."""


class Waiting(Exception):
    """The panel needs something from the user, such as a file, before it can compute.

    The message becomes the live sentence; ``contents`` are drawn as ``draw``'s would be.
    """

    def __init__(self, message: str, /, **contents: Any) -> None:
        super().__init__(message)
        self.contents = {"sentence": message, **contents}


def in_words(error: Exception) -> str:
    """What to tell the user about a failure. One that is not about their input is also logged."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("spml_explore").error("A panel failed", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error})."


class Run:
    """One computation and the results that it has yielded so far."""

    def __init__(self, start: Callable[[], Iterator[Any]]) -> None:
        self.results: list[Any] = []
        self.is_finished = False
        self.is_interrupted = False
        self._start = start
        self._steps: Iterator[Any] | None = None

    async def advance(self) -> None:
        try:
            arrived = await in_worker(self._next)
        except BaseException:
            self.is_finished = self.is_interrupted = True
            raise
        self.is_finished = not arrived
        self.results += arrived

    def _next(self) -> list[Any]:
        if self._steps is None:
            self._steps = self._start()
        for result in self._steps:
            return [result]
        return []

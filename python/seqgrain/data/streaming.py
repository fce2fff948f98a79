"""Files as streams of batches."""

import os
import threading
from collections.abc import Callable, Iterator, Sized
from queue import SimpleQueue
from typing import TypeVar

from .._output import PathLike

T = TypeVar("T")
Batch = TypeVar("Batch", bound=Sized)

BATCH_BYTES = 2 << 20
ALL = 2**63 - 1


def paths_in(source: object) -> list[PathLike] | None:
    """The files that a source names, or None if it is in memory. A list of str is sequences."""
    if isinstance(source, str | os.PathLike):
        return [source]
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return list(source)
    return None


def start(work: Callable[[], T]) -> Callable[[], T]:
    """Starts `work` on a thread, and returns a function that waits for its result.

    A read can block for ever on a silent pipe. Waiting here instead lets Ctrl-C through.
    """
    box: SimpleQueue[tuple[T] | BaseException] = SimpleQueue()

    def run() -> None:
        try:
            box.put((work(),))
        except BaseException as error:
            box.put(error)

    def wait() -> T:
        outcome = box.get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome[0]

    threading.Thread(target=run, daemon=True).start()
    return wait


def batches(read: Callable[[], Batch], threads: int | None) -> Iterator[Batch]:
    """Calls `read` until it gives nothing, one batch ahead unless there is only one thread."""
    wait = start(read)
    while len(batch := wait()):
        if threads != 1:
            wait = start(read)
        yield batch
        if threads == 1:
            wait = start(read)

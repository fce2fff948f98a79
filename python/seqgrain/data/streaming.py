"""Files as streams of batches."""

import itertools
import threading
from collections.abc import Callable, Generator, Iterator, Sized
from queue import SimpleQueue
from typing import TypeVar

T = TypeVar("T")
Batch = TypeVar("Batch", bound=Sized)

BATCH_BYTES = 2 << 20
ALL = 2**63 - 1


def _serve(
    work: Callable[[], T],
    requests: SimpleQueue[bool],
    answers: SimpleQueue[tuple[T] | BaseException],
) -> None:
    while requests.get():
        try:
            answers.put((work(),))
        except BaseException as error:
            answers.put(error)


def results(work: Callable[[], T], ahead: bool = False) -> Generator[T, None, None]:
    """The results of calling `work` again and again on another thread, one `ahead` if asked.

    A read can block for ever on a silent pipe. Waiting here instead lets Ctrl-C through.
    """
    requests: SimpleQueue[bool] = SimpleQueue()
    answers: SimpleQueue[tuple[T] | BaseException] = SimpleQueue()
    threading.Thread(target=_serve, args=(work, requests, answers), daemon=True).start()
    try:
        if ahead:
            requests.put(True)
        while True:
            requests.put(True)
            answer = answers.get()
            if isinstance(answer, BaseException):
                raise answer
            yield answer[0]
    finally:
        requests.put(False)


def interruptible(work: Callable[[], T]) -> T:
    return next(results(work))


def batches(read: Callable[[], Batch], threads: int | None) -> Iterator[Batch]:
    """Calls `read` until it gives nothing, one batch ahead unless there is only one thread."""
    return itertools.takewhile(len, results(read, ahead=threads != 1))

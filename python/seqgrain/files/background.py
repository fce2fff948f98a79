"""Reading on a second thread."""

import itertools
import threading
from collections.abc import Callable, Generator, Iterator
from queue import SimpleQueue

BATCH_BYTES = 2 << 20
ALL = 2**63 - 1


def _serve[T](
    work: Callable[[], T],
    requests: SimpleQueue[bool],
    answers: SimpleQueue[tuple[T] | BaseException],
) -> None:
    while requests.get():
        try:
            answers.put((work(),))
        except BaseException as error:
            answers.put(error)


def _results[T](work: Callable[[], T], ahead: bool) -> Generator[T]:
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


def in_background[T](batches: Iterator[T], threads: int | None) -> Iterator[T]:
    """The same batches, made on another thread: one ahead, unless there is to be only one."""
    for found in _results(lambda: [*itertools.islice(batches, 1)], ahead=threads != 1):
        if not found:
            return
        yield found.pop()

"""Threads, progress and executors."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from .errors import whole_number

if TYPE_CHECKING:
    from concurrent.futures import Executor


# Work that ends sooner than this shows no bar unless one is asked for.
QUIET_SECONDS = 1.0


class Workers(NamedTuple):
    """How a compiled call is to run. That code reads these by name.

    Attributes:
        threads: Zero means one for each core.
        advance: Is given the number of items finished since it was last called.
    """

    threads: int
    advance: Callable[[int], None] | None


def workers(threads: int | None, advance: Callable[[int], None] | None = None) -> Workers:
    count = 0 if threads is None else whole_number("threads", threads, 1, 1024)
    return Workers(threads=count, advance=advance)


def checked_seed(seed: int) -> int:
    return whole_number("seed", seed, 0, 2**64 - 1)


class Progress:
    """A bar on stderr. By default it shows for slow work, on a terminal or in a notebook."""

    def __init__(self, wanted: bool | None, title: str, unit: str, total: int | None = None):
        self._wanted, self._done = wanted, 0
        self._options: dict[str, Any] = {"desc": title, "unit": f" {unit}", "total": total}
        self._due = time.monotonic() + (0 if wanted else QUIET_SECONDS)
        self._bar: Any = None

    def __call__(self, items: int) -> None:
        self._done += items
        if self._bar is not None:
            self._bar.update(items)
        elif self._wanted is not False and time.monotonic() >= self._due:
            if self._wanted or "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()):
                from tqdm import tqdm

                self._bar = tqdm(initial=self._done, unit_scale=True, leave=False, **self._options)
            else:
                self._wanted = False

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()


def spread[T, R](
    executor: Executor | None, work: Callable[[T], R], parts: Iterable[T]
) -> Iterator[R]:
    """The results of `work` on each part, in order, here or on the executor."""
    return map(work, parts) if executor is None else executor.map(work, parts)

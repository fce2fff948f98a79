"""Takes a stream of reads a stretch at a time, and learns each from a sample of it.

Stretches are cut by the reads' lengths alone. So memory is flat, and the result is the same however
the reads were divided into files and batches.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .. import _native
from .._arrays import Integers
from .._work import Workers
from ..data.reading_sequences import Borrowed
from .adaptation import Adaptation, Evidence, Model, weigh
from .joins import find_join
from .learning import learn
from .library import FEWEST_READS, Library, joined
from .markov import MarkovChain

# A read's size is its length and an allowance for its name. The last stretch may be half as large
# again, so that none is small.
STRETCH_SIZE, ALLOWANCE = 32_000_000, 100
# A sample has about this many letters, in so many reads.
SAMPLE_LETTERS, SAMPLE_READS = 600_000, (400, 4000)
# A stretch is divided at joins this many times over, at most.
DEEPEST = 5


class _Held(NamedTuple):
    start: int
    reads: Borrowed

    @property
    def stop(self) -> int:
        return self.start + len(self.reads)


class _Part(NamedTuple):
    start: int
    stop: int
    adaptation: Adaptation


def spread_out(start: int, stop: int, count: int) -> Integers:
    """One place from each of `count` equal runs. The offsets vary, to miss any rhythm in a file."""
    edges = start + np.arange(count + 1) * (stop - start) // max(count, 1)
    offsets = np.arange(count) * (5**0.5 - 1) / 2 % 1
    return np.asarray(edges[:-1] + (offsets * np.diff(edges)).astype(np.int64))


class Weigher[Batch]:
    """Gives the evidence for batch after batch of one stream.

    Attributes:
        libraries: What has been learnt so far, in the order of the reads.
    """

    def __init__(self, model: Model, adapt: bool, how: Workers):
        self.libraries: list[Library] = []
        # A chain is the plain classifier, whose odds are its own alone.
        self._model, self._adapts = model, adapt and not isinstance(model, MarkovChain)
        self._how, self._quietly = how, how._replace(advance=None)
        self._batches: deque[Batch] = deque()
        self._held: deque[_Held] = deque()
        self._parts: deque[_Part] = deque()
        # The reads before this one have their parts, and these are the lengths of the rest.
        self._planned, self._lengths = 0, np.zeros(0, np.int64)

    def weighed(
        self, batches: Iterable[Batch], reads_of: Callable[[Batch], Borrowed]
    ) -> Iterator[tuple[Batch, Evidence]]:
        """Each batch comes back once the whole of its stretch has been seen."""
        for batch in batches:
            reads = reads_of(batch)
            self._batches.append(batch)
            self._held.append(_Held(self._planned + len(self._lengths), reads))
            lengths = reads.lengths if self._adapts else np.zeros(len(reads), np.int64)
            self._lengths = np.concatenate([self._lengths, lengths])
            yield from self._ready(is_last=not self._adapts)
        yield from self._ready(is_last=True)

    def _ready(self, *, is_last: bool) -> Iterator[tuple[Batch, Evidence]]:
        sizes, done = np.cumsum(self._lengths + ALLOWANCE), 0
        while len(self._lengths):
            is_long = sizes[-1] - done >= 1.5 * STRETCH_SIZE
            if not (is_long or is_last):
                break
            count = int(np.searchsorted(sizes, done + STRETCH_SIZE)) + 1 if is_long else len(sizes)
            self._plan(self._planned, self._planned + count, depth=0)
            done, sizes = int(sizes[count - 1]), sizes[count:]
            self._planned, self._lengths = self._planned + count, self._lengths[count:]
        while self._held and self._held[0].stop <= self._planned:
            yield self._batches.popleft(), self._weigh(self._held.popleft())

    def _plan(self, start: int, stop: int, depth: int) -> None:
        adaptation, library = Adaptation(), Library(start=start, stop=stop)
        if self._adapts and stop - start >= FEWEST_READS:
            length = self._lengths[start - self._planned : stop - self._planned].mean()
            count = int(np.clip(SAMPLE_LETTERS / (length + 1), *SAMPLE_READS))
            places = spread_out(start, stop, min(count, stop - start))
            lesson = learn(self._take(places), self._model, self._quietly)
            join = find_join(lesson.traits, lesson.weights)
            if join and depth < DEEPEST:
                # The reads that may be on either side of the join are learnt apart from both.
                cuts = sorted({start, int(places[join[0] - 1]) + 1, int(places[join[1]]), stop})
                for first, last in pairwise(cuts):
                    self._plan(first, last, depth + 1)
                return
            if not join:
                adaptation = lesson.adaptation
                library = replace(lesson.library, start=start, stop=stop)
        self._parts.append(_Part(start, stop, adaptation))
        if self._adapts:
            both = joined(self.libraries[-1], library) if self.libraries else None
            self.libraries[len(self.libraries) - bool(both) :] = [both or library]

    def _take(self, places: Integers) -> Borrowed:
        parts = [
            held.reads.select(own - held.start).records
            for held in self._held
            if len(own := places[(places >= held.start) & (places < held.stop)])
        ]
        return Borrowed(_native.Records.join(parts))

    def _weigh(self, held: _Held) -> Evidence:
        while self._parts and self._parts[0].stop <= held.start:
            self._parts.popleft()
        parts = [part for part in self._parts if part.start < held.stop]
        found = []
        for start, stop, adaptation in parts or [_Part(held.start, held.stop, Adaptation())]:
            own = np.arange(max(start, held.start), min(stop, held.stop)) - held.start
            found.append(weigh(held.reads.select(own), self._model, adaptation, self._quietly))
            if self._how.advance:
                self._how.advance(len(own))
        if len(found) == 1:
            return found[0]
        return Evidence._make(map(np.concatenate, zip(*found, strict=True)))

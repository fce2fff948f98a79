"""Learns a library's primers and adapters, as words that mark one end of a transcript."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats
from .._work import Workers
from ..data.reading_sequences import Borrowed
from .evidence import chance
from .genes import Genes

# These were set by trial on libraries simulated from the training transcripts.
# A word must be at an end of this share of the reads, and of this many.
LEAST_SHARE, FEWEST_HOLDERS, MOST_WORDS = 0.03, 5, 1200
# In each round, how closely a word must go with the strand: 1 is always, and 0 is not at all.
ROUNDS = 0.5, 0.7, 0.85
# The same, in standard errors.
SIGNIFICANCE = 2.5
# One word comes by chance too often to count. Each further one is worth a bit, up to this many.
FULL_VOTE = 9
# Rarer words than these are mostly miscopied.
SPELLED_WORDS = 60


def _vote_bits(for_sense: NDArray[Any], for_antisense: NDArray[Any], most: float) -> Floats:
    """A read with words for both strands, as a chimera has, gets little for either."""
    count = for_sense + for_antisense
    return np.asarray(
        (for_sense - for_antisense) / np.maximum(count, 1) * np.clip(count - 1, 0, most)
    )


@dataclass(frozen=True, eq=False)
class Primers:
    """The words of a library's primers and adapters.

    Attributes:
        words: As `_native.common_end_words` gives them, commonest first.
        sides: +1 for a word of the 5' end, and -1 for one of the 3' end.
        most_bits: The most that a read's primers are worth.
    """

    words: NDArray[np.uint32]
    sides: NDArray[np.int8]
    most_bits: float = FULL_VOTE

    @cached_property
    def _counter(self) -> _native.EndVotes:
        return _native.EndVotes(words=self.words, sides=self.sides)

    def __call__(self, reads: Borrowed, how: Workers) -> Floats:
        """Each read's log-odds of sense."""
        votes = self._counter.count(reads.texts, how)
        return _vote_bits(votes[:, 0], votes[:, 1], most=self.most_bits)

    def spelled(self, side: int) -> str:
        """The longest primer of one end, read inwards, pieced together from its commonest words."""
        k, primers = _native.END_WORD, [""]
        texts = [
            "".join("ACGT"[word >> 2 * place & 3] for place in reversed(range(k)))
            for word in self.words[self.sides == side][:SPELLED_WORDS].tolist()
        ]
        while texts:
            primer = texts.pop(0)
            while word := _next_word(primer, texts):
                texts.remove(word)
                primer = primer + word[-1] if primer.endswith(word[:-1]) else word[0] + primer
            primers.append(primer)
        return max(primers, key=len)


def _next_word(primer: str, words: list[str]) -> str:
    """The first that lengthens the primer by a letter, at either end; or ""."""
    fitting = (word for word in words if primer.endswith(word[:-1]) or primer.startswith(word[1:]))
    return next(fitting, "")


def _votes(ends: NDArray[np.float32], held: NDArray[np.float32], sides: NDArray[np.int8]) -> Floats:
    net, count = ends @ sides, held @ np.abs(sides)
    return _vote_bits((count + net) / 2.0, (count - net) / 2.0, most=FULL_VOTE)


def _exact(values: Floats) -> NDArray[np.float32]:
    """Sums of these are the same in any order, and so on any CPU."""
    return np.asarray(np.rint(values * 4096) / 4096, np.float32)


def _sides(
    ends: NDArray[np.float32], held: NDArray[np.float32], known: Floats, weights: Floats
) -> NDArray[np.int8]:
    """Each round takes the words that go with the strand, and lets them sharpen the next."""
    bits = known
    for closeness in ROUNDS:
        lean = 2 * chance(bits) - 1
        support = _exact(weights * lean) @ ends
        if_perfect = _exact(weights * lean**2) @ held
        needed = np.maximum(closeness * if_perfect, SIGNIFICANCE * np.sqrt(if_perfect))
        sides = (np.sign(support) * (np.abs(support) > needed)).astype(np.int8)
        bits = known + _votes(ends, held, sides)
    return np.asarray(sides)


@dataclass(frozen=True, eq=False)
class CommonEnds:
    """The words that many reads of a sample have at their ends, and few in their middles.

    Attributes:
        ends: By read and word: +1 for a word at the start, and -1 for one at the other end.
    """

    words: NDArray[np.uint32]
    ends: NDArray[np.int8]

    @classmethod
    def of(cls, sample: Borrowed) -> CommonEnds:
        fewest = max(FEWEST_HOLDERS, round(LEAST_SHARE * len(sample)))
        return cls(**_native.common_end_words(sample.texts, fewest=fewest, most=MOST_WORDS))

    def inserts(self, reads: Borrowed) -> Borrowed:
        """The reads without those ends.

        A model leans the same way on an adapter in every read. That is nothing to one read, but
        over a library it would pass for a direction.
        """
        return (
            Borrowed(_native.inserts(reads.texts, words=self.words)) if len(self.words) else reads
        )


def learn_primers(
    common: CommonEnds, known: Floats, genes: Genes, weights: Floats
) -> tuple[Primers, Floats]:
    """The primers, and each read's log-odds under those that were learnt without it.

    Args:
        known: Each read's log-odds from its other evidence.
        genes: Each is held out whole, so a word that belongs to one gene gives no vote.
        weights: How much each read counts.
    """
    ends, held_out = common.ends.astype(np.float32), np.zeros(len(known))
    held = np.abs(ends)
    for half in genes.halves():
        held_out[half] = _votes(ends, held, _sides(ends, held, known, weights * ~half))[half]
    # A word that is all but confined to one half is some gene's own.
    shares = [half @ held / max(half.sum(), 1) for half in genes.halves()]
    sides = _sides(ends, held, known, weights) * (np.minimum(*shares) > 0.15 * np.maximum(*shares))
    return Primers(common.words[sides != 0], sides[sides != 0]), held_out

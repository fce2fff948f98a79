"""Random processes that make pairs of related sequences."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from .. import _native
from .._arrays import Floats
from .._work import Progress, checked_seed, workers
from ..choices import Preset
from ..errors import SeqgrainError, one_of, real_number, whole_number
from . import alphabets
from .aligned import AlignedPairs

# Simulated pairs are held in memory, at about two bytes a letter.
MAX_SIMULATED_LETTERS = 2_000_000_000
# Beyond these, a pair is more gap than alignment.
MOST_GAP_RATE, MOST_GAP_LENGTH = 0.5, 1000


def pair_indices(letters: str, pair: str) -> tuple[int, int]:
    """The places in an alphabet of two different letters, written as "AG"."""
    text = str(pair).upper().replace("U", "T") if letters == alphabets.DNA else str(pair).upper()
    if len(text) != 2 or text[0] == text[1] or not set(text) <= set(letters):
        raise SeqgrainError(f"{pair!r} is not a pair of different letters from {letters}")
    return letters.index(text[0]), letters.index(text[1])


@dataclass(frozen=True)
class Process:
    """How a query descends from a target.

    Attributes:
        survival: The share of aligned letters that stay the same.
        weights: A weight for each pair, such as "AG"; 1 if not given. Letters a and b are
            aligned in proportion to their two frequencies times their weight.
        frequencies: Of the letters, in order or by name; equal if not given.
        insertion_rate: The insertions that start at each letter of the target.
        deletion_rate: The same for deletions.
        insertion_length: The mean length of an insertion. Lengths are geometric.
        deletion_length: The same for deletions.
        alphabet: "dna", "protein" or the letters.
    """

    survival: float = 0.9
    weights: Mapping[str, float] = field(default_factory=dict)
    frequencies: Sequence[float] | Mapping[str, float] | None = None
    insertion_rate: float = 0.02
    deletion_rate: float = 0.02
    insertion_length: float = 1.0
    deletion_length: float = 1.0
    alphabet: str = alphabets.DNA

    def __post_init__(self) -> None:
        real_number("survival", self.survival, 0, 1)
        for kind in "insertion", "deletion":
            real_number(f"{kind}_rate", getattr(self, f"{kind}_rate"), 0, MOST_GAP_RATE)
            real_number(f"{kind}_length", getattr(self, f"{kind}_length"), 1, MOST_GAP_LENGTH)
        if self.joint.diagonal().min() < -1e-12:
            letter = self.letters[self.joint.diagonal().argmin()]
            raise SeqgrainError(f"{letter} would change more often than it occurs; raise survival")

    @classmethod
    def named(cls, process: Process | Preset) -> Process:
        """A preset: "two-class", "three-class" or "additive". A Process is returned as it is."""
        return (
            process
            if isinstance(process, Process)
            else _PRESETS[one_of("process", process, _PRESETS)]
        )

    @classmethod
    def from_joint(
        cls,
        joint: Floats,
        alphabet: str = alphabets.DNA,
        *,
        insertion_rate: float = 0.02,
        deletion_rate: float = 0.02,
        insertion_length: float = 1.0,
        deletion_length: float = 1.0,
    ) -> Process:
        """From the chance, or count, of each pair of letters in a column. It is symmetrised."""
        joint = (joint + joint.T) / (2 * joint.sum())
        shares, letters = joint.sum(1), alphabets.resolve(alphabet)
        odds = joint / np.outer(shares, shares)
        pairs = itertools.combinations(range(len(letters)), 2)
        weights = {letters[a] + letters[b]: float(odds[a, b]) for a, b in pairs}
        return cls(
            float(joint.trace()),
            weights,
            tuple(shares.tolist()),
            insertion_rate=insertion_rate,
            deletion_rate=deletion_rate,
            insertion_length=insertion_length,
            deletion_length=deletion_length,
            alphabet=letters,
        )

    @property
    def letters(self) -> str:
        """The letters of the alphabet, in order."""
        return alphabets.resolve(self.alphabet)

    @property
    def joint(self) -> Floats:
        """The chance of each pair of letters in a gap-free column."""
        letters, given = self.letters, self.frequencies
        if isinstance(given, Mapping):
            given = [given.get(letter, 0.0) for letter in letters]
        given = [1.0] * len(letters) if given is None else given
        shares = np.array([real_number("a frequency", share, 0) for share in given])
        if len(shares) != len(letters) or not shares.any():
            raise SeqgrainError(f"give a frequency for each of {letters}, not {self.frequencies}")
        shares, weights = shares / shares.sum(), 1 - np.eye(len(letters))
        for pair, weight in self.weights.items():
            a, b = pair_indices(letters, pair)
            weights[a, b] = weights[b, a] = real_number(f"the weight of {pair}", weight, 0)
        changes: Floats = np.outer(shares, shares) * weights
        if self.survival < 1 and not changes.any():
            raise SeqgrainError("survival is below 1, but no substitution has any weight")
        changes *= (1 - self.survival) / (changes.sum() or 1)
        np.fill_diagonal(changes, shares - changes.sum(1))
        return changes


def simulator_of(process: Process, *, pairs: int, length: int) -> _native.Simulator:
    pairs, length = whole_number("pairs", pairs, 0), whole_number("length", length, 0)
    letters = pairs * (8 + length * (1 + process.insertion_rate * process.insertion_length))
    if letters > MAX_SIMULATED_LETTERS:
        raise SeqgrainError(
            f"{pairs:,} pairs of {length:,} letters are beyond the limit of "
            f"{MAX_SIMULATED_LETTERS:,} letters; simulate them in parts, with different seeds"
        )
    return _native.Simulator(process, pairs=pairs, length=length)


def _additive() -> Process:
    """Transitions weigh 8 and transversions 1, and a pair that holds a C costs half a bit more."""
    has_c = np.array([1, 2**-0.5, 1, 1])
    changes = Process(weights={"AG": 8, "CT": 8}).joint * np.outer(has_c, has_c) * (1 - np.eye(4))
    return Process.from_joint(0.1 * changes / changes.sum() + 0.225 * np.eye(4))


_PRESETS: dict[Preset, Process] = {
    "two-class": Process(weights={"AG": 8, "CT": 8}),
    "three-class": Process(weights={"AG": 8, "CT": 8, "AT": 2**-0.5, "CG": 2**-0.5}),
    "additive": _additive(),
}


def simulate_pairs(
    pairs: int,
    length: int = 60,
    process: Process | Preset = "two-class",
    *,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> AlignedPairs:
    """Makes random pairs of related sequences, with their true alignments.

    Args:
        pairs: How many.
        length: The letters in each target.
        process: A `Process`, or a preset: "two-class", "three-class" or "additive".
        seed: One seed gives one result.
        threads: All cores by default. The result does not depend on it.
        progress: Whether to show a bar. By default slow work shows one on a terminal or in a
            notebook.

    Returns:
        The alignments. Their `targets` and `queries` are the unaligned sequences.

    Raises:
        SeqgrainError: If they would hold more than two billion letters.

    Examples:
        >>> sg.simulate_pairs(3, length=20).targets.lengths.tolist()
        [20, 20, 20]
    """
    simulator = simulator_of(Process.named(process), pairs=pairs, length=length)
    with Progress(progress, "simulating", "pairs", pairs) as advance:
        return AlignedPairs(simulator.draw(workers(threads, advance), seed=checked_seed(seed)))

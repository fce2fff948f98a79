"""Decides whether two sources are paired already, and makes pairs of them if they are not.

For that it samples pieces of one source, and finds each in the other as that streams past.
"""

from collections.abc import Iterator

from .. import _native
from .._work import Progress, workers
from ..data.alphabets import DNA, resolve
from ..data.reading_sequences import Borrowed, Paired, SequenceFiles, guess_alphabet
from ..errors import SeqgrainError
from ..files import sources
from ..files.background import in_background
from ..files.left_out import NOTHING
from ..files.sources import Files
from ..matrices.matrix import ScoringMatrix
from .baum_welch import guided_share
from .pairing import Pairing, Sampling

# The sample has this many letters at most, in pieces of up to 2,000.
SAMPLE_LETTERS = 2_000_000
# Records are in step without more ado if their guides hold this share of the letters. Otherwise
# they are still taken to be, unless a search places more of the letters by this share.
SURELY_PAIRED, CLEARLY_MORE = 0.9, 0.1
# Unrelated genomes share less than this of the smaller one, in genes such as rRNA's.
LEAST_SHARED = 0.05
# Shorter records that seem unrelated are left to training, which finds more distant pairs.
SHORTEST_GENOME = 5000
# Records longer than the first are not paired in step, nor are those longer than the second in a
# source with more letters than the third. They are chromosomes, and would fill the memory.
LONGEST_PAIRED, LONGEST_READ, MOST_HELD = 10_000_000, 100_000, 50_000_000


class _Side:
    """A source that can be read more than once. Files are streamed, in pieces of bounded size."""

    def __init__(self, source: object, threads: int | None):
        found = source if isinstance(source, Borrowed) else sources.resolve(source, takes_bare=True)
        self.name = sources.name_of(found)
        is_streamed = isinstance(found, Files) and found.can_be_reread
        self.source = found if is_streamed else Borrowed.of(found)
        self.sample, self.left_out = _native.Sampler(letters=SAMPLE_LETTERS), NOTHING
        self.has_qualities, self._threads = False, threads

    def batches(self) -> Iterator[Borrowed]:
        if not isinstance(self.source, Files):
            return iter([Borrowed.of(self.source)])
        batches = iter(SequenceFiles(self.source, self._threads, overlap=0))
        return (
            Borrowed(one.records, one.left_out) for one in in_background(batches, self._threads)
        )

    def survey(self, role: str) -> None:
        """Checks the letters, counts the records, and draws the sample."""
        scoring = ScoringMatrix.simple().compiled
        for batch in self.batches():
            self.sample.add(batch.texts, scoring=scoring, role=role)
            self.left_out += batch.left_out
            self.has_qualities |= not isinstance(batch.texts, tuple) and batch.texts.has_qualities

    @property
    def fits_in_memory(self) -> bool:
        longest, letters = self.sample.longest, self.sample.letters
        return longest <= LONGEST_READ or (longest <= LONGEST_PAIRED and letters <= MOST_HELD)


def pair_up(
    targets: object,
    queries: object,
    alphabet: str | None,
    threads: int | None,
    progress: bool | None,
) -> Pairing:
    sides = _Side(targets, threads), _Side(queries, threads)
    firsts = [next(side.batches()) for side in sides]
    letters = resolve(alphabet) if alphabet else guess_alphabet(*firsts)
    if letters != DNA or any(first.bare or not len(first) for first in firsts):
        return Pairing(Paired.of(sides[0].source, sides[1].source), in_step=True)
    for side, role in zip(sides, ("targets", "queries"), strict=True):
        side.survey(role)
    counts = [side.sample.records for side in sides]
    in_step, share = None, 0.0
    if counts[0] == counts[1] and all(side.fits_in_memory for side in sides):
        in_step = Pairing(Paired.of(sides[0].source, sides[1].source), in_step=True)
        if (share := guided_share(in_step.sides, threads)) >= SURELY_PAIRED:
            return in_step
    placed, shared = _place(sides, threads, progress)
    are_genomes = min(side.sample.longest for side in sides) > SHORTEST_GENOME
    if in_step and shared < share + CLEARLY_MORE and (share >= LEAST_SHARED or not are_genomes):
        return in_step
    if shared < LEAST_SHARED:
        names = " and ".join(side.name for side in sides if side.name) or "the two sources"
        unequal = f" have unequal numbers of sequences, {counts[0]:,} and {counts[1]:,}, and" * (
            counts[0] != counts[1]
        )
        raise SeqgrainError(
            f"{names}{unequal} look unrelated: only {shared:.1%} of the smaller was found in the "
            "other; if they are related, but less than about 75% alike, align them with LAST and "
            "train on that"
        )
    return placed


def _place(
    sides: tuple[_Side, _Side], threads: int | None, progress: bool | None
) -> tuple[Pairing, float]:
    """The pairs, and the share of the smaller source that they stand for.

    Reads must be the side that is sampled, or each piece would choose the read that fits it best.
    They are known by their qualities, or else by being shorter.
    """
    first, second = ((not side.has_qualities, side.sample.longest) for side in sides)
    samples_targets = first < second
    sampled, genome = sides if samples_targets else sides[::-1]
    placer = _native.Placer(sampled.sample, workers(threads), genome_letters=genome.sample.letters)
    with Progress(progress, "placing", "letters", genome.sample.letters) as advance:
        for batch in genome.batches():
            placer.add(batch.texts, workers(threads, advance))
    found = placer.finish(workers(threads))
    pieces, loci = (
        Borrowed(found["pieces"], sampled.left_out),
        Borrowed(found["loci"], genome.left_out),
    )
    sampling = Sampling(
        side="targets" if samples_targets else "queries",
        letters=sampled.sample.letters,
        sampled_letters=found["sampled_letters"],
        pieces=found["sampled_pieces"],
        placed=len(pieces),
    )
    represented = found["pieces"].letters * sampling.letters / max(sampling.sampled_letters, 1)
    shared = min(1.0, represented / max(min(sampling.letters, genome.sample.letters), 1))
    if samples_targets:
        return Pairing(Paired(pieces, loci), sampling, found["piece_starts"]), shared
    return Pairing(Paired(loci, pieces), sampling, found["locus_starts"]), shared

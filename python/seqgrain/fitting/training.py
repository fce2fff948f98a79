"""Learns a matrix from unaligned pairs, by expectation-maximisation on a pair HMM."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import _native
from .._arrays import Floats, Integers
from .._work import Progress, workers
from ..data import alphabets
from ..data.reading_alignments import ReadOptions
from ..data.reading_sequences import Borrowed, guess_alphabet, paired
from ..errors import SeqgrainError, SeqgrainWarning, whole_number
from ..files import sources
from ..matrices.matrix import ScoringMatrix
from ..matrices.pair_model import PairModel
from . import shrinkage
from .classes import fit_matrix
from .counts import SubstitutionCounts
from .evidence import Method
from .pairing import pairs_within, without_stops
from .partition import Cells, cells_of
from .result import MatrixFit, Training

MOST_UNSEARCHED = 0.05
# Of the letters in the shorter sequence of each related pair.
LEAST_ALIGNED = 0.2
# Large corpora converge first on a sample of about this many letters.
WARM_UP_LETTERS = 300_000
# The counts have settled when each moves less than a tenth of its own noise, or a thousandth of
# its size, or this share of all the counts. The last stops a rare substitution, which gaps
# explain almost as well, from creeping towards zero for ever.
NEGLIGIBLE_SHARE = 2e-5
# The columns of the native guides' `facts`.
_PAIR, _REVERSED, _KEPT, _LENGTHS = 0, 1, slice(2, 4), slice(4, 6)


@dataclass(frozen=True)
class _State:
    """The parameters that the iterations learn."""

    joint: Floats
    opens: Floats
    extends: Floats
    overhang: float

    def model(self, codes: int, reach: int) -> PairModel:
        shares, odds = (self.joint.sum(0) + self.joint.sum(1)) / 2, np.ones((codes, codes))
        odds[: len(shares), : len(shares)] = self.joint / np.outer(shares, shares)
        return PairModel(
            odds.ravel().tolist(), self.opens.tolist(), self.extends.tolist(), self.overhang, reach
        )


def _first_guess(letters: str) -> ScoringMatrix:
    """In bits, and lenient enough to find distant pairs."""
    if letters == alphabets.PROTEIN:
        return ScoringMatrix(
            letters, shrinkage.blend(np.zeros((20, 20)), 1), *shrinkage.blend_gaps((0, 0), 1)
        )
    if letters == alphabets.DNA:
        return ScoringMatrix(letters, -2.5 + 4 * np.eye(4) + 1.5 * np.roll(np.eye(4), 2, 0), 6, 1.5)
    match = round(2 * math.log2(0.7 * len(letters))) / 2
    return ScoringMatrix(letters, (match + 2) * np.eye(len(letters)) - 2, 6, 1.5)


def _maximise(
    start: _State, counts: SubstitutionCounts, cells: Cells, ends: tuple[float, float]
) -> _State:
    """The first guess stays in as a weak prior, which keeps tiny corpora finite."""
    table = cells.symmetrised(counts.table) + start.joint * start.joint.size / 2
    gaps = np.array([counts._extra("insertions"), counts._extra("deletions")])
    letters = np.array([counts._extra("inserted"), counts._extra("deleted")])
    opens = np.minimum((gaps + 10 * start.opens) / (counts.gaps.openings + 10), 0.2)
    extends = np.minimum((letters - gaps + start.extends) / (letters + 1), 0.99)
    flush, total = ends
    return _State(
        table / table.sum(), opens, extends, min(max(1 - (flush + 0.5) / (total + 1), 1e-6), 0.999)
    )


def _settled(counts: Floats, before: Floats) -> bool:
    tolerance = np.maximum(0.1 * np.sqrt(counts + 1), 0.001 * counts)
    return bool(
        (np.abs(counts - before) <= np.maximum(tolerance, NEGLIGIBLE_SHARE * counts.sum())).all()
    )


def _account(
    facts: Integers, counts: SubstitutionCounts, sides: tuple[Borrowed, Borrowed], one_source: bool
) -> tuple[tuple[int, ...], int, int]:
    """From the related guides: the unrelated pairs, the number reversed and the overhang.

    It warns if most of the data was left out.
    """
    pairs = max(map(len, sides))
    related, firsts = np.unique(facts[:, _PAIR], return_index=True)
    lengths = facts[firsts, _LENGTHS]
    # The rest of a sequence that serves every pair is not overhang.
    is_own = [len(side) == pairs for side in sides]
    offered = np.where(is_own, lengths.sum(0), facts[:, _KEPT].sum(0)).sum()
    aligned = 2 * (counts.columns + counts.ambiguous_columns) + counts.gap_columns
    unrelated = tuple(np.setdiff1d(np.arange(pairs), related).tolist())
    if len(unrelated) > pairs / 2:
        doubt = "are all the sequences homologues" if one_source else "are they in the same order"
        message = f"{len(unrelated):,} of {pairs:,} pairs look unrelated; {doubt}?"
        warnings.warn(message, SeqgrainWarning, stacklevel=3)
    elif (share := counts.columns / lengths.min(1).sum()) < LEAST_ALIGNED:
        message = (
            f"only {share:.0%} of the letters align; the pairs may share no more than a tail, an "
            "adapter or a repeat"
        )
        warnings.warn(message, SeqgrainWarning, stacklevel=3)
    return unrelated, int(facts[firsts, _REVERSED].sum()), max(0, round(offered - aligned))


def train_matrix(
    targets: Any,
    queries: Any = None,
    criterion: str = "bic",
    *,
    alphabet: str | None = None,
    symmetry: str = "symmetric",
    max_iterations: int = 100,
    threads: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> MatrixFit:
    """Learns scores and gap costs from unaligned pairs, then chooses classes as `fit_matrix` does.

    Give targets and their queries (each a path or a collection, or a bare sequence to
    serve every pair), or a single source: homologues, or alignments to realign.
    Overhanging ends and unrelated pairs are left out, and `fit.training` says so.
    `options` are the keywords of `read_alignments`, and those of `fit_matrix` that choose classes.
    """
    whole_number("max_iterations", max_iterations, 1)
    names = "species", "pairs", "reference", "primary_only", "min_mapq"
    reading = ReadOptions(**{name: options.pop(name) for name in names if name in options})
    if unknown := set(options) - {"background", "overdispersion", "folds", "seed", "shrink"}:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    Method(criterion, **{name: value for name, value in options.items() if name != "shrink"})
    if queries is not None and (reading.for_files or reading.pairs):
        raise SeqgrainError(
            "species, pairs, reference and min_mapq apply to one source, not to two"
        )
    source = sources.resolve(targets) if queries is None else None
    sides = paired(targets, queries) if source is None else pairs_within(source, reading)
    place = "" if source is None else sources.describe(source)
    pairs = max(map(len, sides)) if min(map(len, sides)) else 0
    letters = alphabets.resolve(alphabet) if alphabet else guess_alphabet(*sides)
    if letters == alphabets.PROTEIN:
        sides = without_stops(sides[0]), without_stops(sides[1])
    guess, cells = _first_guess(letters), cells_of(letters, symmetry)
    with Progress(progress, "pairing", "pairs", pairs) as tell:
        guides = _native.Guides(
            (sides[0].texts, sides[1].texts),
            guess._scoring,
            letters == alphabets.DNA,
            workers(threads, tell),
        )
    if guides.unsearched > MOST_UNSEARCHED * pairs:
        raise SeqgrainError(
            f"{guides.unsearched:,} of {pairs:,} pairs share no long words and are too large to "
            "search, and leaving them out would bias the scores; map them with minimap2 or LAST, "
            "and train on that"
        )
    facts = np.array(guides.facts, dtype=np.int64).reshape(-1, 6)

    odds = np.exp2(guess._core)
    start = state = _State(odds / odds.sum(), np.full(2, 0.02), np.full(2, 0.4), 0.2)
    step = max(1, min(int(facts[:, _KEPT].sum()) // WARM_UP_LETTERS, len(facts) // 50))
    reach = 10 if letters == alphabets.DNA else 32
    before, converged = None, False
    with Progress(progress, "training", "iterations") as tell:
        for iteration in range(1, max_iterations + 1):
            step = 1 if iteration == max_iterations else step
            model = state.model(len(guess._coded.spellings), reach)
            tallies, related, flush = guides.expect(model, len(letters), step, workers(threads))
            counts = SubstitutionCounts._from_native(letters, tallies)
            state = _maximise(start, counts, cells, (flush, 2 * related.sum()))
            settled = before is not None and _settled(counts._totals, before)
            if converged := settled and step == 1:
                break
            before, step = (None, 1) if settled else (counts._totals, step)
            tell(1)

    used = related > 0.5
    if not used.any():
        raise SeqgrainError(f"{place}no usable columns: none of the {pairs:,} pairs looks related")
    unrelated, flipped, overhang = _account(facts[used], counts, sides, queries is None)
    training = Training(converged, iteration, pairs, unrelated, flipped, overhang)
    counts = replace(counts, left_out_of_files=sides[0].left_out + sides[1].left_out)
    fit = fit_matrix(counts, criterion, symmetry=symmetry, threads=threads, **options)
    return replace(fit, training=training, source=place.removesuffix(": "))

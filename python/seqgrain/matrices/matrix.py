"""The scoring matrix."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, get_args

import numpy as np
from numpy.typing import ArrayLike

from .. import _native
from .._arrays import Floats, frozen
from .._tables import Tabular, as_text, square
from ..choices import ExportFormat, MatrixFormat
from ..data import alphabets
from ..errors import SeqgrainError, SeqgrainWarning, one_of, optional_module, real_number
from ..files.formats import PathLike, choose_format, shown
from ..files.output import write_files
from . import exports, files
from .coding import Coding
from .gaps import GapChances, GapCosts
from .log_odds import scale_of
from .rescaling import rescaled
from .rounding import Losses, round_for
from .tool_files import Parsed

if TYPE_CHECKING:
    from typing import Literal

# The gap costs, in bits, of a loaded matrix that states none: those usual with BLOSUM62.
DEFAULT_GAP_BITS = GapCosts(open=5.5, extend=0.5)
# Scores with more places than this, or larger than this, would overflow the integer kernels.
MAX_DECIMALS, MAX_EXACT = 6, 1e9
# A thousandth of a bit is far below any score's error, and keeps the aligner in integers.
DECIMALS = 3


class LabelledTable(Protocol):
    """A table that carries its letters, as Biopython's substitution matrices do."""

    @property
    def alphabet(self) -> Iterable[str]: ...
    @property
    def ndim(self) -> int: ...


@dataclass(frozen=True, eq=False, repr=False, init=False)
class ScoringMatrix(Tabular):
    """Scores for pairs of letters, with gap costs. Higher scores are better.

    `matrix["A", "G"]` is the score of a target's A against a query's G, and takes ambiguity codes.

    Args:
        alphabet: The letters, as one string or one each.
        scores: A square table. Its rows are the target's letters.
        gap_open: The cost of a gap's first letter.
        gap_extend: The cost of each further letter. By default it is `gap_open`.
        fitted_gaps: Whether the gap costs are exact log-probabilities, as a fit's are, and not
            conventional ones. `align_posterior` reads the two differently.
        insertion_open: The same as `gap_open` for an insertion, whose letters are the query's. If
            it is given, `gap_open` is for deletions alone.
        insertion_extend: The same for `gap_extend`.
        separate_insertions: Those two as one value, or None where they are as for deletions.

    Raises:
        SeqgrainError: If the table is not square and finite, or a gap cost is negative.

    Examples:
        >>> matrix = sg.ScoringMatrix("AB", [[2, -1], [-3, 2]], gap_open=4, gap_extend=1)
        >>> matrix["B", "A"]
        -3.0
    """

    alphabet: str
    scores: Floats
    gap_open: float
    gap_extend: float
    fitted_gaps: bool
    separate_insertions: GapCosts | None

    def __init__(
        self,
        alphabet: Iterable[str],
        scores: ArrayLike,
        gap_open: float,
        gap_extend: float | None = None,
        fitted_gaps: bool = False,
        *,
        insertion_open: float | None = None,
        insertion_extend: float | None = None,
        separate_insertions: GapCosts | None = None,
    ):
        letters = alphabets.checked_letters(alphabet)
        table = _checked_table(letters, scores)
        opening = real_number("the cost gap_open", gap_open, 0)
        extending = (
            opening if gap_extend is None else real_number("the cost gap_extend", gap_extend, 0)
        )
        deletions = GapCosts(opening, extending)
        usual = separate_insertions or deletions
        insertions = GapCosts(
            real_number(
                "the cost insertion_open",
                usual.open if insertion_open is None else insertion_open,
                0,
            ),
            real_number(
                "the cost insertion_extend",
                usual.extend if insertion_extend is None else insertion_extend,
                0,
            ),
        )
        vars(self).update(
            separate_insertions=None if insertions == deletions else insertions,
            alphabet=letters,
            scores=frozen(table),
            gap_open=opening,
            gap_extend=extending,
            fitted_gaps=bool(fitted_gaps),
        )
        mismatches = table[~np.eye(len(letters), dtype=bool)]
        if mismatches.size and -opening - insertions.open > mismatches.max():
            warnings.warn(
                f"two gaps cost {opening + insertions.open:g} and so beat every mismatch (the best "
                f"scores {mismatches.max():g}); are the gap costs on the matrix's scale?",
                SeqgrainWarning,
                stacklevel=2,
            )

    @classmethod
    def simple(
        cls,
        match: float = 2,
        mismatch: float = -3,
        gap_open: float = 7,
        gap_extend: float = 2,
        *,
        alphabet: str = "dna",
    ) -> ScoringMatrix:
        """A matrix with one score for a match and one for a mismatch. The defaults are blastn's.

        Args:
            match: The score of a letter against itself.
            mismatch: The score of any other pair. It is a score, so it is usually negative.
            gap_open: The cost of a gap's first letter.
            gap_extend: The cost of each further letter.
            alphabet: "dna", "protein", or the letters.

        Returns:
            The matrix.

        Raises:
            SeqgrainError: If a mismatch scores more than a match, or a gap cost is negative.

        Examples:
            >>> sg.ScoringMatrix.simple(match=1, mismatch=-2)["A", "C"]
            -2.0
        """
        match = real_number("match", match, -np.inf)
        if real_number("mismatch", mismatch, -np.inf) > match:
            raise SeqgrainError(
                f"mismatch is a score, not a cost, and {mismatch:g} would beat a match; did you "
                f"mean {-mismatch:g}?"
            )
        letters = alphabets.resolve(alphabet)
        return cls(letters, np.where(np.eye(len(letters)), match, mismatch), gap_open, gap_extend)

    @classmethod
    def load(
        cls,
        source: PathLike | LabelledTable,
        gap_open: float | None = None,
        gap_extend: float | None = None,
    ) -> ScoringMatrix:
        """A published matrix by name, a matrix file, or one of Biopython's.

        A gap cost not given here is the file's, converted to our convention. Failing that it is
        the usual one for that matrix, or else 5.5 bits to open and 0.5 to extend.

        Args:
            source: A name such as "BLOSUM62", "HOXD70" or "+2/-3"; a seqgrain, NCBI, EMBOSS, LAST
                or LASTZ file; or a `Bio.Align.substitution_matrices.Array`.
            gap_open: The cost of a gap's first letter, in insertions and deletions alike.
            gap_extend: The cost of each further letter.

        Returns:
            The matrix.

        Raises:
            SeqgrainError: If there is no such matrix, or its file is damaged.

        Examples:
            >>> blosum = sg.ScoringMatrix.load("BLOSUM62", gap_open=12)
            >>> blosum["W", "W"], blosum.gap_open, blosum.gap_extend
            (11.0, 12.0, 1.0)
        """
        if isinstance(source, str | os.PathLike):
            found, place = files.read(source), f"{shown(source)}: "
        else:
            found, place = files.from_table(source.alphabet, source), ""
        opening = found.gap_open if gap_open is None else gap_open
        extending = found.gap_extend if gap_extend is None else gap_extend
        try:
            if opening is None or extending is None:
                usual = _default_gaps(found)
                opening = usual.open if opening is None else opening
                extending = usual.extend if extending is None else extending
            fitted = found.fitted_gaps and gap_open is None and gap_extend is None
            return cls(
                found.letters,
                found.scores,
                opening,
                extending,
                fitted,
                insertion_open=gap_open,
                insertion_extend=gap_extend,
                separate_insertions=found.insertions,
            )
        except SeqgrainError as error:
            raise SeqgrainError(f"{place}{error}") from None

    def __getitem__(self, pair: tuple[str, str] | str) -> float:
        first, second = pair[0], pair[-1]
        if len(pair) != 2:
            raise SeqgrainError(f"{pair!r} is not a pair of letters")
        return self.coding.score(first, second)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ScoringMatrix) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return (
            self.alphabet,
            tuple(self.scores.flat),
            self.gaps,
            self.insertion_gaps,
            self.fitted_gaps,
        )

    def __reduce__(self) -> tuple[object, ...]:
        fields = self.alphabet, self.scores, self.gap_open, self.gap_extend, self.fitted_gaps
        return partial(type(self), separate_insertions=self.separate_insertions), fields

    def __repr__(self) -> str:
        gaps = f"gap_open={self.gap_open:g}, gap_extend={self.gap_extend:g}"
        if own := self.separate_insertions:
            gaps += f", insertion_open={own.open:g}, insertion_extend={own.extend:g}"
        return f"<ScoringMatrix: {self.alphabet}, {gaps}>"

    def __str__(self) -> str:
        numbers = self.scores.astype(np.int64) if self.decimals == 0 else self.scores
        gaps = f"a gap of k letters costs {self.gap_open:g} + {self.gap_extend:g} (k - 1)"
        if own := self.separate_insertions:
            gaps = gaps.replace("gap", "deletion")
            gaps += f", and an insertion {own.open:g} + {own.extend:g} (k - 1)"
        return f"{as_text(square(self.alphabet, numbers))}\n{gaps}"

    @property
    def gaps(self) -> GapCosts:
        """The two gap costs together. If insertions have their own, these are for deletions."""
        return GapCosts(self.gap_open, self.gap_extend)

    @property
    def insertion_gaps(self) -> GapCosts:
        """The two costs of an insertion together."""
        return self.separate_insertions or self.gaps

    @property
    def insertion_open(self) -> float:
        """The cost of an insertion's first letter."""
        return self.insertion_gaps.open

    @property
    def insertion_extend(self) -> float:
        """The cost of each further letter of an insertion."""
        return self.insertion_gaps.extend

    @cached_property
    def decimals(self) -> int | None:
        """The fewest decimal places that hold every number exactly, if six or fewer do."""
        return _decimals(
            np.append(
                self.scores,
                [self.gap_open, self.gap_extend, self.insertion_open, self.insertion_extend],
            )
        )

    @cached_property
    def bits_per_unit(self) -> float:
        """The factor that makes the scores log-odds in bits: Karlin and Altschul's λ, over ln 2.

        Log-odds imply their letter frequencies: those under which each row's odds average 1.
        The scale is the one at which these sum to 1. Where no such frequencies exist, they
        are taken to be equal. It is a `SeqgrainError` if the scores are log-odds on no scale.
        """
        return _bits_per_unit(self.coding)

    @property
    def gap_chances(self) -> GapChances:
        """The chances of opening and of extending a gap that `gaps` stand for."""
        return GapChances.from_costs(self.gaps.times(self.bits_per_unit), fitted=self.fitted_gaps)

    @cached_property
    def coding(self) -> Coding:
        """For seqgrain's own use: the scores of every symbol that the matrix can align."""
        return Coding.of(self.alphabet, self.scores, self.decimals)

    @cached_property
    def compiled(self) -> _native.Scoring:
        """For seqgrain's own use: the matrix as the compiled code takes it."""
        return self.coding.compiled(
            deletion=self.gaps, insertion=self.insertion_gaps, decimals=self.decimals
        )

    def rescale(self, identity: float) -> ScoringMatrix:
        """The matrix of the same process at another divergence, gaps included.

        Args:
            identity: The share of aligned letters that match in the sequences to be aligned.

        Returns:
            A matrix in bits. Scores that were equal stay equal unless they have drifted apart.

        Raises:
            SeqgrainError: If the scores are not log-odds, or the identity is out of their reach.

        Examples:
            >>> close = sg.ScoringMatrix.simple(match=1, mismatch=-3)
            >>> round(close.rescale(0.75)["A", "C"], 1)
            -1.6
        """
        found = rescaled(self.bits_per_unit * self.coding.core, identity)
        deletions, insertions = (
            own.times(self.bits_per_unit)
            .after(found.time, fitted=self.fitted_gaps)
            .rounded(DECIMALS)
            for own in (self.gaps, self.insertion_gaps)
        )
        return ScoringMatrix(
            self.coding.letters,
            found.scores.round(DECIMALS) + 0.0,
            gap_open=deletions.open,
            gap_extend=deletions.extend,
            fitted_gaps=self.fitted_gaps,
            separate_insertions=insertions,
        )

    def to_dict(self) -> dict[str, Any]:
        """A column of row labels, then a column for each letter."""
        return square(self.alphabet, self.scores)

    def to_json(self) -> str:
        """The text of our own file format, which loses nothing."""
        return files.to_json(
            Parsed(
                self.alphabet,
                self.scores,
                self.gap_open,
                self.gap_extend,
                self.fitted_gaps,
                self.separate_insertions,
            )
        )

    def save(self, path: PathLike, format: MatrixFormat | None = None) -> Export | None:
        """Writes our own format, or rounds the matrix for another tool.

        Args:
            path: The file. By default `.mat` gives LAST's format, `.q` LASTZ's, and others ours.
            format: "seqgrain", or one of the formats of `export`.

        Returns:
            For another tool's format, what was written and what the rounding lost.

        Raises:
            SeqgrainError: If the tool cannot hold this matrix, or the file cannot be written.
        """
        format = matrix_format(path, format)
        found = None if format == "seqgrain" else self.export(format)
        write_files({path: found.file_text if found else self.to_json()})
        return found

    def export(self, format: ExportFormat) -> Export:
        """The matrix rounded for another tool.

        Args:
            format: "ncbi", "emboss", "parasail", "last", "lastz", or "minimap2" and
                "minimap2-legacy", which give a line of options.

        Returns:
            The text, the numbers in it, and what the rounding lost.

        Raises:
            SeqgrainError: If the tool cannot hold this matrix.

        Examples:
            >>> sg.ScoringMatrix.simple().export("minimap2").text
            '-A 2 -B 3 -O 5,5 -E 2,2 --score-N 2 -z 400,200 -s 80'
        """
        one_of("format", format, get_args(ExportFormat))
        # Only LAST holds the costs of insertions apart.
        apart = self.separate_insertions if format == "last" else None
        gaps = self.gaps if apart else self.gaps.mean_with(self.insertion_gaps)
        found = round_for(
            format,
            alphabet=self.alphabet,
            scores=self.scores,
            coding=self.coding,
            gaps=gaps,
            insertions=apart,
        )
        rounded = ScoringMatrix(
            found.alphabet,
            found.scores,
            found.gaps.open,
            found.gaps.extend,
            separate_insertions=found.insertions,
        )
        is_merged = self.separate_insertions is not None and apart is None
        export = Export(
            format,
            rounded,
            found.scale,
            max_error=found.losses.max_error,
            merged=found.losses.merged,
            crossed=found.losses.crossed,
            note=exports.note(format, rounded.coding, merged_gaps=is_merged),
        )
        return replace(
            export,
            text=exports.text(
                format, rounded.coding, found.gaps, rounded.separate_insertions, export.loss
            ),
        )

    def to_biopython(self, mode: Literal["global", "local"] = "global") -> Any:
        """Biopython's aligner with these scores and gap costs, unrounded.

        Args:
            mode: The aligner's mode.

        Returns:
            A `Bio.Align.PairwiseAligner`.

        Raises:
            SeqgrainError: If Biopython is not installed.
        """
        module = optional_module("Bio.Align", "to_biopython", "biopython")
        table = module.substitution_matrices.Array(
            self.coding.symbols, dims=2, data=self.coding.table
        )
        aligner = module.PairwiseAligner(
            mode=mode,
            substitution_matrix=table,
            open_gap_score=-self.gap_open,
            extend_gap_score=-self.gap_extend,
        )
        if own := self.separate_insertions:
            aligner.open_insertion_score, aligner.extend_insertion_score = -own.open, -own.extend
        return aligner

    def to_parasail(self) -> tuple[int, int, Any]:
        """The last three arguments of parasail's functions, as `export("parasail")` rounds them.

        Returns:
            The opening cost, the extension cost, and a `parasail.Matrix`. If insertions and
            deletions cost differently it warns, and gives their mean.

        Raises:
            SeqgrainError: If parasail is not installed.
        """
        import tempfile

        module = optional_module("parasail", "to_parasail", "parasail")
        if (found := self.export("parasail")).note:
            warnings.warn(found.note, SeqgrainWarning, stacklevel=2)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "matrix")).write_text(found.text)
            return (
                int(found.matrix.gap_open),
                int(found.matrix.gap_extend),
                module.Matrix(str(path)),
            )


@dataclass(frozen=True, repr=False)
class Export:
    """A matrix rounded for another tool, and what the rounding lost.

    Attributes:
        format: The tool.
        matrix: The numbers that the tool gets, with gap costs in our convention.
        scale: What the original was multiplied by.
        max_error: The most that a score or gap cost moved, in the original's units.
        merged: How many distinct scores became equal to another. Equal ones always stay equal.
        crossed: How many choices between substitutions and gaps changed.
        text: The file or, for minimap2, the options.
        note: What else a user of that tool must know, if anything.
    """

    format: ExportFormat
    matrix: ScoringMatrix
    scale: float
    max_error: float
    merged: int
    crossed: int
    text: str = ""
    note: str = ""

    @property
    def loss(self) -> str:
        """The scale and the losses, in a sentence."""
        losses = Losses(crossed=self.crossed, merged=self.merged, max_error=self.max_error)
        return losses.describe(self.scale) + (f"; {self.note}" if self.note else "")

    @property
    def file_text(self) -> str:
        """The text, ending in a line break."""
        return self.text.rstrip("\n") + "\n"

    def __repr__(self) -> str:
        return f"<Export for {self.format}: {self.loss}>"


# A matrix, or what `ScoringMatrix.load` makes one from.
MatrixLike = ScoringMatrix | PathLike | LabelledTable


def as_matrix(matrix: MatrixLike) -> ScoringMatrix:
    if isinstance(matrix, ScoringMatrix):
        return matrix
    if isinstance(matrix, str) and matrix != "-" and not os.path.exists(matrix):
        return _published(matrix)
    if isinstance(matrix, str | os.PathLike) or (
        hasattr(matrix, "alphabet") and hasattr(matrix, "ndim")
    ):
        return ScoringMatrix.load(matrix)
    raise SeqgrainError(
        "a matrix is fit.matrix or another ScoringMatrix, a name, a path or a Biopython array, not "
        f"a {type(matrix).__name__}"
    )


# A loop that names its matrix in every call would otherwise spend its time loading it.
_published = lru_cache(maxsize=32)(ScoringMatrix.load)


def matrix_format(path: PathLike, format: MatrixFormat | None) -> MatrixFormat:
    choices: tuple[MatrixFormat, ...] = get_args(MatrixFormat)
    return choose_format(path, format, choices, "seqgrain", {"json": "seqgrain"})


def _checked_table(letters: str, scores: ArrayLike) -> Floats:
    ordered = alphabets.in_order(scores, letters)
    try:
        table = np.array(ordered, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise SeqgrainError(f"the scores must be a square table of numbers: {error}") from None
    if table.shape != (len(letters),) * 2:
        raise SeqgrainError(
            f"{len(letters)} letters need as many rows and columns, not {table.shape}"
        )
    for a, b in np.argwhere(~np.isfinite(table))[:1]:
        value = "NaN" if np.isnan(table[a, b]) else table[a, b]
        raise SeqgrainError(f"the score of {letters[a]}{letters[b]} is {value}; it must be finite")
    return table


def _decimals(values: Floats) -> int | None:
    if np.abs(values).max() < MAX_EXACT:
        for places in range(MAX_DECIMALS + 1):
            if (np.rint(values * 10**places) / 10**places == values).all():
                return places
    return None


def _bits_per_unit(coding: Coding) -> float:
    if scale := scale_of(coding.core):
        return scale
    raise SeqgrainError(
        "these scores are not log-odds on any scale: some must be positive, and their mean negative"
    )


def _default_gaps(found: Parsed) -> GapCosts:
    """`DEFAULT_GAP_BITS` on the matrix's own scale, to as many places as its scores have."""
    letters = alphabets.checked_letters(found.letters)
    scores = _checked_table(letters, found.scores)
    places = _decimals(scores)
    try:
        costs = DEFAULT_GAP_BITS.times(1 / _bits_per_unit(Coding.of(letters, scores, places)))
    except SeqgrainError as error:
        raise SeqgrainError(f"give gap_open and gap_extend, since {error}") from None

    def rounded(cost: float) -> float:
        return round(cost, 1 if places == 0 and cost < 1 else places or 0) or cost

    return GapCosts(rounded(costs.open), rounded(costs.extend))

"""The numbers of a scoring matrix, and what follows from them alone."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._arrays import Floats, frozen
from .._tables import Tabular, as_text, square
from ..data import alphabets
from ..errors import SeqgrainError, real_number
from .log_odds import scale_of

MAX_DECIMALS = 6


class _Coded(NamedTuple):
    spellings: list[str]
    table: Floats

    @property
    def letters(self) -> str:
        """The usual spelling of each code."""
        return "".join(spelling[0] for spelling in self.spellings)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Scores(Tabular):
    """The part of `ScoringMatrix` that readers, writers and exports build on."""

    alphabet: str
    scores: Floats
    gap_open: float
    gap_extend: float
    # Whether the gap costs are the log-probabilities of a fitted pair HMM, not conventional ones.
    fitted_gaps: bool

    def __init__(
        self,
        alphabet: Any,
        scores: Any,
        gap_open: float,
        gap_extend: float | None = None,
        fitted_gaps: bool = False,
    ):
        letters = alphabets.checked_letters(alphabet)
        scores = alphabets.in_order(scores, letters)
        try:
            table = np.array(scores, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise SeqgrainError(f"the scores must be a square table of numbers: {error}") from None
        if table.shape != (len(letters),) * 2:
            raise SeqgrainError(
                f"{len(letters)} letters need as many rows and columns, not {table.shape}"
            )
        for a, b in np.argwhere(~np.isfinite(table))[:1]:
            value = "NaN" if np.isnan(table[a, b]) else table[a, b]
            raise SeqgrainError(
                f"the score of {letters[a]}{letters[b]} is {value}; it must be finite"
            )
        opening = real_number("the cost gap_open", gap_open, 0)
        extending = (
            opening if gap_extend is None else real_number("the cost gap_extend", gap_extend, 0)
        )
        vars(self).update(
            alphabet=letters,
            scores=frozen(table),
            gap_open=opening,
            gap_extend=extending,
            fitted_gaps=bool(fitted_gaps),
        )

    def __getitem__(self, pair: tuple[str, str] | str) -> float:
        """The score of a target's letter against a query's, ambiguity codes included."""
        a, b = map(self._code, pair)
        return float(self._coded.table[a, b])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scores) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (
            self.alphabet,
            self.scores,
            self.gap_open,
            self.gap_extend,
            self.fitted_gaps,
        )

    def __repr__(self) -> str:
        gaps = f"gap_open={self.gap_open:g}, gap_extend={self.gap_extend:g}"
        return f"<ScoringMatrix: {self.alphabet}, {gaps}>"

    def __str__(self) -> str:
        shown = self.scores.astype(np.int64) if self.decimals == 0 else self.scores
        gaps = f"a gap of k letters costs {self.gap_open:g} + {self.gap_extend:g} (k - 1)"
        return f"{as_text(square(self.alphabet, shown))}\n{gaps}"

    def to_dict(self) -> dict[str, Any]:
        return square(self.alphabet, self.scores)

    def _key(self) -> tuple[Any, ...]:
        return self.alphabet, tuple(self.scores.flat), self.gap_open, self.gap_extend

    def _code(self, letter: str) -> int:
        for code, spelling in enumerate(self._coded.spellings):
            if len(letter) == 1 and letter.upper() in spelling:
                return code
        raise SeqgrainError(f"{letter!r} is not in the alphabet {self.alphabet}")

    @cached_property
    def decimals(self) -> int | None:
        """The fewest decimal places that hold every number exactly, if six or fewer do."""
        values = np.append(self.scores, [self.gap_open, self.gap_extend])
        if np.abs(values).max() < 1e9:
            for places in range(MAX_DECIMALS + 1):
                if (np.rint(values * 10**places) / 10**places == values).all():
                    return places
        return None

    @cached_property
    def _letters(self) -> str:
        """The letters that are not ambiguity codes, in the order of `_coded`."""
        return alphabets.standard_part(self.alphabet) or self.alphabet

    @cached_property
    def _coded(self) -> _Coded:
        """The spellings of each code that the aligner accepts, and the scores between codes.

        An ambiguity code with no row of its own scores the mean of the letters that it stands
        for, rounded to the matrix's decimal places. Halves round down, so that N is never free.
        """
        own = self.alphabet
        if self._letters == alphabets.DNA and "T" not in own:
            own = own.replace("U", "T")
        meanings = alphabets.ambiguity(self._letters)
        codes = list(dict.fromkeys([*self._letters, *meanings, *own]))
        mixes = dict(zip(own, np.eye(len(own)), strict=True))
        for code in codes:
            if code not in mixes:
                mixes[code] = np.mean([mixes[letter] for letter in meanings[code]], axis=0)
        # EDNAFULL has rows for both T and U. If they are alike, U is one more way to write T.
        if self._letters == alphabets.DNA and "U" in own:
            both = self.scores @ (mixes["T"] - mixes["U"]), (mixes["T"] - mixes["U"]) @ self.scores
            codes = codes if np.any(both) else [code for code in codes if code != "U"]
        weights = np.array([mixes[code] for code in codes])
        table = weights @ self.scores @ weights.T
        if self.decimals is not None:
            table = np.ceil(np.round(table * 10**self.decimals, 6) - 0.5) / 10**self.decimals
        size = len(self._letters)
        spellings = [*alphabets.spellings(self._letters)[:size], *codes[size:]]
        if self._letters == alphabets.DNA and "U" in codes:
            spellings[alphabets.DNA.index("T")] = "T"
        if marks := alphabets.UNKNOWN_MARKS.get(self._letters):
            spellings[size] += "".join(mark for mark in marks if mark not in codes)
        return _Coded(spellings, table + 0.0)

    @property
    def _core(self) -> Floats:
        """The scores between `_letters`."""
        return self._coded.table[: len(self._letters), : len(self._letters)]

    @cached_property
    def _scoring(self) -> _native.Scoring:
        (spellings, table), gaps = self._coded, np.array([self.gap_open, self.gap_extend])
        unit = 10 ** (self.decimals or 0)
        if self.decimals is not None:
            table, gaps = np.rint(table * unit), np.rint(gaps * unit)
        return _native.Scoring(
            spellings, len(self._letters), table.ravel().tolist(), gaps.tolist(), unit
        )

    @cached_property
    def bits_per_unit(self) -> float:
        """The factor that makes the scores log-odds in bits.

        Log-odds imply their letter frequencies: those under which each row's odds average 1.
        The scale is the one at which these sum to 1. Where no such frequencies exist, they
        are taken to be equal.
        """
        if scale := scale_of(self._core):
            return scale
        raise SeqgrainError(
            "these scores are not log-odds on any scale: some must be positive, and their "
            "mean negative"
        )

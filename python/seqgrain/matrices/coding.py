"""The codes that the aligner gives to letters, ambiguous ones included, and their scores."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._arrays import Floats
from ..data import alphabets
from ..errors import SeqgrainError
from .gaps import GapCosts


@dataclass(frozen=True)
class Coding:
    """A score for every pair of symbols that a matrix can align.

    Attributes:
        letters: The ordinary letters, which have the first codes.
        spellings: The ways to write each code, the usual one first.
        table: The scores between codes.
    """

    letters: str
    spellings: list[str]
    table: Floats

    @classmethod
    def of(cls, alphabet: str, scores: Floats, decimals: int | None) -> Coding:
        """An ambiguity code with no row of its own scores the mean of the letters that it stands
        for, rounded to `decimals` places. Halves round down, so that N is never free."""
        letters = alphabets.standard_part(alphabet) or alphabet
        is_dna, meanings = letters == alphabets.DNA, alphabets.ambiguity(letters)
        own = alphabet.replace("U", "T") if is_dna and "T" not in alphabet else alphabet
        codes = list(dict.fromkeys([*letters, *meanings, *own]))
        mixes = dict(zip(own, np.eye(len(own)), strict=True))
        for code in codes:
            if code not in mixes:
                mixes[code] = np.mean([mixes[letter] for letter in meanings[code]], axis=0)
        # EDNAFULL has rows for both T and U. If they are alike, U is one more way to write T.
        if is_dna and "U" in own:
            difference = mixes["T"] - mixes["U"]
            if not np.any([scores @ difference, difference @ scores]):
                codes.remove("U")
        weights = np.array([mixes[code] for code in codes])
        table = weights @ scores @ weights.T
        if decimals is not None:
            table = np.ceil(np.round(table * 10**decimals, 6) - 0.5) / 10**decimals
        spellings = list(codes)
        if is_dna and "U" not in codes:
            spellings[letters.index("T")] += "U"
        if marks := alphabets.UNKNOWN_MARKS.get(letters):
            spellings[len(letters)] += "".join(mark for mark in marks if mark not in codes)
        return cls(letters, spellings, table + 0.0)

    @property
    def symbols(self) -> str:
        """The usual spelling of each code."""
        return "".join(spelling[0] for spelling in self.spellings)

    @property
    def core(self) -> Floats:
        """The scores between the ordinary letters."""
        return self.table[: len(self.letters), : len(self.letters)]

    @cached_property
    def compatible(self) -> NDArray[np.bool_]:
        """Whether one code, a target's in rows, stands for all that the other does.

        A letter that a target leaves unknown is no evidence of a match, so it matches only itself.
        """
        meanings = alphabets.ambiguity(self.letters)
        sets = [set(meanings.get(symbol, symbol)) for symbol in self.symbols]
        return np.array(
            [[own <= other or other <= own != set(self.letters) for other in sets] for own in sets]
        )

    def score(self, first: str, second: str) -> float:
        return float(self.table[self._code(first), self._code(second)])

    def _code(self, letter: str) -> int:
        for code, spelling in enumerate(self.spellings):
            if len(letter) == 1 and letter.upper() in spelling:
                return code
        raise SeqgrainError(f"{letter!r} is not in the alphabet {self.symbols}")

    def compiled(
        self, *, deletion: GapCosts, insertion: GapCosts, decimals: int | None
    ) -> _native.Scoring:
        """With `decimals`, everything is rounded to that many places and runs in integers."""
        table, unit = self.table, 10 ** (decimals or 0)
        if decimals is not None:
            table = np.rint(table * unit)
            deletion, insertion = (own.times(unit).rounded(0) for own in (deletion, insertion))
        return _native.Scoring(
            spellings=self.spellings,
            common=len(self.letters),
            table=table,
            deletion=deletion,
            insertion=insertion,
            divisor=unit,
        )

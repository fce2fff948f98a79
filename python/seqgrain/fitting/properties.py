"""Properties of pairs of letters, for additive models."""

from collections.abc import Iterable, Mapping

import numpy as np

from .._arrays import Floats
from ..data.alphabets import DNA, PROTEIN
from ..data.process import pair_indices
from ..errors import SeqgrainError, one_of, real_number
from .models import TermModel
from .substitution_types import SubstitutionTypes

# The pairs that have a property, or a number for each pair or each letter.
Term = Iterable[str] | Mapping[str, float]
# Built-in terms by name, or a mapping in which None stands for the built-in one.
Terms = Mapping[str, Term | None] | Iterable[str]


def _by_letter(values: str) -> dict[str, float]:
    return dict(zip(PROTEIN, map(float, values.split()), strict=True))


def _members(letters: str) -> dict[str, float]:
    return {letter: float(letter in letters) for letter in PROTEIN}


PROPERTIES: dict[str, dict[str, Term]] = {
    DNA: {
        "transition": ["AG", "CT"],
        "same_strength": ["AT", "CG"],
        "same_keto_amino": ["AC", "GT"],
        **{f"has_{a.lower()}": [a + b for b in DNA if b != a] for a in DNA},
    },
    PROTEIN: {
        # Kyte and Doolittle's hydropathy, and Zamyatnin's volumes in units of 100 cubic angstroms.
        "hydrophobicity": _by_letter(
            "1.8 2.5 -3.5 -3.5 2.8 -0.4 -3.2 4.5 -3.9 3.8 "
            "1.9 -3.5 -1.6 -3.5 -4.5 -0.8 -0.7 4.2 -0.9 -1.3"
        ),
        "volume": _by_letter(
            "0.886 1.085 1.111 1.384 1.899 0.601 1.532 1.667 1.686 1.667 "
            "1.629 1.141 1.127 1.438 1.734 0.890 1.161 1.400 2.278 1.936"
        ),
        "charge": _members("KR") | {"D": -1.0, "E": -1.0},
        "polar": _members("DEHKNQRST"),
        "aromatic": _members("FHWY"),
        "aliphatic": _members("ILMV"),
        "proline": _members("P"),
        "glycine": _members("G"),
        "cysteine": _members("C"),
    },
}


def _column(name: str, term: Term, types: SubstitutionTypes) -> Floats:
    """A term's value for each pair."""
    letters = types.letters
    if isinstance(term, str):
        term = term.replace(",", " ").split()
    given = term if isinstance(term, Mapping) else dict.fromkeys(term, 1)
    values = {
        str(key).upper(): real_number(f"{key} in {name}", value, -1e100, 1e100)
        for key, value in given.items()
    }
    table = np.zeros(types.index.shape)
    if values and all(len(key) == 1 for key in values):
        if set(values) != set(letters):
            raise SeqgrainError(f"{name} must give a number for each of {letters}, or name pairs")
        own = np.array([values[letter] for letter in letters])
        table = np.abs(own[:, None] - own)
    else:
        for pair, value in values.items():
            a, b = pair_indices(letters, pair)
            table[a, b] = table[b, a] = value
    return np.asarray(table[types.places])


def term_model(terms: Terms | None, types: SubstitutionTypes) -> TermModel:
    """The first term is the base, which every pair has."""
    known = PROPERTIES.get(types.letters, {})
    if terms is None:
        terms = ["transition"] if types.letters == DNA else list(known)
    if not isinstance(terms, Mapping):
        terms = dict.fromkeys([terms] if isinstance(terms, str) else terms)
    names, design = ["base"], np.ones((types.count, 1))
    for name, term in terms.items():
        if name == "base":
            raise SeqgrainError(
                '"base" is the score that all pairs share; give the term another name'
            )
        column = _column(
            name, known[one_of("a named term", name, known)] if term is None else term, types
        )
        weights = np.linalg.lstsq(design, column, rcond=None)[0]
        if np.abs(design @ weights - column).max() <= 1e-9 * np.abs(column).max():
            others = [
                other
                for other, weight in zip(names[1:], weights[1:], strict=True)
                if abs(weight) > 1e-9
            ]
            raise SeqgrainError(
                f"the term {name!r} cannot be told apart from "
                f"{' + '.join(map(repr, others)) or 'the base score'}: "
                "it adds no new difference between pairs, so drop one of them"
            )
        names, design = [*names, name], np.column_stack([design, column])
    return TermModel(names, design)

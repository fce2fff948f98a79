"""What the counts say of each substitution type, before any criterion judges the classes."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, get_args

import numpy as np

from .. import _native
from .._arrays import Floats
from .._work import checked_seed, workers
from ..choices import Background, Criterion, Folds
from ..errors import SeqgrainError, one_of, whole_number
from .counts import SubstitutionCounts
from .substitution_types import SubstitutionTypes
from .units import Units, is_clearly_greater

if TYPE_CHECKING:
    from .._native import _Summaries

# Jeffreys' half count, for whatever was never seen.
PSEUDOCOUNT = 0.5
# Enough to know a bootstrap standard error to about 5%.
RESAMPLES = 200


@dataclass(frozen=True)
class Resampling:
    """The costlier kinds of evidence to gather. Zero leaves one out."""

    folds: int
    resamples: int
    seed: int


@dataclass(frozen=True)
class Method:
    """How the classes of a fit were chosen. `fit_matrix` describes each attribute.

    Attributes:
        criterion: What compares the partitions.
        background: The letter frequencies of unrelated sequences.
        overdispersion: Whether columns may depend on each other.
        folds: For cross-validation.
        seed: For pooling.
    """

    criterion: Criterion = "bic"
    background: Background = "observed"
    overdispersion: bool = True
    folds: Folds = 5
    seed: int = 0

    def __post_init__(self) -> None:
        one_of("criterion", self.criterion, get_args(Criterion))
        one_of("background", self.background, get_args(Background))
        checked_seed(self.seed)
        if self.folds != "loo":
            whole_number('folds, unless "loo",', self.folds, 2)
        if self.folds != Method.folds and self.criterion != "cv":
            raise SeqgrainError(f"folds applies to the criterion cv, not to {self.criterion}")

    def __str__(self) -> str:
        folds = "leave-one-out" if self.folds == "loo" else f"{self.folds}-fold"
        names = {"cv": f"{folds} cross-validation", "pooling": "bootstrap pooling"}
        name = names.get(self.criterion, self.criterion.upper())
        return f"{name} with {self.background} letter frequencies"


def resampling_for(method: Method, criteria: Collection[Criterion]) -> Resampling:
    folds = _native.BINS if method.folds == "loo" else min(int(method.folds), _native.BINS)
    return Resampling(
        folds=folds if "cv" in criteria else 0,
        resamples=RESAMPLES if "pooling" in criteria else 0,
        seed=method.seed,
    )


def background_frequencies(
    tables: Floats, types: SubstitutionTypes, background: Background
) -> Floats:
    """The letter frequencies of unrelated sequences, for each table of counts."""
    if background == "uniform":
        return np.full(tables.shape[:-1], 1 / tables.shape[-1])
    tables = types.symmetrised(tables)
    seen = np.maximum(tables.sum(-1) + tables.sum(-2), PSEUDOCOUNT)
    return np.asarray(seen / seen.sum(-1, keepdims=True))


def chances_of(frequencies: Floats, types: SubstitutionTypes) -> Floats:
    """Each type's chance between unrelated letters."""
    return types.sum(frequencies[..., :, None] * frequencies[..., None, :])[..., :-1]


@dataclass(frozen=True)
class Evidence:
    """The first axis of each field runs over corpora, and the last over types.

    Attributes:
        columns: The weighted number of aligned pairs of letters.
        design_effect: How many of those carry the evidence of one independent pair.
        observed: The count of each type.
        expected: The count that unrelated sequences would give.
        folds: For cross-validation, each fold's count of each type and then of the matches.
        errors: For pooling, the bootstrap standard error of each type's score.
    """

    columns: Floats
    design_effect: Floats
    observed: Floats
    expected: Floats
    folds: Floats
    errors: Floats

    @classmethod
    def of(cls, parts: Sequence[_Summaries], types: SubstitutionTypes, method: Method) -> Evidence:
        effects = np.concatenate([part["design_effects"] for part in parts])
        tables = np.concatenate([part["tables"] for part in parts]).reshape(-1, *types.index.shape)
        folds = np.concatenate([part["folds"] for part in parts])
        columns = np.maximum(tables.sum((1, 2)), 1)
        chances = chances_of(background_frequencies(tables, types, method.background), types)
        return cls(
            columns=columns,
            design_effect=effects if method.overdispersion else np.ones_like(effects),
            observed=np.ascontiguousarray(types.sum(tables)[:, :-1]),
            expected=np.ascontiguousarray(chances * columns[:, None]),
            folds=folds.reshape(len(tables), -1, types.count + 1),
            errors=np.concatenate([part["errors"] for part in parts]).reshape(len(tables), -1),
        )

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, corpora: slice) -> Evidence:
        return Evidence(*(getattr(self, field.name)[corpora] for field in fields(self)))


def evidence_of(
    counts: SubstitutionCounts, types: SubstitutionTypes, method: Method, threads: int | None
) -> tuple[Evidence, Units]:
    """The evidence of one corpus, and the units that it rests on."""
    units = Units(counts, counts.unit_tables)
    if method.criterion in ("cv", "pooling") and len(units.tables) < 2:
        raise SeqgrainError(f"{method.criterion} needs two units of data or more; use bic")
    if counts.grouped and len(units.tables) < 2 and method.overdispersion:
        raise SeqgrainError("one group cannot show how much the data varies; give more, or none")

    def summarise(tables: Floats) -> _Summaries:
        return _native.summarise_units(
            tables.ravel(),
            workers(threads),
            type_of=types.index.ravel().tolist(),
            resampling=resampling_for(method, [method.criterion]),
        )

    summary = summarise(units.tables)
    if method.overdispersion and counts.alignments > 1 and len(counts.by_site):
        by_site = summarise(sites := counts.by_site[counts.by_site.any((1, 2))])
        effect, other = by_site["design_effects"].item(), summary["design_effects"].item()
        if effect > other and is_clearly_greater(effect, other, sites):
            summary, units = by_site, Units(counts, sites, are_sites=True)
    return Evidence.of([summary], types, method), units

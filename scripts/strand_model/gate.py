"""What sends a read to an expert: its composition, and the words of marker genes."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from seqgrain._native import KIND_WORD, MARKER_WORD
from seqgrain.strands.kinds import Gate, reliance

from . import corpus as sets
from .corpus import Corpus

# The gate is linear, so an expert for sets of unlike composition has several kinds.
KINDS = (
    ("mammal", sets.MAMMALS),
    ("fish", ("zebrafish",)),
    ("plant", ("arabidopsis",)),
    ("plant", ("rice", "wheat")),
    ("invertebrate", ("fly",)),
    ("invertebrate", ("worm",)),
    ("general", sets.FUNGI),
    ("alga", sets.ALGAE),
    ("general", ("leishmania", "trypanosoma")),
    ("prokaryote", ("caulobacter", "mycobacterium", "haloferax")),
    ("prokaryote", ("ecoli", "bacillus")),
    ("prokaryote", ("leptospira", "methanobrevibacter", "mycoplasma")),
    ("organelle", ("chloroplast", "plasmodium")),
    ("organelle", ("coi", sets.LONG_COI, sets.MITOCHONDRIA)),
    ("rRNA", sets.RRNA),
    ("ITS", sets.ITS),
)
# These were set by trial on held-out clusters.
LENGTHS, ERROR_RATES, READS = (80, 200, 400, 1200), (0.0, 0.02, 0.1), 600
STEPS, BATCH, RATE, DECAY = 4000, 256, 0.01, 0.02


def words_of(text: str, k: int) -> NDArray[np.int64]:
    codes = np.searchsorted(
        np.frombuffer(b"ACGT", np.uint8), np.frombuffer(text.encode(), np.uint8)
    )
    return np.convolve(codes % 4, 4 ** np.arange(k), "valid")


def on_other_strand(table: NDArray[np.int64], k: int) -> NDArray[np.int64]:
    """Each word's entry moves to its reverse complement."""
    return np.flip(table.reshape((4,) * k)).T.ravel()


def fit_gate(corpus: Corpus) -> Gate:
    """Multinomial regression on the frequencies of words, by Adam, with all kinds as common."""
    reads, labels = [], []
    for kind, (_, names) in enumerate(KINDS):
        for seed, (length, rate) in enumerate((a, b) for a in LENGTHS for b in ERROR_RATES):
            if corpus.texts(names):
                made = corpus.reads(names, count=READS, length=length, error_rate=rate, seed=seed)
                reads += [words_of(text, KIND_WORD).astype(np.int16) for text in made]
                labels += [kind] * len(made)
    size, random = 4**KIND_WORD, np.random.default_rng(0)
    partner = on_other_strand(np.arange(size), KIND_WORD)
    weights, momentum, variance = np.zeros((3, size, len(KINDS)), np.float32)
    for step in range(STEPS):
        batch = random.integers(len(reads), size=BATCH)
        counts = np.array([np.bincount(reads[at], minlength=size) for at in batch], np.float32)
        lengths = counts.sum(1, keepdims=True)
        features = counts * (reliance(lengths) * 100).astype(np.float32)
        logits = features @ weights
        errors = np.exp(logits - logits.max(1, keepdims=True))
        errors /= errors.sum(1, keepdims=True)
        errors[np.arange(BATCH), [labels[at] for at in batch]] -= 1
        gradient = features.T @ errors
        gradient += gradient[partner]
        momentum += 0.1 * (gradient - momentum)
        variance += 0.01 * (gradient**2 - variance)
        pace = RATE * (1 - step / STEPS)
        weights -= pace * (momentum / (np.sqrt(variance) + 1e-3) + DECAY * weights)
    unit = float(np.abs(weights).max()) / 127
    experts = tuple(expert for expert, _ in KINDS)
    return Gate(weights=np.rint(weights / unit).astype(np.int8), unit=100 * unit, experts=experts)


def holders(groups: Iterable[Iterable[str]]) -> NDArray[np.int64]:
    """For each word, the number of groups that have it."""
    each = [
        np.unique(np.concatenate([words_of(text, MARKER_WORD) for text in texts]))
        for texts in groups
    ]
    return np.bincount(np.concatenate(each), minlength=4**MARKER_WORD)


def marker_words(corpus: Corpus) -> NDArray[np.uint32]:
    """Words that are conserved in marker genes, on one strand, and are rare in other RNA."""
    clusters = [texts for name in sets.MARKERS for texts in corpus.sets.get(name, {}).values()]
    # Each mitochondrial genome counts twice, so that all its words are conserved.
    seen = holders([*clusters, *[*corpus.sets[sets.MITOCHONDRIA].values()] * 2])
    elsewhere = holders([text] for text in corpus.texts((*sets.CODING, sets.NON_CODING)))
    elsewhere += on_other_strand(elsewhere, MARKER_WORD)
    kept = (seen >= 2) & (seen > 4 * on_other_strand(seen, MARKER_WORD)) & (elsewhere <= 2.5 * seen)
    return np.flatnonzero(kept).astype(np.uint32)

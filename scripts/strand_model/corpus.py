"""The training sets, and reads made from them."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import seqgrain as sg
from seqgrain import _native

MAMMALS = "mouse", "human"
PLANTS = "arabidopsis", "rice", "wheat"
BACTERIA = "ecoli", "bacillus", "caulobacter", "mycobacterium", "mycoplasma", "leptospira"
ARCHAEA = "haloferax", "methanobrevibacter"
INVERTEBRATES = "fly", "worm"
FUNGI = "yeast", "pombe"
ALGAE = "chlamydomonas", "micromonas"
PROTISTS = "plasmodium", "leishmania", "trypanosoma"
CODING = (
    *MAMMALS,
    "zebrafish",
    *INVERTEBRATES,
    *PLANTS,
    *FUNGI,
    *ALGAE,
    *PROTISTS,
    *BACTERIA,
    *ARCHAEA,
    "chloroplast",
)
RRNA = tuple(f"rrna_{name}" for name in ("16S", "16S_archaea", "18S", "23S", "28S", "5_8S", "mito"))
ITS = "its1", "its2"
# The set "coi" covers only 181 letters of the gene.
LONG_COI = "long_coi"
MARKERS = *RRNA, *ITS, "coi", LONG_COI
# No expert learns from it: many lncRNAs are antisense to a gene. It shows what such a library is.
NON_CODING = "mouse_lnc"
MITOCHONDRIA = "mitochondria"
# One cluster in this many is held out to calibrate.
HELD_OUT = 5

Clusters = dict[str, list[str]]


def mitochondrial_pieces(folder: Path) -> Clusters:
    """The 13,500 letters from tRNA-Phe hold both rRNAs and 11 mRNAs, all on the files' strand.

    The mouse is left out, as a check.
    """
    human = sg.read_sequences(folder / "dna_unaligned/MT-human.fa")[0]
    genes = {
        "human": human[576:14_076],
        "orangutan": sg.read_sequences(folder / "dna_unaligned/MT-orang.fa")[0][:13_500],
    }
    for other in "chickenMito", "fuguMito":
        pairs = sg.read_alignments(
            folder / "dna_aligned/multiMito.maf", species=["humanMito", other]
        )
        genes[other] = "".join(
            letter
            for rows, (place, _) in zip(pairs, pairs.locations, strict=True)
            for at, letter in zip(
                place.start + np.cumsum([own != "-" for own in rows[0]]), rows[1], strict=True
            )
            if 576 <= at < 14_076 and letter != "-"
        )
    return {
        name: [text[at : at + 1000] for at in range(0, len(text) - 900, 250)]
        for name, text in genes.items()
    }


@dataclass(frozen=True)
class Corpus:
    """Sense sequences by set, then by cluster of related ones."""

    sets: dict[str, Clusters]

    @classmethod
    def read(cls, folder: Path, without: Iterable[str] = ()) -> Corpus:
        wasps = sg.read_sequences(folder / "dna_unaligned/gallwasp_COI_ATrich.fa")
        sets = {
            MITOCHONDRIA: mitochondrial_pieces(folder),
            LONG_COI: {name: [text] for name, text in zip(wasps.names, wasps, strict=True)},
        }
        for name in sorted({*CODING, *MARKERS, NON_CODING} - {*sets, *without}):
            sequences = sg.read_sequences(folder / f"transcripts/{name}.train.fa.gz")
            for text, cluster in zip(sequences, sequences.field("cluster"), strict=True):
                sets.setdefault(name, {}).setdefault(cluster, []).append(text)
        return cls(sets)

    def split(self) -> tuple[Corpus, Corpus]:
        """The clusters to train on, and those held out."""
        parts: tuple[dict[str, Clusters], ...] = {}, {}
        for name, clusters in self.sets.items():
            for label, texts in clusters.items():
                held = name != MITOCHONDRIA and zlib.crc32((name + label).encode()) % HELD_OUT == 0
                parts[held].setdefault(name, {})[label] = texts
        return Corpus(parts[0]), Corpus(parts[1])

    def texts(self, names: Iterable[str], megabases: float = np.inf) -> tuple[str, ...]:
        """Of each set about this much at most, taken evenly."""
        taken: list[str] = []
        for name in names:
            texts = [text for cluster in self.sets.get(name, {}).values() for text in cluster]
            step = max(1, sum(map(len, texts)) / (megabases * 1e6))
            taken += [texts[int(place)] for place in np.arange(0, len(texts), step)]
        return tuple(taken)

    def reads(
        self, names: Iterable[str], *, count: int, length: int, error_rate: float, seed: int = 0
    ) -> sg.Sequences:
        """Windows of about this length, or whole sequences if shorter: as many from each set."""
        sets = [texts for name in names if (texts := self.texts([name]))]
        return sg.Sequences.join(
            sg.Sequences(
                _native.windows(
                    texts,
                    count=count // len(sets),
                    shortest=length * 3 // 4,
                    longest=length * 5 // 4,
                    rates=[error_rate],
                    seed=seed,
                )
            )
            for texts in sets
        )

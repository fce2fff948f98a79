"""Rebuilds the bundled strand model: python scripts/build_strand_model.py FOLDER

FOLDER holds a `SPECIES.train.fa.gz` for each species below, with `cluster=N` in every header.
docs/orienting.md credits the data.
"""

import sys
from pathlib import Path

import seqgrain as sg
from seqgrain.strands.codon import BUNDLED

# Rice and lncRNA are left out: the strands of many of their transcripts are doubtful, or are
# antisense to a gene, and training on them raised the error on held-out genes.
SPECIES = "mouse", "human", "zebrafish", "arabidopsis", "worm", "leptospira"


def mitochondrial_pieces() -> list[str]:
    """Nuclear transcripts alone teach a model to turn these round, since they are poor in G.

    The 13,500 letters from tRNA-Phe hold both rRNAs and 11 mRNAs, all on the files' strand.
    """
    pieces = []
    for name, start in ("human", 576), ("orang", 0):
        genome = sg.read_sequences(Path(__file__).parents[1] / f"examples/MT-{name}.fa")[0]
        pieces += [genome[at : at + 1000] for at in range(start, start + 12_501, 250)]
    return pieces


def train(folder: Path, species: tuple[str, ...] = SPECIES) -> sg.StrandModel:
    paths = [folder / f"{name}.train.fa.gz" for name in species]
    groups = [
        (path, cluster) for path in paths for cluster in sg.read_sequences(path).field("cluster")
    ]
    pieces = mitochondrial_pieces()
    labels = [*groups, *["mitochondria"] * len(pieces)]
    return sg.fit_strand_model([*sg.read_sequences(paths), *pieces], groups=labels)


if __name__ == "__main__":
    model = train(Path(sys.argv[1]))
    model.save(BUNDLED)
    print(f"{model!r} saved to {BUNDLED}")

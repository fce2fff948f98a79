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


def train(folder: Path, species: tuple[str, ...] = SPECIES) -> sg.StrandModel:
    paths = [folder / f"{name}.train.fa.gz" for name in species]
    groups = [
        (path, cluster) for path in paths for cluster in sg.read_sequences(path).field("cluster")
    ]
    return sg.fit_strand_model(paths, groups=groups)


if __name__ == "__main__":
    model = train(Path(sys.argv[1]))
    model.save(BUNDLED)
    print(f"{model!r} saved to {BUNDLED}")

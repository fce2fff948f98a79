"""A codon model for each broad kind of RNA."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from seqgrain import _native
from seqgrain._work import workers
from seqgrain.strands.codon import SHAPE, tuning_steps
from seqgrain.strands.transitions import FOR_TRAINING

from .corpus import (
    ALGAE,
    ARCHAEA,
    BACTERIA,
    CODING,
    FUNGI,
    INVERTEBRATES,
    ITS,
    LONG_COI,
    MAMMALS,
    MITOCHONDRIA,
    PLANTS,
    PROTISTS,
    RRNA,
    Corpus,
)


class Diet(NamedTuple):
    """What an expert learns from.

    Attributes:
        own: The sets that it is for. A small one may be listed more than once.
        others: Sets of which it gets a little, since some of their reads will be sent to it.
        other_megabases: The most to take of each of those.
    """

    own: tuple[str, ...]
    others: tuple[str, ...] = (*CODING, MITOCHONDRIA)
    other_megabases: float = 0.04


EXPERTS = {
    "general": Diet((*INVERTEBRATES, *FUNGI, *ALGAE, *PROTISTS), other_megabases=0.6),
    "mammal": Diet(MAMMALS),
    "fish": Diet(("zebrafish",)),
    "invertebrate": Diet(("fly", *INVERTEBRATES)),
    "alga": Diet((*ALGAE, "leishmania")),
    "plant": Diet(PLANTS),
    "prokaryote": Diet((*BACTERIA, *ARCHAEA)),
    "organelle": Diet(
        ("chloroplast", "coi", "plasmodium", "mycoplasma", *[MITOCHONDRIA, LONG_COI] * 3)
    ),
    "rRNA": Diet(RRNA, others=()),
    "ITS": Diet(ITS, others=("rrna_5_8S",), other_megabases=0.1),
}


def emissions(corpus: Corpus, name: str) -> NDArray[np.float16]:
    diet = EXPERTS[name]
    texts = corpus.texts(diet.own)
    texts += corpus.texts(diet.others, diet.other_megabases)
    steps = tuning_steps(2 * sum(map(len, texts)))
    values = _native.train_codon_model(
        texts, workers(None), transitions=FOR_TRAINING, steps=steps, seed=0
    )
    return values.reshape(SHAPE).astype(np.float16)

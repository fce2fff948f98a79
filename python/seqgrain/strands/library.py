"""What `orient` learnt of a library, as users see it."""

from dataclasses import dataclass, replace

# Nothing is learnt from fewer reads.
FEWEST_READS = 50
# Fewer genes than this do not show what a library is like, only what they are like.
ENOUGH_GENES = 30
LONG_RUN = 5000


@dataclass(frozen=True)
class Library:
    """What was learnt from one run of reads. None means that the reads could not tell.

    Attributes:
        start: The index of its first read, counting both reads of each pair.
        stop: The index after its last.
        kind: The bundled expert that most reads resemble: "mammal", "fish", "invertebrate",
            "plant", "alga", "prokaryote", "organelle", "rRNA", "ITS", or "general" for other
            eukaryotes. It may be "mixed". It is a likeness of composition, not a taxonomy.
        noisy: Whether the reads have errors of several percent.
        non_coding: Whether so few reads are coding that their sequence is doubted.
        tail_share: Of reads with a poly(A) tail.
        primer_share: Of reads with primers or adapters that tell their strand.
        primer_5: The main one of those at the transcripts' 5' end, read inwards; or "".
        primer_3: The same for the 3' end.
        orientation: "sense" or "antisense" if nearly all reads already run that way, or "mixed".
    """

    start: int = 0
    stop: int = 0
    kind: str | None = None
    noisy: bool | None = None
    non_coding: bool | None = None
    tail_share: float | None = None
    primer_share: float | None = None
    primer_5: str = ""
    primer_3: str = ""
    orientation: str | None = None

    def __str__(self) -> str:
        orientations = {"sense": "already sense", "antisense": "all antisense"}
        facts = (
            self.kind not in (None, "general", "mixed") and f"{self.kind}-like",
            self.noisy and "noisy",
            self.non_coding and "mostly non-coding",
            self.tail_share and f"tails on {self.tail_share:.0%}",
            self.tail_share == 0 and "no tails",
            self.primer_share and f"primers on {self.primer_share:.0%}",
            self.primer_share == 0 and "no primers",
            self.orientation and orientations.get(self.orientation, "both strands"),
        )
        return ", ".join(fact for fact in facts if isinstance(fact, str)) or "nothing learnt"


def joined(earlier: Library, later: Library) -> Library | None:
    """One description of two runs in a row, if they are alike. It keeps the earlier's figures."""

    def traits(library: Library) -> tuple[object, ...]:
        shares = library.tail_share, library.primer_share
        ends = [None if share is None else share > 0 for share in shares]
        return library.kind, library.noisy, library.non_coding, library.orientation, *ends

    def shares_a_word(one: str, other: str) -> bool:
        return one == other or any(one[at : at + 10] in other for at in range(len(one) - 9))

    # What only one of two long runs could tell is no difference.
    is_long = min(own.stop - own.start for own in (earlier, later)) >= LONG_RUN
    both = zip(traits(earlier), traits(later), strict=True)
    is_alike = all(one == other or (is_long and None in (one, other)) for one, other in both)
    ends = (earlier.primer_5, later.primer_5), (earlier.primer_3, later.primer_3)
    with_primers = [end for end in ends if any(end)]
    has_one_kit = not with_primers or any(shares_a_word(*end) for end in with_primers)
    return replace(earlier, stop=later.stop) if is_alike and has_one_kit else None

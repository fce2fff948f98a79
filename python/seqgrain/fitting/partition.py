"""A partition of the pairs of letters into classes."""

import string
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

CLASS_SYMBOLS = string.digits + string.ascii_lowercase + string.ascii_uppercase


@dataclass(frozen=True)
class Partition:
    """A grouping of pairs into classes that each have one score.

    Attributes:
        pairs: The pairs of different letters, such as "AG".
        code: A symbol for each of those, with classes numbered by first appearance.
    """

    pairs: tuple[str, ...]
    code: str

    @classmethod
    def of(cls, pairs: tuple[str, ...], labels: Iterable[Hashable]) -> Partition:
        """Pairs with equal labels share a class. Beyond 62 classes, symbols leave ASCII."""
        numbers: dict[Hashable, int] = {}
        order = [numbers.setdefault(label, len(numbers)) for label in labels]
        return cls(
            pairs,
            "".join(CLASS_SYMBOLS[n] if n < len(CLASS_SYMBOLS) else chr(0x100 + n) for n in order),
        )

    @property
    def classes(self) -> tuple[tuple[str, ...], ...]:
        """The pairs of each class."""
        members: dict[str, list[str]] = {}
        for pair, symbol in zip(self.pairs, self.code, strict=True):
            members.setdefault(symbol, []).append(pair)
        return tuple(map(tuple, members.values()))

    @property
    def is_short(self) -> bool:
        """Whether the code is short enough to read, as any for four letters is."""
        return len(self.code) <= 12

    def __len__(self) -> int:
        return len(set(self.code))

    def __repr__(self) -> str:
        return f"Partition({self.code!r})"

    def __str__(self) -> str:
        return " | ".join(map(" ".join, self.classes))

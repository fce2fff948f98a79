"""The account of what a result leaves out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from .._tables import Columns, Tabular, counted

# In the order in which they are shown.
_UNITS = "files", "records", "rows", "columns", "windows", "letters", "marks"


@dataclass(frozen=True, repr=False)
class LeftOut(Tabular):
    """What was in the input but is not in a result, by reason. `a + b` merges accounts.

    Attributes:
        counts: For each thing counted, such as "records" or "columns", its count by reason.

    Examples:
        >>> counts = sg.count_substitutions(["AC-TN", "ACGTA"])
        >>> print(counts.left_out)
        2 columns (1 ambiguous letter, 1 gap)
        >>> counts.left_out.columns["gap"]
        1
    """

    counts: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        tidy = {
            unit: {
                reason: int(count) if float(count).is_integer() else float(count)
                for reason, count in sorted(self.counts[unit].items())
                if count
            }
            for unit in sorted(self.counts, key=_UNITS.index)
        }
        object.__setattr__(self, "counts", {unit: own for unit, own in tidy.items() if own})

    @property
    def records(self) -> Mapping[str, float]:
        """The reads or alignments left out, by reason."""
        return self.counts.get("records", {})

    @property
    def columns(self) -> Mapping[str, float]:
        """The columns of alignments left out, by reason."""
        return self.counts.get("columns", {})

    def __bool__(self) -> bool:
        return bool(self.counts)

    def __add__(self, other: LeftOut) -> LeftOut:
        if not (self and other):
            return self or other
        merged = {unit: dict(reasons) for unit, reasons in self.counts.items()}
        for unit, reasons in other.counts.items():
            own = merged.setdefault(unit, {})
            for reason, count in reasons.items():
                own[reason] = own.get(reason, 0) + count
        return LeftOut(merged)

    def __str__(self) -> str:
        return self.describe()

    def describe(self, column: str = "column") -> str:
        """The account in a phrase. `column` is what to call a column."""
        parts = []
        for unit, all_reasons in self.counts.items():
            # A batch may take back letters that another showed as clipped.
            if not (reasons := {reason: n for reason, n in all_reasons.items() if n > 0}):
                continue
            each = [f"{count:,.0f} {reason}" for reason, count in reasons.items()]
            listed = ", ".join(each if len(each) > 1 else reasons)
            noun = column if unit == "columns" else unit[:-1]
            parts.append(f"{counted(sum(reasons.values()), noun)} ({listed})")
        return "; ".join(parts) or "nothing"

    def __repr__(self) -> str:
        return f"<LeftOut: {self}>"

    def to_dict(self) -> Columns:
        """A row for each reason, with the columns "unit", "reason" and "count"."""
        rows = [(unit, reason) for unit, reasons in self.counts.items() for reason in reasons]
        return {
            "unit": [unit for unit, _ in rows],
            "reason": [reason for _, reason in rows],
            "count": [self.counts[unit][reason] for unit, reason in rows],
        }


NOTHING = LeftOut()

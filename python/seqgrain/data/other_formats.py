"""Stockholm, Clustal and PHYLIP, through Biopython."""

import io

from .. import _native
from ..errors import SeqgrainError, optional_module

# PHYLIP's header does not say which of these follows.
_DIALECTS = {"phylip": ("phylip", "phylip-sequential", "phylip-relaxed")}


def _plain_clustal(lines: list[str]) -> list[str]:
    """With the usual title, no consensus lines, and a blank line only before each block."""
    rows = [line.split()[:2] for line in lines[1:] if line.strip("*:. \t")]
    width = max((len(row[0]) for row in rows), default=0)
    return ["CLUSTAL"] + [
        "\n" * (name == rows[0][0]) + " ".join([name.ljust(width), *text]) for name, *text in rows
    ]


def parse(name: str, format: str, text: str) -> list[_native.Records]:
    """The rows of each alignment in the text of the file called `name`."""
    align_io = optional_module("Bio.AlignIO", f"reading {format}", "biopython")
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    if format == "clustal":
        lines = _plain_clustal(lines)
    if format == "stockholm" and lines[-1] != "//":
        raise SeqgrainError(f"{name}: Stockholm must end with '//'; is the file cut off?")

    readings: dict[tuple[tuple[str, ...], ...], list[list[str]]] = {}
    complaints = []
    for dialect in _DIALECTS.get(format, (format,)):
        # Relaxed names would also take the first letters of a continued line for a name.
        if readings and dialect == "phylip-relaxed":
            break
        try:
            blocks = list(align_io.parse(io.StringIO("\n".join(lines) + "\n"), dialect))
        except Exception as error:  # Biopython's parsers raise many kinds.
            complaints.append(str(error) or type(error).__name__)
            continue
        if not blocks or not all(row.id for block in blocks for row in block):
            complaints.append("it has no rows, or a row has no name")
            continue
        if format == "phylip" and blocks[0].get_alignment_length() != int(lines[0].split()[1]):
            complaints.append("the rows are not as long as the first line says")
            continue
        rows = tuple(tuple(str(row.seq) for row in block) for block in blocks)
        readings[rows] = [[row.id.replace(" ", "_") for row in block] for block in blocks]
    if len(readings) != 1:
        why = "it reads differently as interleaved and as sequential" if readings else complaints[0]
        raise SeqgrainError(f"{name}: is not valid {format}: {why}")
    [(rows, names)] = readings.items()
    return [_native.Records.of(*block) for block in zip(rows, names, strict=True)]

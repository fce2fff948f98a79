"""Stockholm, Clustal and PHYLIP, through Biopython."""

import io

from .. import _native
from ..errors import SeqgrainError, optional_module

# PHYLIP's header does not say which of these follows.
_DIALECTS = {"phylip": ("phylip", "phylip-sequential", "phylip-relaxed")}


def parse(name: str, format: str, text: str) -> list[_native.Records]:
    """The rows of each alignment in the text of the file called `name`."""
    align_io = optional_module("Bio.AlignIO", f"reading {format}", "biopython")
    lines = [line.rstrip() for line in text.splitlines()]
    if format == "clustal":
        # Each aligner writes its own title, and a line of blanks may be the consensus.
        lines[0] = "CLUSTAL"
    else:
        lines = [line for line in lines if line]
    if format == "stockholm" and lines[-1] != "//":
        raise SeqgrainError(f"{name}: Stockholm must end with '//'; is the file cut off?")

    readings, complaints = {}, []
    for dialect in _DIALECTS.get(format, (format,)):
        try:
            blocks = list(align_io.parse(io.StringIO("\n".join(lines) + "\n"), dialect))
        except Exception as error:  # Biopython's parsers raise many kinds.
            complaints.append(str(error) or type(error).__name__)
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

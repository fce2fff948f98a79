"""What the suffix of a file's name says."""

import os
from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Literal

from ..choices import Dialect
from ..errors import SeqgrainError, one_of

PathLike = str | os.PathLike[str]
Compression = Literal["gzip", "bzip2", "xz", "zstd"]

COMPRESSIONS: dict[str, Compression] = {
    ".gz": "gzip",
    ".bgz": "gzip",
    ".bgzf": "gzip",
    ".bz2": "bzip2",
    ".xz": "xz",
    ".zst": "zstd",
    ".zstd": "zstd",
}
_DATA_SUFFIXES = {
    "fasta": ".fa .fasta .fna .faa .ffn .fas .fsa .fst .pep .afa .mfa .a2m",
    "fastq": ".fq .fastq",
    "sam": ".sam",
    "bam": ".bam .ubam",
    "paf": ".paf",
    "maf": ".maf",
    "axt": ".axt",
    "stockholm": ".sto .stk .sth .stockholm",
    "clustal": ".aln .clw .clustal",
    "phylip": ".phy .phylip",
    # These are not read, but a folder's file of this kind gets its error and is not passed over.
    "cram": ".cram",
    "nexus": ".nex .nexus",
    "a3m": ".a3m",
}
_OTHER_SUFFIXES = {
    "tsv": ".tsv .tab",
    "csv": ".csv",
    "blast": ".m8 .b6",
    "json": ".json",
    "html": ".html .htm",
    "npz": ".npz",
    "last": ".mat .train",
    "lastz": ".q .lastz",
    "genbank": ".gb .gbk",
    "image": ".png .svg .jpg .jpeg",
    "spreadsheet": ".xls .xlsx .ods",
    "archive": ".zip .tar .tgz .7z .lz4 .lzma",
    **{name: f".{name}" for name in ("bed", "gff", "vcf", "psl", "pdf", "parquet", "npy", "pkl")},
}
_FORMATS = {
    suffix: format
    for format, suffixes in (_DATA_SUFFIXES | _OTHER_SUFFIXES).items()
    for suffix in suffixes.split()
}


def shown(path: PathLike) -> str:
    """A path as text that can be printed, whatever its encoding."""
    return os.fsencode(path).decode(errors="replace")


def shown_input(path: PathLike) -> str:
    return "standard input" if os.fspath(path) == "-" else shown(path)


def compression_of(path: PathLike) -> Compression | None:
    return COMPRESSIONS.get(PurePath(path).suffix.lower())


def format_of(path: PathLike) -> str | None:
    """The format that a name promises, as "fastq" for `reads.fq.gz`."""
    name = PurePath(path)
    return _FORMATS.get((name.with_suffix("") if compression_of(name) else name).suffix.lower())


def names_data(path: PathLike) -> bool:
    """Whether a name promises sequences or alignments."""
    return format_of(path) in _DATA_SUFFIXES


def choose_format[Format: str](
    path: PathLike,
    given: str | None,
    choices: Collection[Format],
    default: Format,
    synonyms: Mapping[str, Format] | None = None,
) -> Format:
    """The format given, or else that of the suffix, or else the default.

    A suffix that promises a format not among the choices is an error. `synonyms` gives the choice
    for each suffix's format that goes by another name here.
    """
    promised, by_name = format_of(path), {str(choice): choice for choice in choices}
    if given is not None and (promised != "bam" or given == "bam"):
        return by_name[one_of("format", given, by_name)]
    if promised is None:
        return default
    known = by_name | dict(synonyms or {})
    if given is None and (found := known.get(promised)):
        return found
    suffixes = [suffix for suffix, format in _FORMATS.items() if format in known]
    examples = list({_FORMATS[suffix]: suffix for suffix in reversed(suffixes)}.values())[::-1]
    raise SeqgrainError(
        f"{shown(path)}: this name means {promised}, which cannot be written here; "
        + (f"drop the format {given}" if given else f"end it in {' or '.join(examples)}")
    )


def choose_dialect(path: PathLike, given: str | None = None) -> Dialect:
    """For a result that is only a table."""
    choices: tuple[Dialect, ...] = ("tsv", "csv")
    return choose_format(path, given, choices, "tsv")


def table_header(titles: Collection[str], dialect: Dialect) -> bytes:
    return (("," if dialect == "csv" else "\t").join(titles) + "\n").encode()

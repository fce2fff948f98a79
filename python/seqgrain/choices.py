"""The values that each option can take. Commands list these too, so this imports nothing heavy."""

from typing import Literal

Criterion = Literal["bic", "aic", "cv", "pooling"]
TermCriterion = Literal["bic", "aic", "cv"]
Background = Literal["observed", "uniform"]
Symmetry = Literal["symmetric", "strand", "asymmetric"]
Folds = int | Literal["loo"]
Preset = Literal["two-class", "three-class", "additive"]

Mode = Literal["global", "local", "semiglobal"]
Strand = Literal["+", "-", "both"]
FreeEnd = Literal["target_start", "target_end", "query_start", "query_end"]

Smoothing = Literal["add", "replace", "interpolate"]
Layout = Literal["auto", "interleaved", "single"]
Measure = Literal["strand_error", "bits_per_letter"]

SequenceFormat = Literal["fasta", "fastq", "sam", "bam"]
AlignedFormat = Literal["maf", "axt", "fasta", "stockholm"]
HitFormat = Literal["table", "scores", "pairwise", "paf", "sam", "bam", AlignedFormat]
SearchFormat = Literal[
    "table", "blast", "identities", "pairwise", "paf", "sam", "bam", AlignedFormat
]
Dialect = Literal["tsv", "csv"]
ExportFormat = Literal["ncbi", "emboss", "parasail", "last", "lastz", "minimap2", "minimap2-legacy"]
MatrixFormat = Literal["seqgrain", ExportFormat]

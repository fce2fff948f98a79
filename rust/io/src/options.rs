//! What a caller can ask of the readers of alignments.

use crate::edits::Reference;

#[derive(Default)]
pub struct Options {
    /// If any, only rows of these names, in this order. `hg38` also names `hg38.chr1`.
    pub species: Vec<String>,
    /// Whether FASTA records are consecutive pairs, not one multiple alignment.
    pub pairs: bool,
    pub primary_only: bool,
    /// Takes rows as they come, of any length, for a caller who wants only their letters.
    pub unaligned: bool,
    pub reference: Option<Reference>,
}

//! What a caller can ask of the reader of alignments.

use super::Reference;
use crate::Reason;
use noodles_sam::alignment::record::Flags;
use std::sync::Arc;

#[derive(Clone, Default)]
pub struct Options {
    /// If any, only rows of these names, in this order. `hg38` also names `hg38.chr1`.
    pub species: Vec<String>,
    /// Whether FASTA records are consecutive pairs, not one multiple alignment.
    pub pairs: bool,
    /// Leaves out secondary alignments, duplicates and reads that failed quality checks.
    pub primary_only: bool,
    pub min_mapq: u8,
    /// Takes rows as they come, of any length, for a caller who wants only their letters.
    pub unaligned: bool,
    pub reference: Option<Arc<Reference>>,
}

impl Options {
    /// Why a record of SAM, BAM or PAF is left out, if it is. An unknown MAPQ is 255.
    #[inline]
    pub(super) fn excludes(&self, flags: Flags, mapq: u8) -> Option<Reason> {
        if flags.is_unmapped() {
            Some(Reason::Unmapped)
        } else if self.primary_only && flags.is_secondary() {
            Some(Reason::Secondary)
        } else if self.primary_only && flags.is_duplicate() {
            Some(Reason::Duplicate)
        } else if self.primary_only && flags.is_qc_fail() {
            Some(Reason::FailedQualityChecks)
        } else {
            (mapq < self.min_mapq).then_some(Reason::LowMappingQuality)
        }
    }
}

//! The account of what a reader passed over.

use strum::{EnumCount, EnumIter, IntoEnumIterator};

#[derive(Clone, Copy, Debug, PartialEq, EnumCount, EnumIter)]
pub enum Reason {
    Unmapped,
    Secondary,
    Supplementary,
    Duplicate,
    FailedQualityChecks,
    LowMappingQuality,
    NoSequence,
    NoCigar,
    LacksSpecies,
    OtherSpecies,
    RepeatedSpecies,
    Clipped,
    Intron,
    GapSymbol,
    PositionNumber,
    Comment,
    AlignmentTag,
}

impl Reason {
    /// What is counted, and why it was left out.
    pub fn label(self) -> (&'static str, &'static str) {
        match self {
            Self::Unmapped => ("records", "unmapped"),
            Self::Secondary => ("records", "secondary"),
            Self::Supplementary => ("records", "supplementary"),
            Self::Duplicate => ("records", "duplicate"),
            Self::FailedQualityChecks => ("records", "failed QC"),
            Self::LowMappingQuality => ("records", "low MAPQ"),
            Self::NoSequence => ("records", "no SEQ"),
            Self::NoCigar => ("records", "no CIGAR"),
            Self::LacksSpecies => ("records", "fewer than two of the species"),
            Self::OtherSpecies => ("rows", "other species"),
            Self::RepeatedSpecies => ("rows", "further copy of a species"),
            Self::Clipped => ("letters", "clipped"),
            Self::Intron => ("letters", "intron"),
            Self::GapSymbol => ("marks", "gap"),
            Self::PositionNumber => ("marks", "position number"),
            Self::Comment => ("marks", "comment"),
            Self::AlignmentTag => ("marks", "tag of an alignment"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeftOut([i64; Reason::COUNT]);

impl LeftOut {
    #[inline]
    pub fn add(&mut self, reason: Reason, count: usize) {
        self.0[reason as usize] += count as i64;
    }

    /// Takes back what was, or will be, counted for another record. So one batch's count may be
    /// negative, though the file's is not.
    pub fn take_back(&mut self, reason: Reason, count: usize) {
        self.0[reason as usize] -= count as i64;
    }

    /// The reasons that applied, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (Reason, i64)> {
        Reason::iter().zip(self.0).filter(|(_, count)| *count != 0)
    }
}

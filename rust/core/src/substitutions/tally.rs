//! Counts kept by unit, in bounded memory.

use super::sites::SiteTables;
use strum::EnumCount;

/// Units are dealt in turn into this many bins, a number that 2 to 10 all divide. Sums of
/// independent units are independent units, so folds, resamples and the design effect all hold.
pub const BINS: usize = 2520;
/// With fewer alignments than this, their spread is too rough a guide, and the units are stretches
/// of columns.
pub const FEWEST_UNITS: usize = 20;
/// Ten codons: long enough to hold most dependence between neighbours, and short enough that one
/// gene gives dozens of units.
pub const STRETCH: usize = 30;

/// What a unit holds after its table of letter pairs.
#[derive(Clone, Copy, EnumCount, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Extra {
    Insertions,
    Deletions,
    InsertedLetters,
    DeletedLetters,
    /// The places where a gap could have opened.
    Openings,
    GapColumns,
    AmbiguousColumns,
    /// Columns in which a letter is not aligned, as in a profile's inserts.
    UnalignedColumns,
    MissingColumns,
    /// The letters opposite gaps too long to count as gaps.
    LongGapLetters,
    /// The part of the table that is weighted, because it comes from multiple alignments.
    WeightedPairs,
}

/// The same counts, divided into units in three ways.
pub struct Tallies {
    pub by_alignment: Tally,
    /// Empty unless the alignments are few.
    pub by_stretch: Tally,
    /// Empty unless the letters are nucleotides.
    pub by_site: SiteTables,
}

impl Tallies {
    pub fn empty(letters: usize) -> Self {
        Self {
            by_alignment: Tally::new(letters, 0),
            by_stretch: Tally::new(letters, 0),
            by_site: Vec::new(),
        }
    }

    /// The division whose units count as independent.
    pub fn units(&self) -> &Tally {
        if self.by_alignment.units < FEWEST_UNITS { &self.by_stretch } else { &self.by_alignment }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    /// The numbers in a bin.
    pub width: usize,
    pub units: usize,
    pub bins: Vec<f64>,
}

impl Tally {
    pub fn new(letters: usize, units: usize) -> Self {
        let width = letters * letters + Extra::COUNT;
        Self { width, units, bins: vec![0.0; units.min(BINS) * width] }
    }

    /// Adds one more unit.
    pub fn push(&mut self, unit: &[f64]) {
        self.bins.resize((self.units + 1).min(BINS) * self.width, 0.0);
        let bin = &mut self.bins[self.units % BINS * self.width..];
        bin.iter_mut().zip(unit).for_each(|(sum, count)| *sum += count);
        self.units += 1;
    }
}

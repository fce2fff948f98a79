//! Counts kept by unit, in bounded memory.

/// Units are dealt in turn into this many bins, a number that 2 to 10 all divide. Sums of
/// independent units are independent units, so folds, resamples and the design effect all hold.
pub const BINS: usize = 2520;
/// With fewer alignments than this, the units are stretches of columns.
pub const FEWEST_UNITS: usize = 20;
pub const STRETCH: usize = 30;

/// What a unit holds after its table of letter pairs.
#[derive(Clone, Copy)]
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
}

impl Extra {
    pub const COUNT: usize = 9;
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

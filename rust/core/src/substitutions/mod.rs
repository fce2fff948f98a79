//! Counts of aligned letters, and the evidence that they give for classes of substitutions.

mod columns;
mod counting;
mod evidence;
mod partitions;
mod sorted;
mod tally;

pub use counting::Counter;
pub use evidence::{Evidence, Resampling, Units};
pub use partitions::Partitions;
pub use sorted::best_partitions;
pub use tally::{BINS, Extra, FEWEST_UNITS, STRETCH, Tally};

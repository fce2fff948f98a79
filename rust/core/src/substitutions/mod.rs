//! Counts of aligned letters, and the evidence that they give for classes of substitutions.

mod columns;
mod counting;
mod partitions;
mod sorted;
mod tally;
mod units;

pub use counting::Counter;
pub use partitions::{Corpora, Partitions};
pub use sorted::best_partitions;
pub use tally::{BINS, Extra, FEWEST_UNITS, STRETCH, Tallies, Tally};
pub use units::{Resampling, Summary, summarise};

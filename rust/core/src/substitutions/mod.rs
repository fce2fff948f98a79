//! Counts of aligned letters, and the evidence that they give for classes of substitutions.

mod columns;
mod counting;
mod gaps;
mod partitions;
mod sites;
mod sorted;
mod tally;
mod units;

pub use counting::Counter;
pub use gaps::LONGEST_GAP;
pub use partitions::{Corpora, Partitions};
pub use sites::{SITE_BINS, Site, SiteTables};
pub use sorted::best_partitions;
pub use tally::{BINS, Extra, FEWEST_UNITS, STRETCH, Tallies, Tally};
pub use units::{Resampling, Summary, summarise};

//! Which strand a read is: the codon model, poly(A) tails and evidence from overlapping reads.

mod codon;
mod counting;
mod moves;
mod overlaps;
mod samples;
mod tails;
mod tuning;

pub use codon::{CodonModel, WORDS};
pub use counting::count_model;
pub use moves::{COMPONENTS, STATES};
pub use overlaps::{families, pool};
pub use samples::{miscopies, windows};
pub use tails::tail_log_odds;
pub use tuning::tune;

//! Finds where, and on which strand, a query lies, from the words that it shares with a target.
//!
//! These are all guesses. A wrong one may cost the aligner time, but never changes its answer.

mod overlap;
mod strand;

pub use overlap::{Index, Overlap};
pub use strand::guess_reversed;

//! Finds where, and on which strand, a query lies, from the words that it shares with a target.
//!
//! These are all guesses. A wrong one may cost the aligner time, but never changes its answer.

mod anchors;
mod overlap;
mod shared;
mod strand;

pub use anchors::{Anchor, Cell, ending_at, follow, likely_start};
pub use overlap::{Index, Overlap};
pub use strand::guess_reversed;

//! Finds where, and on which strand, a query lies, from the words that it shares with a target.
//!
//! These are all guesses. A wrong one may cost the aligner time, but never changes its answer.

mod anchors;
mod cutter;
mod overlap;
mod place;
mod sample;
mod shared;
mod strand;

pub(crate) use anchors::{Anchor, Cell, ending_at, follow, likely_start};
pub use cutter::Census;
pub(crate) use overlap::{Index, Overlap};
pub use place::Placer;
pub use sample::Sampler;
pub(crate) use strand::guess_reversed;

//! Pairwise alignment with affine gaps, by Gotoh's algorithm in a band. Rows are the target's letters and columns the query's.
//!
//! `passes` picks a band and a kernel for each pair. Both kernels, `across` (a pair in each
//! lane) and `along` (one pair's row in the lanes), run the one recurrence in `cell`.

mod across;
mod aligner;
mod along;
mod band;
mod bits;
mod cell;
mod checkpoints;
pub mod cigar;
mod costs;
mod guide;
mod job;
mod join;
mod lanes;
mod losses;
mod passes;
mod path;
mod proof;
mod region;
mod scoring;
mod seeds;
mod steps;
mod strands;
mod stripes;
mod traceback;

#[cfg(test)]
mod tests;

pub use aligner::{Aligner, MAX_LENGTH};
pub use job::{Hit, Mode};
pub use scoring::{GapCosts, Gaps, Scoring};
pub use strands::Strands;

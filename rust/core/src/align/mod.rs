//! Pairwise alignment with affine gaps, by Gotoh's algorithm in a band. Rows are the target's letters and columns the query's.
//!
//! `steps` takes each pair through four steps. *Locate* finds a guide, a good path. The *region*
//! is what must hold every optimal path: the guide's certain matches, and banded pieces between.
//! `passes` *fills* those with the kernels, and `join` makes the *hit*.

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
mod plan;
mod proof;
mod region;
mod scoring;
pub mod search;
mod seeds;
mod steps;
mod strands;
mod stripes;
mod traceback;
mod waypoints;

#[cfg(test)]
mod tests;

pub use aligner::{Aligner, MAX_LENGTH};
pub use job::{Hit, Mode};
pub use scoring::{GapCosts, Gaps, Scoring};
pub use strands::Strands;

//! Holds every path through the aligner, on every instruction set, to the scalar reference.

mod kernels;
mod reference;
mod regions;
mod search;

/// The variable `SEQGRAIN_CASES` asks for more random cases than `usual`.
fn cases(usual: usize) -> std::ops::Range<usize> {
    0..std::env::var("SEQGRAIN_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

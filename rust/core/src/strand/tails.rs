//! A poly(A) tail at a read's end, or poly(T) at its start, as evidence of its strand.
//!
//! The weights were chosen on held-out transcripts, half of them given a noisy tail and an adapter.

use crate::alphabet::DNA;
use crate::{Monitor, Result};
use rayon::prelude::*;
use std::sync::LazyLock;

/// A tail may lie this far in, behind adapters and barcodes.
const REACH: usize = 150;
/// Scores are in these parts of a bit. A run gains a bit a letter, and loses two for any other.
const BIT: i32 = 64;
/// What a run must make up before it counts: more, the further from the end it starts.
static HURDLES: LazyLock<[i32; REACH]> = LazyLock::new(|| {
    std::array::from_fn(|depth| (f64::from(BIT) * (2.5 + 0.5 * (1.0 + depth as f64).log2())) as i32)
});
/// Transcripts hold a few long runs of their own, so a tail alone never makes a call 99% sure.
const MOST: i32 = 13 * BIT / 2;

/// For each text, in bits, the evidence for sense.
pub fn tails(texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<f64>> {
    texts.par_iter().map(|text| monitor.check().map(|()| tail_log_odds(text))).collect()
}

/// Each end is sought in its own half of the read.
fn tail_log_odds(text: &[u8]) -> f64 {
    let (dna, mut runs, mut best) = (&*DNA, [i32::MIN; 2], [0; 2]);
    let ends = text.iter().rev().zip(text).take(text.len() / 2);
    for ((&last, &first), hurdle) in ends.zip(&*HURDLES) {
        for (end, fits) in [dna.code(last) == 0, dna.code(first) == 3].into_iter().enumerate() {
            runs[end] = runs[end].max(-hurdle) + (3 * i32::from(fits) - 2) * BIT;
            best[end] = best[end].max(runs[end]);
        }
    }
    f64::from(best[0].min(MOST) - best[1].min(MOST)) / f64::from(BIT)
}

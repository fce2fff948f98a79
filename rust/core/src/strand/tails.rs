//! A poly(A) tail at a read's end, or poly(T) at its start, as evidence of its strand.

use crate::alphabet::DNA;

/// A tail may lie this far in, behind adapters and barcodes.
const REACH: usize = 200;
/// A run of this many letters is as likely inside a transcript as in a tail.
const EVEN_RUN: f64 = 11.0;
const BITS_PER_LETTER: f64 = 1.2;
/// Even a long tail may mislead, as in a chimeric read.
const MOST_BITS: f64 = 20.0;

/// The evidence, in bits, of the best run of one code among the first letters. Another letter
/// costs three of the run's, and a run that starts further in counts for less.
fn run_log_odds<'a>(letters: impl Iterator<Item = &'a u8>, code: u8) -> f64 {
    const LETTER: i32 = 32;
    let (mut run, mut best) = (0, 0);
    for (&letter, depth) in letters.zip(0..REACH as i32) {
        run = run.max(-depth) + if DNA.code(letter) == code { LETTER } else { -3 * LETTER };
        best = best.max(run);
    }
    let bits = BITS_PER_LETTER * (f64::from(best) / f64::from(LETTER) - EVEN_RUN);
    if bits < -4.0 { 0.0 } else { (1.0 + bits.exp2()).log2().min(MOST_BITS) }
}

/// In bits, for sense. Each end is sought in its own half of the read.
pub fn tail_log_odds(text: &[u8]) -> f64 {
    let half = text.len() / 2;
    run_log_odds(text.iter().rev().take(half), 0) - run_log_odds(text.iter().take(half), 3)
}

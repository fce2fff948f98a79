//! A poly(A) tail at a read's end, or poly(T) at its start, as evidence of its strand.
//!
//! The weights follow how rare such runs are inside transcripts: on windows without tails,
//! evidence of `b` bits turns up less than once in `2^b`.

use crate::alphabet::DNA;

/// A tail may lie this far in, behind adapters and barcodes. Only near the end can one be short.
const REACH: usize = 200;
const NEAR: usize = 12;
/// At the very end, a run of this many letters is as likely by chance as from a tail.
const EVEN_RUN: f64 = 4.5;
const BITS_PER_LETTER: f64 = 1.5;
/// What a run loses each time its distance from the end doubles.
const BITS_PER_DOUBLING: f64 = 1.4;
/// Transcripts hold a few long runs of their own, so a tail alone never makes a call 99% sure.
const MOST_BITS: f64 = 6.5;

/// The evidence, in bits, of the best run of one code. Another letter costs three of the run's.
fn run_log_odds<'a>(letters: impl Iterator<Item = &'a u8>, code: u8) -> f64 {
    let (mut run, mut start, mut best) = (0, 0, 0.0);
    for (&letter, depth) in letters.zip(1..) {
        run += if DNA.code(letter) == code { 1 } else { -3 };
        if run <= 0 {
            (run, start) = (0, depth);
        } else if f64::from(run) > EVEN_RUN {
            let bits = BITS_PER_LETTER * (f64::from(run) - EVEN_RUN);
            best = (bits - BITS_PER_DOUBLING * f64::from(1 + start).log2()).max(best);
        }
    }
    best.min(MOST_BITS)
}

/// Whether some eight letters hold seven of one code, as a run must to count far from the end.
fn has_run(text: &[u8], is_code: impl Fn(u8) -> bool) -> bool {
    let (mut sums, mut next) = ([0u8; REACH + 8], [0u8; REACH + 8]);
    sums.iter_mut().zip(text).for_each(|(sum, &letter)| *sum = u8::from(is_code(letter & 0xdf)));
    for step in [1, 2, 4] {
        (0..REACH).for_each(|at| next[at] = sums[at] + sums[at + step]);
        sums = next;
    }
    sums.iter().fold(0, |most, &sum| sum.max(most)) >= 7
}

/// In bits, for sense. Each end is sought in its own half of the read.
pub fn tail_log_odds(text: &[u8]) -> f64 {
    let reach = REACH.min(text.len() / 2);
    let (head, tail) = (&text[..reach], &text[text.len() - reach..]);
    let depth = |far: bool| if far { REACH } else { NEAR };
    let sense = depth(has_run(tail, |letter| letter == b'A'));
    let antisense = depth(has_run(head, |letter| matches!(letter, b'T' | b'U')));
    run_log_odds(tail.iter().rev().take(sense), 0) - run_log_odds(head.iter().take(antisense), 3)
}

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
    for (&letter, depth) in letters.zip(0..) {
        run = run.max(-depth) + if DNA.code(letter) == code { LETTER } else { -3 * LETTER };
        best = best.max(run);
    }
    let bits = BITS_PER_LETTER * (f64::from(best) / f64::from(LETTER) - EVEN_RUN);
    if bits < -4.0 { 0.0 } else { (1.0 + bits.exp2()).log2().min(MOST_BITS) }
}

/// Whether some eight letters hold seven of one code, as any run that counts must.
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
    let sense = has_run(tail, |letter| letter == b'A').then(|| run_log_odds(tail.iter().rev(), 0));
    let antisense =
        has_run(head, |letter| matches!(letter, b'T' | b'U')).then(|| run_log_odds(head.iter(), 3));
    sense.unwrap_or(0.0) - antisense.unwrap_or(0.0)
}

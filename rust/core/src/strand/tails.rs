//! Runs of A and T near a read's ends, which may be a poly(A) tail.

use super::{END, ends};
use crate::alphabet::DNA;
use crate::{Monitor, Result, simd};
use fearless_simd::{dispatch, i32x4, prelude::*};
use rayon::prelude::*;
use std::sync::LazyLock;

/// Scores are in these parts of a letter's gain.
const UNIT: i32 = 64;
/// What any other letter costs a run.
const BREAK: i32 = 2 * UNIT;
/// What a run must make up before it counts: more, the further from the end it starts.
static HURDLES: LazyLock<[i32; END]> = LazyLock::new(|| {
    std::array::from_fn(|depth| {
        (f64::from(UNIT) * (2.5 + 0.5 * (1.0 + depth as f64).log2())) as i32
    })
});

/// For a letter at the end, and for one at the start: all ones for each of the four runs that it fits.
static FITS: LazyLock<[[[i32; 4]; 256]; 2]> = LazyLock::new(|| {
    let (a, t, neither) = (DNA.code(b'A'), DNA.code(b'T'), u8::MAX - 1);
    [[a, neither, t, neither], [neither, t, neither, a]].map(|codes| {
        std::array::from_fn(|letter| codes.map(|code| -i32::from(DNA.code(letter as u8) == code)))
    })
});

/// For each text, the scores of the best run of A at its end and of T at its start, where a tail
/// would be. Then those of T at its end and A at its start, which show what chance gives.
pub fn end_runs(texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<[f64; 4]>> {
    texts.par_iter().map(|text| monitor.check().map(|()| runs(text))).collect()
}

fn runs(text: &[u8]) -> [f64; 4] {
    let [start, end] = ends(text);
    let weak = |part: &[u8]| {
        let is_weak = |letter: u8| (letter == b'a') | (letter == b't') | (letter == b'u');
        usize::from(part.iter().map(|&letter| u8::from(is_weak(letter | 0x20))).sum::<u8>())
    };
    let gain = gain((weak(start) + weak(end) + 20) as f64 / (4 * start.len() + 80) as f64);
    let best = dispatch!(simd::level(), simd => {
        let (mut runs, mut best) = (i32x4::splat(simd, i32::MIN), i32x4::splat(simd, 0));
        let ([at_end, at_start], hurdles) = (&*FITS, &*HURDLES);
        for ((&last, &first), hurdle) in end.iter().rev().zip(start).zip(hurdles) {
            let fits = i32x4::from_slice(simd, &at_end[usize::from(last)])
                | i32x4::from_slice(simd, &at_start[usize::from(first)]);
            runs = runs.max(-hurdle) + ((fits & (gain + BREAK)) - BREAK);
            best = best.max(runs);
        }
        *best
    });
    best.map(|score| f64::from(score) / f64::from(UNIT))
}

/// What a letter gains a run, given the frequency of A and of T. In AT-rich sequence it is less.
fn gain(frequency: f64) -> i32 {
    let surprise = |frequency: f64| (0.9 / frequency).ln();
    (f64::from(UNIT) * surprise(frequency.max(0.28)) / surprise(0.28)) as i32
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_run_counts_for_less_in_at_rich_sequence() {
        let with_run = |body: &str| super::runs((body.repeat(100) + "CAAAAAAAAAAAA").as_bytes());
        assert_eq!(with_run("CGCG"), [9.5, 0.0, 0.0, 0.0]);
        assert!(with_run("TATG")[0] < 7.0);
    }
}

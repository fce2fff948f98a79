//! Every way to group a few substitution types into classes, and the score of each.

use crate::simd;
use fearless_simd::{dispatch, f64x8, i64x8, prelude::*};
use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};
use std::sync::LazyLock;

/// Corpora are scored this many at a time on every CPU, so the scores are the same everywhere.
const LANES: usize = 8;
const SETS: usize = 1 << Partitions::MAX_TYPES;

/// Partitions in the order of their codes, which number classes by first appearance.
pub struct Partitions {
    pub codes: Vec<Vec<u8>>,
    /// Each partition's classes as sets of types, then empty sets.
    classes: Vec<[u8; Self::MAX_TYPES]>,
    types: usize,
}

/// Corpora to score. A partition scores `Σ (scale · tested · log2(observed / expected) - price)`
/// over its classes. The first three fields have a number for each type of each corpus.
pub struct Corpora<'a> {
    /// The counts that are scored: the observed ones, or those held out from them.
    pub tested: &'a [f64],
    pub observed: &'a [f64],
    pub expected: &'a [f64],
    pub scales: &'a [f64],
    pub prices: &'a [f64],
}

impl Partitions {
    /// The most types that are enumerated: the six DNA pairs, with 203 partitions.
    pub const MAX_TYPES: usize = 6;

    /// None if there are too many types.
    pub fn of(types: usize) -> Option<&'static Self> {
        static ALL: LazyLock<Vec<Partitions>> =
            LazyLock::new(|| (0..=Partitions::MAX_TYPES).map(Partitions::new).collect());
        ALL.get(types)
    }

    fn new(types: usize) -> Self {
        let class_count = |code: &[u8]| code.iter().max().map_or(0, |last| last + 1);
        let mut codes = vec![Vec::new()];
        for _ in 0..types {
            codes = (codes.iter())
                .flat_map(|code| (0..=class_count(code)).map(|class| [code, &[class][..]].concat()))
                .collect();
        }
        let members = |code: &[u8], class: usize| {
            code.iter().rfold(0, |set, &own| set << 1 | u8::from(usize::from(own) == class))
        };
        let classes = codes.iter().map(|code| std::array::from_fn(|class| members(code, class)));
        Self { classes: classes.collect(), codes, types }
    }

    /// Every partition's score, for one corpus after another.
    pub fn scores(&self, corpora: &Corpora) -> Vec<f64> {
        let (count, width) = (corpora.scales.len(), self.codes.len());
        let mut all = vec![0.0; count * width];
        dispatch!(simd::level(), simd => for (group, rows) in all.chunks_mut(LANES * width).enumerate() {
            let by_set = self.set_scores(simd, corpora, group * LANES);
            for (index, classes) in self.classes.iter().enumerate() {
                let scores = total(&by_set, classes);
                rows.chunks_exact_mut(width).zip(*scores).for_each(|(row, score)| row[index] = score);
            }
        });
        all
    }

    /// For each corpus, the first partition with the highest of those scores.
    pub fn best(&self, corpora: &Corpora) -> Vec<usize> {
        let (count, mut all) = (corpora.scales.len(), Vec::new());
        dispatch!(simd::level(), simd => for first in (0..count).step_by(LANES) {
            let by_set = self.set_scores(simd, corpora, first);
            let (mut top, mut best) = (f64x8::splat(simd, f64::NEG_INFINITY), f64x8::splat(simd, 0.0));
            for (classes, index) in self.classes.iter().zip(0u8..) {
                let scores = total(&by_set, classes);
                best = scores.simd_gt(top).select(f64x8::splat(simd, f64::from(index)), best);
                top = top.max(scores);
            }
            all.extend(best.iter().map(|&index| index as usize));
        });
        all.truncate(count);
        all
    }

    /// What each set of types scores as a class, for the corpora from `first` on.
    #[inline(always)]
    fn set_scores<S: Simd>(&self, simd: S, corpora: &Corpora, first: usize) -> [f64x8<S>; SETS] {
        let zero = f64x8::splat(simd, 0.0);
        let (scale, price) =
            (gather(simd, corpora.scales, first, 1, 0), gather(simd, corpora.prices, first, 1, 0));
        let (mut sums, mut scores) = ([[zero; 3]; SETS], [zero; SETS]);
        for kind in 0..self.types {
            let own = [
                gather(simd, corpora.tested, first, self.types, kind),
                gather(simd, corpora.observed, first, self.types, kind),
                gather(simd, corpora.expected, first, self.types, kind),
            ];
            for rest in 0..1 << kind {
                let [tested, observed, expected] = sums[rest];
                let set = rest | 1 << kind;
                sums[set] = [tested + own[0], observed + own[1], expected + own[2]];
                let [tested, observed, expected] = sums[set];
                scores[set] =
                    scale * tested * log2((observed / expected).max(f64::MIN_POSITIVE)) - price;
            }
        }
        scores
    }
}

/// One field of eight corpora from `first` on, each of which has `stride` numbers.
#[inline(always)]
fn gather<S: Simd>(simd: S, values: &[f64], first: usize, stride: usize, field: usize) -> f64x8<S> {
    let mut lanes = [1.0; LANES];
    for (lane, corpus) in lanes.iter_mut().zip(first..) {
        *lane = values.get(corpus * stride + field).copied().unwrap_or(1.0);
    }
    f64x8::from_slice(simd, &lanes)
}

#[inline(always)]
fn total<S: Simd>(by_set: &[f64x8<S>; SETS], classes: &[u8; Partitions::MAX_TYPES]) -> f64x8<S> {
    let mut sum = by_set[usize::from(classes[0]) % SETS];
    for &set in &classes[1..] {
        sum += by_set[usize::from(set) % SETS];
    }
    sum
}

/// For positive normal numbers, to the last bit or two. With x = m 2^e and m near 1, the logarithm
/// of m is the series of 2 artanh((m - 1) / (m + 1)).
#[inline(always)]
fn log2<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Adding a small integer to these bits gives 2^52 + 2^51 plus that integer.
    const ROUND: f64 = (3u64 << 51) as f64;
    let bits: i64x8<S> = x.bitcast();
    let exponent = (bits - FRAC_1_SQRT_2.to_bits() as i64) >> 52;
    let mantissa: f64x8<S> = (bits - (exponent << 52)).bitcast();
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let (square, mut series) = (ratio * ratio, f64x8::splat(x.simd, 0.0));
    for term in (0..10).rev() {
        series = series * square + 2.0 * LOG2_E / f64::from(2 * term + 1);
    }
    ((exponent + ROUND.to_bits() as i64).bitcast::<f64x8<S>>() - ROUND) + series * ratio
}

/// A class's log-likelihood in bits, up to a term that all partitions share.
#[inline]
pub fn class_likelihood(observed: f64, expected: f64) -> f64 {
    if observed > 0.0 { observed * (observed / expected).log2() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn there_are_as_many_as_the_bell_numbers_say() {
        let counts = (1..=6).map(|types| Partitions::new(types).codes.len());
        assert!(counts.eq([1, 2, 5, 15, 52, 203]));
    }

    #[test]
    fn scores_are_the_sums_of_their_classes() {
        let (mut random, all) = (Stream::new(1, 0), Partitions::of(6).unwrap());
        let observed: Vec<f64> = (0..66).map(|at| random.below(1 + at * at * at) as f64).collect();
        let expected: Vec<f64> = (0..66).map(|_| 1e4 * random.unit().powi(4)).collect();
        let (scales, prices) = (&[0.5; 11], &[3.0; 11]);
        let corpora =
            Corpora { tested: &observed, observed: &observed, expected: &expected, scales, prices };
        for (corpus, (scores, best)) in
            all.scores(&corpora).chunks(203).zip(all.best(&corpora)).enumerate()
        {
            for (code, &score) in all.codes.iter().zip(scores) {
                let sum = |of: &[f64], class| {
                    (0..6).filter(|&at| code[at] == class).map(|at| of[6 * corpus + at]).sum()
                };
                let own = |class| {
                    0.5 * class_likelihood(sum(&observed, class), sum(&expected, class)) - 3.0
                };
                let wanted: f64 = (0..=*code.iter().max().unwrap()).map(own).sum();
                assert!(
                    (score - wanted).abs() < 1e-12 * (1e3 + wanted.abs()) && score <= scores[best]
                );
            }
        }
    }
}

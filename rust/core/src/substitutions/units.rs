//! What the independent units of one corpus show together: their total, and how much they vary.

use super::tally::Tally;
use crate::random::Stream;
use rayon::prelude::*;

/// The least count of a resample, so that its logarithm is finite.
const LEAST_COUNT: f64 = 0.5;

/// The optional, costlier kinds of evidence. Zero leaves one out.
#[derive(Clone, Copy)]
pub struct Resampling {
    pub folds: usize,
    pub resamples: usize,
    pub seed: u64,
}

/// A substitution type is a set of letter pairs that always score alike, such as AG with GA.
pub struct Summary {
    /// The counts of all the units, by pair of letters.
    pub table: Vec<f64>,
    pub design_effect: f64,
    /// For each fold, its count of each type and then of the matches.
    pub folds: Vec<f64>,
    /// The bootstrap standard error of each type's score, in bits.
    pub errors: Vec<f64>,
}

/// `type_of` gives each letter pair's type, with the matches in one more after the rest. Only
/// resamples use the current pool.
pub fn summarise(tally: &Tally, type_of: &[usize], resampling: Resampling) -> Summary {
    let types = type_of[0];
    let mut counts = vec![0.0; tally.bins.len() / tally.width * (types + 1)];
    let mut table = vec![0.0; type_of.len()];
    for (bin, unit) in tally.bins.chunks(tally.width).zip(counts.chunks_mut(types + 1)) {
        for ((count, &kind), total) in bin.iter().zip(type_of).zip(&mut table) {
            unit[kind] += count;
            *total += count;
        }
    }
    let units = Units { types, counts: counts.chunks(types + 1).collect() };
    let folds = resampling.folds.min(units.counts.len());
    let fold = |first: usize| units.sum(units.counts.iter().copied().skip(first).step_by(folds));
    Summary {
        table,
        design_effect: units.design_effect(),
        folds: (0..folds).flat_map(fold).collect(),
        errors: if resampling.resamples > 0 {
            units.bootstrap_errors(resampling)
        } else {
            Vec::new()
        },
    }
}

struct Units<'a> {
    types: usize,
    /// For each unit, its count of each type and then of the matches.
    counts: Vec<&'a [f64]>,
}

impl Units<'_> {
    fn sum<'a>(&self, units: impl Iterator<Item = &'a [f64]>) -> Vec<f64> {
        let mut sums = vec![0.0; self.types + 1];
        for unit in units {
            sums.iter_mut().zip(unit).for_each(|(sum, count)| *sum += count);
        }
        sums
    }

    /// How many times more the mix of substitutions varies between units than it would if columns
    /// were independent: Rao and Scott's first-order correction. Matches are left out, so that
    /// divergence may vary freely.
    fn design_effect(&self) -> f64 {
        let totals = &self.sum(self.counts.iter().copied())[..self.types];
        let (all, units) = (totals.iter().sum::<f64>(), self.counts.len() as f64);
        let freedom = totals.iter().filter(|&&total| total > 0.0).count() as f64 - 1.0;
        if units < 2.0 || freedom < 1.0 {
            return 1.0;
        }
        let mut spread = 0.0;
        for unit in &self.counts {
            let share = unit[..self.types].iter().sum::<f64>() / all;
            for (count, &total) in unit.iter().zip(totals).filter(|(_, total)| **total > 0.0) {
                spread += (count - share * total).powi(2) / total;
            }
        }
        (units / (units - 1.0) * spread / freedom).max(1.0)
    }

    /// Efron's bootstrap, over the units.
    fn bootstrap_errors(&self, resampling: Resampling) -> Vec<f64> {
        let units = &self.counts;
        let scores: Vec<Vec<f64>> = (0..resampling.resamples)
            .into_par_iter()
            .with_min_len(32)
            .map(|resample| {
                let mut random = Stream::new(resampling.seed, resample);
                let sums = self.sum(units.iter().map(|_| units[random.below(units.len())]));
                let columns = sums.iter().sum::<f64>().max(1.0);
                sums.iter().map(|sum| (sum.max(LEAST_COUNT) / columns).log2()).collect()
            })
            .collect();
        let count = scores.len() as f64;
        let error = |kind: usize| {
            let mean = scores.iter().map(|score| score[kind]).sum::<f64>() / count;
            let squares = scores.iter().map(|score| (score[kind] - mean).powi(2));
            (squares.sum::<f64>() / (count - 1.0)).sqrt()
        };
        (0..self.types).map(error).collect()
    }
}

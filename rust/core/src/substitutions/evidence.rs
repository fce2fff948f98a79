//! Everything that a criterion needs to know of one corpus.

use super::partitions::{Partitions, class_likelihood};
use super::tally::Tally;
use crate::random::Stream;
use rayon::prelude::*;

/// Added to each cell of a training fold, and the least count of a resample or a letter.
const PSEUDOCOUNT: f64 = 0.5;

/// Substitution counts by unit. A cell is a set of letter pairs that always score alike, such
/// as AG with GA.
pub struct Units {
    cells: usize,
    /// For each unit, its cells and then its matches.
    counts: Vec<f64>,
    /// Each cell's chance between unrelated letters.
    chances: Vec<f64>,
}

/// The optional, costlier kinds of evidence. Zero leaves one out.
#[derive(Clone, Copy)]
pub struct Resampling {
    pub folds: usize,
    pub resamples: usize,
    pub seed: u64,
}

pub struct Evidence {
    pub columns: f64,
    pub design_effect: f64,
    pub observed: Vec<f64>,
    pub expected: Vec<f64>,
    /// In bits, for each partition; empty where the cells are too many to enumerate.
    pub likelihood: Vec<f64>,
    pub held_out: Vec<f64>,
    /// The bootstrap standard error of each cell's score.
    pub errors: Vec<f64>,
}

impl Units {
    /// `cell_of` gives each letter pair's cell, with the matches in one cell after the rest.
    /// Without `frequencies`, they are those of the counts.
    pub fn new(tally: &Tally, cell_of: &[usize], frequencies: Option<&[f64]>) -> Self {
        let (letters, cells) = (cell_of.len().isqrt(), cell_of[0]);
        let mut counts = vec![0.0; tally.bins.len() / tally.width * (cells + 1)];
        let mut table = vec![0.0; cell_of.len()];
        for (bin, unit) in tally.bins.chunks(tally.width).zip(counts.chunks_mut(cells + 1)) {
            for ((count, &cell), total) in bin.iter().zip(cell_of).zip(&mut table) {
                unit[cell] += count;
                *total += count;
            }
        }
        let total = 2.0 * table.iter().sum::<f64>();
        let share = |a: usize| match frequencies {
            Some(frequencies) => frequencies[a],
            None => {
                let count: f64 =
                    (0..letters).map(|b| table[a * letters + b] + table[b * letters + a]).sum();
                count.max(PSEUDOCOUNT) / total.max(1.0)
            }
        };
        let shares: Vec<f64> = (0..letters).map(share).collect();
        let mut chances = vec![0.0; cells + 1];
        for (pair, &cell) in cell_of.iter().enumerate() {
            chances[cell] += shares[pair / letters] * shares[pair % letters];
        }
        Self { cells, counts, chances }
    }

    fn rows(&self) -> std::slice::Chunks<'_, f64> {
        self.counts.chunks(self.cells + 1)
    }

    fn sum<'a>(&self, units: impl Iterator<Item = &'a [f64]>) -> Vec<f64> {
        let mut sums = vec![0.0; self.cells + 1];
        for unit in units {
            sums.iter_mut().zip(unit).for_each(|(sum, count)| *sum += count);
        }
        sums
    }

    /// How many times more the mix of substitutions varies between units than it would if
    /// columns were independent. Matches are left out: divergence may vary freely.
    fn design_effect(&self, totals: &[f64]) -> f64 {
        let totals = &totals[..self.cells];
        let (all, units) = (totals.iter().sum::<f64>(), self.rows().len() as f64);
        let freedom = totals.iter().filter(|&&total| total > 0.0).count() as f64 - 1.0;
        if units < 2.0 || freedom < 1.0 {
            return 1.0;
        }
        let mut spread = 0.0;
        for unit in self.rows() {
            let share = unit[..self.cells].iter().sum::<f64>() / all;
            for (count, &total) in unit.iter().zip(totals).filter(|(_, total)| **total > 0.0) {
                spread += (count - share * total).powi(2) / total;
            }
        }
        (units / (units - 1.0) * spread / freedom).max(1.0)
    }

    /// Each partition's likelihood of every fold under a fit to the others.
    fn held_out(&self, partitions: &Partitions, totals: &[f64], folds: usize) -> Vec<f64> {
        let (folds, chances) = (folds.min(self.rows().len()), partitions.set_sums(&self.chances));
        let by_fold: Vec<Vec<f64>> = (0..folds)
            .into_par_iter()
            .with_min_len(64)
            .map(|fold| {
                let test = self.sum(self.rows().skip(fold).step_by(folds));
                let train: Vec<f64> =
                    (0..=self.cells).map(|cell| totals[cell] - test[cell] + PSEUDOCOUNT).collect();
                let columns: f64 = train.iter().sum();
                let (test, train) = (partitions.set_sums(&test), partitions.set_sums(&train));
                let score = |set: usize| test[set] * (train[set] / (columns * chances[set])).log2();
                (0..test.len()).map(score).collect()
            })
            .collect();
        let by_set = (0..chances.len()).map(|set| by_fold.iter().map(|fold| fold[set]).sum());
        partitions.scores(&by_set.collect::<Vec<f64>>())
    }

    fn bootstrap_errors(&self, resampling: Resampling) -> Vec<f64> {
        let units: Vec<&[f64]> = self.rows().collect();
        let scores: Vec<Vec<f64>> = (0..resampling.resamples)
            .into_par_iter()
            .with_min_len(32)
            .map(|resample| {
                let mut random = Stream::new(resampling.seed, resample);
                let sums = self.sum(units.iter().map(|_| units[random.below(units.len())]));
                let columns = sums.iter().sum::<f64>().max(1.0);
                sums.iter().map(|sum| (sum.max(PSEUDOCOUNT) / columns).log2()).collect()
            })
            .collect();
        let count = scores.len() as f64;
        let error = |cell: usize| {
            let mean = scores.iter().map(|score| score[cell]).sum::<f64>() / count;
            let squares = scores.iter().map(|score| (score[cell] - mean).powi(2));
            (squares.sum::<f64>() / (count - 1.0)).sqrt()
        };
        (0..self.cells).map(error).collect()
    }

    /// Only folds and resamples use the current pool.
    pub fn evidence(&self, resampling: Resampling) -> Evidence {
        let partitions = Partitions::of(self.cells);
        let totals = self.sum(self.rows());
        let columns: f64 = totals.iter().sum();
        let expected: Vec<f64> = self.chances[..self.cells].iter().map(|p| p * columns).collect();
        let likelihood = partitions.map(|partitions| {
            let sets = partitions.set_sums(&totals).into_iter().zip(partitions.set_sums(&expected));
            partitions.scores(&sets.map(|(o, e)| class_likelihood(o, e)).collect::<Vec<_>>())
        });
        let held_out = (partitions.filter(|_| resampling.folds > 0))
            .map(|partitions| self.held_out(partitions, &totals, resampling.folds));
        Evidence {
            columns,
            design_effect: self.design_effect(&totals),
            observed: totals[..self.cells].to_vec(),
            expected,
            likelihood: likelihood.unwrap_or_default(),
            held_out: held_out.unwrap_or_default(),
            errors: if resampling.resamples > 0 {
                self.bootstrap_errors(resampling)
            } else {
                Vec::new()
            },
        }
    }
}

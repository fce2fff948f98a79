//! Simulation, and the replicates of studies.

use crate::align::Scoring;
use crate::blocks::Blocks;
use crate::errors::Outcome;
use crate::pool::Workers;
use crate::substitutions::{Floats, counter, evidence_columns};
use pyo3::prelude::*;
use seqgrain_core::simulate::Process;
use seqgrain_core::study::{self, Corpus};
use seqgrain_core::substitutions::Resampling;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Simulator>()
}

/// A process, with the number and length of the pairs in one corpus.
#[pyclass(frozen, module = "seqgrain._native")]
struct Simulator {
    process: Process,
    pairs: usize,
    length: usize,
}

impl Simulator {
    fn corpus(&self) -> Corpus<'_> {
        Corpus { process: &self.process, pairs: self.pairs, length: self.length }
    }
}

#[pymethods]
impl Simulator {
    #[new]
    fn new(
        letters: &str,
        joint: Vec<f64>,
        rates: [f64; 2],
        lengths: [f64; 2],
        pairs: usize,
        length: usize,
    ) -> Self {
        Self { process: Process::new(letters.as_bytes(), &joint, rates, lengths), pairs, length }
    }

    fn draw(&self, py: Python, seed: u64, workers: Workers) -> Outcome<Blocks> {
        workers.run(py, |monitor| {
            self.process.pairs(self.pairs, self.length, seed, monitor).map(Blocks)
        })
    }

    /// `cells` is the alphabet's spellings, each pair's cell, and any fixed frequencies.
    fn evidence<'py>(
        &self,
        py: Python<'py>,
        replicates: (usize, usize),
        cells: (Vec<String>, Vec<usize>, Option<Vec<f64>>),
        resampling: (usize, usize, u64),
        workers: Workers,
    ) -> Outcome<[Floats<'py>; 7]> {
        let ((folds, resamples, seed), range) = (resampling, replicates.0..replicates.1);
        let (cells, resampling) = (
            (&counter(&cells.0), &cells.1[..], cells.2.as_deref()),
            Resampling { folds, resamples, seed },
        );
        let all = workers
            .run(py, |monitor| study::evidence(self.corpus(), range, cells, resampling, monitor))?;
        Ok(evidence_columns(py, &all))
    }

    fn alignments_right(
        &self,
        py: Python,
        truth: &Scoring,
        matrices: Vec<Bound<Scoring>>,
        seed: u64,
        first: usize,
        workers: Workers,
    ) -> Outcome<Vec<usize>> {
        let matrices: Vec<_> = matrices.iter().map(|matrix| &matrix.get().0).collect();
        workers.run(py, |monitor| {
            study::alignments_right(self.corpus(), &truth.0, &matrices, (seed, first), monitor)
        })
    }
}

//! Simulation, and the replicates of studies.

use crate::align::Scoring;
use crate::blocks::Blocks;
use crate::errors::Outcome;
use crate::substitutions::{Resampling, Summaries};
use crate::workers::Workers;
use pyo3::prelude::*;
use seqgrain_core::simulate::{Indels, Process};
use seqgrain_core::study::{self, Corpus};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Simulator>()
}

/// What the simulator reads from a `seqgrain.Process`.
#[derive(FromPyObject)]
struct ProcessFields<'py> {
    letters: String,
    joint: numpy::PyReadonlyArray2<'py, f64>,
    insertion_rate: f64,
    insertion_length: f64,
    deletion_rate: f64,
    deletion_length: f64,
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
    #[pyo3(signature = (process, *, pairs, length))]
    fn new(process: ProcessFields, pairs: usize, length: usize) -> Self {
        let joint: Vec<f64> = process.joint.as_array().iter().copied().collect();
        let insertions =
            Indels { rate: process.insertion_rate, mean_length: process.insertion_length };
        let deletions =
            Indels { rate: process.deletion_rate, mean_length: process.deletion_length };
        Self {
            process: Process::new(process.letters.as_bytes(), &joint, insertions, deletions),
            pairs,
            length,
        }
    }

    #[pyo3(signature = (workers, *, seed))]
    fn draw(&self, py: Python, workers: Workers, seed: u64) -> Outcome<Blocks> {
        workers.run(py, |monitor| {
            self.process.pairs(self.pairs, self.length, seed, monitor).map(Blocks)
        })
    }

    #[pyo3(signature = (workers, *, start, stop, type_of, resampling))]
    fn summaries<'py>(
        &self,
        py: Python<'py>,
        workers: Workers,
        start: usize,
        stop: usize,
        type_of: Vec<usize>,
        resampling: Resampling,
    ) -> Outcome<Summaries<'py>> {
        let all = workers.run(py, |monitor| {
            study::summaries(self.corpus(), start..stop, &type_of, resampling.into(), monitor)
        })?;
        Ok(Summaries::new(py, &all))
    }

    #[pyo3(signature = (workers, *, truth, matrices, seed, first))]
    fn alignments_right(
        &self,
        py: Python,
        workers: Workers,
        truth: &Scoring,
        matrices: Vec<Bound<Scoring>>,
        seed: u64,
        first: usize,
    ) -> Outcome<Vec<usize>> {
        let matrices: Vec<_> = matrices.iter().map(|matrix| &matrix.get().0).collect();
        workers.run(py, |monitor| {
            study::alignments_right(self.corpus(), &truth.0, &matrices, seed, first, monitor)
        })
    }
}

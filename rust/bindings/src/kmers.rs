//! k-mer counts and scores.

use crate::errors::{Outcome, choice};
use crate::substitutions::Floats;
use crate::texts::Texts;
use crate::workers::Workers;
use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use seqgrain_core::kmers;
use seqgrain_io::write::Dialect;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("MAX_K", kmers::MAX_K)?;
    module.add_class::<KmerScores>()?;
    module.add_class::<KmerCounter>()?;
    module.add_function(wrap_pyfunction!(format_kmers, module)?)
}

/// The fields of `kmers::Scored`, for each sequence.
#[derive(IntoPyObject)]
pub struct Scored<'py> {
    log_odds: Floats<'py>,
    words: Bound<'py, PyArray1<i64>>,
}

impl<'py> Scored<'py> {
    pub fn new(py: Python<'py>, all: &[kmers::Scored]) -> Self {
        Self {
            log_odds: PyArray1::from_iter(py, all.iter().map(|one| one.log_odds)),
            words: PyArray1::from_iter(py, all.iter().map(|one| one.words as i64)),
        }
    }
}

/// Fills a zeroed table, which every call must be given.
#[pyclass(module = "seqgrain._native")]
struct KmerCounter(kmers::Counter);

#[pymethods]
impl KmerCounter {
    #[new]
    fn new(k: usize) -> Self {
        Self(kmers::Counter::new(k))
    }

    fn add(
        &mut self,
        py: Python,
        texts: Texts,
        mut counts: PyReadwriteArray1<u64>,
        workers: Workers,
    ) -> Outcome<()> {
        let (texts, counts) = (texts.slices()?, counts.as_slice_mut().map_err(PyErr::from)?);
        workers.run(py, |monitor| self.0.add(&texts, counts, monitor))
    }

    /// The windows of k letters that were added, whether or not they could be counted.
    #[getter]
    fn windows(&self) -> usize {
        self.0.windows
    }

    /// Returns the number of windows counted.
    #[pyo3(signature = (counts, *, canonical, workers))]
    fn finish(
        &mut self,
        py: Python,
        mut counts: PyReadwriteArray1<u64>,
        canonical: bool,
        workers: Workers,
    ) -> Outcome<usize> {
        let counts = counts.as_slice_mut().map_err(PyErr::from)?;
        workers.run(py, |monitor| {
            self.0.finish(counts, monitor)?;
            if canonical {
                kmers::make_canonical(counts, monitor)?;
            }
            Ok(self.0.counted)
        })
    }
}

/// Table lines for the k-mers from number `first` on.
#[pyfunction]
#[pyo3(signature = (counts, dialect, *, k, first))]
fn format_kmers(
    counts: PyReadonlyArray1<u64>,
    dialect: &str,
    k: usize,
    first: usize,
) -> PyResult<Vec<u8>> {
    Ok(choice::<Dialect>(dialect)?.kmers(k, first, counts.as_slice()?))
}

#[pyclass(frozen, module = "seqgrain._native")]
struct KmerScores(kmers::Scores);

#[pymethods]
impl KmerScores {
    #[new]
    #[pyo3(signature = (*, k, values, both_strands, workers))]
    fn new(
        py: Python,
        k: usize,
        values: PyReadonlyArray1<f64>,
        both_strands: bool,
        workers: Workers,
    ) -> Outcome<Self> {
        let values = values.as_slice().map_err(PyErr::from)?;
        workers.run(py, |_| Ok(Self(kmers::Scores::new(k, values, both_strands))))
    }

    fn score<'py>(&self, py: Python<'py>, texts: Texts, workers: Workers) -> Outcome<Scored<'py>> {
        let texts = texts.slices()?;
        Ok(Scored::new(py, &workers.run(py, |monitor| self.0.sum(&texts, monitor))?))
    }
}

//! Strand models and oriented reads.

use crate::errors::Outcome;
use crate::kmers::{Sums, sums};
use crate::pool::Workers;
use crate::records::Records;
use crate::substitutions::Floats;
use crate::texts::Texts;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;
use seqgrain_core::strand;
use seqgrain_io::write;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("CODON_SHAPE", (strand::WORDS, strand::STATES, strand::COMPONENTS))?;
    module.add_class::<CodonModel>()?;
    module.add_function(wrap_pyfunction!(train_codon_model, module)?)?;
    module.add_function(wrap_pyfunction!(tail_log_odds, module)?)?;
    module.add_function(wrap_pyfunction!(pool_log_odds, module)?)?;
    module.add_function(wrap_pyfunction!(families, module)?)?;
    module.add_function(wrap_pyfunction!(windows, module)?)?;
    module.add_function(wrap_pyfunction!(miscopies, module)?)?;
    module.add_function(wrap_pyfunction!(format_oriented, module)?)?;
    module.add_function(wrap_pyfunction!(format_calls, module)?)
}

#[pyclass(frozen, module = "seqgrain._native")]
struct CodonModel(strand::CodonModel);

#[pymethods]
impl CodonModel {
    #[new]
    fn new(log_odds: PyReadonlyArray1<f32>) -> PyResult<Self> {
        Ok(Self(strand::CodonModel::new(log_odds.as_slice()?)))
    }

    fn score<'py>(&self, py: Python<'py>, texts: Texts, workers: Workers) -> Outcome<Sums<'py>> {
        let texts = texts.slices()?;
        Ok(sums(py, &workers.run(py, |monitor| self.0.score(&texts, monitor))?))
    }
}

#[pyfunction]
fn train_codon_model<'py>(
    py: Python<'py>,
    texts: Texts,
    steps: usize,
    seed: u64,
    workers: Workers,
) -> Outcome<Bound<'py, PyArray1<f32>>> {
    let texts = texts.slices()?;
    let train = |monitor: &_| {
        strand::tune(&strand::count_model(&texts, seed, monitor)?, &texts, steps, seed, monitor)
    };
    Ok(workers.run(py, train)?.into_pyarray(py))
}

#[pyfunction]
fn tail_log_odds<'py>(py: Python<'py>, texts: Texts, workers: Workers) -> Outcome<Floats<'py>> {
    let texts = texts.slices()?;
    let weigh = |monitor: &seqgrain_core::Monitor| {
        texts.par_iter().map(|text| monitor.check().map(|()| strand::tail_log_odds(text))).collect()
    };
    Ok(workers.run::<Vec<f64>>(py, weigh)?.into_pyarray(py))
}

#[pyfunction]
fn pool_log_odds<'py>(
    py: Python<'py>,
    texts: Texts,
    log_odds: PyReadonlyArray1<f64>,
    workers: Workers,
) -> Outcome<Floats<'py>> {
    let (texts, log_odds) = (texts.slices()?, log_odds.as_array().to_vec());
    Ok(workers.run(py, |monitor| strand::pool(&texts, &log_odds, monitor))?.into_pyarray(py))
}

#[pyfunction]
fn families(py: Python, texts: Texts, workers: Workers) -> Outcome<Vec<usize>> {
    let texts = texts.slices()?;
    workers.run(py, |monitor| strand::families(&texts, monitor))
}

#[pyfunction]
fn windows(
    texts: Texts,
    count: usize,
    lengths: (usize, usize),
    rates: Vec<f64>,
    seed: u64,
) -> PyResult<Records> {
    Ok(strand::windows(&texts.slices()?, count, lengths.0..lengths.1 + 1, &rates, seed).into())
}

#[pyfunction]
fn miscopies(py: Python, texts: Texts, rate: f64, seed: u64) -> Outcome<Records> {
    let texts = texts.slices()?;
    Workers::default()
        .run(py, |monitor| strand::miscopies(&texts, rate, seed, monitor).map(Records::from))
}

/// The decided reads, the undecided ones, or both.
#[pyfunction]
fn format_oriented(
    py: Python,
    records: &Records,
    strands: PyReadonlyArray1<i8>,
    decided: bool,
    undecided: bool,
) -> PyResult<Vec<u8>> {
    let (strands, wanted) =
        (strands.as_slice()?, |strand| if strand == 0 { undecided } else { decided });
    Ok(py.detach(|| write::oriented(&records.0, strands, wanted)))
}

#[pyfunction]
fn format_calls(
    records: &Records,
    strands: PyReadonlyArray1<i8>,
    numbers: Vec<PyReadonlyArray1<f64>>,
    which: PyReadonlyArray1<u8>,
    notes: Vec<String>,
) -> PyResult<Vec<u8>> {
    let numbers = numbers.iter().map(|column| column.as_slice()).collect::<Result<Vec<_>, _>>()?;
    Ok(write::calls(&records.0, strands.as_slice()?, &numbers, (which.as_slice()?, &notes)))
}

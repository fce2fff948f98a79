//! Strand models and oriented reads.

use crate::errors::{Outcome, choice};
use crate::kmers::{Sums, sums};
use crate::pool::Workers;
use crate::records::Records;
use crate::substitutions::Floats;
use crate::texts::Texts;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;
use seqgrain_core::strand;
use seqgrain_io::write::{Column, Dialect};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("CODON_SHAPE", (strand::WORDS, strand::STATES, strand::COMPONENTS))?;
    module.add_class::<CodonModel>()?;
    module.add_function(wrap_pyfunction!(train_codon_model, module)?)?;
    module.add_function(wrap_pyfunction!(tail_log_odds, module)?)?;
    module.add_function(wrap_pyfunction!(pool_log_odds, module)?)?;
    module.add_function(wrap_pyfunction!(families, module)?)?;
    module.add_function(wrap_pyfunction!(windows, module)?)?;
    module.add_function(wrap_pyfunction!(miscopies, module)?)?;
    module.add_function(wrap_pyfunction!(format_calls, module)?)
}

fn reads<'a>(texts: &'a Texts) -> Outcome<Vec<&'a [u8]>> {
    let reads = texts.slices()?;
    strand::check_lengths(&reads)
        .map_err(|error| error.located(|at| texts.describe("the reads", at)))?;
    Ok(reads)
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
        let texts = reads(&texts)?;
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
    let (texts, log_odds) = (reads(&texts)?, log_odds.as_array().to_vec());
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

/// A line for each read: its name, its strand, the `numbers`, and the one of `reasons` that its
/// entry in `reason_indices` picks.
#[pyfunction]
#[pyo3(signature = (dialect, *, names, strands, numbers, reason_indices, reasons))]
fn format_calls(
    dialect: &str,
    names: &Records,
    strands: PyReadonlyArray1<i8>,
    numbers: Vec<PyReadonlyArray1<f64>>,
    reason_indices: PyReadonlyArray1<u8>,
    reasons: Vec<String>,
) -> PyResult<Vec<u8>> {
    let mut columns = vec![Column::Names(&names.0), Column::Integers(strands.as_slice()?)];
    for column in &numbers {
        columns.push(Column::Decimals(column.as_slice()?));
    }
    columns.push(Column::Labels { indices: reason_indices.as_slice()?, labels: &reasons });
    Ok(choice::<Dialect>(dialect)?.lines(&columns, names.0.len()))
}

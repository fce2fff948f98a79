//! Strand models and oriented reads.

use crate::errors::{Outcome, choice};
use crate::kmers::Scored;
use crate::records::Records;
use crate::substitutions::Floats;
use crate::texts::Texts;
use crate::workers::Workers;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use seqgrain_core::strand;
use seqgrain_io::write::{Column, Dialect};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("CODON_WORDS", strand::WORDS)?;
    module.add("CODON_STATES", strand::STATES)?;
    module.add("CODON_COMPONENTS", strand::COMPONENTS)?;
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

/// Python's `Transitions`.
#[derive(FromPyObject)]
struct Transitions {
    start: [f32; strand::STATES],
    enter_after_start: [f32; 2],
    enter_elsewhere: [f32; 2],
    leave_after_stop: [f32; 2],
    leave_elsewhere: [f32; 2],
    repeat_phase: [f32; 2],
    skip_phase: [f32; 2],
    null_prior: f64,
}

impl From<Transitions> for strand::Transitions {
    fn from(own: Transitions) -> Self {
        Self {
            start: own.start,
            enter_after_start: own.enter_after_start,
            enter_elsewhere: own.enter_elsewhere,
            leave_after_stop: own.leave_after_stop,
            leave_elsewhere: own.leave_elsewhere,
            repeat_phase: own.repeat_phase,
            skip_phase: own.skip_phase,
            null_prior: own.null_prior,
        }
    }
}

#[pyclass(frozen, module = "seqgrain._native")]
struct CodonModel(strand::CodonModel);

#[pymethods]
impl CodonModel {
    #[new]
    fn new(log_odds: PyReadonlyArray1<f32>, transitions: Transitions) -> PyResult<Self> {
        Ok(Self(strand::CodonModel::new(log_odds.as_slice()?, transitions.into())))
    }

    fn score<'py>(&self, py: Python<'py>, texts: Texts, workers: Workers) -> Outcome<Scored<'py>> {
        let texts = reads(&texts)?;
        Ok(Scored::new(py, &workers.run(py, |monitor| self.0.score(&texts, monitor))?))
    }
}

#[pyfunction]
#[pyo3(signature = (texts, workers, *, transitions, steps, seed))]
fn train_codon_model<'py>(
    py: Python<'py>,
    texts: Texts,
    workers: Workers,
    transitions: Transitions,
    steps: usize,
    seed: u64,
) -> Outcome<Bound<'py, PyArray1<f32>>> {
    let texts = texts.slices()?;
    let train = |monitor: &_| strand::train(&texts, transitions.into(), steps, seed, monitor);
    Ok(workers.run(py, train)?.into_pyarray(py))
}

#[pyfunction]
fn tail_log_odds<'py>(py: Python<'py>, texts: Texts, workers: Workers) -> Outcome<Floats<'py>> {
    let texts = texts.slices()?;
    Ok(workers.run(py, |monitor| strand::tails(&texts, monitor))?.into_pyarray(py))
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
#[pyo3(signature = (texts, *, count, shortest, longest, rates, seed))]
fn windows(
    texts: Texts,
    count: usize,
    shortest: usize,
    longest: usize,
    rates: Vec<f64>,
    seed: u64,
) -> PyResult<Records> {
    Ok(strand::windows(&texts.slices()?, count, shortest..longest + 1, &rates, seed).into())
}

#[pyfunction]
#[pyo3(signature = (texts, *, rate, seed))]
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

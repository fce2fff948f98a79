//! Strand models and oriented reads.

use crate::errors::{Outcome, choice};
use crate::records::{Records, indices};
use crate::substitutions::Floats;
use crate::texts::Texts;
use crate::workers::Workers;
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use seqgrain_core::{Error, Ragged, strand};
use seqgrain_io::write::{Column, Dialect};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("CODON_WORDS", strand::WORDS)?;
    module.add("CODON_STATES", strand::STATES)?;
    module.add("CODON_COMPONENTS", strand::COMPONENTS)?;
    module.add("KINDS", strand::KINDS)?;
    module.add("KIND_WORD", strand::KIND_WORD)?;
    module.add("MARKER_WORD", strand::MARKER_WORD)?;
    module.add("END_WORD", strand::END_WORD)?;
    module.add_class::<CodonModel>()?;
    module.add_class::<Profiler>()?;
    module.add_function(wrap_pyfunction!(train_codon_model, module)?)?;
    module.add_function(wrap_pyfunction!(check_read_lengths, module)?)?;
    module.add_function(wrap_pyfunction!(end_runs, module)?)?;
    module.add_function(wrap_pyfunction!(common_end_words, module)?)?;
    module.add_class::<EndVotes>()?;
    module.add_function(wrap_pyfunction!(read_genes, module)?)?;
    module.add_function(wrap_pyfunction!(inserts, module)?)?;
    module.add_function(wrap_pyfunction!(without_poly_g, module)?)?;
    module.add_function(wrap_pyfunction!(mate_overlaps, module)?)?;
    module.add_function(wrap_pyfunction!(pool_log_odds, module)?)?;
    module.add_function(wrap_pyfunction!(families, module)?)?;
    module.add_function(wrap_pyfunction!(windows, module)?)?;
    module.add_function(wrap_pyfunction!(miscopies, module)?)?;
    module.add_function(wrap_pyfunction!(format_calls, module)?)
}

#[pyfunction]
fn check_read_lengths(texts: Texts) -> Outcome<()> {
    let located = |error: Error| error.located(|at| texts.describe("the reads", at));
    Ok(strand::check_lengths(&texts.slices()?).map_err(located)?)
}

fn column<'py, R, T: Element>(
    py: Python<'py>,
    rows: &[R],
    field: impl Fn(&R) -> T,
) -> Bound<'py, PyArray1<T>> {
    Vec::from_iter(rows.iter().map(field)).into_pyarray(py)
}

fn table<T: Element, const N: usize>(
    py: Python<'_>,
    rows: Vec<[T; N]>,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let shape = [rows.len(), N];
    rows.into_flattened().into_pyarray(py).reshape(shape)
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

    fn score<'py>(&self, py: Python<'py>, texts: Texts, workers: Workers) -> Outcome<Read<'py>> {
        let texts = texts.slices()?;
        let found = workers.run(py, |monitor| self.0.score(&texts, monitor))?;
        Ok(Read {
            log_odds: column(py, &found, |read| read.log_odds),
            words: column(py, &found, |read| read.words as i64),
            noisy: column(py, &found, |read| read.noisy.into()),
        })
    }
}

#[derive(IntoPyObject)]
struct Read<'py> {
    log_odds: Floats<'py>,
    words: Bound<'py, PyArray1<i64>>,
    noisy: Floats<'py>,
}

#[derive(IntoPyObject)]
struct Profiles<'py> {
    weights: Bound<'py, PyArray2<f32>>,
    marker_words: Bound<'py, PyArray1<i64>>,
    words: Bound<'py, PyArray1<i64>>,
}

#[pyclass(frozen, module = "seqgrain._native")]
struct Profiler(strand::Profiler);

#[pymethods]
impl Profiler {
    #[new]
    #[pyo3(signature = (*, weights, marker_words))]
    fn new(weights: PyReadonlyArray1<i8>, marker_words: PyReadonlyArray1<u32>) -> PyResult<Self> {
        Ok(Self(strand::Profiler::new(weights.as_slice()?, marker_words.as_slice()?)))
    }

    fn profiles<'py>(
        &self,
        py: Python<'py>,
        texts: Texts,
        workers: Workers,
    ) -> Outcome<Profiles<'py>> {
        let texts = texts.slices()?;
        let found = workers.run(py, |monitor| self.0.profiles(&texts, monitor))?;
        Ok(Profiles {
            weights: table(py, found.iter().map(|read| read.weights).collect())?,
            marker_words: column(py, &found, |read| read.marker_words.into()),
            words: column(py, &found, |read| read.words as i64),
        })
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
fn end_runs<'py>(
    py: Python<'py>,
    texts: Texts,
    workers: Workers,
) -> Outcome<Bound<'py, PyArray2<f64>>> {
    let texts = texts.slices()?;
    Ok(table(py, workers.run(py, |monitor| strand::end_runs(&texts, monitor))?)?)
}

#[derive(IntoPyObject)]
struct EndWords<'py> {
    words: Bound<'py, PyArray1<u32>>,
    ends: Bound<'py, PyArray2<i8>>,
}

#[pyfunction]
#[pyo3(signature = (texts, *, fewest, most))]
fn common_end_words<'py>(
    py: Python<'py>,
    texts: Texts,
    fewest: u16,
    most: u16,
) -> PyResult<EndWords<'py>> {
    let texts = texts.slices()?;
    let (words, rows) = py.detach(|| strand::common_end_words(&texts, fewest, most));
    let ends = rows.into_pyarray(py).reshape([texts.len(), words.len()])?;
    Ok(EndWords { words: words.into_pyarray(py), ends })
}

#[pyclass(frozen, module = "seqgrain._native")]
struct EndVotes(strand::EndVotes);

#[pymethods]
impl EndVotes {
    #[new]
    #[pyo3(signature = (*, words, sides))]
    fn new(words: PyReadonlyArray1<u32>, sides: PyReadonlyArray1<i8>) -> PyResult<Self> {
        Ok(Self(strand::EndVotes::new(words.as_slice()?, sides.as_slice()?)))
    }

    fn count<'py>(
        &self,
        py: Python<'py>,
        texts: Texts,
        workers: Workers,
    ) -> Outcome<Bound<'py, PyArray2<i32>>> {
        let texts = texts.slices()?;
        Ok(table(py, workers.run(py, |monitor| self.0.count(&texts, monitor))?)?)
    }
}

#[pyfunction]
fn read_genes<'py>(py: Python<'py>, texts: Texts) -> PyResult<Bound<'py, PyArray1<i64>>> {
    let texts = texts.slices()?;
    Ok(column(py, &py.detach(|| strand::read_genes(&texts)), |&label| label as i64))
}

#[pyfunction]
#[pyo3(signature = (texts, *, words))]
fn inserts(texts: Texts, words: PyReadonlyArray1<u32>) -> PyResult<Records> {
    Ok(Ragged::from_iter(strand::inserts(&texts.slices()?, words.as_slice()?)).into())
}

/// None if no read has any.
#[pyfunction]
fn without_poly_g(texts: Texts) -> PyResult<Option<Records>> {
    let texts = texts.slices()?;
    let trimmed = Vec::from_iter(texts.iter().copied().map(strand::without_poly_g));
    let is_shorter = texts.iter().zip(&trimmed).any(|(text, own)| own.len() < text.len());
    Ok(is_shorter.then(|| Ragged::from_iter(trimmed).into()))
}

#[pyfunction]
fn mate_overlaps<'py>(
    py: Python<'py>,
    texts: Texts,
    starts: PyReadonlyArray1<i64>,
    workers: Workers,
) -> Outcome<Floats<'py>> {
    let texts = texts.slices()?;
    let starts = indices(&starts);
    Ok(workers.run(py, |monitor| strand::mate_overlaps(&texts, &starts, monitor))?.into_pyarray(py))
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

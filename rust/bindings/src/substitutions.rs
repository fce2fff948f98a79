//! Substitution counts and the evidence for partitions.

use crate::blocks::Blocks;
use crate::errors::Outcome;
use crate::pool::Workers;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use seqgrain_core::alphabet::Alphabet;
use seqgrain_core::substitutions::{
    self as core, Counter, Evidence, Partitions, Resampling, Tally, Units,
};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BINS", core::BINS)?;
    module.add("FEWEST_UNITS", core::FEWEST_UNITS)?;
    module.add("MAX_ENUMERATED_CELLS", Partitions::MAX_CELLS)?;
    module.add_function(wrap_pyfunction!(count_blocks, module)?)?;
    module.add_function(wrap_pyfunction!(partition_codes, module)?)?;
    module.add_function(wrap_pyfunction!(weigh_evidence, module)?)?;
    module.add_function(wrap_pyfunction!(best_partitions, module)?)
}

pub type Floats<'py> = Bound<'py, PyArray1<f64>>;
/// Each tally's number of units, and its bins.
pub type Tallies<'py> = [(usize, Floats<'py>); 2];

/// Each string holds the ways to write one code.
pub fn alphabet(spellings: &[String]) -> Alphabet {
    spellings
        .iter()
        .zip(0..)
        .fold(Alphabet::new(&[]), |all, (letters, code)| all.with(letters.as_bytes(), code))
}

/// The last spelling is that of ambiguity.
pub fn counter(spellings: &[String]) -> Counter {
    Counter::new(&alphabet(spellings), spellings.len() - 1)
}

pub fn tallies(py: Python<'_>, tallies: [Tally; 2]) -> Tallies<'_> {
    tallies.map(|tally| (tally.units, tally.bins.into_pyarray(py)))
}

/// Each field of `Evidence` in order, with the corpora end to end.
pub fn evidence_columns<'py>(py: Python<'py>, all: &[Evidence]) -> [Floats<'py>; 7] {
    let fields: [fn(&Evidence) -> &[f64]; 7] = [
        |one| std::slice::from_ref(&one.columns),
        |one| std::slice::from_ref(&one.design_effect),
        |one| &one.observed,
        |one| &one.expected,
        |one| &one.likelihood,
        |one| &one.held_out,
        |one| &one.errors,
    ];
    fields.map(|field| PyArray1::from_iter(py, all.iter().flat_map(field).copied()))
}

/// `place` names the source in a message, and `first` counts the blocks before these.
#[pyfunction]
fn count_blocks<'py>(
    py: Python<'py>,
    blocks: &Blocks,
    spellings: Vec<String>,
    groups: Option<Vec<Vec<usize>>>,
    place: &str,
    first: usize,
    workers: Workers,
) -> Outcome<Tallies<'py>> {
    let describe = |block: usize| format!("{place}alignment {}", first + block + 1);
    let count = |monitor: &_| {
        let tallies = match &groups {
            Some(groups) => counter(&spellings).count_groups(&blocks.0, groups, monitor),
            None => counter(&spellings).count(&blocks.0, monitor),
        };
        tallies.map_err(|error| error.located(describe))
    };
    Ok(tallies(py, workers.run(py, count)?))
}

#[pyfunction]
fn partition_codes(cells: usize) -> Vec<Vec<u8>> {
    Partitions::of(cells).map(|all| all.codes.clone()).unwrap_or_default()
}

/// `resampling` is the folds, the bootstrap resamples and their seed.
#[pyfunction]
fn weigh_evidence<'py>(
    py: Python<'py>,
    tables: PyReadonlyArray1<f64>,
    cell_of: Vec<usize>,
    frequencies: Option<Vec<f64>>,
    resampling: (usize, usize, u64),
    workers: Workers,
) -> Outcome<[Floats<'py>; 7]> {
    let (width, bins) = (cell_of.len(), tables.as_array().to_vec());
    let (tally, (folds, resamples, seed)) =
        (Tally { width, units: bins.len() / width, bins }, resampling);
    let weigh = || {
        Units::new(&tally, &cell_of, frequencies.as_deref()).evidence(Resampling {
            folds,
            resamples,
            seed,
        })
    };
    // The plain evidence takes less time than waking a thread would.
    let evidence =
        if folds + resamples == 0 { py.detach(weigh) } else { workers.run(py, |_| Ok(weigh()))? };
    Ok(evidence_columns(py, &[evidence]))
}

#[pyfunction]
fn best_partitions(
    py: Python,
    observed: Vec<f64>,
    expected: Vec<f64>,
    naming: f64,
    most: usize,
) -> Vec<Vec<usize>> {
    py.detach(|| core::best_partitions(&observed, &expected, naming, most))
}

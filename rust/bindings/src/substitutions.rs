//! Substitution counts and the evidence for partitions.

use crate::blocks::Blocks;
use crate::errors::Outcome;
use crate::workers::Workers;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use seqgrain_core::Error;
use seqgrain_core::alphabet::Alphabet;
use seqgrain_core::substitutions::{self as core, Corpora, Counter, Extra, Partitions, Summary};
use strum::VariantNames;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("BINS", core::BINS)?;
    module.add("FEWEST_UNITS", core::FEWEST_UNITS)?;
    module.add("LONGEST_GAP", core::LONGEST_GAP)?;
    module.add("MAX_ENUMERATED_TYPES", Partitions::MAX_TYPES)?;
    module.add("TALLY_EXTRAS", Extra::VARIANTS)?;
    module.add_function(wrap_pyfunction!(count_blocks, module)?)?;
    module.add_function(wrap_pyfunction!(summarise_units, module)?)?;
    module.add_function(wrap_pyfunction!(partition_codes, module)?)?;
    module.add_function(wrap_pyfunction!(partition_scores, module)?)?;
    module.add_function(wrap_pyfunction!(best_partition, module)?)?;
    module.add_function(wrap_pyfunction!(sorted_partitions, module)?)
}

pub type Floats<'py> = Bound<'py, PyArray1<f64>>;

#[derive(IntoPyObject)]
pub struct Tally<'py> {
    units: usize,
    bins: Floats<'py>,
}

#[derive(IntoPyObject)]
pub struct Tallies<'py> {
    by_alignment: Tally<'py>,
    by_stretch: Tally<'py>,
    by_site: Floats<'py>,
}

impl<'py> Tallies<'py> {
    pub fn new(py: Python<'py>, tallies: core::Tallies) -> Self {
        let moved =
            |tally: core::Tally| Tally { units: tally.units, bins: tally.bins.into_pyarray(py) };
        Self {
            by_alignment: moved(tallies.by_alignment),
            by_stretch: moved(tallies.by_stretch),
            by_site: tallies.by_site.into_flattened().into_pyarray(py),
        }
    }
}

/// The fields of `Summary`, with the corpora end to end.
#[derive(IntoPyObject)]
pub struct Summaries<'py> {
    tables: Floats<'py>,
    design_effects: Floats<'py>,
    folds: Floats<'py>,
    errors: Floats<'py>,
}

impl<'py> Summaries<'py> {
    pub fn new(py: Python<'py>, all: &[Summary]) -> Self {
        let joined = |field: fn(&Summary) -> &[f64]| {
            PyArray1::from_iter(py, all.iter().flat_map(field).copied())
        };
        Self {
            tables: joined(|one| &one.table),
            design_effects: joined(|one| std::slice::from_ref(&one.design_effect)),
            folds: joined(|one| &one.folds),
            errors: joined(|one| &one.errors),
        }
    }
}

#[derive(FromPyObject, Clone, Copy)]
pub struct Resampling {
    folds: usize,
    resamples: usize,
    seed: u64,
}

impl From<Resampling> for core::Resampling {
    fn from(Resampling { folds, resamples, seed }: Resampling) -> Self {
        Self { folds, resamples, seed }
    }
}

/// `place` names the source in a message, and `first` counts the blocks before these.
#[pyfunction]
#[pyo3(signature = (blocks, workers, *, spellings, groups, place, first))]
fn count_blocks<'py>(
    blocks: &Bound<'py, Blocks>,
    workers: Workers,
    spellings: Vec<String>,
    groups: Option<Vec<Vec<usize>>>,
    place: &str,
    first: usize,
) -> Outcome<Tallies<'py>> {
    let (py, blocks) = (blocks.py(), &blocks.get().0);
    let counter = Counter::new(&Alphabet::spelled(&spellings), spellings.len() - 1);
    let describe = |block: usize| format!("{place}alignment {}", first + block + 1);
    let count = |monitor: &_| {
        let tallies = match &groups {
            Some(groups) => counter.count_groups(blocks, groups, monitor),
            None => counter.count(blocks, monitor),
        };
        tallies.map_err(|error| error.located(describe))
    };
    Ok(Tallies::new(py, workers.run(py, count)?))
}

#[pyfunction]
#[pyo3(signature = (tables, workers, *, type_of, resampling))]
fn summarise_units<'py>(
    tables: PyReadonlyArray1<'py, f64>,
    workers: Workers,
    type_of: Vec<usize>,
    resampling: Resampling,
) -> Outcome<Summaries<'py>> {
    let (py, width, bins) = (tables.py(), type_of.len(), tables.as_array().to_vec());
    let tally = core::Tally { width, units: bins.len() / width, bins };
    let summarise = || core::summarise(&tally, &type_of, resampling.into());
    // Without resamples this takes less time than waking a thread would.
    let summary = if resampling.resamples == 0 {
        summarise()
    } else {
        workers.run(py, |_| Ok(summarise()))?
    };
    Ok(Summaries::new(py, &[summary]))
}

#[pyfunction]
fn partition_codes(types: usize) -> Vec<Vec<u8>> {
    Partitions::of(types).map(|all| all.codes.clone()).unwrap_or_default()
}

/// The fields of `Corpora`.
#[derive(FromPyObject)]
struct CorporaArrays<'py> {
    tested: PyReadonlyArrayDyn<'py, f64>,
    observed: PyReadonlyArrayDyn<'py, f64>,
    expected: PyReadonlyArrayDyn<'py, f64>,
    scales: PyReadonlyArrayDyn<'py, f64>,
    prices: PyReadonlyArrayDyn<'py, f64>,
}

impl CorporaArrays<'_> {
    fn score<T>(&self, score: impl FnOnce(&Partitions, &Corpora) -> T) -> Outcome<T> {
        let arrays = [&self.tested, &self.observed, &self.expected, &self.scales, &self.prices];
        let [tested, observed, expected, scales, prices] =
            arrays.map(|array| array.as_slice().map_err(PyErr::from));
        let corpora = Corpora {
            tested: tested?,
            observed: observed?,
            expected: expected?,
            scales: scales?,
            prices: prices?,
        };
        let all = Partitions::of(corpora.observed.len() / corpora.scales.len().max(1));
        Ok(score(all.ok_or(Error::Input("too many types to enumerate".into()))?, &corpora))
    }
}

#[pyfunction]
fn partition_scores<'py>(py: Python<'py>, corpora: CorporaArrays<'py>) -> Outcome<Floats<'py>> {
    Ok(corpora.score(Partitions::scores)?.into_pyarray(py))
}

#[pyfunction]
fn best_partition<'py>(
    py: Python<'py>,
    corpora: CorporaArrays<'py>,
) -> Outcome<Bound<'py, PyArray1<usize>>> {
    Ok(corpora.score(Partitions::best)?.into_pyarray(py))
}

#[pyfunction]
#[pyo3(signature = (*, observed, expected, naming, most))]
fn sorted_partitions(
    py: Python,
    observed: Vec<f64>,
    expected: Vec<f64>,
    naming: f64,
    most: usize,
) -> Vec<Vec<usize>> {
    py.detach(|| core::best_partitions(&observed, &expected, naming, most))
}

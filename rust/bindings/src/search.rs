//! Search of many queries against many targets.

use crate::align::{Hits, Mode, Scoring};
use crate::errors::{Outcome, choice};
use crate::texts::Texts;
use crate::workers::Workers;
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use seqgrain_core::align::Aligner;
use seqgrain_core::align::search::{Criteria, Found, Search};
use seqgrain_core::{Error, Monitor};
use seqgrain_io::write::Listing;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(search, module)?)?;
    module.add_function(wrap_pyfunction!(count_each, module)?)
}

/// Python's `Criteria`.
#[derive(FromPyObject)]
struct Wanted<'py> {
    top: Option<usize>,
    least_scores: PyReadonlyArray1<'py, f64>,
    min_identity: Option<f64>,
    max_mismatches: Option<u32>,
    compatible: PyReadonlyArray2<'py, bool>,
}

/// Searches the queries from `start` to `stop`. Without `queries`, they are those of the targets.
#[pyfunction]
#[pyo3(signature = (targets, queries, workers, *, start, stop, scoring, mode, strand, traceback, criteria))]
#[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
fn search(
    targets: Texts,
    queries: Option<Texts>,
    workers: Workers,
    start: usize,
    stop: usize,
    scoring: &Bound<Scoring>,
    mode: &Mode,
    strand: &str,
    traceback: bool,
    criteria: Wanted,
) -> Outcome<Hits> {
    let Wanted { top, least_scores, min_identity, max_mismatches, compatible } = &criteria;
    let (least_scores, compatible) =
        (least_scores.as_array().to_vec(), Vec::from_iter(compatible.as_array().iter().copied()));
    let search = Search {
        aligner: Aligner { traceback, ..Aligner::new(&scoring.get().0, mode.0) },
        strands: choice(strand)?,
        criteria: Criteria {
            top: *top,
            least_scores: &least_scores[start..stop],
            min_identity: *min_identity,
            max_mismatches: *max_mismatches,
            compatible: &compatible,
        },
        targets: &targets.slices()?,
        queries: &queries.as_ref().unwrap_or(&targets).slices()?[start..stop],
        first_query: queries.is_none().then_some(start),
    };
    let found = workers.run(scoring.py(), |monitor: &Monitor| Ok(search.run(monitor)))?;
    let describe = |error: Error| {
        error.located(|index| match index % 2 {
            0 => targets.describe("targets", index / 2),
            _ => queries.as_ref().unwrap_or(&targets).describe("queries", start + index / 2),
        })
    };
    let listed = |Found { target, query, hit }| {
        (hit, Listing { target, query: start + query, significance: None })
    };
    let (hits, listings) = found.map_err(describe)?.into_iter().map(listed).unzip();
    Ok(Hits(hits, listings))
}

/// How often each text has each ordinary letter.
#[pyfunction]
#[pyo3(signature = (texts, *, scoring))]
fn count_each<'py>(
    texts: Texts,
    scoring: &Bound<'py, Scoring>,
) -> PyResult<Bound<'py, PyArray2<i64>>> {
    let (py, texts, scoring) = (scoring.py(), texts.slices()?, &scoring.get().0);
    let counts =
        py.detach(|| Vec::from_iter(texts.iter().flat_map(|text| scoring.count_letters(text))));
    counts.into_pyarray(py).reshape([texts.len(), usize::from(scoring.common)])
}

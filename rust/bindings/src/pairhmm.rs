//! The pair hidden Markov model.

use crate::align::{Hit, Scoring, name_side};
use crate::errors::Outcome;
use crate::substitutions::{Floats, Tallies};
use crate::texts::{Texts, describe_side, paired, text};
use crate::workers::Workers;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use seqgrain_core::pairhmm::{self, GapChances, Guide, Located};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Guides>()?;
    module.add_function(wrap_pyfunction!(decode, module)?)
}

#[derive(FromPyObject)]
struct Chances {
    open: f64,
    extend: f64,
}

/// A `PairModel` of Python's.
#[derive(FromPyObject)]
struct Model<'py> {
    odds: PyReadonlyArray2<'py, f64>,
    insertion: Chances,
    deletion: Chances,
    overhang: f64,
    half_width: usize,
}

impl From<Model<'_>> for pairhmm::Model {
    fn from(Model { odds, insertion, deletion, overhang, half_width }: Model) -> Self {
        let chances = |Chances { open, extend }| GapChances { open, extend };
        let odds = odds.as_array().iter().copied().collect();
        Self {
            odds,
            insertion: chances(insertion),
            deletion: chances(deletion),
            overhang,
            half_width,
        }
    }
}

/// The guides of all the pairs, each of which may have none or several.
#[pyclass(frozen, module = "seqgrain._native")]
struct Guides(pairhmm::Guides);

/// An entry for each guide.
#[derive(IntoPyObject)]
struct Placements<'py> {
    pair: Bound<'py, PyArray1<i64>>,
    reversed: Bound<'py, PyArray1<bool>>,
    /// The letters that the guide holds, and those of the pair's whole sequences.
    target_letters: Bound<'py, PyArray1<i64>>,
    query_letters: Bound<'py, PyArray1<i64>>,
    target_length: Bound<'py, PyArray1<i64>>,
    query_length: Bound<'py, PyArray1<i64>>,
}

#[derive(IntoPyObject)]
struct Expectation<'py> {
    tallies: Tallies<'py>,
    related: Floats<'py>,
    flush_ends: f64,
}

#[pymethods]
impl Guides {
    #[new]
    #[pyo3(signature = (targets, queries, workers, *, scoring, nucleotides, starts))]
    fn new(
        py: Python,
        targets: Texts,
        queries: Texts,
        workers: Workers,
        scoring: &Scoring,
        nucleotides: bool,
        starts: Option<Vec<i64>>,
    ) -> Outcome<Self> {
        let pairs = paired(&targets, &queries)?;
        let found = workers.run(py, |monitor| {
            Ok(pairhmm::search_all(&pairs, starts.as_deref(), &scoring.0, nucleotides, monitor))
        })?;
        Ok(Self(found.map_err(|error| describe_side(error, &pairs, &targets, &queries))?))
    }

    /// The pairs with no shared words that are too large to search without.
    #[getter]
    fn unsearched(&self) -> usize {
        self.0.unsearched
    }

    fn placements<'py>(&self, py: Python<'py>) -> Placements<'py> {
        let all = &self.0.located;
        let column = |field: fn(&Located) -> usize| {
            PyArray1::from_iter(py, all.iter().map(|one| field(one) as i64))
        };
        Placements {
            pair: column(|one| one.pair),
            reversed: PyArray1::from_iter(py, all.iter().map(|one| one.reversed)),
            target_letters: column(|one| one.guide.lengths()[0]),
            query_letters: column(|one| one.guide.lengths()[1]),
            target_length: column(|one| one.target_length),
            query_length: column(|one| one.query_length),
        }
    }

    /// Over every `step`th guide.
    #[pyo3(signature = (model, workers, *, letters, step))]
    fn expect<'py>(
        &self,
        py: Python<'py>,
        model: Model,
        workers: Workers,
        letters: usize,
        step: usize,
    ) -> Outcome<Expectation<'py>> {
        let guides: Vec<&Guide> =
            self.0.located.iter().step_by(step).map(|one| &one.guide).collect();
        let model = model.into();
        let found =
            workers.run(py, |monitor| pairhmm::expect(&model, &guides, letters, monitor))?;
        Ok(Expectation {
            tallies: Tallies::new(py, found.tallies),
            related: found.related.into_pyarray(py),
            flush_ends: found.flush_ends,
        })
    }
}

#[derive(IntoPyObject)]
struct Decoded<'py> {
    hit: Hit,
    confidence: Floats<'py>,
    log_odds: f64,
}

#[pyfunction]
#[pyo3(signature = (target, query, *, scoring, model))]
fn decode<'py>(
    target: &Bound<'py, PyAny>,
    query: &Bound<'py, PyAny>,
    scoring: &Scoring,
    model: Model,
) -> Outcome<Decoded<'py>> {
    let (py, texts) = (target.py(), [text(target.as_borrowed())?, text(query.as_borrowed())?]);
    let model = model.into();
    let work = |monitor: &_| pairhmm::decode(model, &scoring.0, texts, monitor).map_err(name_side);
    let pairhmm::Decoded { hit, confidence, log_odds } = Workers::default().run(py, work)?;
    Ok(Decoded { hit: Hit(hit), confidence: confidence.into_pyarray(py), log_odds })
}

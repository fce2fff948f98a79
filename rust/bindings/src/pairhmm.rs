//! The pair hidden Markov model.

use crate::align::{HitTuple, Pairs, Scoring, name_side, to_tuple};
use crate::errors::Outcome;
use crate::pool::Workers;
use crate::substitutions::{Floats, Tallies, tallies};
use crate::texts::{Texts, text};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use rayon::prelude::*;
use seqgrain_core::Error;
use seqgrain_core::pairhmm::{self, Guide, Search, Side};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Guides>()?;
    module.add_function(wrap_pyfunction!(decode, module)?)
}

/// The fields of `pairhmm::Model`, in order.
#[derive(FromPyObject)]
struct Model(Vec<f64>, [f64; 2], [f64; 2], f64, usize);

impl From<Model> for pairhmm::Model {
    fn from(Model(odds, open, extend, overhang, reach): Model) -> Self {
        Self { odds, open, extend, overhang, reach }
    }
}

/// The guides of all the pairs, each of which may have none or several.
#[pyclass(frozen, module = "seqgrain._native")]
struct Guides {
    guides: Vec<Guide>,
    /// For each guide: its pair, whether that is reversed, its two lengths and the pair's.
    #[pyo3(get)]
    facts: Vec<[usize; 6]>,
    /// The pairs with no shared words that are too large to search without.
    #[pyo3(get)]
    unsearched: usize,
}

#[pymethods]
impl Guides {
    #[new]
    fn new(
        py: Python,
        sides: (Texts, Texts),
        scoring: &Scoring,
        nucleotides: bool,
        workers: Workers,
    ) -> Outcome<Self> {
        let pairs = Pairs::new(&sides.0, &sides.1)?;
        let found: Vec<_> = workers.run(py, |monitor| {
            let shared = pairs.shared().map(|text| text.map(Side::shared));
            let search = |pair: usize| {
                let own = pairs.get(pair).map(Side::new);
                let sides = [0, 1].map(|side| shared[side].as_ref().unwrap_or(&own[side]));
                pairhmm::search(sides, &scoring.0, nucleotides, monitor)
            };
            let find = |pair: usize| match search(pair) {
                Err(Error::Record { index, message }) => {
                    Err(Error::Record { index: 2 * pair + index, message })
                }
                found => monitor.advance(1).and(found),
            };
            Ok((0..pairs.count).into_par_iter().map(find).collect())
        })?;
        let mut all = Self { guides: Vec::new(), facts: Vec::new(), unsearched: 0 };
        for (pair, guide) in found.into_iter().enumerate() {
            match guide.map_err(|error| pairs.locate(error, [&sides.0, &sides.1]))? {
                Search::Found { guides, reversed } => {
                    let [target, query] = pairs.get(pair).map(<[u8]>::len);
                    for [rows, columns] in guides.iter().map(Guide::lengths) {
                        all.facts.push([pair, reversed.into(), rows, columns, target, query]);
                    }
                    all.guides.extend(guides);
                }
                Search::Unrelated => {}
                Search::TooLarge => all.unsearched += 1,
            }
        }
        Ok(all)
    }

    /// Over every `step`th guide: the tallies, each one's chance of being related, and the
    /// number of flush ends.
    fn expect<'py>(
        &self,
        py: Python<'py>,
        model: Model,
        letters: usize,
        step: usize,
        workers: Workers,
    ) -> Outcome<(Tallies<'py>, Floats<'py>, f64)> {
        let guides: Vec<&Guide> = self.guides.iter().step_by(step).collect();
        let found =
            workers.run(py, |monitor| pairhmm::expect(&model.into(), &guides, letters, monitor))?;
        Ok((tallies(py, found.tallies), found.related.into_pyarray(py), found.flush_ends))
    }
}

/// The hit, each column's confidence, and the log-odds of the pair.
#[pyfunction]
fn decode<'py>(
    target: &Bound<'py, PyAny>,
    query: &Bound<'py, PyAny>,
    scoring: &Scoring,
    model: Model,
) -> Outcome<(HitTuple, Floats<'py>, f64)> {
    let (py, texts) = (target.py(), [text(target.as_borrowed())?, text(query.as_borrowed())?]);
    let work =
        |monitor: &_| pairhmm::decode(model.into(), &scoring.0, texts, monitor).map_err(name_side);
    let found = Workers::default().run(py, work)?;
    Ok((to_tuple(found.hit), found.confidence.into_pyarray(py), found.log_odds))
}

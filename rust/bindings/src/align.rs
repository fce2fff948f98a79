//! The aligner.

use crate::errors::Outcome;
use crate::pickling::{Reduced, reduce, restore};
use crate::pool::Workers;
use crate::substitutions::alphabet;
use crate::texts::{Texts, text};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use seqgrain_core::align::{self, Aligner, Hit, Mode, cigar};
use seqgrain_core::{Error, Monitor};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Scoring>()?;
    module.add_class::<Hits>()?;
    module.add_function(wrap_pyfunction!(gapped_rows, module)?)
}

/// A pair this small is done before anyone could press Ctrl-C, so it needs no other thread.
const INLINE_CELLS: usize = 200_000_000;

/// The fields of `seqgrain.Alignment`, in order.
pub type HitTuple = (f64, bool, String, u32, u32, u32, u32, u32, u32);

pub fn to_tuple(hit: Hit) -> HitTuple {
    let Hit { score, optimal, cigar, target, query, matches, columns } = hit;
    (score, optimal, cigar, target.start, target.end, query.start, query.end, matches, columns)
}

/// Bits 0 to 3 free the target's start and end and the query's; bit 4 is local.
fn mode(bits: u8) -> Mode {
    if bits & 16 != 0 {
        Mode::LOCAL
    } else {
        Mode::free(std::array::from_fn(|bit| bits >> bit & 1 == 1))
    }
}

pub fn name_side(error: Error) -> Error {
    error.located(|side| ["the target", "the query"][side].into())
}

/// The pairs of two lists, where a list of one serves every pair.
pub struct Pairs<'a> {
    sides: [Vec<&'a [u8]>; 2],
    pub count: usize,
}

impl<'a> Pairs<'a> {
    pub fn new(targets: &'a Texts, queries: &'a Texts) -> Outcome<Self> {
        let sides = [targets.slices()?, queries.slices()?];
        match sides.each_ref().map(Vec::len) {
            [1, count] | [count, 1] => Ok(Self { sides, count }),
            [count, other] if count == other => Ok(Self { sides, count }),
            [targets, queries] => Err(Error::Input(format!(
                "{targets} targets and {queries} queries: give as many of each, or one of either"
            )))?,
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> [&'a [u8]; 2] {
        self.sides.each_ref().map(|side| side[index.min(side.len() - 1)])
    }

    /// For each side, the one sequence that serves every pair, if there is one.
    pub fn shared(&self) -> [Option<&'a [u8]>; 2] {
        self.sides.each_ref().map(|side| (side.len() == 1).then(|| side[0]))
    }

    /// Names the sequence of an error whose index is twice the pair's, plus one for the query.
    pub fn locate(&self, error: Error, texts: [&Texts; 2]) -> Error {
        error.located(|index| {
            let (pair, side) = (index / 2, index % 2);
            texts[side].describe(["targets", "queries"][side], pair.min(self.sides[side].len() - 1))
        })
    }
}

#[pyclass(frozen, module = "seqgrain._native")]
pub struct Scoring(pub align::Scoring);

#[pymethods]
impl Scoring {
    #[new]
    fn new(
        spellings: Vec<String>,
        common: usize,
        table: Vec<f64>,
        gaps: [f64; 2],
        divisor: f64,
    ) -> Self {
        Self(align::Scoring::new(alphabet(&spellings), common, &table, gaps, divisor))
    }

    fn align(
        &self,
        target: &Bound<PyAny>,
        query: &Bound<PyAny>,
        ends: u8,
        band: Option<usize>,
        traceback: bool,
    ) -> Outcome<HitTuple> {
        let py = target.py();
        let (rows, columns) = (text(target.as_borrowed())?, text(query.as_borrowed())?);
        let aligner = Aligner { band, traceback, ..Aligner::new(&self.0, mode(ends)) };
        let work = |monitor: &Monitor| aligner.align(rows, columns, monitor).map_err(name_side);
        let hit = match rows.len().saturating_mul(columns.len()) {
            ..=INLINE_CELLS => py.detach(|| work(&Monitor::default()))?,
            _ => Workers::default().run(py, work)?,
        };
        Ok(to_tuple(hit))
    }

    fn align_all(
        &self,
        py: Python,
        sides: (Texts, Texts),
        ends: u8,
        band: Option<usize>,
        traceback: bool,
        workers: Workers,
    ) -> Outcome<Hits> {
        let pairs = Pairs::new(&sides.0, &sides.1)?;
        let aligner = Aligner { band, traceback, ..Aligner::new(&self.0, mode(ends)) };
        let hits = workers
            .run(py, |monitor| Ok(aligner.align_all(pairs.count, |at| pairs.get(at), monitor)))?;
        Ok(Hits(hits.map_err(|error| pairs.locate(error, [&sides.0, &sides.1]))?))
    }
}

#[pyclass(frozen, module = "seqgrain._native")]
pub struct Hits(pub Vec<Hit>);

#[pymethods]
impl Hits {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        restore(state).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        reduce::<Self>(py, &self.0)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn hit(&self, index: usize) -> HitTuple {
        to_tuple(self.0[index].clone())
    }

    fn scores<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_iter(py, self.0.iter().map(|hit| hit.score))
    }

    fn optimal<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_iter(py, self.0.iter().map(|hit| hit.optimal))
    }

    /// Six for each hit: the four coordinates, the matches and the columns.
    fn numbers<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        let six = |h: &Hit| {
            [h.target.start, h.target.end, h.query.start, h.query.end, h.matches, h.columns]
        };
        Vec::from_iter(self.0.iter().flat_map(six).map(i64::from)).into_pyarray(py)
    }

    fn cigars(&self) -> Vec<&str> {
        self.0.iter().map(|hit| &hit.cigar[..]).collect()
    }
}

/// The rows of an alignment that starts where the two texts do.
#[pyfunction]
fn gapped_rows(
    cigar: &str,
    target: &Bound<PyAny>,
    query: &Bound<PyAny>,
) -> PyResult<(String, String)> {
    let rows = cigar::rows(cigar, [text(target.as_borrowed())?, text(query.as_borrowed())?]);
    Ok(rows.map(|row| String::from_utf8_lossy(&row).into_owned()).into())
}

//! The aligner.

use crate::errors::{Outcome, choice};
use crate::pickling::{Reduced, reduce, restore};
use crate::texts::{Texts, describe_side, paired, text};
use crate::workers::Workers;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use seqgrain_core::align::{self, Aligner, GapCosts, Gaps, cigar};
use seqgrain_core::alphabet::Alphabet;
use seqgrain_core::{Error, Monitor};
use seqgrain_io::write::{Listing, Significance};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Mode>()?;
    module.add_class::<Scoring>()?;
    module.add_class::<Hit>()?;
    module.add_class::<Hits>()
}

/// A pair this small is done before anyone could press Ctrl-C, so it needs no other thread.
const INLINE_CELLS: usize = 200_000_000;

/// Names the sequence of an error in a single pair.
pub fn name_side(error: Error) -> Error {
    error.located(|side| ["the target", "the query"][side].into())
}

/// Which ends may stay unaligned at no cost.
#[pyclass(frozen, module = "seqgrain._native")]
pub struct Mode(pub align::Mode);

#[pymethods]
impl Mode {
    #[new]
    #[pyo3(signature = (*, local, target_start, target_end, query_start, query_end))]
    fn new(
        local: bool,
        target_start: bool,
        target_end: bool,
        query_start: bool,
        query_end: bool,
    ) -> Self {
        let ends = align::Mode { local, target_start, target_end, query_start, query_end };
        Self(if local { align::Mode::LOCAL } else { ends })
    }
}

/// Python's `GapCosts`.
#[derive(FromPyObject)]
struct Costs {
    open: f64,
    extend: f64,
}

#[pyclass(frozen, module = "seqgrain._native")]
pub struct Scoring(pub align::Scoring);

#[pymethods]
impl Scoring {
    /// The arguments are those of `align::Scoring::new`.
    #[new]
    #[pyo3(signature = (*, spellings, common, table, deletion, insertion, divisor))]
    fn new(
        spellings: Vec<String>,
        common: usize,
        table: PyReadonlyArray2<f64>,
        deletion: Costs,
        insertion: Costs,
        divisor: f64,
    ) -> Self {
        let table: Vec<f64> = table.as_array().iter().copied().collect();
        let [deletion, insertion] =
            [deletion, insertion].map(|Costs { open, extend }| GapCosts { open, extend });
        let gaps = Gaps { deletion, insertion };
        Self(align::Scoring::new(Alphabet::spelled(&spellings), common, &table, gaps, divisor))
    }

    fn align(
        &self,
        target: &Bound<PyAny>,
        query: &Bound<PyAny>,
        mode: &Mode,
        band: Option<usize>,
        traceback: bool,
    ) -> Outcome<Hit> {
        let py = target.py();
        let (target, query) = (text(target.as_borrowed())?, text(query.as_borrowed())?);
        let aligner = Aligner { band, traceback, ..Aligner::new(&self.0, mode.0) };
        let work = |monitor: &Monitor| aligner.align(target, query, monitor).map_err(name_side);
        Ok(Hit(match target.len().saturating_mul(query.len()) {
            ..=INLINE_CELLS => py.detach(|| work(&Monitor::default()))?,
            _ => Workers::default().run(py, work)?,
        }))
    }

    #[pyo3(signature = (targets, queries, workers, *, mode, band, traceback, strand))]
    #[expect(clippy::too_many_arguments, reason = "Python passes them by name")]
    fn align_all(
        &self,
        targets: Texts,
        queries: Texts,
        workers: Workers,
        mode: &Bound<Mode>,
        band: Option<usize>,
        traceback: bool,
        strand: &str,
    ) -> Outcome<Hits> {
        let (pairs, strands) = (paired(&targets, &queries)?, choice(strand)?);
        let aligner = Aligner { band, traceback, ..Aligner::new(&self.0, mode.get().0) };
        let work = |monitor: &_| Ok(aligner.align_strands(&pairs, strands, monitor));
        let hits = workers.run(mode.py(), work)?;
        Ok(Hits(
            hits.map_err(|error| describe_side(error, &pairs, &targets, &queries))?,
            Vec::new(),
        ))
    }
}

/// One alignment. Without traceback only `score` and `optimal` are set.
#[pyclass(frozen, eq, module = "seqgrain._native")]
#[derive(PartialEq)]
pub struct Hit(pub align::Hit);

#[pymethods]
impl Hit {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        restore(state).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        reduce::<Self>(py, &self.0)
    }

    #[getter]
    fn score(&self) -> f64 {
        self.0.score
    }

    #[getter]
    fn optimal(&self) -> bool {
        self.0.optimal
    }

    #[getter]
    fn reversed(&self) -> bool {
        self.0.reversed
    }

    #[getter]
    fn cigar(&self) -> &str {
        &self.0.cigar
    }

    #[getter]
    fn target_start(&self) -> u32 {
        self.0.target.start
    }

    #[getter]
    fn target_end(&self) -> u32 {
        self.0.target.end
    }

    #[getter]
    fn query_start(&self) -> u32 {
        self.0.query.start
    }

    #[getter]
    fn query_end(&self) -> u32 {
        self.0.query.end
    }

    #[getter]
    fn identity(&self) -> f64 {
        self.0.identity()
    }

    /// The gapped rows, given the two whole sequences.
    fn rows(&self, target: &Bound<PyAny>, query: &Bound<PyAny>) -> PyResult<Vec<String>> {
        let (target, query) = (text(target.as_borrowed())?, text(query.as_borrowed())?);
        let mut query = std::borrow::Cow::from(query);
        if self.0.reversed {
            seqgrain_core::alphabet::reverse_complement(query.to_mut());
        }
        let aligned =
            [&target[self.0.target.start as usize..], &query[self.0.query.start as usize..]];
        Ok(cigar::rows(&self.0.cigar, aligned)
            .map(|row| String::from_utf8_lossy(&row).into_owned())
            .into())
    }
}

/// Only the hits of a search have listings.
#[pyclass(frozen, module = "seqgrain._native")]
pub struct Hits(pub Vec<align::Hit>, pub Vec<Listing>);

#[derive(IntoPyObject)]
struct Spans<'py> {
    target_start: Bound<'py, PyArray1<i64>>,
    target_end: Bound<'py, PyArray1<i64>>,
    query_start: Bound<'py, PyArray1<i64>>,
    query_end: Bound<'py, PyArray1<i64>>,
}

#[derive(IntoPyObject)]
struct Significances<'py> {
    evalues: Bound<'py, PyArray1<f64>>,
    bits: Bound<'py, PyArray1<f64>>,
}

impl Hits {
    fn column<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        field: impl Fn(&align::Hit) -> T,
    ) -> Bound<'py, PyArray1<T>> {
        PyArray1::from_iter(py, self.0.iter().map(field))
    }
}

#[pymethods]
impl Hits {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        restore(state).map(|(hits, listings)| Self(hits, listings))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        reduce::<Self>(py, &(&self.0, &self.1))
    }

    #[staticmethod]
    fn join(parts: Vec<Bound<Self>>) -> Self {
        let parts = || parts.iter().map(Bound::get);
        Self(
            parts().flat_map(|part| &part.0).cloned().collect(),
            parts().flat_map(|part| &part.1).copied().collect(),
        )
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn hit(&self, index: usize) -> Hit {
        Hit(self.0[index].clone())
    }

    fn select(&self, indices: PyReadonlyArray1<i64>) -> Self {
        let indices = indices.as_array();
        let indices = || indices.iter().map(|&index| index as usize);
        let listings = indices().filter_map(|index| self.1.get(index).copied());
        Self(indices().map(|index| self.0[index].clone()).collect(), listings.collect())
    }

    #[pyo3(signature = (*, evalues, bits))]
    fn with_significance(
        &self,
        evalues: PyReadonlyArray1<f64>,
        bits: PyReadonlyArray1<f64>,
    ) -> Self {
        let mut listings = self.1.clone();
        for ((listing, &evalue), &bits) in
            listings.iter_mut().zip(evalues.as_array()).zip(bits.as_array())
        {
            listing.significance = Some(Significance { evalue, bits });
        }
        Self(self.0.clone(), listings)
    }

    /// Empty where the hits have none.
    fn significance<'py>(&self, py: Python<'py>) -> Significances<'py> {
        let all = || self.1.iter().filter_map(|listing| listing.significance);
        Significances {
            evalues: PyArray1::from_iter(py, all().map(|one| one.evalue)),
            bits: PyArray1::from_iter(py, all().map(|one| one.bits)),
        }
    }

    fn target_indices<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.1.iter().map(|listing| listing.target as i64))
    }

    fn query_indices<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.1.iter().map(|listing| listing.query as i64))
    }

    fn mismatches<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        self.column(py, |hit| (hit.columns - hit.matches).into())
    }

    fn scores<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.column(py, |hit| hit.score)
    }

    fn optimal<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        self.column(py, |hit| hit.optimal)
    }

    fn reversed<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        self.column(py, |hit| hit.reversed)
    }

    fn identities<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        self.column(py, align::Hit::identity)
    }

    fn spans<'py>(&self, py: Python<'py>) -> Spans<'py> {
        Spans {
            target_start: self.column(py, |hit| hit.target.start.into()),
            target_end: self.column(py, |hit| hit.target.end.into()),
            query_start: self.column(py, |hit| hit.query.start.into()),
            query_end: self.column(py, |hit| hit.query.end.into()),
        }
    }

    fn cigars(&self) -> Vec<&str> {
        self.0.iter().map(|hit| &hit.cigar[..]).collect()
    }
}

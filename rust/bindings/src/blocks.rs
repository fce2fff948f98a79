//! Alignments in one buffer.

use crate::errors::{Outcome, choice};
use crate::pickling::{Reduced, reduce, restore};
use crate::records::Records;
use crate::texts::text;
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};
use seqgrain_core::{self as core, Error};
use seqgrain_io::read::msa::{add_rows, check_not_pairs};
use seqgrain_io::write;
use std::borrow::Cow;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Blocks>()
}

#[pyclass(frozen, module = "seqgrain._native")]
pub struct Blocks(pub core::Blocks);

/// The fields of `seqgrain.Location`.
#[derive(IntoPyObject)]
struct Location {
    start: u64,
    end: u64,
    strand: char,
    source_length: Option<u64>,
}

#[pymethods]
impl Blocks {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        restore(state).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        reduce::<Self>(py, &self.0)
    }

    /// From the rows of each alignment, and a name for every row or for none.
    #[staticmethod]
    fn of(blocks: Vec<Bound<PyTuple>>, names: Vec<String>) -> Outcome<Self> {
        let mut all = core::Blocks::default();
        let mut rows = Vec::new();
        for (block, number) in blocks.iter().zip(1..) {
            rows.clear();
            for row in block.iter_borrowed() {
                rows.push(text(row)?);
            }
            let added = add_rows(&rows, &mut all).and_then(|()| all.close_block());
            added.map_err(|why| Error::Input(format!("alignment {number}: {why}")))?;
        }
        if all.len() == 1 {
            check_not_pairs(&all, 0).map_err(Error::Input)?;
        }
        if names.len() == all.rows.len() {
            all.names = names.iter().collect();
        }
        Ok(Self(all))
    }

    #[staticmethod]
    fn join(parts: Vec<Bound<Self>>) -> Self {
        let mut all = core::Blocks::default();
        all.rows.bytes.reserve(parts.iter().map(|part| part.get().letters()).sum());
        all.loci.reserve(parts.iter().map(|part| part.get().0.loci.len()).sum());
        parts.iter().for_each(|part| all.append(&part.get().0));
        Self(all)
    }

    fn select(&self, indices: Vec<usize>) -> Self {
        Self(self.0.select(indices))
    }

    fn on_query_strand(&self) -> Self {
        Self(self.0.clone().on_query_strand())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// In upper case, with `-` for gaps and for missing data.
    fn rows(&self, block: usize) -> Vec<String> {
        let shown = |row| String::from_utf8_lossy(self.0.rows.get(row)).replace('.', "-");
        self.0.block(block).map(|row| shown(row).to_ascii_uppercase()).collect()
    }

    fn names(&self, block: usize) -> Vec<Cow<'_, str>> {
        let rows = self.0.block(block).filter(|_| !self.0.names.is_empty());
        rows.map(|row| String::from_utf8_lossy(self.0.names.get(row))).collect()
    }

    fn locations(&self, block: usize) -> Vec<Location> {
        let loci = self.0.loci.get(self.0.block(block)).unwrap_or_default();
        let location = |locus: &seqgrain_core::Locus| Location {
            start: locus.start,
            end: locus.start + locus.size,
            strand: locus.strand(),
            source_length: locus.source_length,
        };
        loci.iter().map(location).collect()
    }

    /// The number of rows in each block.
    fn depths<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        Vec::from_iter((0..self.0.len()).map(|block| self.0.block(block).len() as i64))
            .into_pyarray(py)
    }

    #[getter]
    fn letters(&self) -> usize {
        self.0.rows.bytes.len()
    }

    #[getter]
    fn has_inserts(&self) -> bool {
        self.0.rows.bytes.iter().fold(false, |seen, symbol| seen | symbol.is_ascii_lowercase())
    }

    fn sample<'py>(&self, py: Python<'py>, size: usize) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.rows.bytes[..size.min(self.letters())])
    }

    /// Without gaps: one row of each block, or all rows.
    fn ungapped(&self, place: Option<usize>) -> Records {
        seqgrain_io::Records::from_rows(&self.0, place).into()
    }

    #[pyo3(signature = (format, *, start, stop, written, nucleotides))]
    fn encode(
        &self,
        format: &str,
        start: usize,
        stop: usize,
        written: usize,
        nucleotides: bool,
    ) -> Outcome<Vec<u8>> {
        let range = start..stop.min(self.0.len());
        Ok(write::aligned(&self.0, range, choice(format)?, written, nucleotides)
            .map_err(Error::Input)?)
    }
}

//! Alignments in one buffer.

use crate::errors::Outcome;
use crate::records::{Packed, Records, pack, unpack};
use crate::texts::{plain, text};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use seqgrain_core::{Alignments, Error, GAP};
use seqgrain_io::write::{self, BlockFormat};
use std::borrow::Cow;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Blocks>()
}

#[pyclass(frozen, module = "seqgrain._native")]
pub struct Blocks(pub Alignments);

#[pymethods]
impl Blocks {
    #[new]
    fn new(rows: Packed, names: Packed, ends: Vec<usize>) -> Self {
        Self(Alignments { rows: unpack(rows), names: unpack(names), ends })
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> (Bound<'py, PyType>, (Packed<'py>, Packed<'py>, Vec<usize>)) {
        (
            py.get_type::<Self>(),
            (pack(py, &self.0.rows), pack(py, &self.0.names), self.0.ends.clone()),
        )
    }

    #[staticmethod]
    fn of(blocks: &Bound<PyAny>) -> Outcome<Self> {
        let mut all = Alignments::default();
        for (block, number) in blocks.try_iter()?.zip(1..) {
            let (block, fault) =
                (block?, |why: &str| Error::Input(format!("alignment {number}: {why}")));
            if text(block.as_borrowed()).is_ok() {
                return Err(
                    fault("is one string; give each alignment as a tuple of its rows").into()
                );
            }
            for row in block.try_iter()? {
                all.rows.push(text(plain(row?)?.as_borrowed())?);
            }
            all.close_block().map_err(|why| fault(&why))?;
        }
        Ok(Self(all))
    }

    #[staticmethod]
    fn join(parts: Vec<Bound<Self>>) -> Self {
        let mut all = Alignments::default();
        all.rows.bytes.reserve(parts.iter().map(|part| part.get().letters()).sum());
        parts.iter().for_each(|part| all.append(&part.get().0));
        if all.names.len() != all.rows.len() {
            all.names = Default::default();
        }
        Self(all)
    }

    fn select(&self, indices: Vec<usize>) -> Self {
        let mut chosen = Alignments::default();
        for block in indices {
            for row in self.0.block(block) {
                chosen.rows.push(self.0.rows.get(row));
                if !self.0.names.is_empty() {
                    chosen.names.push(self.0.names.get(row));
                }
            }
            chosen.ends.push(chosen.rows.len());
        }
        Self(chosen)
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn rows(&self, block: usize) -> Vec<Cow<'_, str>> {
        self.0.block(block).map(|row| String::from_utf8_lossy(self.0.rows.get(row))).collect()
    }

    fn names(&self, block: usize) -> Vec<Cow<'_, str>> {
        let rows = self.0.block(block).filter(|_| !self.0.names.is_empty());
        rows.map(|row| String::from_utf8_lossy(self.0.names.get(row))).collect()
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

    fn sample<'py>(&self, py: Python<'py>, size: usize) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.rows.bytes[..size.min(self.letters())])
    }

    /// Without gaps: one row of each block, or all rows.
    fn ungapped(&self, place: Option<usize>) -> Records {
        let mut records = seqgrain_io::Records::default();
        for block in 0..self.0.len() {
            for row in
                self.0.block(block).skip(place.unwrap_or(0)).take(place.map_or(usize::MAX, |_| 1))
            {
                let runs = self.0.rows.get(row).split(|&letter| letter == GAP);
                runs.for_each(|run| records.letters.bytes.extend_from_slice(run));
                records.letters.close();
                if !self.0.names.is_empty() {
                    records.headers.push(self.0.names.get(row));
                }
            }
        }
        Records(records)
    }

    fn format(&self, start: usize, stop: usize, maf: bool) -> Vec<u8> {
        let format = if maf { BlockFormat::Maf } else { BlockFormat::Fasta };
        write::blocks(&self.0, start..stop.min(self.0.len()), format)
    }
}

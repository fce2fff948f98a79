//! The aligner's results as bytes.

use crate::align::Hits;
use crate::blocks::Blocks;
use crate::errors::{Outcome, choice};
use crate::records::Records;
use crate::workers::Workers;
use pyo3::prelude::*;
use seqgrain_io::write::{self, PairedHits};
use std::ops::Range;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("TABLE_HEADER", write::TABLE_HEADER)?;
    module.add("SEARCH_HEADER", write::SEARCH_HEADER)?;
    module.add_class::<HitRun>()?;
    module.add_class::<SamWriter>()
}

/// Consecutive hits with their sequences.
#[pyclass(frozen, module = "seqgrain._native")]
struct HitRun {
    hits: Py<Hits>,
    targets: Py<Records>,
    queries: Py<Records>,
    pairs: Range<usize>,
}

impl HitRun {
    fn paired(&self) -> PairedHits<'_> {
        let (targets, queries) = (&*self.targets.get().0, &*self.queries.get().0);
        let Hits(hits, listings) = self.hits.get();
        PairedHits { hits, listings, targets, queries }
    }
}

#[pymethods]
impl HitRun {
    /// As many pairs from `start` as make about `size` bytes of text.
    #[new]
    #[pyo3(signature = (hits, *, targets, queries, start, size))]
    fn new(
        hits: Py<Hits>,
        targets: Py<Records>,
        queries: Py<Records>,
        start: usize,
        size: usize,
    ) -> Self {
        let mut run = Self { hits, targets, queries, pairs: start..start };
        run.pairs.end = run.paired().end_of_run(start, size);
        run
    }

    fn __len__(&self) -> usize {
        self.pairs.len()
    }

    #[pyo3(signature = (dialect, workers, *, traceback, strand))]
    fn table(
        &self,
        py: Python,
        dialect: &str,
        workers: Workers,
        traceback: bool,
        strand: bool,
    ) -> Outcome<Vec<u8>> {
        let dialect = choice(dialect)?;
        workers.run(py, |_| {
            Ok(self.paired().table(
                self.pairs.clone(),
                dialect,
                write::TableColumns { traceback, strand },
            ))
        })
    }

    #[pyo3(signature = (workers, *, nucleotides))]
    fn paf(&self, py: Python, workers: Workers, nucleotides: bool) -> Outcome<Vec<u8>> {
        workers.run(py, |_| Ok(self.paired().paf(self.pairs.clone(), nucleotides)))
    }

    fn blast(&self, py: Python, workers: Workers) -> Outcome<Vec<u8>> {
        workers.run(py, |_| Ok(self.paired().blast(self.pairs.clone())))
    }

    fn blocks(&self) -> Blocks {
        Blocks(self.paired().alignments(self.pairs.clone()))
    }
}

#[pyclass(module = "seqgrain._native")]
struct SamWriter(write::SamWriter);

#[pymethods]
impl SamWriter {
    #[new]
    #[pyo3(signature = (*, binary))]
    fn new(binary: bool) -> Self {
        Self(write::SamWriter::new(binary))
    }

    fn records(&mut self, py: Python, run: &HitRun, workers: Workers) -> Outcome<Vec<u8>> {
        workers.run(py, |_| self.0.records(&run.paired(), run.pairs.clone()))
    }

    fn header(&self) -> Vec<u8> {
        self.0.header()
    }

    #[getter]
    fn respelled(&self) -> usize {
        self.0.respelled
    }
}

//! Readers that Python pulls batches from, and compression.

use crate::blocks::Blocks;
use crate::errors::{Failure, Outcome};
use crate::pool::Workers;
use crate::records::Records;
use pyo3::prelude::*;
use seqgrain_io::{Input, Options};
use std::path::PathBuf;
use std::sync::Mutex;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<SequenceReader>()?;
    module.add_class::<AlignmentReader>()?;
    module.add_function(wrap_pyfunction!(read_text, module)?)?;
    module.add_function(wrap_pyfunction!(gzip, module)?)
}

#[pyclass(frozen, module = "seqgrain._native")]
struct SequenceReader(Mutex<seqgrain_io::SequenceReader>);

#[pymethods]
impl SequenceReader {
    #[new]
    fn new(py: Python, path: PathBuf, overlap: Option<usize>) -> Outcome<Self> {
        let mut reader = py.detach(|| seqgrain_io::SequenceReader::new(Input::open(&path)?))?;
        reader.overlap = overlap;
        Ok(Self(Mutex::new(reader)))
    }

    fn read(&self, py: Python, size: usize, most: usize) -> Outcome<Records> {
        Ok(Records(py.detach(|| self.0.lock().expect("no panic with the lock").read(size, most))?))
    }
}

#[pyclass(frozen, module = "seqgrain._native")]
struct AlignmentReader(Mutex<seqgrain_io::AlignmentReader>);

#[pymethods]
impl AlignmentReader {
    /// `flags` are those of `Options`, in order.
    /// `parse(format, text)` gives a list of `Records`, one for each alignment.
    #[new]
    fn new(
        py: Python,
        path: PathBuf,
        species: Vec<String>,
        flags: [bool; 3],
        reference: Option<&Records>,
        parse: Py<PyAny>,
    ) -> Outcome<Self> {
        let parse = |format: &str, text: String| {
            Python::attach(|py| {
                let blocks: Vec<Bound<Records>> =
                    parse.bind(py).call1((format, text))?.extract()?;
                Ok::<_, Failure>(blocks.iter().map(|block| block.get().0.clone()).collect())
            })
        };
        py.detach(|| {
            let reference = reference.map(|Records(all)| {
                (0..all.letters.len())
                    .map(|at| (all.name(at).to_vec(), all.letters.get(at).to_vec()))
                    .collect()
            });
            let [pairs, primary_only, unaligned] = flags;
            let options = Options { species, pairs, primary_only, unaligned, reference };
            Ok(Self(Mutex::new(seqgrain_io::AlignmentReader::new(
                Input::open(&path)?,
                options,
                parse,
            )?)))
        })
    }

    fn read(&self, py: Python, size: usize) -> Outcome<Blocks> {
        Ok(Blocks(py.detach(|| self.0.lock().expect("no panic with the lock").read(size))?))
    }

    fn absent_species(&self) -> Vec<(String, String)> {
        self.0.lock().expect("no panic with the lock").absent_species()
    }
}

#[pyfunction]
fn read_text(py: Python, path: PathBuf, limit: usize) -> Outcome<String> {
    Ok(py.detach(|| Input::open(&path)?.text(limit))?)
}

#[pyfunction]
fn gzip(py: Python, text: &[u8], workers: Workers) -> Outcome<Vec<u8>> {
    workers.run(py, |_| Ok(seqgrain_io::write::gzip(text)))
}

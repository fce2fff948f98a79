//! Readers that Python pulls batches from, and compression.

use crate::blocks::Blocks;
use crate::errors::{Outcome, choice};
use crate::records::Records;
use crate::workers::Workers;
use pyo3::prelude::*;
use seqgrain_io::compression::Compression;
use seqgrain_io::{Format, Input, LeftOut, read};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<SequenceReader>()?;
    module.add_class::<AlignmentReader>()?;
    module.add_class::<Reference>()?;
    module.add_function(wrap_pyfunction!(file_format, module)?)?;
    module.add_function(wrap_pyfunction!(read_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(compress, module)?)?;
    module.add_function(wrap_pyfunction!(compressed_ending, module)?)
}

/// Counts by what is counted, then by reason.
pub type Account = BTreeMap<&'static str, BTreeMap<&'static str, i64>>;

pub fn account(left_out: &LeftOut) -> Account {
    let mut account = Account::new();
    for (reason, count) in left_out.iter() {
        let (unit, why) = reason.label();
        account.entry(unit).or_default().insert(why, count);
    }
    account
}

fn locked<T>(reader: &Mutex<T>) -> MutexGuard<'_, T> {
    reader.lock().expect("no panic with the lock")
}

#[pyclass(frozen, module = "seqgrain._native")]
struct SequenceReader(Mutex<read::SequenceReader>);

#[pymethods]
impl SequenceReader {
    #[new]
    #[pyo3(signature = (path, *, overlap, tags, read_ahead))]
    fn new(
        py: Python,
        path: PathBuf,
        overlap: Option<usize>,
        tags: bool,
        read_ahead: bool,
    ) -> Outcome<Self> {
        let mut reader =
            py.detach(|| read::SequenceReader::new(Input::open(&path, read_ahead)?))?;
        reader.overlap = overlap;
        if tags {
            reader.keep_tags();
        }
        Ok(Self(Mutex::new(reader)))
    }

    #[pyo3(signature = (*, size, most))]
    fn read(&self, py: Python, size: usize, most: usize) -> Outcome<Records> {
        Ok(py.detach(|| locked(&self.0).read(size, most))?.into())
    }

    fn take_left_out(&self) -> Account {
        account(&std::mem::take(&mut locked(&self.0).left_out))
    }
}

#[pyclass(frozen, module = "seqgrain._native")]
struct Reference(Arc<read::Reference>);

#[pymethods]
impl Reference {
    #[new]
    fn new(records: &Records) -> Outcome<Self> {
        Ok(Self(Arc::new(read::Reference::new(records.0.clone())?)))
    }
}

#[pyclass(frozen, module = "seqgrain._native")]
struct AlignmentReader(Mutex<read::AlignmentReader>);

#[pymethods]
impl AlignmentReader {
    #[new]
    #[pyo3(signature = (path, *, species, pairs, primary_only, min_mapq, unaligned, reference, read_ahead))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn new(
        py: Python,
        path: PathBuf,
        species: Vec<String>,
        pairs: bool,
        primary_only: bool,
        min_mapq: u8,
        unaligned: bool,
        reference: Option<&Reference>,
        read_ahead: bool,
    ) -> Outcome<Self> {
        let reference = reference.map(|reference| reference.0.clone());
        let options =
            read::Options { species, pairs, primary_only, min_mapq, unaligned, reference };
        let open = || read::AlignmentReader::new(Input::open(&path, read_ahead)?, options);
        Ok(Self(Mutex::new(py.detach(open)?)))
    }

    #[pyo3(signature = (*, size))]
    fn read(&self, py: Python, size: usize) -> Outcome<Blocks> {
        Ok(Blocks(py.detach(|| locked(&self.0).read(size))?))
    }

    fn take_left_out(&self) -> Account {
        account(&std::mem::take(&mut locked(&self.0).left_out))
    }

    fn species_met(&self) -> BTreeSet<String> {
        locked(&self.0).species_met.clone()
    }
}

/// The usual name of a file's format, or None if the file is empty.
#[pyfunction]
fn file_format(py: Python, path: PathBuf) -> Outcome<Option<String>> {
    let format =
        py.detach(|| Format::of(&mut Input::open(&path, false)?, &mut LeftOut::default()))?;
    Ok(format.map(|format| format.to_string()))
}

/// A whole file, decompressed, and in UTF-8 if it is text.
#[pyfunction]
#[pyo3(signature = (path, *, limit))]
fn read_bytes(py: Python, path: PathBuf, limit: usize) -> Outcome<Vec<u8>> {
    Ok(py.detach(|| Input::open(&path, false)?.rest(limit).map(<[u8]>::to_vec))?)
}

#[pyfunction]
fn compress(py: Python, text: &[u8], compression: &str, workers: Workers) -> Outcome<Vec<u8>> {
    let compression: Compression = choice(compression)?;
    workers.run(py, |_| Ok(compression.compress(text)))
}

#[pyfunction]
fn compressed_ending(compression: &str) -> PyResult<Vec<u8>> {
    Ok(choice::<Compression>(compression)?.ending())
}

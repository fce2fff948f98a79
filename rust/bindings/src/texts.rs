//! Python's sequences as borrowed bytes.

use crate::errors::SeqgrainError;
use crate::records::Records;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(plain_texts, module)?)
}

/// The bytes of a `str` or a `bytes`.
#[inline]
pub fn text<'a>(item: Borrowed<'a, '_, PyAny>) -> PyResult<&'a [u8]> {
    match item.is_exact_instance_of::<PyString>() || item.is_instance_of::<PyString>() {
        true => item.extract::<&str>().map(str::as_bytes),
        false => Ok(item.extract::<&[u8]>()?),
    }
}

/// A sequence as a `str` or a `bytes`, from those or from a Biopython `Seq` or `SeqRecord`.
pub fn plain<'py>(item: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    if item.is_instance_of::<PyString>() || item.is_instance_of::<PyBytes>() {
        return Ok(item);
    }
    let letters = item.getattr_opt("seq")?.unwrap_or(item);
    if letters.is_instance_of::<PyString>() {
        return Ok(letters);
    }
    let is_seq = letters.hasattr("__bytes__")? && !letters.hasattr("__fspath__")?;
    if is_seq || letters.is_instance_of::<pyo3::types::PyByteArray>() {
        return letters.py().get_type::<PyBytes>().call1((letters,));
    }
    let found = letters.get_type().name()?;
    Err(SeqgrainError::new_err(format!(
        "a sequence is a str, bytes, Seq or SeqRecord, not {found}"
    )))
}

/// The same tuple if it holds only `str`, else one of `str` and `bytes`.
#[pyfunction]
fn plain_texts<'py>(items: Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyTuple>> {
    if items.iter_borrowed().all(|item| item.is_exact_instance_of::<PyString>()) {
        return Ok(items);
    }
    let numbered = |(item, number): (_, usize)| {
        plain(item).map_err(|why| {
            SeqgrainError::new_err(format!("record {number}: {}", why.value(items.py())))
        })
    };
    PyTuple::new(items.py(), items.iter().zip(1..).map(numbered).collect::<PyResult<Vec<_>>>()?)
}

/// Both are immutable, so their bytes can be read without the GIL.
#[derive(FromPyObject)]
pub enum Texts<'py> {
    Tuple(Bound<'py, PyTuple>),
    Records(Bound<'py, Records>),
}

impl Texts<'_> {
    pub fn slices(&self) -> PyResult<Vec<&[u8]>> {
        match self {
            Self::Records(records) => Ok(records.get().0.letters.iter().collect()),
            Self::Tuple(items) => {
                let mut slices = Vec::with_capacity(items.len());
                for item in items.iter_borrowed() {
                    slices.push(text(item)?);
                }
                Ok(slices)
            }
        }
    }

    /// Names a sequence in a message: by file and record, or else by `role` and index.
    pub fn describe(&self, role: &str, index: usize) -> String {
        match self {
            Self::Records(records) => records.get().0.describe(index),
            Self::Tuple(_) => format!("{role}, record {}", index + 1),
        }
    }
}

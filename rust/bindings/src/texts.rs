//! Python's sequences as borrowed bytes.

use crate::errors::Outcome;
use crate::records::Records;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString, PyTuple};
use seqgrain_core::{Error, Pairs};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(are_texts, module)?)
}

/// The bytes of a `str` or a `bytes`.
#[inline]
pub fn text<'a>(item: Borrowed<'a, '_, PyAny>) -> PyResult<&'a [u8]> {
    match item.is_exact_instance_of::<PyString>() || item.is_instance_of::<PyString>() {
        true => item.extract::<&str>().map(str::as_bytes),
        false => Ok(item.extract::<&[u8]>()?),
    }
}

/// Whether every item is a `str` or a `bytes`.
#[pyfunction]
fn are_texts(items: &Bound<PyTuple>) -> bool {
    items.iter_borrowed().all(|item| {
        item.is_exact_instance_of::<PyString>() || item.is_exact_instance_of::<PyBytes>()
    })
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

pub fn paired<'a>(targets: &'a Texts, queries: &'a Texts) -> Outcome<Pairs<'a>> {
    Ok(Pairs::new(targets.slices()?, queries.slices()?)?)
}

/// Names the sequence of an error whose index is twice the pair's, plus one for the query.
pub fn describe_side(error: Error, pairs: &Pairs, targets: &Texts, queries: &Texts) -> Error {
    error.located(|index| match (index / 2, index % 2) {
        (pair, 0) => targets.describe("targets", pair.min(pairs.targets.len() - 1)),
        (pair, _) => queries.describe("queries", pair.min(pairs.queries.len() - 1)),
    })
}

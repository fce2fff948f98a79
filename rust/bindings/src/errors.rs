//! Core errors as Python exceptions.

use pyo3::prelude::*;
use seqgrain_core::Error;

pyo3::import_exception!(seqgrain.errors, SeqgrainError);

/// Lets `?` pass on the errors of both the core and Python.
pub struct Failure(PyErr);

pub type Outcome<T> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(SeqgrainError::new_err(error.to_string()))
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

/// The variant of an enum that Python names.
pub fn choice<T: std::str::FromStr>(name: &str) -> PyResult<T> {
    name.parse().map_err(|_| SeqgrainError::new_err(format!("{name:?} is not one of the choices")))
}

//! Batches as pickle takes them. These bytes pass between processes, and are never a file format.

use crate::errors::SeqgrainError;
use borsh::{BorshDeserialize, BorshSerialize};
use pyo3::prelude::*;
use pyo3::types::PyType;

/// A class, and the argument from which it makes a copy.
pub type Reduced<'py> = (Bound<'py, PyType>, (Vec<u8>,));

pub fn reduce<'py, Class: pyo3::PyTypeInfo>(
    py: Python<'py>,
    value: &impl BorshSerialize,
) -> Reduced<'py> {
    (py.get_type::<Class>(), (borsh::to_vec(value).expect("a Vec takes all"),))
}

pub fn restore<T: BorshDeserialize>(state: &[u8]) -> PyResult<T> {
    borsh::from_slice(state).map_err(|_| SeqgrainError::new_err("this pickle is damaged"))
}

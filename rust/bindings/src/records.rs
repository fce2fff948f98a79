//! Sequences in one buffer.

use crate::errors::Outcome;
use crate::texts::Texts;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use seqgrain_core::{Error, Ragged};
use std::borrow::Cow;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Records>()
}

/// A `Ragged` as pickle takes it.
pub type Packed<'py> = (Bound<'py, PyBytes>, Vec<usize>);

pub fn pack<'py>(py: Python<'py>, ragged: &Ragged) -> Packed<'py> {
    (PyBytes::new(py, &ragged.bytes), ragged.ends.clone())
}

pub fn unpack((bytes, ends): Packed) -> Ragged {
    Ragged { bytes: bytes.as_bytes().to_vec(), ends }
}

#[pyclass(frozen, module = "seqgrain._native")]
pub struct Records(pub seqgrain_io::Records);

impl From<Ragged> for Records {
    fn from(letters: Ragged) -> Self {
        Self(seqgrain_io::Records { letters, ..Default::default() })
    }
}

impl Records {
    fn pick(&self, indices: impl Iterator<Item = usize> + Clone) -> Self {
        let [letters, headers, qualities] = [&self.0.letters, &self.0.headers, &self.0.qualities]
            .map(|all| {
                let items = indices.clone().filter(|_| !all.is_empty()).map(|index| all.get(index));
                let mut picked = Ragged::default();
                picked.bytes.reserve(items.clone().map(<[u8]>::len).sum());
                items.for_each(|item| picked.push(item));
                picked
            });
        Self(seqgrain_io::Records { letters, headers, qualities, ..Default::default() })
    }
}

type State<'py> = ([Packed<'py>; 3], String, usize);

#[pymethods]
impl Records {
    #[new]
    fn new(parts: [Packed; 3], source: String, first: usize) -> Self {
        let [letters, headers, qualities] = parts.map(unpack);
        Self(seqgrain_io::Records { letters, headers, qualities, source, first })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, State<'py>) {
        let parts =
            [&self.0.letters, &self.0.headers, &self.0.qualities].map(|part| pack(py, part));
        (py.get_type::<Self>(), (parts, self.0.source.clone(), self.0.first))
    }

    #[staticmethod]
    fn of(texts: Texts, headers: Vec<String>) -> Outcome<Self> {
        let has_break = |text: &[u8]| {
            text.iter().fold(false, |seen, &byte| seen | matches!(byte, b'\n' | b'\r'))
        };
        let broken = texts.slices()?.into_iter().position(has_break);
        if let Some(index) =
            broken.or_else(|| headers.iter().position(|name| has_break(name.as_bytes())))
        {
            Err(Error::Input(format!(
                "record {} has a line break in its name or its letters",
                index + 1
            )))?;
        }
        let (letters, headers) = (texts.slices()?.iter().collect(), headers.iter().collect());
        Ok(Self(seqgrain_io::Records { letters, headers, ..Default::default() }))
    }

    /// Headers and qualities are kept if every part has them.
    #[staticmethod]
    fn join(parts: Vec<Bound<Self>>) -> Self {
        let mut all = seqgrain_io::Records::default();
        all.letters.bytes.reserve(parts.iter().map(|part| part.get().letters()).sum());
        all.qualities
            .bytes
            .reserve(parts.iter().map(|part| part.get().0.qualities.bytes.len()).sum());
        parts.iter().for_each(|part| all.append(&part.get().0));
        for extra in [&mut all.headers, &mut all.qualities] {
            if extra.len() != all.letters.len() {
                *extra = Ragged::default();
            }
        }
        if let Some(first) = parts.first().map(|part| &part.get().0)
            && parts.iter().all(|part| part.get().0.source == first.source)
        {
            all.source.clone_from(&first.source);
        }
        Self(all)
    }

    fn select(&self, indices: PyReadonlyArray1<i64>) -> Self {
        self.pick(indices.as_array().iter().map(|&index| index as usize))
    }

    /// Consecutive records, which still know where they came from.
    fn slice(&self, start: usize, stop: usize) -> Self {
        let mut part = self.pick(start..stop);
        (part.0.source, part.0.first) = (self.0.source.clone(), self.0.first + start);
        part
    }

    fn __len__(&self) -> usize {
        self.0.letters.len()
    }

    /// In upper case.
    fn text(&self, index: usize) -> String {
        String::from_utf8_lossy(self.0.letters.get(index)).to_ascii_uppercase()
    }

    fn names(&self) -> Vec<Cow<'_, str>> {
        (0..self.0.headers.len()).map(|index| String::from_utf8_lossy(self.0.name(index))).collect()
    }

    fn headers(&self) -> Vec<Cow<'_, str>> {
        self.0.headers.iter().map(String::from_utf8_lossy).collect()
    }

    fn lengths<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        Vec::from_iter(self.0.letters.iter().map(|text| text.len() as i64)).into_pyarray(py)
    }

    #[getter]
    fn letters(&self) -> usize {
        self.0.letters.bytes.len()
    }
}

//! Sequences in one buffer.

use crate::errors::{Outcome, choice};
use crate::files::{Account, account};
use crate::pickling::{Reduced, reduce, restore};
use crate::texts::Texts;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use seqgrain_core::{Error, Ragged};
use seqgrain_io::{LeftOut, symbols, tags, write};
use std::borrow::Cow;
use std::sync::Arc;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Records>()?;
    module.add_class::<Cleaned>()?;
    module.add_function(wrap_pyfunction!(only_letters, module)?)
}

#[pyclass(frozen, module = "seqgrain._native")]
pub struct Records(pub Arc<seqgrain_io::Records>);

impl From<seqgrain_io::Records> for Records {
    fn from(records: seqgrain_io::Records) -> Self {
        Self(Arc::new(records))
    }
}

impl From<Ragged> for Records {
    fn from(letters: Ragged) -> Self {
        seqgrain_io::Records { letters, ..Default::default() }.into()
    }
}

#[derive(IntoPyObject)]
struct Pairing<'py> {
    numbers: Bound<'py, PyArray1<u8>>,
    starts: Bound<'py, PyArray1<i64>>,
}

pub fn indices(array: &PyReadonlyArray1<i64>) -> Vec<usize> {
    array.as_array().iter().map(|&index| index as usize).collect()
}

#[pymethods]
impl Records {
    #[new]
    fn new(state: &[u8]) -> PyResult<Self> {
        restore::<seqgrain_io::Records>(state).map(Self::from)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py> {
        reduce::<Self>(py, &*self.0)
    }

    #[staticmethod]
    #[pyo3(signature = (texts, headers, qualities=Vec::new()))]
    fn of(texts: Texts, headers: Vec<String>, qualities: Vec<String>) -> Outcome<Self> {
        Ok(seqgrain_io::Records::from_texts(&texts.slices()?, &headers, &qualities)?.into())
    }

    #[staticmethod]
    fn join(parts: Vec<Bound<Self>>) -> Self {
        seqgrain_io::Records::join(&Vec::from_iter(parts.iter().map(|part| &*part.get().0))).into()
    }

    fn select(&self, indices: PyReadonlyArray1<i64>) -> Self {
        self.0.select(indices.as_array().iter().map(|&index| index as usize)).into()
    }

    /// With the records of the mask reverse-complemented.
    fn turned(&self, py: Python, mask: PyReadonlyArray1<bool>) -> Outcome<Self> {
        let (mask, mut copy) = (mask.as_array().to_vec(), seqgrain_io::Records::clone(&self.0));
        py.detach(|| copy.turn(&mask))?;
        Ok(copy.into())
    }

    /// With each read's strand in an `or` tag: `always`, or only where its other tags need it.
    #[pyo3(signature = (strands, *, always))]
    fn marked(&self, strands: PyReadonlyArray1<i8>, always: bool) -> Self {
        if !always && !tags::may_need_marks(&self.0.headers.bytes) {
            return Self(self.0.clone());
        }
        let mut headers = Ragged::default();
        for (header, &strand) in self.0.headers.iter().zip(strands.as_array()) {
            tags::mark(header, strand, always, &mut headers.bytes);
            headers.close();
        }
        seqgrain_io::Records { headers, ..(*self.0).clone() }.into()
    }

    #[pyo3(signature = (*, before, after))]
    fn pairing<'py>(&self, py: Python<'py>, before: &Self, after: &Self) -> Pairing<'py> {
        let seqgrain_io::Pairing { numbers, starts } = self.0.pairing(&before.0, &after.0);
        let starts = Vec::from_iter(starts.into_iter().map(|at| at as i64));
        Pairing { numbers: numbers.into_pyarray(py), starts: starts.into_pyarray(py) }
    }

    fn check_mates(&self, starts: PyReadonlyArray1<i64>) -> Outcome<()> {
        Ok(self.0.check_mates(&indices(&starts))?)
    }

    #[pyo3(signature = (*, numbers, swapped))]
    fn as_pairs(&self, numbers: PyReadonlyArray1<u8>, swapped: PyReadonlyArray1<i64>) -> Self {
        self.0.as_pairs(&numbers.as_array().to_vec(), &indices(&swapped)).into()
    }

    /// Where a record came from, for a message.
    fn describe(&self, index: usize) -> String {
        self.0.describe(index)
    }

    /// Without the `*` that may end a protein.
    fn without_stops(&self) -> Self {
        let letters = self.0.letters.iter().map(|text| text.strip_suffix(b"*").unwrap_or(text));
        let (headers, origins) = (self.0.headers.clone(), self.0.origins.clone());
        seqgrain_io::Records { letters: letters.collect(), headers, origins, ..Default::default() }
            .into()
    }

    /// Empty records with the same names.
    fn names_only(&self) -> Self {
        let letters = Ragged { bytes: Vec::new(), ends: vec![0; self.0.len()] };
        let headers = (0..self.0.headers.len()).map(|index| self.0.name(index)).collect();
        seqgrain_io::Records { letters, headers, ..Default::default() }.into()
    }

    fn __len__(&self) -> usize {
        self.0.len()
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

    #[getter]
    fn has_names(&self) -> bool {
        !self.0.headers.is_empty()
    }

    #[getter]
    fn has_qualities(&self) -> bool {
        !self.0.qualities.bytes.is_empty()
    }

    #[pyo3(signature = (format, *, written))]
    fn encode(&self, py: Python, format: &str, written: usize) -> Outcome<Vec<u8>> {
        let format = choice(format)?;
        Ok(py.detach(|| write::sequences(&self.0, format, written))?)
    }

    /// What must come before these records in SAM or, if `binary`, in BAM.
    #[pyo3(signature = (*, binary))]
    fn sam_header(&self, binary: bool) -> Vec<u8> {
        write::unaligned_header(&self.0.sam_header, binary)
    }
}

#[pyclass(frozen, get_all, module = "seqgrain._native")]
struct Cleaned {
    records: Py<Records>,
    left_out: Account,
}

/// The texts without their gaps, spaces, numbers and comments. None if they have none.
#[pyfunction]
fn only_letters(py: Python, texts: Texts) -> Outcome<Option<Cleaned>> {
    let (slices, mut left_out) = (texts.slices()?, LeftOut::default());
    let letters = py.detach(|| symbols::only_letters(&slices, &mut left_out));
    let located = |error: Error| error.located(|index| texts.describe("the sequences", index));
    let Some(letters) = letters.map_err(located)? else { return Ok(None) };
    let mut records = seqgrain_io::Records { letters, ..Default::default() };
    if let Texts::Records(given) = &texts {
        records.headers.clone_from(&given.get().0.headers);
    }
    Ok(Some(Cleaned {
        records: Py::new(py, Records::from(records))?,
        left_out: account(&left_out),
    }))
}

//! Sequences with their headers and qualities.

use seqgrain_core::Ragged;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Records {
    /// As in the file, in either case.
    pub letters: Ragged,
    /// One a record, or none at all.
    pub headers: Ragged,
    /// One a record, or none at all.
    pub qualities: Ragged,
    /// The file, and how many records came before these.
    pub source: String,
    pub first: usize,
}

impl Records {
    /// The header's first word.
    pub fn name(&self, index: usize) -> &[u8] {
        match index < self.headers.len() {
            true => first_word(self.headers.get(index)),
            false => &[],
        }
    }

    /// Where a record came from, for a message.
    pub fn describe(&self, index: usize) -> String {
        let (number, name) = (self.first + index + 1, String::from_utf8_lossy(self.name(index)));
        let file =
            if self.source.is_empty() { String::new() } else { format!("{}, ", self.source) };
        let name = if name.is_empty() { String::new() } else { format!(" ({name:?})") };
        format!("{file}record {number}{name}")
    }

    pub fn append(&mut self, other: &Self) {
        self.letters.append(&other.letters);
        self.headers.append(&other.headers);
        self.qualities.append(&other.qualities);
    }
}

#[inline]
pub(crate) fn first_word(header: &[u8]) -> &[u8] {
    header.trim_ascii_start().split(u8::is_ascii_whitespace).next().unwrap_or_default()
}

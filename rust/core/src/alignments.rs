//! Blocks of aligned rows.

use crate::Ragged;
use std::ops::Range;

pub const GAP: u8 = b'-';

/// Every row of a block has the same length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Alignments {
    pub rows: Ragged,
    /// One a row, or none at all.
    pub names: Ragged,
    /// For each block, the row after its last.
    pub ends: Vec<usize>,
}

impl Alignments {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The rows of a block; one past the last block, the rows not yet closed.
    pub fn block(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        start..self.ends.get(index).copied().unwrap_or(self.rows.len())
    }

    pub fn width(&self, index: usize) -> usize {
        self.block(index).next().map_or(0, |row| self.rows.get(row).len())
    }

    /// Makes a block of the rows added since the last, upper-case and with one gap symbol.
    /// The error says how they differ in length, if they do.
    pub fn close_block(&mut self) -> Result<(), String> {
        let (rows, width) = (self.block(self.len()), self.width(self.len()));
        let start = self.rows.start(rows.start);
        let end = self.rows.bytes.len();
        let tidy = |letter: &mut u8| {
            *letter = if (*letter == b'.') | (*letter == b'~') {
                GAP
            } else {
                letter.to_ascii_uppercase()
            };
        };
        // Whole chunks are faster than a ragged end, and earlier letters are tidy already.
        let start = end.saturating_sub((end - start).next_multiple_of(32));
        let (rest, chunks) = self.rows.bytes[start..].as_rchunks_mut::<32>();
        chunks.iter_mut().for_each(|chunk| chunk.iter_mut().for_each(tidy));
        rest.iter_mut().for_each(tidy);
        self.ends.push(rows.end);
        match rows.clone().find(|&row| self.rows.get(row).len() != width) {
            None => Ok(()),
            Some(odd) => Err(format!(
                "the rows differ in length: {} has {width} columns and {} has {}",
                self.describe_row(rows.start, rows.start),
                self.describe_row(rows.start, odd),
                self.rows.get(odd).len()
            )),
        }
    }

    /// Names a row of the block that starts at row `first`.
    pub fn describe_row(&self, first: usize, row: usize) -> String {
        let number = row - first + 1;
        match self.names.is_empty() {
            true => format!("row {number}"),
            false => format!("row {number} ({:?})", String::from_utf8_lossy(self.names.get(row))),
        }
    }

    pub fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| end + self.rows.len()));
        self.rows.append(&other.rows);
        self.names.append(&other.names);
    }
}

//! Blocks of aligned rows.

use crate::Ragged;
use crate::alphabet::reverse_complement;
use borsh::{BorshDeserialize, BorshSerialize};
use std::ops::Range;

pub const GAP: u8 = b'-';
/// Marks columns of which a row says nothing: it has neither a letter nor a gap there.
pub const MISSING: u8 = b'.';

/// Where a row's letters lie in their sequence. As in MAF, `start` counts from 0 along the row's
/// own strand.
#[derive(Clone, Copy, Debug, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct Locus {
    pub start: u64,
    /// The letters spanned, introns included.
    pub size: u64,
    pub reverse: bool,
    pub source_length: Option<u64>,
}

impl Locus {
    pub fn whole(length: u64) -> Self {
        Self { start: 0, size: length, reverse: false, source_length: Some(length) }
    }

    pub fn strand(&self) -> char {
        if self.reverse { '-' } else { '+' }
    }

    /// The sequence's length or, where the file does not give it, the least that it can be.
    pub fn least_source_length(&self) -> u64 {
        self.source_length.unwrap_or(self.start + self.size)
    }

    /// The same letters, on the other strand.
    fn turned(self) -> Self {
        let length = self.least_source_length();
        let start = length.saturating_sub(self.start + self.size);
        Self { start, size: self.size, reverse: !self.reverse, source_length: Some(length) }
    }
}

/// Letters of a block's first sequence that are skipped before one of its columns.
#[derive(Clone, Copy, Debug, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct Intron {
    pub block: usize,
    pub column: usize,
    pub length: u64,
}

/// Every row of a block has the same length.
#[derive(Clone, Debug, Default, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct Blocks {
    /// Letters, [`GAP`] and [`MISSING`]. Lower case marks a letter that stands in a column without
    /// being aligned to the others there, as in the insert columns of a profile.
    pub rows: Ragged,
    /// One a row, or none at all.
    pub names: Ragged,
    /// One a row, or none at all.
    pub loci: Vec<Locus>,
    /// In order of block and column.
    pub introns: Vec<Intron>,
    /// For each block, the row after its last.
    pub ends: Vec<usize>,
}

impl Blocks {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The rows of a block; one past the last block, the rows not yet closed.
    #[inline]
    pub fn block(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        start..self.ends.get(index).copied().unwrap_or(self.rows.len())
    }

    #[inline]
    pub fn width(&self, index: usize) -> usize {
        self.block(index).next().map_or(0, |row| self.rows.get(row).len())
    }

    fn intron_range(&self, index: usize) -> Range<usize> {
        let before = |block: usize| self.introns.partition_point(|intron| intron.block < block);
        before(index)..before(index + 1)
    }

    pub fn introns_of(&self, index: usize) -> &[Intron] {
        &self.introns[self.intron_range(index)]
    }

    /// Whether a block is a pair that shows the reverse complement of its second sequence.
    #[inline]
    pub fn has_reversed_query(&self, index: usize) -> bool {
        let rows = self.block(index);
        rows.len() == 2 && self.loci.get(rows.start + 1).is_some_and(|query| query.reverse)
    }

    /// Adds a row to the open block.
    #[inline]
    pub fn push_row(&mut self, name: &[u8], row: &[u8], locus: Locus) {
        self.names.push(name);
        self.rows.push(row);
        self.loci.push(locus);
    }

    /// Makes a block of the rows added since the last. The error says how they differ in length,
    /// if they do.
    #[inline]
    pub fn close_block(&mut self) -> Result<(), String> {
        let (rows, width) = (self.block(self.len()), self.width(self.len()));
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

    /// Leaves only these rows, in this order, in the open block.
    pub fn keep_open_rows(&mut self, rows: &[usize]) {
        let (first, mut kept) = (self.block(self.len()).start, Self::default());
        rows.iter().for_each(|&row| kept.copy_row(self, row));
        if rows.first() != Some(&first) {
            self.introns.truncate(self.intron_range(self.len()).start);
        }
        for (own, new) in [(&mut self.rows, kept.rows), (&mut self.names, kept.names)] {
            own.truncate(first);
            own.append(&new);
        }
        self.loci.truncate(first);
        self.loci.extend(kept.loci);
    }

    fn copy_row(&mut self, from: &Self, row: usize) {
        self.rows.push(from.rows.get(row));
        if !from.names.is_empty() {
            self.names.push(from.names.get(row));
        }
        self.loci.extend(from.loci.get(row));
    }

    pub fn select(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut chosen = Self::default();
        for index in indices {
            let block = chosen.len();
            self.block(index).for_each(|row| chosen.copy_row(self, row));
            chosen
                .introns
                .extend(self.introns_of(index).iter().map(|&own| Intron { block, ..own }));
            chosen.ends.push(chosen.rows.len());
        }
        chosen
    }

    /// Reverse-complements a block of nucleotides, with its coordinates.
    pub fn turn(&mut self, index: usize) {
        for row in self.block(index) {
            reverse_complement(self.rows.get_mut(row));
            self.loci.get_mut(row).into_iter().for_each(|locus| *locus = locus.turned());
        }
        let (width, introns) = (self.width(index), self.intron_range(index));
        self.introns[introns.clone()].reverse();
        self.introns[introns].iter_mut().for_each(|intron| intron.column = width - intron.column);
    }

    /// With every pair of nucleotides turned to its query's own strand.
    pub fn on_query_strand(mut self) -> Self {
        for index in 0..self.len() {
            if self.has_reversed_query(index) {
                self.turn(index);
            }
        }
        self
    }

    /// Names a row of the block that starts at row `first`.
    pub fn describe_row(&self, first: usize, row: usize) -> String {
        let number = row - first + 1;
        match self.names.is_empty() {
            true => format!("row {number}"),
            false => format!("row {number} ({:?})", String::from_utf8_lossy(self.names.get(row))),
        }
    }

    /// Where only one of the two has names or coordinates, the other's rows get empty names and
    /// count as whole sequences.
    pub fn append(&mut self, other: &Self) {
        let (rows, blocks) = (self.rows.len(), self.len());
        self.ends.extend(other.ends.iter().map(|end| end + rows));
        self.introns
            .extend(other.introns.iter().map(|&own| Intron { block: own.block + blocks, ..own }));
        self.rows.append(&other.rows);
        self.names.append_padded(&other.names, rows, self.rows.len());
        if !(self.loci.is_empty() && other.loci.is_empty()) {
            self.fill_loci(rows);
            self.loci.extend(&other.loci);
            self.fill_loci(self.rows.len());
        }
    }

    fn fill_loci(&mut self, rows: usize) {
        for row in self.loci.len()..rows {
            self.loci.push(Locus::whole(count_letters(self.rows.get(row))));
        }
    }
}

/// The length of `letters_of` a row.
pub fn count_letters(row: &[u8]) -> u64 {
    row.iter().filter(|&&symbol| symbol != GAP && symbol != MISSING).count() as u64
}

/// A row without its gaps and missing data.
pub fn letters_of(row: &[u8]) -> impl Iterator<Item = u8> {
    row.iter().copied().filter(|&symbol| symbol != GAP && symbol != MISSING)
}

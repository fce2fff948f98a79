//! What the kernels are asked, and what they answer.

use super::band::Band;
use super::cigar::{self, Op};
use super::path::Span;
use crate::locate::Cell;
use crate::padded::Padded;
use borsh::{BorshDeserialize, BorshSerialize};
use std::ops::Range;

/// Which ends of the two sequences may stay unaligned at no cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mode {
    /// Both sequences may be left at once, anywhere. Implies every other flag.
    pub local: bool,
    pub target_start: bool,
    pub target_end: bool,
    pub query_start: bool,
    pub query_end: bool,
}

impl Mode {
    pub const GLOBAL: Self = Self {
        local: false,
        target_start: false,
        target_end: false,
        query_start: false,
        query_end: false,
    };
    pub const SEMIGLOBAL: Self = Self { target_start: true, target_end: true, ..Self::GLOBAL };
    pub const LOCAL: Self = Self {
        local: true,
        target_start: true,
        target_end: true,
        query_start: true,
        query_end: true,
    };
}

/// One alignment. Without traceback only `score` and `optimal` are set.
#[derive(Clone, Debug, Default, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct Hit {
    pub score: f64,
    pub optimal: bool,
    /// Whether it is the reverse complement of the query that is aligned.
    pub reversed: bool,
    pub target: Range<u32>,
    /// Along the strand that is aligned.
    pub query: Range<u32>,
    pub matches: u32,
    pub columns: u32,
    pub cigar: String,
}

impl Hit {
    /// An optimal alignment of these runs of columns.
    pub(super) fn of_runs(
        score: f64,
        start: Cell,
        end: Cell,
        runs: impl ExactSizeIterator<Item = (u32, Op)> + Clone,
    ) -> Self {
        Self {
            score,
            optimal: true,
            reversed: false,
            target: start[0] as u32..end[0] as u32,
            query: start[1] as u32..end[1] as u32,
            matches: runs.clone().map(|(length, op)| length * u32::from(op == Op::Match)).sum(),
            columns: runs.clone().map(|run| run.0).sum(),
            cigar: cigar::format(runs),
        }
    }

    /// The aligned part of a query of this length, counted along the query as it was given.
    pub fn query_as_given(&self, length: usize) -> Range<u32> {
        let Range { start, end } = self.query;
        if self.reversed { length as u32 - end..length as u32 - start } else { start..end }
    }

    /// Matches over all columns, gaps included.
    pub fn identity(&self) -> f64 {
        f64::from(self.matches) / f64::from(self.columns.max(1))
    }
}

/// Two encoded sequences.
pub(super) struct Pair<'a> {
    /// Its place in the caller's list.
    pub index: usize,
    pub target: Padded<'a>,
    pub query: Padded<'a>,
    /// The highest code in either.
    pub highest: u8,
}

impl<'a> Pair<'a> {
    pub fn whole(&self) -> Span {
        Span { target: 0..self.target.codes.len(), query: 0..self.query.codes.len() }
    }

    #[inline]
    pub fn codes(&self, span: &Span) -> [&'a [u8]; 2] {
        [&self.target.codes[span.target.clone()], &self.query.codes[span.query.clone()]]
    }

    pub fn cells(&self) -> u64 {
        self.target.codes.len() as u64 * self.query.codes.len() as u64
    }
}

/// One pass of a kernel over one pair of encoded, non-empty sequences.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub target: &'a [u8],
    pub query: &'a [u8],
    pub band: Band,
    /// The score of some real alignment, or of a rival. Cells that cannot equal it may be dropped.
    pub known: Option<f64>,
    pub traceback: bool,
}

impl<'a> Job<'a> {
    pub fn codes(&self) -> [&'a [u8]; 2] {
        [self.target, self.query]
    }

    /// The diagonal of the last cell.
    pub fn skew(&self) -> isize {
        self.query.len() as isize - self.target.len() as isize
    }

    pub fn length(&self) -> usize {
        self.target.len().max(self.query.len())
    }

    /// The most cells in a row.
    pub fn width(&self) -> usize {
        self.band.width().min(self.query.len())
    }

    pub fn cells(&self) -> u64 {
        self.target.len() as u64 * self.width() as u64
    }
}

/// The best cell to end in. Cells are offered row by row, and the first of equals stays.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub score: f64,
    pub row: usize,
    pub column: usize,
}

impl End {
    pub fn new(mode: Mode) -> Self {
        Self { score: if mode.local { 0.0 } else { f64::NEG_INFINITY }, row: 0, column: 0 }
    }

    /// Offers the cells of a finished row in which a non-local alignment may end.
    #[inline(always)]
    pub fn offer_row(
        &mut self,
        job: &Job,
        mode: Mode,
        band: Band,
        row: usize,
        score_at: impl Fn(usize) -> f64,
    ) {
        let (rows, last) = (job.target.len(), job.query.len());
        if row == rows || (row < rows && mode.target_end) {
            let first = if row == rows && mode.query_end { 0 } else { last };
            let inside = band.columns(row, last);
            for column in first.max(inside.start)..inside.end {
                let score = score_at(column);
                if score > self.score {
                    *self = Self { score, row, column };
                }
            }
        }
    }
}

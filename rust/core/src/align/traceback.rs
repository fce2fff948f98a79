//! The record of a kernel's choices, and the walk back through it.
//!
//! Ties: walking back from the end, a pair is preferred to a deletion and a deletion to an
//! insertion, and a gap goes on rather than closing. Gaps therefore sit leftmost.

use super::cigar::{self, Op};
use super::job::{End, Hit, Job, Mode};

/// Each is one bit a cell.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    PairOverDeletion,
    PairOverInsertion,
    DeletionOverInsertion,
    /// The deletion in the cell below continues this cell's.
    DeletionExtends,
    /// The insertion in the cell to the right continues this cell's.
    InsertionExtends,
    /// Local alignments only: this cell's pair is the first.
    Starts,
}

pub(super) const fn plane_bytes(lanes: usize) -> usize {
    lanes.div_ceil(8)
}

/// The bytes that one vector of cells takes.
pub(super) const fn slot_bytes(lanes: usize, local: bool) -> usize {
    plane_bytes(lanes) * (Choice::Starts as usize + local as usize)
}

/// The choices of consecutive rows, one slot for each vector of cells. It is reused between
/// alignments, so that its pages stay mapped.
#[derive(Default)]
pub(super) struct Trace {
    bytes: Vec<u8>,
    /// Where each row's slot 0 would be; rows store only their part of the band.
    origins: Vec<usize>,
    used: usize,
    first_row: usize,
    plane: usize,
    slot: usize,
    runs: Vec<(u32, Op)>,
}

impl Trace {
    pub fn restart(&mut self, first_row: usize, lanes: usize, local: bool) {
        self.origins.clear();
        (self.used, self.first_row) = (0, first_row);
        (self.plane, self.slot) = (plane_bytes(lanes), slot_bytes(lanes, local));
    }

    /// Space for the next row's slots `first..first + count`.
    #[inline(always)]
    pub fn next_row(&mut self, first: usize, count: usize) -> &mut [u8] {
        let start = self.used;
        self.used += count * self.slot;
        if self.bytes.len() < self.used {
            self.bytes.resize(self.used.next_multiple_of(4096), 0);
        }
        self.origins.push(start.wrapping_sub(first * self.slot));
        &mut self.bytes[start..self.used]
    }

    /// Frees the memory of an unusually large alignment.
    pub fn trim(&mut self) {
        if self.bytes.len() > 32 << 20 {
            *self = Self::default();
        }
    }
}

/// A walk from an alignment's end. It can pause where one `Trace` stops and go on in another.
pub(super) struct Walk {
    end: End,
    pub row: usize,
    pub column: usize,
    /// The move just taken back.
    last: Op,
    length: u32,
    started: bool,
}

impl Walk {
    pub fn new(end: End, trace: &mut Trace) -> Self {
        trace.runs.clear();
        Self { end, row: end.row, column: end.column, last: Op::Match, length: 0, started: false }
    }

    pub fn is_done(&self) -> bool {
        self.started || self.row == 0 || self.column == 0
    }

    #[inline(always)]
    fn take(&mut self, op: Op, length: u32, runs: &mut Vec<(u32, Op)>) {
        if op != self.last {
            runs.push((self.length, self.last));
            (self.last, self.length) = (op, 0);
        }
        self.length += length;
    }

    /// Walks back through the rows of `trace`. `locate` gives the slot and lane of a column.
    pub fn follow(
        &mut self,
        trace: &mut Trace,
        (job, mode): (&Job, Mode),
        locate: impl Fn(usize) -> (usize, usize),
    ) {
        let Trace { bytes, origins, runs, first_row, plane, slot, .. } = trace;
        let (first_row, plane, slot_size) = (*first_row, *plane, *slot);
        while self.row >= first_row && self.column > 0 && !self.started {
            let (slot, lane) = locate(self.column);
            let at = origins[self.row - first_row].wrapping_add(slot * slot_size) + lane / 8;
            let chose = |choice| bytes[at + choice as usize * plane] >> (lane % 8) & 1 == 1;
            let gap = match self.last {
                Op::Deletion if chose(Choice::DeletionExtends) => Some(Op::Deletion),
                Op::Deletion => (!chose(Choice::PairOverInsertion)).then_some(Op::Insertion),
                Op::Insertion if chose(Choice::InsertionExtends) => Some(Op::Insertion),
                Op::Insertion => (!chose(Choice::PairOverDeletion)).then_some(Op::Deletion),
                _ if chose(Choice::PairOverDeletion) & chose(Choice::PairOverInsertion) => None,
                _ if chose(Choice::DeletionOverInsertion) => Some(Op::Deletion),
                _ => Some(Op::Insertion),
            };
            if let Some(op) = gap {
                self.take(op, 1, runs);
                self.row -= usize::from(op == Op::Deletion);
                self.column -= usize::from(op == Op::Insertion);
            } else {
                self.started = mode.local && chose(Choice::Starts);
                (self.row, self.column) = (self.row - 1, self.column - 1);
                self.take(Op::pair(job.target[self.row], job.query[self.column]), 1, runs);
            }
        }
    }

    /// Adds the leading gap, unless it is free.
    pub fn finish(mut self, trace: &mut Trace, mode: Mode) -> Hit {
        let runs = &mut trace.runs;
        if !mode.target_start && self.row > 0 {
            self.take(Op::Deletion, self.row as u32, runs);
            self.row = 0;
        }
        if !mode.query_start && self.column > 0 {
            self.take(Op::Insertion, self.column as u32, runs);
            self.column = 0;
        }
        runs.push((self.length, self.last));
        Hit {
            score: self.end.score,
            optimal: true,
            target: self.row as u32..self.end.row as u32,
            query: self.column as u32..self.end.column as u32,
            matches: runs.iter().map(|&(length, op)| length * u32::from(op == Op::Match)).sum(),
            columns: runs.iter().map(|run| run.0).sum(),
            cigar: cigar::format(runs.iter().rev().copied()),
        }
    }
}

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
            self.grow();
        }
        self.origins.push(start.wrapping_sub(first * self.slot));
        &mut self.bytes[start..self.used]
    }

    #[cold]
    fn grow(&mut self) {
        self.bytes.resize(self.used.next_multiple_of(4096), 0);
    }

    /// Frees the memory of an unusually large alignment.
    pub fn trim(&mut self) {
        if self.bytes.len() + size_of_val(&self.runs[..]) > 32 << 20 {
            *self = Self::default();
        }
    }
}

/// A walk from an alignment's end. It can pause where one `Trace` stops and go on in another.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    end: End,
    pub row: usize,
    pub column: usize,
    /// The run being walked, and how many have been stored.
    last: Op,
    length: u32,
    stored: usize,
    started: bool,
}

impl Walk {
    pub fn new(end: End, trace: &mut Trace) -> Self {
        trace.runs.resize(trace.runs.len().max(end.row + end.column + 3), (0, Op::Match));
        let (row, column) = (end.row, end.column);
        Self { end, row, column, last: Op::Match, length: 0, stored: 0, started: false }
    }

    pub fn is_done(&self) -> bool {
        self.started || self.row == 0 || self.column == 0
    }

    /// Without a branch, since mismatches come at random.
    #[inline(always)]
    fn take(&mut self, op: Op, length: u32, runs: &mut [(u32, Op)]) {
        runs[self.stored] = (self.length, self.last);
        self.stored += usize::from(op != self.last);
        self.length = length + self.length * u32::from(op == self.last);
        self.last = op;
    }

    /// Walks back through the rows of `trace`. `locate` gives the slot and lane of a column.
    #[must_use]
    pub fn follow(
        mut self,
        trace: &mut Trace,
        (job, mode): (&Job, Mode),
        locate: impl Fn(usize) -> (usize, usize),
    ) -> Self {
        let (bytes, origins, runs) = (&trace.bytes[..], &trace.origins[..], &mut trace.runs[..]);
        let (first_row, plane, slot_size) = (trace.first_row, trace.plane, trace.slot);
        let (target, query, mut in_gap) = (job.target, job.query, self.last.steps() != (1, 1));
        while self.row >= first_row && self.column > 0 && !self.started {
            let (slot, lane) = locate(self.column);
            let at = origins[self.row - first_row].wrapping_add(slot * slot_size) + lane / 8;
            let chose = |choice| bytes[at + choice as usize * plane] >> (lane % 8) & 1 == 1;
            let gap = match self.last {
                _ if !in_gap
                    && chose(Choice::PairOverDeletion) & chose(Choice::PairOverInsertion) =>
                {
                    None
                }
                Op::Deletion if chose(Choice::DeletionExtends) => Some(Op::Deletion),
                Op::Deletion => (!chose(Choice::PairOverInsertion)).then_some(Op::Insertion),
                Op::Insertion if chose(Choice::InsertionExtends) => Some(Op::Insertion),
                Op::Insertion => (!chose(Choice::PairOverDeletion)).then_some(Op::Deletion),
                _ if chose(Choice::DeletionOverInsertion) => Some(Op::Deletion),
                _ => Some(Op::Insertion),
            };
            in_gap = gap.is_some();
            if let Some(op) = gap {
                self.take(op, 1, runs);
                (self.row, self.column) = (self.row - op.steps().0, self.column - op.steps().1);
            } else {
                self.started = mode.local && chose(Choice::Starts);
                (self.row, self.column) = (self.row - 1, self.column - 1);
                self.take(Op::pair(target[self.row], query[self.column]), 1, runs);
            }
        }
        self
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
        runs[self.stored] = (self.length, self.last);
        let runs = &runs[..=self.stored];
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

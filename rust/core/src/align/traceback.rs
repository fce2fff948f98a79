//! The record of a kernel's choices, and the walk back through it.
//!
//! Ties: walking back from the end, a pair is preferred to a deletion and a deletion to an
//! insertion, and a gap goes on rather than closing. Gaps therefore sit leftmost.

use super::cigar::Op;
use super::job::{End, Hit, Job, Mode};
use fearless_simd::{prelude::*, u8x64};

/// Each is one bit a cell, clear where it holds.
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

    /// Without a branch, since a run's kind is as good as random.
    #[inline(always)]
    fn take(&mut self, op: Op, length: u32, runs: &mut [(u32, Op)]) {
        runs[self.stored] = (self.length, self.last);
        self.stored += usize::from(op != self.last);
        self.length = length + self.length * u32::from(op == self.last);
        self.last = op;
    }

    /// Takes `length` pairs, and splits them into matches and mismatches 64 at a time.
    #[inline(always)]
    fn take_pairs<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        mut length: usize,
        runs: &mut [(u32, Op)],
    ) {
        while length > 0 {
            let target = last_letters(simd, &job.target[..self.row]);
            let query = last_letters(simd, &job.query[..self.column]);
            let (same, count) = (target.simd_eq(query).to_bitmask(), length.min(64));
            // Bit n is set where the pair n places back is the earliest of its run.
            let changes = (same ^ (same << 1)).reverse_bits();
            let mut firsts = (changes | (1 << (count - 1))) & (u64::MAX >> (64 - count));
            let (mut done, mut matches) = (0, same >> 63 == 1);
            while firsts != 0 {
                let next = firsts.trailing_zeros() + 1;
                self.take(if matches { Op::Match } else { Op::Mismatch }, next - done, runs);
                (firsts, done, matches) = (firsts & (firsts - 1), next, !matches);
            }
            (self.row, self.column, length) =
                (self.row - count, self.column - count, length - count);
        }
    }

    /// Walks back through the rows of `trace`. `locate` gives the slot and lane of a column.
    #[must_use]
    #[inline(always)]
    pub fn follow<S: Simd>(
        mut self,
        simd: S,
        trace: &mut Trace,
        job: &Job,
        mode: Mode,
        locate: impl Fn(usize) -> (usize, usize),
    ) -> Self {
        let (bytes, origins, runs) = (&trace.bytes[..], &trace.origins[..], &mut trace.runs[..]);
        let (first_row, plane, slot_size) = (trace.first_row, trace.plane, trace.slot);
        let cell = |row: usize, column: usize| {
            let (slot, lane) = locate(column);
            let at = origins[row - first_row].wrapping_add(slot * slot_size) + lane / 8;
            move |choice: Choice| bytes[at + choice as usize * plane] >> (lane % 8) & 1 == 0
        };
        while self.row >= first_row && self.column > 0 && !self.started {
            let mut chose = cell(self.row, self.column);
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
                (self.row, self.column) = (self.row - op.steps().0, self.column - op.steps().1);
                continue;
            }
            let (mut length, most) = (1, self.column.min(self.row + 1 - first_row));
            loop {
                self.started = mode.local && chose(Choice::Starts);
                if self.started || length == most {
                    break;
                }
                chose = cell(self.row - length, self.column - length);
                if !(chose(Choice::PairOverDeletion) & chose(Choice::PairOverInsertion)) {
                    break;
                }
                length += 1;
            }
            self.take_pairs(simd, job, length, runs);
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
        let (start, end) = ([self.row, self.column], [self.end.row, self.end.column]);
        Hit::of_runs(self.end.score, start, end, runs[..=self.stored].iter().rev().copied())
    }
}

/// The last 64 letters, with zeros before a shorter text.
#[inline(always)]
fn last_letters<S: Simd>(simd: S, text: &[u8]) -> u8x64<S> {
    if let Some(last) = text.last_chunk::<64>() {
        return u8x64::from_slice(simd, last);
    }
    let mut padded = u8x64::splat(simd, 0);
    padded.as_mut_slice()[64 - text.len()..].copy_from_slice(text);
    padded
}

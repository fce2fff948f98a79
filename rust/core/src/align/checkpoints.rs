//! Tracebacks in bounded memory, for the kernels that take one pair at a time.
//!
//! A long pass keeps checkpoints in place of its choices, and each block of rows is filled again
//! when the walk reaches it. A block that is still too large is treated in the same way. The walk's
//! cell and its score are known by then, so little of the band needs filling again.

use super::band::Band;
use super::job::{End, Hit, Job, Mode};
use super::scoring::Scoring;
use super::traceback::{Trace, Walk};
use crate::{Monitor, Result};
use std::ops::Range;

/// The choices of a whole pass are kept if they fit in the first, and a block's in the second.
const WHOLE_TRACE_BYTES: usize = if cfg!(test) { 2 << 10 } else { 4 << 20 };
const BLOCK_TRACE_BYTES: usize = if cfg!(test) { 2 << 10 } else { 32 << 20 };
/// The checkpoints of one pass take about this much at most.
const CHECKPOINT_BYTES: usize = if cfg!(test) { 8 << 10 } else { 64 << 20 };
/// With fewer rows between them, checkpoints would take longer than the rows.
const LEAST_BLOCK_ROWS: usize = if cfg!(test) { 8 } else { 256 };

/// However wide the band, a pass is parted into this many blocks.
const LEAST_BLOCKS: usize = 4;

/// About how many times a traceback fills its band. Few checkpoints of a very wide one fit.
pub(super) fn fillings(width: usize) -> u64 {
    if width > 1 << 20 { LEAST_BLOCKS as u64 } else { 1 }
}

/// A block of rows to fill.
pub(super) struct Pass {
    pub rows: Range<usize>,
    /// The last column needed.
    pub last: usize,
    /// Whether to record the choices for a traceback, and whether to look for the best end.
    pub record: bool,
    pub seek: bool,
}

/// A kernel that fills one pair's table row by row.
pub(super) trait Kernel {
    /// The state after a row.
    type Checkpoint;
    /// The columns that are filled together, and the bits that each takes in a checkpoint.
    const GROUP_COLUMNS: usize;
    const CHECKPOINT_BITS: usize;

    fn run(&mut self, pass: Pass, trace: &mut Trace, monitor: &Monitor) -> Result<()>;
    fn end(&self) -> End;
    fn band(&mut self) -> &mut Band;
    fn checkpoint(&self, row: usize) -> Self::Checkpoint;
    fn restore(&mut self, checkpoint: &Self::Checkpoint);
    /// The band's columns and their scores, in the row that was last filled or restored.
    fn scores(&self, row: usize) -> impl Iterator<Item = (usize, f64)>;
    fn walk(&self, walk: Walk, trace: &mut Trace) -> Walk;
}

pub(super) struct Driver<'a, K> {
    pub kernel: K,
    pub job: &'a Job<'a>,
    pub scoring: &'a Scoring,
    pub mode: Mode,
    pub trace: &'a mut Trace,
    pub monitor: &'a Monitor,
}

impl<K: Kernel> Driver<'_, K> {
    pub fn align(mut self) -> Result<Hit> {
        let (rows, last, record) =
            (self.job.target.len(), self.job.query.len(), self.job.traceback);
        let block = self.block_rows(0..rows, last, WHOLE_TRACE_BYTES).filter(|_| record);
        let Some(block) = block else {
            let pass = Pass { rows: 1..rows + 1, last, record, seek: true };
            self.kernel.run(pass, self.trace, self.monitor)?;
            if !record {
                return Ok(Hit { score: self.kernel.end().score, ..Hit::default() });
            }
            let walk = Walk::new(self.kernel.end(), self.trace);
            return Ok(self.kernel.walk(walk, self.trace).finish(self.trace, self.mode));
        };
        let checkpoints = self.fill_blocks(0..rows, block, last, true)?;
        let mut goal = self.kernel.end();
        let mut walk = Walk::new(goal, self.trace);
        self.walk_back(checkpoints, &mut walk, &mut goal)?;
        Ok(walk.finish(self.trace, self.mode))
    }

    /// The rows between checkpoints, or `None` if the choices of all fit in `budget`.
    fn block_rows(&mut self, rows: Range<usize>, last: usize, budget: usize) -> Option<usize> {
        let band = *self.kernel.band();
        let spanned = last + 1 - band.columns(rows.start, last).start;
        let width = band.width().min(spanned) + K::GROUP_COLUMNS;
        if rows.len() * width * 3 / 4 <= budget || rows.len() == 1 {
            return None;
        }
        // Filling a block again takes a band about as wide as the block is high.
        let affordable = rows.len() * (width * K::CHECKPOINT_BITS / 8) / CHECKPOINT_BYTES;
        Some(
            (width / 16)
                .max(LEAST_BLOCK_ROWS)
                .max(affordable)
                .min(rows.len().div_ceil(LEAST_BLOCKS)),
        )
    }

    /// Fills the rows after `rows.start`, and gives each block's first row and checkpoint.
    fn fill_blocks(
        &mut self,
        rows: Range<usize>,
        block: usize,
        last: usize,
        seek: bool,
    ) -> Result<Vec<(usize, K::Checkpoint)>> {
        let mut checkpoints = Vec::new();
        for start in rows.clone().step_by(block) {
            checkpoints.push((start, self.kernel.checkpoint(start)));
            if seek || start + block < rows.end {
                let rows = start + 1..rows.end.min(start + block) + 1;
                self.kernel.run(
                    Pass { rows, last, record: false, seek },
                    self.trace,
                    self.monitor,
                )?;
            }
        }
        Ok(checkpoints)
    }

    /// Takes the walk back to the first checkpoint. `goal` follows it, with its cell's score.
    fn walk_back(
        &mut self,
        checkpoints: Vec<(usize, K::Checkpoint)>,
        walk: &mut Walk,
        goal: &mut End,
    ) -> Result<()> {
        for (row, checkpoint) in checkpoints.into_iter().rev() {
            if row >= walk.row || walk.is_done() {
                continue;
            }
            self.kernel.restore(&checkpoint);
            self.narrow_towards(row, *goal);
            let last = walk.column;
            match self.block_rows(row..walk.row, last, BLOCK_TRACE_BYTES) {
                Some(block) => {
                    let inner = self.fill_blocks(row..walk.row, block, last, false)?;
                    self.walk_back(inner, walk, goal)?;
                }
                None => {
                    let pass =
                        Pass { rows: row + 1..walk.row + 1, last, record: true, seek: false };
                    self.kernel.run(pass, self.trace, self.monitor)?;
                    *walk = self.kernel.walk(*walk, self.trace);
                    self.kernel.restore(&checkpoint);
                    let cell = self.kernel.scores(row).find(|(column, _)| *column == walk.column);
                    let score = cell.map_or(f64::NEG_INFINITY, |(_, score)| score);
                    *goal = End { score, row: walk.row, column: walk.column };
                }
            }
        }
        Ok(())
    }

    /// Drops the columns of `row` from which no path gets to `goal` with the score that it needs.
    fn narrow_towards(&mut self, row: usize, goal: End) {
        let (gaps, rows) = (self.scoring.gaps, (goal.row - row) as f64);
        if !self.scoring.integral || !gaps.are_affine() {
            return;
        }
        // The walk may be inside a gap, whose state scores up to one opening below the cell.
        let needed = goal.score - gaps.deletion.open.max(gaps.insertion.open);
        let fresh_start = if self.mode.target_start { 0.0 } else { f64::NEG_INFINITY };
        let can_reach = |&(column, score): &(usize, f64)| {
            let inserted = (goal.column as f64 - column as f64 - rows).max(0.0);
            let gain = rows * self.scoring.highest.max(0.0) - inserted * gaps.insertion.extend;
            score.max(fresh_start) + gain >= needed
        };
        let first = self.kernel.scores(row).find(can_reach).map_or(0, |(column, _)| column);
        let band = self.kernel.band();
        band.low = band.low.max(first.min(goal.column) as isize - goal.row as isize);
    }
}

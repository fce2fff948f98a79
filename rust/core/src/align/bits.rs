//! The kernel for edit distance: Myers's bit vectors, with a row as one long number.
//!
//! Neighbouring cells differ by at most one edit, so two bits hold each. It fills whole groups of
//! columns, and takes cells outside them to be reached by gaps. Every cell is thus a real path's.

use super::band::{Band, ROWS_BETWEEN_NARROWINGS};
use super::checkpoints::{Kernel, Pass};
use super::job::{End, Job, Mode};
use super::scoring::UnitCosts;
use super::stripes::preceded;
use super::traceback::{Choice, Trace, Walk, slot_bytes};
use crate::{Monitor, Result, simd};
use fearless_simd::prelude::*;
use std::ops::Range;

/// The columns that are one edit further than the one before, and those that are one nearer.
#[derive(Clone, Copy)]
struct Steps<V> {
    up: V,
    down: V,
}

/// The groups that are being filled, and the distance in the column before them.
#[derive(Clone)]
struct Front {
    band: Band,
    groups: Range<usize>,
    distance: isize,
}

pub(super) struct Checkpoint<V> {
    front: Front,
    steps: Vec<Steps<V>>,
}

pub(super) struct Rows<'a, S: Simd> {
    simd: S,
    job: &'a Job<'a>,
    costs: UnitCosts,
    /// For each code of the target, the columns that it matches.
    matches: Vec<S::u64s>,
    steps: Vec<Steps<S::u64s>>,
    front: Front,
}

impl<'a, S: Simd> Rows<'a, S> {
    const WORDS: usize = <S::u64s as SimdBase<S>>::LEN;

    #[inline(always)]
    pub fn new(simd: S, job: &'a Job<'a>, costs: UnitCosts) -> Self {
        let (count, nothing) =
            (job.query.len().div_ceil(Self::GROUP_COLUMNS), S::u64s::splat(simd, 0));
        let highest = job.target.iter().fold(0, |highest, &code| code.max(highest));
        let mut matches = vec![nothing; count * (usize::from(highest) + 1)];
        for (row, code) in matches.chunks_mut(count).zip(0..costs.matching_codes) {
            for word in 0..job.query.len().div_ceil(64) {
                [row[word / Self::WORDS][word % Self::WORDS]] =
                    simd::masks(simd, job.query, 64 * word, [code]);
            }
        }
        let steps = vec![Steps { up: !nothing, down: nothing }; count];
        let front = Front { band: job.band, groups: 0..count, distance: 0 };
        Self { simd, job, costs, matches, steps, front }
    }

    /// How much further a group's last column is than the one before the group.
    #[inline(always)]
    fn rise(&self, group: usize) -> isize {
        let Steps { up, down } = self.steps[group];
        let words = up.as_slice().iter().zip(down.as_slice());
        words.map(|(up, down)| up.count_ones() as isize - down.count_ones() as isize).sum()
    }

    /// Moves the front down to `row`.
    #[inline(always)]
    fn advance(&mut self, row: usize, last: usize) {
        let inside = self.front.band.columns(row, last);
        let first = (inside.start.max(1) - 1) / Self::GROUP_COLUMNS;
        let (end, nothing) =
            ((inside.end - 1).div_ceil(Self::GROUP_COLUMNS), S::u64s::splat(self.simd, 0));
        for group in self.front.groups.end..end {
            self.steps[group] = Steps { up: !nothing, down: nothing };
        }
        for group in self.front.groups.start..first {
            self.front.distance += self.rise(group);
        }
        (self.front.groups, self.front.distance) = (first..end, self.front.distance + 1);
    }

    #[inline(always)]
    fn fill<const TRACE: bool>(
        &mut self,
        pass: Pass,
        trace: &mut Trace,
        monitor: &Monitor,
    ) -> Result<()> {
        let (simd, slot) = (self.simd, slot_bytes(Self::GROUP_COLUMNS, false));
        let nothing = S::u64s::splat(simd, 0);
        trace.restart(pass.rows.start, Self::GROUP_COLUMNS, false);
        for row in pass.rows {
            self.advance(row, pass.last);
            let groups = self.front.groups.clone();
            let matches = &self.matches[usize::from(self.job.target[row - 1]) * self.steps.len()..];
            let choices = if TRACE { trace.next_row(groups.start, groups.len()) } else { &mut [] };
            // Whether each cell is further than the one above, or nearer, in the group before.
            let (mut before, mut carry) = (Steps { up: !nothing, down: nothing }, 0);
            for (index, (steps, &same)) in
                self.steps[groups.clone()].iter_mut().zip(&matches[groups]).enumerate()
            {
                let Steps { up, down } = *steps;
                // These cells are no further than the one above and to the left.
                let level = (add::<S>(same & up, up, &mut carry) ^ up) | same | down;
                let from_above = Steps { up: down | !(level | up), down: up & level };
                let rose = from_above.up << 1 | preceded(before.up, from_above.up) >> 63;
                let fell = from_above.down << 1 | preceded(before.down, from_above.down) >> 63;
                (*steps, before) =
                    (Steps { up: fell | !(level | rose), down: rose & level }, from_above);
                if TRACE {
                    let (no_pair, no_deletion) = (level & !same, !from_above.up);
                    let planes = [
                        (Choice::PairOverDeletion, no_pair),
                        (Choice::PairOverInsertion, no_pair),
                        (Choice::DeletionOverInsertion, no_deletion),
                        (Choice::DeletionExtends, no_deletion),
                        (Choice::InsertionExtends, !steps.up),
                    ];
                    for (choice, bits) in planes {
                        let plane =
                            &mut choices[index * slot + choice as usize * 8 * Self::WORDS..];
                        bits.to_bytes().store_slice(&mut plane[..8 * Self::WORDS]);
                    }
                }
            }
            if row % ROWS_BETWEEN_NARROWINGS == 0 {
                monitor.check()?;
                self.narrow(row);
            }
        }
        Ok(())
    }

    /// Ukkonen's cut-off. A cell is hopeless if the gap to the last cell's diagonal would take it
    /// past the known distance, and so is every cell on its diagonal or beyond from then on.
    #[inline(always)]
    fn narrow(&mut self, row: usize) {
        let Some(known) = self.job.known else { return };
        let lossless = self.costs.score(self.job.target.len(), self.job.query.len(), 0);
        let (allowed, skew) = (((lossless - known) / self.costs.edit) as isize, self.job.skew());
        let mut distance = self.front.distance;
        for group in self.front.groups.start + 1..self.front.groups.end {
            distance += self.rise(group - 1);
            let (diagonal, band) =
                ((group * Self::GROUP_COLUMNS) as isize - row as isize, &mut self.front.band);
            if distance + (diagonal - skew).abs() > allowed {
                band.low = band.low.max(if diagonal < skew { diagonal } else { isize::MIN });
                band.high = band.high.min(if diagonal > skew { diagonal } else { isize::MAX });
            }
        }
    }
}

/// One step of a long addition. A word passes a carry on if it overflows or is all ones.
#[inline(always)]
fn add<S: Simd>(left: S::u64s, right: S::u64s, carry: &mut u64) -> S::u64s {
    let sum = left + right;
    let (overflows, full) = (sum.simd_lt(right).to_bitmask(), sum.simd_eq(u64::MAX).to_bitmask());
    let carries = ((overflows << 1 | *carry) + full) ^ full;
    *carry = carries >> Rows::<S>::WORDS;
    <S::u64s as SimdBase<S>>::Mask::from_bitmask(sum.token(), carries).select(sum + 1, sum)
}

impl<S: Simd> Kernel for Rows<'_, S> {
    type Checkpoint = Checkpoint<S::u64s>;
    const GROUP_COLUMNS: usize = 64 * Self::WORDS;
    const CHECKPOINT_BITS: usize = 2;

    fn run(&mut self, pass: Pass, trace: &mut Trace, monitor: &Monitor) -> Result<()> {
        self.simd.vectorize(
            #[inline(always)]
            || match pass.record {
                true => self.fill::<true>(pass, trace, monitor),
                false => self.fill::<false>(pass, trace, monitor),
            },
        )
    }

    fn end(&self) -> End {
        let (row, column) = (self.job.target.len(), self.job.query.len());
        let (_, score) = self.scores(row).last().expect("the band holds the last cell");
        End { score, row, column }
    }

    fn band(&mut self) -> &mut Band {
        &mut self.front.band
    }

    fn checkpoint(&self, _row: usize) -> Self::Checkpoint {
        Checkpoint {
            front: self.front.clone(),
            steps: self.steps[self.front.groups.clone()].to_vec(),
        }
    }

    fn restore(&mut self, Checkpoint { front, steps }: &Self::Checkpoint) {
        self.front = front.clone();
        self.steps[front.groups.clone()].copy_from_slice(steps);
    }

    fn scores(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let Front { groups, distance, band } = &self.front;
        let first = groups.start * Self::GROUP_COLUMNS;
        let end =
            band.columns(row, self.job.query.len()).end.min(groups.end * Self::GROUP_COLUMNS + 1);
        (first..end).scan(*distance, move |distance, column| {
            if column > first {
                let (word, bit) = ((column - 1) / 64, (column - 1) % 64);
                let Steps { up, down } = &self.steps[word / Self::WORDS];
                let lane = word % Self::WORDS;
                *distance += (up[lane] >> bit & 1) as isize - (down[lane] >> bit & 1) as isize;
            }
            Some((column, self.costs.score(row, column, *distance)))
        })
    }

    fn walk(&self, walk: Walk, trace: &mut Trace) -> Walk {
        let place = |column: usize| {
            ((column - 1) / Self::GROUP_COLUMNS, (column - 1) % Self::GROUP_COLUMNS)
        };
        self.simd.vectorize(
            #[inline(always)]
            || walk.follow(self.simd, trace, self.job, Mode::GLOBAL, place),
        )
    }
}

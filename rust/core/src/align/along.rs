//! The kernel for one pair of any alphabet and length: a row's cells lie along the lanes.

use super::band::{Band, ROWS_BETWEEN_NARROWINGS};
use super::cell::{Column, Recurrence};
use super::checkpoints::{Kernel, Pass};
use super::job::{End, Job};
use super::lanes::{Frame, Lane, STRIPE, splat};
use super::stripes::{Group, Profile, groups, place, preceded, profile, scan};
use super::traceback::{Trace, Walk, slot_bytes};
use crate::{Monitor, Result};
use fearless_simd::prelude::*;
use std::ops::Range;

pub(super) struct Rows<'a, S: Simd, T: Lane> {
    simd: S,
    frame: &'a Frame<'a>,
    job: &'a Job<'a>,
    band: Band,
    profile: Profile<T::Vector<S>>,
    cells: Vec<Group<Column<S, T>>>,
    /// The most that the query can gain after each column; empty if the band stays fixed.
    query_ahead: Vec<Group<T::Vector<S>>>,
    target_ahead: f64,
    end: End,
}

pub(super) struct Checkpoint<C> {
    band: Band,
    target_ahead: f64,
    first: usize,
    cells: Vec<Group<C>>,
}

impl<'a, S: Simd, T: Lane> Rows<'a, S, T> {
    const LANES: usize = T::Vector::<S>::LEN;
    /// The columns in a group.
    const WIDTH: usize = STRIPE * Self::LANES;

    #[inline(always)]
    pub fn new(simd: S, frame: &'a Frame<'a>, job: &'a Job<'a>) -> Self {
        let count = job.query.len().div_ceil(Self::WIDTH);
        let mut rows = Self {
            simd,
            frame,
            job,
            band: job.band,
            profile: profile::<S, T>(simd, frame, job),
            cells: vec![[[splat::<S, T>(simd, frame.sentinel); 2]; STRIPE]; count],
            query_ahead: Vec::new(),
            target_ahead: 0.0,
            end: End::new(frame.mode),
        };
        for column in 1..job.band.columns(0, job.query.len()).end {
            let edge = frame.top_edge(column);
            let (group, vector, lane) = place(column, Self::LANES);
            rows.cells[group][vector][0][lane] = T::of(edge);
            rows.cells[group][vector][1][lane] = T::of(edge - frame.gaps.deletion.open);
        }
        if frame.narrows && job.known.is_some() && job.width() > 4 * Self::WIDTH {
            rows.query_ahead = vec![[splat::<S, T>(simd, 0.0); STRIPE]; count];
            let mut ahead = 0.0;
            for (index, &code) in job.query.iter().enumerate().rev() {
                let (group, vector, lane) = place(index + 1, Self::LANES);
                rows.query_ahead[group][vector][lane] = T::of(ahead);
                ahead += frame.gain(&frame.scoring.query_ceilings, code);
            }
            rows.target_ahead = rows.target_gain(0..job.target.len());
        }
        rows.offer_ends(0);
        rows
    }

    fn target_gain(&self, rows: Range<usize>) -> f64 {
        let letters = &self.job.target[rows];
        self.frame.scoring.target_ceilings.total(letters)
            + self.frame.pair_shift * letters.len() as f64
    }

    /// Fills `rows` as far as column `last`. `seek` looks for the alignment's end on the way.
    #[inline(always)]
    fn fill<const TRACE: bool, const LOCAL: bool>(
        &mut self,
        Pass { rows, last, seek, .. }: Pass,
        trace: &mut Trace,
        monitor: &Monitor,
    ) -> Result<()> {
        let (simd, frame, lanes) = (self.simd, *self.frame, Self::LANES);
        let number = |value: usize| T::of(value as isize as f64);
        let recurrence = Recurrence::<S, T>::new(simd, &frame);
        let (sentinel, zero) =
            (splat::<S, T>(simd, frame.sentinel), splat::<S, T>(simd, frame.zero));
        let (shift, slot) = (splat::<S, T>(simd, frame.column_shift), slot_bytes(lanes, LOCAL));
        let row_shift = splat::<S, T>(simd, frame.row_shift);
        let offsets = T::Vector::<S>::from_fn(simd, |lane| number(STRIPE * lane));
        let mut edge = splat::<S, T>(simd, frame.left_edge(rows.start - 1));
        let mut record = splat::<S, T>(simd, frame.zero + self.end.score.max(0.0));
        trace.restart(rows.start, lanes, LOCAL);
        for row in rows {
            let inside = self.band.columns(row, last);
            let span = groups(&inside, lanes);
            let mut before =
                span.start.checked_sub(1).map_or(edge, |at| self.cells[at][STRIPE - 1][0]);
            let mut carry = sentinel;
            if inside.start == 0 {
                edge = splat::<S, T>(simd, frame.left_edge(row));
                carry = edge - recurrence.insertion_open;
            }
            // Lanes outside the band, and the deletion into its newest cell, hold stale values.
            let (first_column, last_column) =
                (span.start * Self::WIDTH + 1, (span.end - 1) * Self::WIDTH + 1);
            let first_inside = number(inside.start.saturating_sub(first_column));
            let first_outside = number(inside.end - last_column);
            let newest = number((row + self.band.high as usize).min(inside.end) - last_column);

            let first_ramp = shift * (offsets + number(first_column)) + row_shift * number(row);
            let (mut floor, mut peak) = (zero + first_ramp - shift - row_shift, zero);
            let scores = &self.profile.of(self.job.target[row - 1])[span.clone()];
            let choices = if TRACE {
                trace.next_row(STRIPE * span.start, STRIPE * span.len())
            } else {
                &mut []
            };
            for (index, (group, scores)) in
                self.cells[span.clone()].iter_mut().zip(scores).enumerate()
            {
                let choices = if TRACE {
                    &mut choices[index * STRIPE * slot..][..STRIPE * slot]
                } else {
                    &mut [][..]
                };
                let mut diagonal = preceded(before, group[STRIPE - 1][0]);
                before = group[STRIPE - 1][0];
                let (mut pairs, mut deletions, mut offered) = (*scores, *scores, *scores);
                for vector in 0..STRIPE {
                    let choices = &mut choices[vector * slot * usize::from(TRACE)..];
                    let floor = floor + shift * number(vector);
                    pairs[vector] = Recurrence::<S, T>::pair::<TRACE, LOCAL>(
                        diagonal,
                        floor,
                        scores[vector],
                        choices,
                    );
                    [diagonal, deletions[vector]] = group[vector];
                }
                if index == 0 && inside.start > first_column {
                    for vector in 0..STRIPE {
                        let outside = (offsets + number(vector)).simd_lt(first_inside);
                        pairs[vector] = outside.select(sentinel, pairs[vector]);
                        deletions[vector] = outside.select(sentinel, deletions[vector]);
                    }
                }
                if index + 1 == span.len() {
                    for vector in 0..STRIPE {
                        let offsets = offsets + number(vector);
                        pairs[vector] =
                            offsets.simd_ge(first_outside).select(sentinel, pairs[vector]);
                        deletions[vector] =
                            offsets.simd_ge(newest).select(sentinel, deletions[vector]);
                    }
                }
                for vector in 0..STRIPE {
                    offered[vector] =
                        pairs[vector].max(deletions[vector]) - recurrence.insertion_open;
                    if LOCAL {
                        let floor = floor + shift * number(vector + 1) + row_shift;
                        peak = peak.max(pairs[vector].max(floor) - floor + zero);
                    }
                }
                let insertions = scan::<S, T>(
                    offered,
                    &mut carry,
                    T::of(frame.sentinel),
                    T::of(frame.gaps.insertion.extend),
                );
                for vector in 0..STRIPE {
                    let choices = &mut choices[vector * slot * usize::from(TRACE)..];
                    let cell = recurrence.cell::<TRACE>(
                        pairs[vector],
                        deletions[vector],
                        insertions[vector],
                        choices,
                    );
                    group[vector] = [cell.best, cell.deletion];
                }
                floor += shift * number(Self::WIDTH);
            }

            if LOCAL && !self.job.traceback {
                record = record.max(peak);
            } else if LOCAL && seek && peak.simd_gt(record).any_true() {
                record = T::Vector::<S>::splat(simd, peak.reduce_max());
                let column = self.first_with(span, record + first_ramp, shift);
                self.end = End { score: record[0].value() - frame.zero, row, column };
            }
            if !LOCAL && seek && (frame.mode.target_end || row == self.job.target.len()) {
                self.offer_ends(row);
            }
            if row % ROWS_BETWEEN_NARROWINGS == 0 {
                monitor.check()?;
                self.narrow(row, inside);
            }
        }
        if LOCAL && !self.job.traceback {
            self.end.score = record.reduce_max().value() - frame.zero;
        }
        Ok(())
    }

    /// The first column whose cell is `wanted`, which grows by `shift` a column.
    #[inline(always)]
    fn first_with(
        &self,
        span: Range<usize>,
        mut wanted: T::Vector<S>,
        shift: T::Vector<S>,
    ) -> usize {
        for (cells, group) in self.cells[span.clone()].iter().zip(span) {
            let mut first = usize::MAX;
            for (vector, cell) in cells.iter().enumerate() {
                let found = cell[0].simd_eq(wanted + shift * T::of(vector as f64)).to_bitmask();
                first = first.min(STRIPE * found.trailing_zeros() as usize + vector);
            }
            if first < Self::WIDTH {
                return group * Self::WIDTH + 1 + first;
            }
            wanted += shift * T::of(Self::WIDTH as f64);
        }
        unreachable!("the row holds its own maximum")
    }

    #[inline(always)]
    fn offer_ends(&mut self, row: usize) {
        if !self.frame.mode.local {
            let mut end = self.end;
            end.offer_row(self.job, self.frame.mode, self.band, row, |column| {
                self.score(row, column)
            });
            self.end = end;
        }
    }

    /// Of a cell in the row that was last filled.
    #[inline(always)]
    fn score(&self, row: usize, column: usize) -> f64 {
        let (group, vector, lane) = place(column.max(1), Self::LANES);
        let cell = match column {
            0 => self.frame.left_edge(row),
            _ => self.cells[group][vector][0][lane].value(),
        };
        cell - self.frame.level(row, column)
    }

    #[inline(always)]
    fn narrow(&mut self, row: usize, inside: Range<usize>) {
        if self.query_ahead.is_empty() {
            return;
        }
        self.target_ahead -= self.target_gain(row - ROWS_BETWEEN_NARROWINGS..row);
        // While the band touches column 0, its best cell may be one that the vectors lack.
        if inside.start > 0 {
            let sentinel = splat::<S, T>(self.simd, self.frame.sentinel);
            let (mut highest, mut by_query, span) =
                (sentinel, sentinel, groups(&inside, Self::LANES));
            for (cell, &ahead) in self.cells[span.clone()]
                .as_flattened()
                .iter()
                .zip(self.query_ahead[span].as_flattened())
            {
                (highest, by_query) = (highest.max(cell[0]), by_query.max(cell[0] + ahead));
            }
            let by_target = highest.reduce_max().value() + self.target_ahead;
            let needed = self.frame.narrowed(self.job, by_target, by_query.reduce_max().value());
            self.band = self.band.intersection(needed);
        }
    }
}

impl<S: Simd, T: Lane> Kernel for Rows<'_, S, T> {
    type Checkpoint = Checkpoint<Column<S, T>>;
    const GROUP_COLUMNS: usize = Self::WIDTH;
    const CHECKPOINT_BITS: usize = 16 * size_of::<T>();

    /// `fill`, compiled once for each combination and not once for each caller.
    #[inline(never)]
    fn run(&mut self, pass: Pass, trace: &mut Trace, monitor: &Monitor) -> Result<()> {
        self.simd.vectorize(
            #[inline(always)]
            || match (pass.record, self.frame.mode.local) {
                (false, false) => self.fill::<false, false>(pass, trace, monitor),
                (false, true) => self.fill::<false, true>(pass, trace, monitor),
                (true, false) => self.fill::<true, false>(pass, trace, monitor),
                (true, true) => self.fill::<true, true>(pass, trace, monitor),
            },
        )
    }

    fn end(&self) -> End {
        self.end
    }

    fn band(&mut self) -> &mut Band {
        &mut self.band
    }

    fn checkpoint(&self, row: usize) -> Self::Checkpoint {
        let span = groups(&self.band.columns(row, self.job.query.len()), Self::LANES);
        let (band, target_ahead, first) = (self.band, self.target_ahead, span.start);
        Checkpoint { band, target_ahead, first, cells: self.cells[span].to_vec() }
    }

    fn restore(&mut self, checkpoint: &Self::Checkpoint) {
        (self.band, self.target_ahead) = (checkpoint.band, checkpoint.target_ahead);
        self.cells[checkpoint.first..][..checkpoint.cells.len()].copy_from_slice(&checkpoint.cells);
    }

    fn scores(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let columns = self.band.columns(row, self.job.query.len());
        columns.map(move |column| (column, self.score(row, column)))
    }

    fn walk(&self, walk: Walk, trace: &mut Trace) -> Walk {
        let locate = |column| {
            let (group, vector, lane) = place(column, Self::LANES);
            (group * STRIPE + vector, lane)
        };
        self.simd.vectorize(
            #[inline(always)]
            || walk.follow(self.simd, trace, self.job, self.frame.mode, locate),
        )
    }
}

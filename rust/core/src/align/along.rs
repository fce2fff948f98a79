//! The kernel for one pair of any alphabet and length: a row's cells lie along the lanes.
//!
//! A long traceback keeps a checkpoint every few hundred rows, and fills each block of rows a
//! second time as the walk reaches it. Memory grows as the band's width times √rows.

use super::band::Band;
use super::cell::Recurrence;
use super::job::{End, Hit, Job};
use super::lanes::{Frame, Lane, splat};
use super::traceback::{Trace, Walk, slot_bytes};
use crate::{Error, Monitor, Result};
use fearless_simd::prelude::*;
use std::ops::Range;

const ROWS_BETWEEN_NARROWINGS: usize = 32;
/// A traceback up to this size is kept whole.
const WHOLE_TRACE_BYTES: usize = if cfg!(test) { 2 << 10 } else { 16 << 20 };
const MAX_TRACE_BYTES: usize = 4 << 30;

/// Vector `v` holds columns `v * LEN + 1` onwards; column 0 is the frame's edge.
struct Rows<'a, S: Simd, T: Lane> {
    simd: S,
    frame: &'a Frame<'a>,
    job: &'a Job<'a>,
    band: Band,
    /// For each letter of the target, where its scores against the query start in `profile`.
    profile_starts: [u32; 128],
    profile: Vec<T::Vector<S>>,
    /// The best state in the last row filled, and the deletion state in the next.
    cells: Vec<[T::Vector<S>; 2]>,
    /// The most that the query can gain after each column; empty if the band stays fixed.
    query_ahead: Vec<T::Vector<S>>,
    target_ahead: f64,
    end: End,
}

struct Checkpoint<V> {
    row: usize,
    band: Band,
    target_ahead: f64,
    first: usize,
    cells: Vec<[V; 2]>,
}

/// The last lane of `before`, then all but the last of `vector`.
#[inline(always)]
fn preceded<S: Simd, V: SimdBase<S>>(before: V, vector: V) -> V {
    match V::LEN {
        2 => before.slide::<1>(vector),
        4 => before.slide::<3>(vector),
        8 => before.slide::<7>(vector),
        16 => before.slide::<15>(vector),
        _ => before.slide::<31>(vector),
    }
}

/// The vectors that hold some of these columns.
#[inline(always)]
fn vectors(columns: &Range<usize>, lanes: usize) -> Range<usize> {
    (columns.start.max(1) - 1) / lanes..(columns.end - 1).div_ceil(lanes)
}

impl<'a, S: Simd, T: Lane> Rows<'a, S, T> {
    const LANES: usize = T::Vector::<S>::LEN;

    #[inline(always)]
    fn new(simd: S, frame: &'a Frame<'a>, job: &'a Job<'a>) -> Self {
        let count = job.query.len().div_ceil(Self::LANES);
        let sentinel = splat::<S, T>(simd, frame.sentinel);
        let mut rows = Self {
            simd,
            frame,
            job,
            band: job.band,
            profile_starts: [0; 128],
            profile: Vec::new(),
            cells: vec![[sentinel; 2]; count],
            query_ahead: Vec::new(),
            target_ahead: 0.0,
            end: End::new(frame.mode),
        };
        for column in 1..job.band.columns(0, job.query.len()).end {
            let edge = frame.edge(column, frame.mode.query_start);
            let cell = &mut rows.cells[(column - 1) / Self::LANES];
            cell[0][(column - 1) % Self::LANES] = T::of(edge);
            cell[1][(column - 1) % Self::LANES] = T::of(edge - frame.open);
        }
        rows.build_profile();
        if frame.narrows && job.known.is_some() && job.width() > 4 * Self::LANES {
            rows.query_ahead = vec![splat::<S, T>(simd, 0.0); count];
            let mut ahead = 0.0;
            for (index, &code) in job.query.iter().enumerate().rev() {
                rows.query_ahead[index / Self::LANES][index % Self::LANES] = T::of(ahead);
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
            + 2.0 * self.frame.shift * letters.len() as f64
    }

    /// Scores the query against each letter that the target uses, by byte shuffles where the
    /// letter's row of the matrix is short enough to index with bytes.
    #[inline(always)]
    fn build_profile(&mut self) {
        let (simd, query, count) = (self.simd, self.job.query, self.cells.len());
        let mut used = [false; 128];
        self.job.target.iter().for_each(|&code| used[usize::from(code & 127)] = true);
        let size = usize::from(query.iter().fold(0, |highest, &code| code.max(highest))) + 1;
        let shuffles = size * size_of::<T>() <= 256;
        let nothing = splat::<S, T>(simd, 0.0);
        let mut indices = vec![nothing.to_bytes(); if shuffles { count } else { 0 }];
        for (index, codes) in indices.iter_mut().zip(query.chunks(Self::LANES)) {
            for (bytes, code) in index.as_mut_slice().chunks_exact_mut(size_of::<T>()).zip(codes) {
                for (byte, offset) in bytes.iter_mut().zip(0..) {
                    *byte = code * size_of::<T>() as u8 + offset;
                }
            }
        }
        self.profile = vec![nothing; count * used.iter().filter(|&&used| used).count()];
        let mut table = vec![nothing; size.div_ceil(Self::LANES)];
        let letters = (0..self.frame.scoring.size).filter(|&letter| used[letter]);
        for (place, letter) in letters.enumerate() {
            self.profile_starts[letter] = (place * count) as u32;
            let profile = &mut self.profile[place * count..][..count];
            for code in 0..size {
                table[code / Self::LANES][code % Self::LANES] = T::of(self.frame.pair(letter, code));
            }
            if !shuffles {
                for (index, code) in query.iter().map(|&code| usize::from(code)).enumerate() {
                    profile[index / Self::LANES][index % Self::LANES] =
                        table[code / Self::LANES][code % Self::LANES];
                }
            }
            for (scores, &index) in profile.iter_mut().zip(&indices) {
                let (mut found, mut index) = (nothing.to_bytes(), index);
                for part in &table {
                    found += part.to_bytes().swizzle_dyn_precise(index.to_bytes());
                    index -= size_of::<T::Vector<S>>() as u8;
                }
                *scores = T::Vector::<S>::from_bytes(found);
            }
        }
    }

    /// The insertion states of a vector, given what each of its cells offers to the next and
    /// what enters from the left in `carry`, which is moved on.
    #[inline(always)]
    fn scan(&self, offered: T::Vector<S>, carry: &mut T::Vector<S>, sentinel: T) -> T::Vector<S> {
        if !T::INTEGER {
            // One step at a time, so that rounding is the same in every kernel on every CPU.
            let (mut states, mut state) = (offered, carry[0]);
            for lane in 0..Self::LANES {
                states[lane] = state;
                state -= T::of(self.frame.extend);
                state = if offered[lane] > state { offered[lane] } else { state };
            }
            *carry = T::Vector::<S>::splat(self.simd, state);
            return states;
        }
        let mut highest = offered.max(offered.shift_elements_right::<1>(sentinel));
        highest = highest.max(highest.shift_elements_right::<2>(sentinel));
        if Self::LANES > 4 {
            highest = highest.max(highest.shift_elements_right::<4>(sentinel));
        }
        if Self::LANES > 8 {
            highest = highest.max(highest.shift_elements_right::<8>(sentinel));
        }
        if Self::LANES > 16 {
            highest = highest.max(highest.shift_elements_right::<16>(sentinel));
        }
        let states = highest.shift_elements_right::<1>(sentinel).max(*carry);
        *carry = carry.max(T::Vector::<S>::splat(self.simd, highest[Self::LANES - 1]));
        states
    }

    /// Fills `rows` as far as column `last`. `SEEK` looks for the alignment's end on the way.
    #[inline(always)]
    fn fill<const TRACE: bool, const LOCAL: bool>(
        &mut self,
        (rows, last): (Range<usize>, usize),
        seek: bool,
        trace: &mut Trace,
        monitor: &Monitor,
    ) -> Result<()> {
        let (simd, frame, lanes) = (self.simd, self.frame, Self::LANES);
        let recurrence = Recurrence::<S, T>::new(simd, frame);
        let (sentinel, zero) = (splat::<S, T>(simd, frame.sentinel), splat::<S, T>(simd, frame.zero));
        let lane_numbers = T::Vector::<S>::from_fn(simd, |lane| T::of(lane as f64));
        let (lane_ramp, ramp_step) =
            (lane_numbers * T::of(frame.shift), splat::<S, T>(simd, frame.shift * lanes as f64));
        let two_shifts = splat::<S, T>(simd, 2.0 * frame.shift);
        let mut cells = std::mem::take(&mut self.cells);
        trace.restart(rows.start, lanes, LOCAL);
        for row in rows {
            let inside = self.band.columns(row, last);
            let span = vectors(&inside, lanes);
            if span.is_empty() {
                trace.next_row(0, 0);
                continue;
            }
            let edge = frame.edge(row, frame.mode.target_start);
            let mut carry = splat::<S, T>(simd, edge - frame.open);
            let mut before = match span.start {
                0 => splat::<S, T>(simd, frame.edge(row - 1, frame.mode.target_start)),
                start => cells[start - 1][0],
            };
            if inside.start > 0 {
                carry = sentinel;
            }
            // Lanes outside the band, and the deletion into its newest cell, hold stale values.
            let (first_column, last_column) = (span.start * lanes + 1, (span.end - 1) * lanes + 1);
            let too_early = lane_numbers.simd_lt(T::of(inside.start as f64 - first_column as f64));
            let too_late = lane_numbers.simd_ge(T::of((inside.end - last_column) as f64));
            let newest = (row + self.band.high as usize).min(inside.end);
            let nothing_above = lane_numbers.simd_ge(T::of((newest - last_column) as f64));

            let first_ramp = lane_ramp + T::of(frame.shift * (row + first_column) as f64);
            let (mut ramp, mut peak) = (first_ramp, zero);
            let scores = self.profile_starts[usize::from(self.job.target[row - 1] & 127)] as usize;
            let scores = &self.profile[scores..][span.clone()];
            let choices = if TRACE { trace.next_row(span.start, span.len()) } else { &mut [] };
            let mut slots = choices.chunks_exact_mut(slot_bytes(lanes, LOCAL));
            for (index, (column, &score)) in cells[span.clone()].iter_mut().zip(scores).enumerate() {
                let choices = if TRACE { slots.next().expect("a slot a vector") } else { &mut [] };
                let (diagonal, floor) = (preceded(before, column[0]), zero + ramp - two_shifts);
                let mut pair =
                    Recurrence::<S, T>::pair::<TRACE, LOCAL>(diagonal, floor, score, choices);
                let mut deletion = column[1];
                if index == 0 {
                    pair = too_early.select(sentinel, pair);
                    deletion = too_early.select(sentinel, deletion);
                }
                if index + 1 == span.len() {
                    pair = too_late.select(sentinel, pair);
                    deletion = nothing_above.select(sentinel, deletion);
                }
                let offered = pair.max(deletion) - recurrence.open;
                let insertion = self.scan(offered, &mut carry, T::of(frame.sentinel));
                let cell = recurrence.cell::<TRACE>(pair, deletion, insertion, choices);
                before = column[0];
                *column = [cell.best, cell.deletion];
                if LOCAL {
                    peak = peak.max(pair.max(zero + ramp) - ramp);
                    ramp += ramp_step;
                }
            }

            if LOCAL && seek && peak.simd_gt(T::of(frame.zero + self.end.score)).any_true() {
                let (peak, mut ramp) = (peak.reduce_max(), first_ramp);
                self.end = End { score: peak.value() - frame.zero, row, column: 0 };
                for vector in if self.job.traceback { span } else { 0..0 } {
                    let found = cells[vector][0].simd_eq(ramp + peak).to_bitmask();
                    if found != 0 {
                        self.end.column = vector * lanes + 1 + found.trailing_zeros() as usize;
                        break;
                    }
                    ramp += ramp_step;
                }
            }
            let may_end = frame.mode.target_end || row == self.job.target.len();
            if (!LOCAL && seek && may_end) || row % ROWS_BETWEEN_NARROWINGS == 0 {
                self.cells = cells;
                if seek {
                    self.offer_ends(row);
                }
                if row % ROWS_BETWEEN_NARROWINGS == 0 {
                    monitor.check()?;
                    self.narrow(row, inside);
                }
                cells = std::mem::take(&mut self.cells);
            }
        }
        self.cells = cells;
        Ok(())
    }

    #[inline(always)]
    fn offer_ends(&mut self, row: usize) {
        let (frame, cells) = (self.frame, &self.cells);
        if !frame.mode.local {
            self.end.offer_row((self.job, frame.mode), self.band, row, |column| {
                let cell = match column.checked_sub(1) {
                    Some(index) => cells[index / Self::LANES][0][index % Self::LANES].value(),
                    None => frame.edge(row, frame.mode.target_start),
                };
                cell - frame.level(row + column)
            });
        }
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
            let (mut highest, mut by_query) = (sentinel, sentinel);
            for vector in vectors(&inside, Self::LANES) {
                highest = highest.max(self.cells[vector][0]);
                by_query = by_query.max(self.cells[vector][0] + self.query_ahead[vector]);
            }
            let by_target = highest.reduce_max().value() + self.target_ahead;
            let needed = self.frame.narrowed(self.job, by_target, by_query.reduce_max().value());
            self.band = self.band.intersection(needed);
        }
    }

    /// The state after `row`.
    fn checkpoint(&self, row: usize) -> Checkpoint<T::Vector<S>> {
        let span = vectors(&self.band.columns(row, self.job.query.len()), Self::LANES);
        let (band, target_ahead, first) = (self.band, self.target_ahead, span.start);
        Checkpoint { row, band, target_ahead, first, cells: self.cells[span].to_vec() }
    }

    fn restore(&mut self, checkpoint: &Checkpoint<T::Vector<S>>) {
        (self.band, self.target_ahead) = (checkpoint.band, checkpoint.target_ahead);
        self.cells[checkpoint.first..][..checkpoint.cells.len()].copy_from_slice(&checkpoint.cells);
    }

    /// `fill`, compiled once for each combination and not once for each caller.
    #[inline(never)]
    fn run(
        &mut self,
        block: (Range<usize>, usize),
        [record, seek]: [bool; 2],
        trace: &mut Trace,
        monitor: &Monitor,
    ) -> Result<()> {
        self.simd.vectorize(
            #[inline(always)]
            || match (record, self.frame.mode.local) {
                (false, false) => self.fill::<false, false>(block, seek, trace, monitor),
                (false, true) => self.fill::<false, true>(block, seek, trace, monitor),
                (true, false) => self.fill::<true, false>(block, seek, trace, monitor),
                (true, true) => self.fill::<true, true>(block, seek, trace, monitor),
            },
        )
    }
}

/// The rows to keep choices for at a time: all, or the number that takes the least memory.
fn block_rows(job: &Job, lanes: usize, vector_bytes: usize) -> Result<usize> {
    let (rows, vectors) = (job.target.len(), job.width() / lanes + 2);
    let slot = slot_bytes(lanes, true);
    if rows * vectors * slot <= WHOLE_TRACE_BYTES {
        return Ok(rows);
    }
    let block = (rows * 2 * vector_bytes / slot).isqrt();
    match 2 * block.min(rows) * vectors * slot {
        ..=MAX_TRACE_BYTES => Ok(block),
        bytes => Err(Error::Input(format!(
            "the traceback needs {} GiB, and the limit is {}; set a band or ask for the score alone",
            bytes.div_ceil(1 << 30),
            MAX_TRACE_BYTES >> 30
        ))),
    }
}

#[inline(always)]
pub(super) fn align<S: Simd, T: Lane>(
    simd: S,
    frame: &Frame,
    job: &Job,
    trace: &mut Trace,
    monitor: &Monitor,
) -> Result<Hit> {
    let (length, last, lanes) = (job.target.len(), job.query.len(), T::Vector::<S>::LEN);
    let block = match job.traceback {
        true => block_rows(job, lanes, size_of::<T::Vector<S>>())?,
        false => length,
    };
    let mut rows = Rows::<S, T>::new(simd, frame, job);
    let mut checkpoints = Vec::new();
    for start in (0..length).step_by(block) {
        let is_last = start + block >= length;
        if !is_last {
            checkpoints.push(rows.checkpoint(start));
        }
        let range = start + 1..length.min(start + block) + 1;
        rows.run((range, last), [job.traceback && is_last, true], trace, monitor)?;
    }
    if !job.traceback {
        return Ok(Hit { score: rows.end.score, ..Hit::default() });
    }
    let mut walk = Walk::new(rows.end, trace);
    loop {
        walk.follow(trace, (job, frame.mode), |at| ((at - 1) / lanes, (at - 1) % lanes));
        if walk.is_done() {
            return Ok(walk.finish(trace, frame.mode));
        }
        let checkpoint = &checkpoints[(walk.row - 1) / block];
        rows.restore(checkpoint);
        rows.run((checkpoint.row + 1..walk.row + 1, walk.column), [true, false], trace, monitor)?;
    }
}

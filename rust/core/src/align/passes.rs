//! Runs the passes of a batch of requests: in which lanes, and by which kernel.

use super::aligner::Aligner;
use super::band::Band;
use super::checkpoints::Driver;
use super::job::{End, Hit, Job, Mode, Pair};
use super::lanes::{Frame, Lane, Width};
use super::path::Span;
use super::plan::{Goal, Task};
use super::scoring::{Gaps, UnitCosts};
use super::traceback::{Trace, Walk};
use super::{across, along, bits};
use crate::{Error, Monitor, Result};
use fearless_simd::{dispatch, prelude::*};
use std::cell::RefCell;

/// The most cells in one pass.
pub(super) const MAX_CELLS: u64 = 1_000_000_000_000;

thread_local!(static TRACE: RefCell<Trace> = RefCell::default());

/// A part of a pair to align.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pair: &'a Pair<'a>,
    codes: [&'a [u8]; 2],
    goal: Option<Goal>,
}

impl<'a> Request<'a> {
    pub fn of(pair: &'a Pair, span: &Span, goal: Option<Goal>) -> Self {
        Self { pair, codes: pair.codes(span), goal }
    }

    /// Whether it has only the letters that the `across` kernel takes.
    fn is_plain(&self) -> bool {
        self.pair.highest < across::LETTERS
            || self.codes.iter().all(|side| side.iter().all(|&code| code < across::LETTERS))
    }
}

pub(super) fn too_much_work(pair: &Pair, cells: u64) -> Error {
    let [rows, columns] = pair.whole().end();
    let message = format!(
        "these {rows} and {columns} letters differ too much: proving the best alignment would take \
         {:.1e} cells, which is beyond the limit of {MAX_CELLS:e}; set a band, or use minimap2 or \
         LAST if they are rearranged or only partly related",
        cells as f64
    );
    Error::Record { index: 2 * pair.index + usize::from(columns > rows), message }
}

impl Aligner<'_> {
    /// Aligns each by dynamic programming. Scores are in the units of `Scoring`.
    pub(super) fn fill_all(&self, requests: &[Request], monitor: &Monitor) -> Result<Vec<Hit>> {
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        TRACE.with_borrow_mut(|trace| {
            let mut hits = vec![Hit::default(); requests.len()];
            let mut tasks = Vec::with_capacity(requests.len());
            for (index, request) in requests.iter().enumerate() {
                let plain = requests.len() > 2 && request.is_plain();
                let task = Task::new(self, index, request.codes, plain, request.goal);
                match task.job.target.is_empty() || task.job.query.is_empty() {
                    true => hits[index] = self.align_to_nothing(&task.job, trace),
                    false => tasks.push(task),
                }
            }
            while !tasks.is_empty() {
                if let Some(task) = tasks.iter().find(|task| task.cells_ahead() > MAX_CELLS) {
                    return Err(too_much_work(requests[task.index].pair, task.cells_ahead()));
                }
                dispatch!(self.level, simd => self.run_pass(simd, &mut tasks, &mut hits, trace, monitor))?;
                tasks.retain_mut(|task| task.plan_next(self, &mut hits[task.index]));
            }
            trace.trim();
            Ok(hits)
        })
    }

    fn align_to_nothing(&self, job: &Job, trace: &mut Trace) -> Hit {
        let mode = self.mode;
        let row = if mode.target_end { 0 } else { job.target.len() };
        let column = if mode.query_end { 0 } else { job.query.len() };
        let hit = Walk::new(End { score: 0.0, row, column }, trace).finish(trace, mode);
        let Gaps { deletion, insertion } = self.scoring.gaps;
        let score = -deletion.of_length(hit.target.len()) - insertion.of_length(hit.query.len());
        Hit { score, optimal: true, ..if self.traceback { hit } else { Hit::default() } }
    }

    /// Runs every task once, sharing vectors between those that are alike.
    #[inline(always)]
    fn run_pass<S: Simd>(
        &self,
        simd: S,
        tasks: &mut [Task],
        hits: &mut [Hit],
        trace: &mut Trace,
        monitor: &Monitor,
    ) -> Result<()> {
        // What must be equal, packed so that it sorts fast. A fixed band must be kept exactly,
        // so only pairs of one skew can share it.
        let kind = |task @ Task { job, width, .. }: &Task| {
            let skew = if self.band.is_some() { job.skew() as u64 % (1 << 28) } else { 0 };
            skew << 4
                | (*width as u64) << 2
                | u64::from(job.traceback) << 1
                | u64::from(task.can_share_lanes())
        };
        if tasks.len() > 1 {
            tasks.sort_by_cached_key(|task| {
                let job = &task.job;
                let size = u64::from((job.target.len() as f32 + 64.0).to_bits() >> 21);
                let rank = if job.known.is_none() { job.skew() } else { job.band.width() as isize };
                kind(task) << 32 | size << 20 | (rank + (1 << 19)).clamp(0, (1 << 20) - 1) as u64
            });
        }
        for alike in tasks.chunk_by_mut(|a, b| kind(a) == kind(b)) {
            let (share_lanes, width) = (kind(&alike[0]) & 1 == 1, alike[0].width);
            let run = match width {
                Width::I16 => Self::run_alike::<S, i16>,
                Width::I32 => Self::run_alike::<S, i32>,
                Width::F64 => Self::run_alike::<S, f64>,
            };
            run(self, simd, alike, share_lanes, hits, trace, monitor)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn run_alike<S: Simd, T: Lane>(
        &self,
        simd: S,
        tasks: &mut [Task],
        share_lanes: bool,
        hits: &mut [Hit],
        trace: &mut Trace,
        monitor: &Monitor,
    ) -> Result<()> {
        for group in tasks.chunks_mut(T::Vector::<S>::LEN) {
            monitor.check()?;
            if share_lanes && let Some(band) = self.shared_band(group, T::Vector::<S>::LEN) {
                self.run_across::<S, T>(simd, group, band, hits, trace);
                if self.band.is_none() {
                    group.iter_mut().for_each(|task| task.job.band = band);
                }
                continue;
            }
            for Task { job, index, .. } in group {
                let (scoring, mode) = (self.scoring, self.mode);
                hits[*index] = match self.unit_costs() {
                    Some(costs) => {
                        let kernel = simd.vectorize(
                            #[inline(always)]
                            || bits::Rows::new(simd, job, costs),
                        );
                        Driver { kernel, job, scoring, mode, trace, monitor }.align()?
                    }
                    None => {
                        let frame = Frame::new::<T>(scoring, mode, job.length());
                        let kernel = simd.vectorize(
                            #[inline(always)]
                            || along::Rows::<S, T>::new(simd, &frame, job),
                        );
                        Driver { kernel, job, scoring, mode, trace, monitor }.align()?
                    }
                };
            }
        }
        Ok(())
    }

    /// The `bits` kernel keeps to no band exactly, so it cannot take a fixed one.
    fn unit_costs(&self) -> Option<UnitCosts> {
        self.scoring.unit_costs.filter(|_| self.mode == Mode::GLOBAL && self.band.is_none())
    }

    /// The band that covers a group, if filling it in every lane beats taking the pairs one by
    /// one. The costs are in vectors of cells: one along a row takes twice as long.
    fn shared_band(&self, group: &[Task], lanes: usize) -> Option<Band> {
        let jobs = || group.iter().map(|task| &task.job);
        let band = jobs().map(|job| job.band).reduce(Band::union)?;
        let rows = jobs().map(|job| job.target.len()).max()?;
        let columns = jobs().map(|job| job.query.len()).max()?;
        let row_cost = |job: &Job| match self.unit_costs() {
            Some(_) => job.width() / 256 + 8,
            None => (job.width() / lanes + 6) * 2,
        };
        let apart: usize = jobs().map(|job| job.target.len() * row_cost(job)).sum();
        (rows * (band.width().min(columns) + 6) < apart).then_some(band)
    }

    fn run_across<S: Simd, T: Lane>(
        &self,
        simd: S,
        group: &[Task],
        band: Band,
        hits: &mut [Hit],
        trace: &mut Trace,
    ) {
        let jobs: Vec<Job> = group.iter().map(|task| task.job).collect();
        let length = jobs.iter().map(Job::length).max().unwrap_or(0);
        let frame = &Frame::new::<T>(self.scoring, self.mode, length);
        let ends = simd.vectorize(
            #[inline(always)]
            || match (jobs[0].traceback, self.mode.local) {
                (false, false) => {
                    across::fill::<S, T, false, false>(simd, frame, &jobs, band, trace)
                }
                (false, true) => across::fill::<S, T, false, true>(simd, frame, &jobs, band, trace),
                (true, false) => across::fill::<S, T, true, false>(simd, frame, &jobs, band, trace),
                (true, true) => across::fill::<S, T, true, true>(simd, frame, &jobs, band, trace),
            },
        );
        for (lane, (Task { job, index, .. }, end)) in group.iter().zip(ends).enumerate() {
            hits[*index].score = end.score;
            if job.traceback {
                let walk = simd.vectorize(
                    #[inline(always)]
                    || Walk::new(end, trace).follow(simd, trace, job, self.mode, |at| (at, lane)),
                );
                hits[*index] = walk.finish(trace, self.mode);
            }
        }
    }
}

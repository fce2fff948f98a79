//! Proves which matches of a known path are in every optimal alignment.
//!
//! Another path that leaves the known one, and shares no pair with it until it returns, pays a
//! charge for every seed that it passes. It can only do as well where the known path loses at
//! least that much. docs/methods.md gives the whole argument.

use super::band::Band;
use super::job::{Mode, Pair};
use super::losses::{Amounts, EVEN, Losses, SPARING, TARIFFS, refund};
use super::path::{Path, Span};
use super::scoring::Scoring;
use super::seeds::{Run, Seeds};
use fearless_simd::{Level, dispatch, prelude::*};
use std::array::from_fn;
use std::ops::Range;

/// The debt where there has been no edit, so that no detour can gain.
const NO_DEBT: f64 = f64::NEG_INFINITY;
/// The place of a debt that is not paid within a run.
const UNPAID: i32 = i32::MAX;

/// A rectangle to align, and what is known of it.
#[derive(Clone)]
pub(super) struct Piece {
    pub span: Span,
    pub mode: Mode,
    /// The known path's edits inside it, and that path's score there.
    pub edits: Range<usize>,
    pub score: f64,
    /// Holds every optimal alignment, and the known path.
    pub band: Band,
    /// Whether the known path is optimal here, so that nothing needs filling.
    pub is_settled: bool,
}

/// Matches that every optimal alignment has.
pub(super) struct Certain {
    /// The index of the edit that follows them.
    pub before_edit: usize,
    pub span: Span,
}

pub(super) struct Findings {
    pub certain: Vec<Certain>,
    /// No wider than the piece's.
    pub band: Band,
}

/// A run of matches, and the loss of the edit that a sweep meets just before it.
#[derive(Clone, Copy)]
struct Leg {
    loss: Amounts,
    run: Run,
}

pub(super) struct Prover<'a> {
    pub pair: &'a Pair<'a>,
    pub scoring: &'a Scoring,
    pub level: Level,
    /// Whether the alignment is wanted, so that ties matter, or only its score.
    pub traceback: bool,
    /// The fixed cost of filling a row, in cells.
    pub row_cost: usize,
}

impl Prover<'_> {
    /// The target's letters can only have shares if all of them are aligned.
    fn losses(&self, mode: Mode) -> &Losses {
        self.scoring.losses(mode == Mode::GLOBAL)
    }

    fn seeds<'s>(&'s self, span: &'s Span, band: Band, mode: Mode, loss: f64) -> Seeds<'s> {
        let losses = self.losses(mode);
        let least = losses.shortest_seed(self.pair.highest, mode);
        let wanted = loss / losses.tariffs(self.pair.highest, mode, least).charge[EVEN];
        Seeds::new(self.pair, span, band, least, (wanted as usize).min(span.query.len()))
    }

    /// Whether the seeds show that no alignment in `span` scores as much as `goal`.
    pub fn rules_out(&self, span: &Span, mode: Mode, goal: f64) -> bool {
        let (letters, losses) = (self.pair.codes(span), self.losses(mode));
        let loss = losses.shares(letters) - goal;
        let seeds = self.seeds(span, Band::proving(letters, self.scoring, mode, goal), mode, loss);
        let tariffs = losses.tariffs(self.pair.highest, mode, seeds.shortest);
        let charge = tariffs.charge[EVEN];
        let mut allowed = tariffs.amounts(loss, letters)[EVEN] + 2.0 * refund(mode, charge);
        let (mut edge, step) = (span.query.start, seeds.shortest);
        dispatch!(self.level, simd => {
            while allowed >= 0.0 && allowed < charge * ((span.query.end.saturating_sub(edge)) / step) as f64 {
                let found = seeds.from::<_, false>(simd, edge as i32, [Run::NONE; 2]);
                allowed -= if found.is_ok() { charge } else { 0.0 };
                edge += found.unwrap_or_else(|skipped| skipped);
            }
        });
        allowed < 0.0
    }

    pub fn examine(&self, path: &Path, piece: &Piece) -> Findings {
        let (Piece { span, mode, band, .. }, losses) = (piece, self.losses(piece.mode));
        let edits = &path.edits[piece.edits.clone()];
        let shortfall: f64 = edits.iter().map(|edit| edit.shortfall).sum();
        let seeds = self.seeds(span, *band, *mode, 3.0 * shortfall);
        let tariffs = losses.tariffs(self.pair.highest, *mode, seeds.shortest);
        let mut legs = Vec::with_capacity(edits.len() + 2);
        for index in 0..=edits.len() {
            let Span { target, query } = path.run(piece.edits.start + index);
            let run = Run {
                start: query.start.max(span.query.start) as i32,
                end: query.end.min(span.query.end) as i32,
                offset: target.start as i32 - query.start as i32,
            };
            let before = index.checked_sub(1).map(|before| &edits[before]);
            let loss = before.map(|edit| losses.of(edit, self.pair, self.scoring, &tariffs));
            legs.push(Leg { loss: loss.unwrap_or_default(), run });
        }

        // At a free end another path need not start where this one does, so it is like an edit.
        let debt_at_end = |is_free: bool, unaligned: Range<usize>| {
            let lost = losses.shares([&[], &self.pair.query.codes[unaligned]]);
            from_fn(|tariff| match tariff {
                _ if *mode != Mode::GLOBAL && tariff != EVEN => f64::INFINITY,
                _ if is_free => lost + refund(*mode, tariffs.charge[EVEN]),
                _ => NO_DEBT,
            })
        };
        let (first, last) = (legs[0].run.start as usize, legs[edits.len()].run.end as usize);
        let (start, end) = (span.query.start as i32, span.query.end as i32);
        let mut sweep = Sweep { seeds: &seeds, charge: tariffs.charge, peak: 0.0 };
        legs[0].loss = debt_at_end(mode.target_start, span.query.start..first);
        let from_start =
            dispatch!(self.level, simd => sweep.run::<_, false>(simd, &legs, start..end));
        let reach = sweep.peak / tariffs.spared;
        turn_around(&mut legs, debt_at_end(mode.target_end, last..span.query.end));
        let from_end =
            dispatch!(self.level, simd => sweep.run::<_, true>(simd, &legs, -end..-start));

        let (mut certain, mut offsets) = (Vec::new(), [i32::MAX, i32::MIN]);
        let paid = from_start.iter().zip(from_end.iter().rev());
        for ((Leg { run, .. }, (ahead, behind)), before_edit) in
            legs.iter().rev().zip(paid).zip(piece.edits.start..)
        {
            offsets = [offsets[0].min(run.offset), offsets[1].max(run.offset)];
            // What lies between two certain matches of one run is certain too.
            let (mut first, mut last) = (i32::MAX, i32::MIN);
            for (&ahead, &behind) in ahead.iter().zip(behind) {
                if ahead <= -behind {
                    (first, last) = (first.min(ahead - 1), last.max(1 - behind));
                }
            }
            let (first, last) = (first.max(-run.end), last.min(-run.start));
            if first < last {
                let cell = |column: i32| [(column + run.offset) as usize, column as usize];
                certain.push(Certain { before_edit, span: Span::between(cell(first), cell(last)) });
            }
        }
        let corner = span.target.start as isize - span.query.start as isize;
        let reach = reach.min(band.width() as f64) as isize;
        let near = Band {
            low: corner - offsets[1] as isize - reach,
            high: corner - offsets[0] as isize + reach,
        };
        Findings { certain, band: band.intersection(near) }
    }
}

/// Makes the legs those that a sweep from the other end meets.
fn turn_around(legs: &mut [Leg], mut loss: Amounts) {
    legs.reverse();
    for leg in legs {
        leg.run = Run { start: -leg.run.end, end: -leg.run.start, ..leg.run };
        std::mem::swap(&mut leg.loss, &mut loss);
    }
}

/// Keeps the debt along a path: the most that a detour over an edit could have gained so far.
struct Sweep<'a> {
    seeds: &'a Seeds<'a>,
    charge: Amounts,
    /// The highest debt under `SPARING`.
    peak: f64,
}

impl Sweep<'_> {
    /// For each leg, where each debt falls below zero. Seeds are only sought while `EVEN` is owed,
    /// so the work follows the losses and not the length.
    #[inline(always)]
    fn run<S: Simd, const BACKWARD: bool>(
        &mut self,
        simd: S,
        legs: &[Leg],
        query: Range<i32>,
    ) -> Vec<[i32; TARIFFS]> {
        let mut paid = vec![[UNPAID; TARIFFS]; legs.len()];
        let (mut debt, mut edge, mut current) = (legs[0].loss, query.start, 0);
        loop {
            paid[current] =
                from_fn(|t| if debt[t] < 0.0 { edge.min(paid[current][t]) } else { UNPAID });
            if debt[EVEN] < 0.0 {
                edge = edge.max(legs[current].run.end);
            }
            self.pass_edits(legs, &mut current, edge + 1, &mut debt);
            if debt[EVEN] < 0.0 || edge + self.seeds.shortest as i32 > query.end {
                self.pass_edits(legs, &mut current, i32::MAX, &mut debt);
                return paid;
            }
            let next = legs.get(current + 1).map_or(Run::NONE, |leg| leg.run);
            match self.seeds.from::<S, BACKWARD>(simd, edge, [legs[current].run, next]) {
                Ok(length) => {
                    edge += length as i32;
                    // A detour that starts inside the seed is not charged for it.
                    let inside = self.pass_edits(legs, &mut current, edge, &mut debt);
                    debt = from_fn(|t| greater(debt[t] - self.charge[t], inside[t]));
                }
                Err(skipped) => edge += skipped as i32,
            }
        }
    }

    /// Adds the losses of the edits that start before `limit`, and gives the debt of those alone.
    #[inline(always)]
    fn pass_edits(
        &mut self,
        legs: &[Leg],
        current: &mut usize,
        limit: i32,
        debt: &mut Amounts,
    ) -> Amounts {
        let mut own = [NO_DEBT; TARIFFS];
        while *current + 1 < legs.len() && legs[*current].run.end < limit {
            *current += 1;
            for debt in [&mut *debt, &mut own] {
                *debt = from_fn(|t| greater(debt[t], 0.0) + legs[*current].loss[t]);
            }
        }
        self.peak = greater(self.peak, debt[SPARING]);
        own
    }
}

/// One instruction, where `f64::max` would also look for NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

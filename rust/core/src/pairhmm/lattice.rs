//! The forward and backward sums. Vectors have eight lanes on every CPU and nothing is fused,
//! so the results are the same to the last bit everywhere.

use super::guide::Guide;
use crate::{Error, Monitor, Result};
use fearless_simd::{f64x8, prelude::*};
use std::ops::Range;

pub(super) const LANES: usize = 8;
const ROWS_BETWEEN_RESCALINGS: usize = 8;
/// The most cells in a band, at 24 bytes each.
const MAX_CELLS: usize = 100_000_000;
/// Scaled weights below this cannot matter, and would go on to slow subnormal numbers.
const NEGLIGIBLE: f64 = 1e-150;

pub struct Model {
    /// The odds of each pair of codes, related against unrelated; rows are the target's.
    pub odds: Vec<f64>,
    /// The chance of opening an insertion, and a deletion, after a pair.
    pub open: [f64; 2],
    /// The chance that an insertion, and a deletion, goes on.
    pub extend: [f64; 2],
    /// The chance that an end of the alignment is not an end of both sequences.
    pub overhang: f64,
    /// How far the band reaches from the guide.
    pub reach: usize,
}

/// From one state to a pair, an insertion and a deletion.
#[derive(Clone, Copy)]
pub(super) struct Moves {
    pub pair: f64,
    pub insertion: f64,
    pub deletion: f64,
}

impl Model {
    /// The moves from a pair, an insertion and a deletion. A gap that closes goes on as a pair
    /// would, except into itself.
    pub(super) fn moves(&self) -> [Moves; 3] {
        let [insertion, deletion] = self.open;
        let pair = 1.0 - insertion - deletion;
        let close = [0, 1].map(|gap| (1.0 - self.extend[gap]) / (1.0 - self.open[gap]));
        [
            Moves { pair, insertion, deletion },
            Moves {
                pair: close[0] * pair,
                insertion: self.extend[0],
                deletion: close[0] * deletion,
            },
            Moves {
                pair: close[1] * pair,
                insertion: close[1] * insertion,
                deletion: self.extend[1],
            },
        ]
    }

    /// The chance of starting, or ending, in a cell that touches 0, 1 or 2 of the nearer edges.
    /// One sequence overhangs in half of the ragged ends, and both in the rest.
    pub(super) fn end_chances(&self, rows: usize, columns: usize) -> [f64; 3] {
        let spread = |cells: usize| 0.5 * self.overhang / cells.max(1) as f64;
        [spread(rows * columns), spread(rows + columns), 1.0 - self.overhang]
    }
}

/// Expected counts from one pair.
#[derive(Default)]
pub(super) struct Posterior {
    pub log_odds: f64,
    /// For insertions and for deletions.
    pub gaps: [f64; 2],
    pub gap_letters: [f64; 2],
    /// How many of the two ends are ends of both sequences.
    pub flush_ends: f64,
}

struct Row {
    vectors: Range<usize>,
    /// Where its forward sums start.
    offset: usize,
    /// What the sums were multiplied by after this row.
    factor: f64,
    /// The weight of a fresh start, in this row's scale.
    start: f64,
    /// The chance that an insertion goes on, raised where the guide has a gap so long that the
    /// true chance of crossing it would underflow.
    extend: f64,
}

/// Reusable storage for one pair's sums.
#[derive(Default)]
pub(super) struct Lattice {
    rows: Vec<Row>,
    /// Pair, insertion and deletion, for each vector of the band.
    forward: Vec<[[f64; LANES]; 3]>,
}

/// What both passes look up by column.
struct Columns<S: Simd> {
    /// For each code that the target has, its odds against each column.
    odds: Vec<Vec<f64x8<S>>>,
    /// The chances of starting in row 0 and in later rows; of ending in the last and in earlier.
    starts: Vec<[f64x8<S>; 2]>,
    ends: Vec<[f64x8<S>; 2]>,
}

impl<S: Simd> Columns<S> {
    #[inline(always)]
    fn new(simd: S, model: &Model, guide: &Guide) -> Self {
        let (last, size) = (guide.query.len(), model.odds.len().isqrt());
        let (zero, count) = (f64x8::splat(simd, 0.0), last / LANES + 2);
        let mut odds = vec![Vec::new(); size];
        for code in guide.target.iter().map(|&code| usize::from(code)) {
            if odds[code].is_empty() {
                odds[code] = vec![zero; count];
                for (&other, column) in guide.query.iter().zip(1..) {
                    odds[code][column / LANES][column % LANES] =
                        model.odds[code * size + usize::from(other)];
                }
            }
        }
        let chances = model.end_chances(guide.target.len(), last);
        let (mut starts, mut ends) = (vec![[zero; 2]; count], vec![[zero; 2]; count]);
        for column in 0..=last {
            for (all, edge) in [(&mut starts, column == 0), (&mut ends, column == last)] {
                all[column / LANES][0][column % LANES] = chances[1 + usize::from(edge)];
                all[column / LANES][1][column % LANES] = chances[usize::from(edge)];
            }
        }
        Self { odds, starts, ends }
    }
}

/// `ratio` to the powers 1 to 8.
#[inline(always)]
fn powers<S: Simd>(simd: S, ratio: f64) -> f64x8<S> {
    let mut powers = [ratio; LANES];
    (1..LANES).for_each(|lane| powers[lane] = powers[lane - 1] * ratio);
    f64x8::from_slice(simd, &powers)
}

fn unless_negligible(weight: f64) -> f64 {
    if weight < NEGLIGIBLE { 0.0 } else { weight }
}

impl Lattice {
    /// Runs both passes. `visit` gets each row from the last to 1, with a vector's number and
    /// the posterior of pairing that row's letter with each of its columns. None if the sums
    /// along a row outrun the range of a float, as a wide band over a huge gap can.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        (model, guide): (&Model, &Guide),
        monitor: &Monitor,
        visit: impl FnMut(usize, usize, f64x8<S>),
    ) -> Result<Option<Posterior>> {
        self.lay_out(model, guide)?;
        let columns = Columns::new(simd, model, guide);
        let (total, log_scale) = self.forward(simd, (model, guide), &columns, monitor)?;
        let posterior = self.backward(simd, (model, guide), &columns, total, visit);
        let in_range = total.is_normal() && posterior.gap_letters.iter().all(|sum| sum.is_finite());
        Ok(in_range.then(|| Posterior { log_odds: total.log2() - log_scale, ..posterior }))
    }

    fn lay_out(&mut self, model: &Model, guide: &Guide) -> Result<()> {
        self.rows.clear();
        let mut offset = 0;
        for row in 0..=guide.target.len() {
            let columns = guide.columns(row, model.reach);
            let vectors = columns.start / LANES..columns.end.div_ceil(LANES);
            let extend = match columns.len().saturating_sub(2 * model.reach) {
                gap @ 64.. => model.extend[0].max((-200.0 / gap as f64).exp2()),
                _ => model.extend[0],
            };
            self.rows.push(Row {
                vectors: vectors.clone(),
                offset,
                factor: 1.0,
                start: 0.0,
                extend,
            });
            offset += vectors.len();
        }
        if offset * LANES > MAX_CELLS {
            let cells = offset * LANES;
            return Err(Error::Input(format!(
                "a pair needs {cells} cells, and the limit is {MAX_CELLS}; split it"
            )));
        }
        self.forward.resize(self.forward.len().max(offset), [[0.0; LANES]; 3]);
        Ok(())
    }

    /// The scaled sum over all paths, and the logarithm of the scale.
    #[inline(always)]
    fn forward<S: Simd>(
        &mut self,
        simd: S,
        (model, guide): (&Model, &Guide),
        columns: &Columns<S>,
        monitor: &Monitor,
    ) -> Result<(f64, f64)> {
        let [from_pair, from_insertion, from_deletion] = model.moves();
        let (zero, last_row) = (f64x8::splat(simd, 0.0), guide.target.len());
        // What each column offers to a pair, and to a deletion, in the next row.
        let (mut offers, no_odds) =
            (vec![[zero; 2]; columns.starts.len()], vec![zero; columns.starts.len()]);
        let (mut start, mut total, mut log_scale, mut first_above) = (1.0, zero, 0.0, 0);
        let mut decay = powers(simd, model.extend[0]);
        for (index, row) in self.rows.iter_mut().enumerate() {
            let span = row.vectors.clone();
            let odds = if index == 0 {
                &no_odds
            } else {
                &columns.odds[usize::from(guide.target[index - 1])]
            };
            if decay[0] != row.extend {
                decay = powers(simd, row.extend);
            }
            let mut before =
                if span.start > first_above { offers[span.start - 1][0] } else { zero };
            let mut carry = zero;
            for (vector, stored) in span.clone().zip(&mut self.forward[row.offset..]) {
                let [above, deletion] = offers[vector];
                let emitted = before.slide::<7>(above) * odds[vector];
                let pair = emitted + columns.starts[vector][usize::from(index > 0)] * start;
                let mut next = pair * from_pair.insertion + deletion * from_deletion.insertion;
                next += next.shift_elements_right::<1>(0.0) * decay[0];
                next += next.shift_elements_right::<2>(0.0) * decay[1];
                next += next.shift_elements_right::<4>(0.0) * decay[3];
                next += carry * decay;
                let insertion = carry.slide::<7>(next);
                (before, carry) = (above, f64x8::splat(simd, next[LANES - 1]));
                offers[vector] = [
                    pair * from_pair.pair
                        + deletion * from_deletion.pair
                        + insertion * from_insertion.pair,
                    pair * from_pair.deletion
                        + deletion * from_deletion.deletion
                        + insertion * from_insertion.deletion,
                ];
                total += (pair + deletion + insertion)
                    * columns.ends[vector][usize::from(index < last_row)];
                *stored = [*emitted, *insertion, *deletion];
            }
            (row.start, first_above) = (start, span.start);
            if index % ROWS_BETWEEN_RESCALINGS == 0 && index < last_row {
                let mut highest = total;
                for offer in &offers[span.clone()] {
                    highest = highest.max(offer[0]).max(offer[1]);
                }
                let may_start = if model.overhang > 0.0 { start } else { 0.0 };
                row.factor = 1.0 / highest.reduce_max().max(may_start).max(NEGLIGIBLE);
                for offer in &mut offers[span] {
                    *offer = [offer[0] * row.factor, offer[1] * row.factor];
                }
                (start, total) = (unless_negligible(may_start * row.factor), total * row.factor);
                log_scale += row.factor.log2();
                monitor.check()?;
            }
        }
        Ok((total.reduce_sum(), log_scale))
    }

    #[inline(always)]
    fn backward<S: Simd>(
        &self,
        simd: S,
        (model, guide): (&Model, &Guide),
        columns: &Columns<S>,
        total: f64,
        mut visit: impl FnMut(usize, usize, f64x8<S>),
    ) -> Posterior {
        let [from_pair, from_insertion, from_deletion] = model.moves();
        let (zero, last_row) = (f64x8::splat(simd, 0.0), guide.target.len());
        // What lies ahead of entering a pair, and a deletion, in each column of the row below.
        let (mut below, no_odds) =
            (vec![[zero; 2]; columns.starts.len()], vec![zero; columns.starts.len()]);
        let (mut letters, mut extensions) = ([zero; 2], [zero; 2]);
        let (mut end, mut end_below, mut posterior) = (1.0 / total, 0, Posterior::default());
        let mut decay = powers(simd, model.extend[0]).reverse();
        for (index, row) in self.rows.iter().enumerate().rev() {
            let span = row.vectors.clone();
            let odds = if index == 0 {
                &no_odds
            } else {
                &columns.odds[usize::from(guide.target[index - 1])]
            };
            if decay[LANES - 1] != row.extend {
                decay = powers(simd, row.extend).reverse();
            }
            if row.factor != 1.0 {
                for ahead in &mut below[span.start..end_below] {
                    *ahead = [ahead[0] * row.factor, ahead[1] * row.factor];
                }
                end = unless_negligible(end * row.factor);
            }
            let mut after = if span.end < end_below { below[span.end][0] } else { zero };
            let mut carry = zero;
            for (vector, stored) in
                span.clone().zip(&self.forward[row.offset..][..span.len()]).rev()
            {
                let [beneath, to_deletion] = below[vector];
                let to_pair = beneath.slide::<1>(after);
                let ending = columns.ends[vector][usize::from(index < last_row)] * end;
                let mut insertion =
                    ending + to_pair * from_insertion.pair + to_deletion * from_insertion.deletion;
                insertion += insertion.shift_elements_left::<1>(0.0) * decay[7];
                insertion += insertion.shift_elements_left::<2>(0.0) * decay[6];
                insertion += insertion.shift_elements_left::<4>(0.0) * decay[4];
                insertion += carry * decay;
                let to_insertion = insertion.slide::<1>(carry);
                (after, carry) = (beneath, f64x8::splat(simd, insertion[0]));
                let pair = ending
                    + to_pair * from_pair.pair
                    + to_deletion * from_pair.deletion
                    + to_insertion * from_pair.insertion;
                let deletion = ending
                    + to_pair * from_deletion.pair
                    + to_deletion * from_deletion.deletion
                    + to_insertion * from_deletion.insertion;
                below[vector] = [pair * odds[vector], deletion];

                let emitted = f64x8::from_slice(simd, &stored[0]);
                let inserted = f64x8::from_slice(simd, &stored[1]);
                let deleted = f64x8::from_slice(simd, &stored[2]);
                letters = [letters[0] + inserted * insertion, letters[1] + deleted * deletion];
                extensions[0] += inserted * to_insertion * row.extend;
                extensions[1] += deleted * to_deletion * from_deletion.deletion;
                if index > 0 {
                    visit(index, vector, emitted * pair);
                } else if vector == 0 {
                    posterior.flush_ends += pair[0] * row.start * (1.0 - model.overhang);
                }
                if index == last_row && vector + 1 == span.end {
                    let arriving = (emitted + inserted + deleted) * ending;
                    posterior.flush_ends += arriving[guide.query.len() % LANES];
                }
            }
            end_below = span.end;
        }
        for gap in 0..2 {
            posterior.gap_letters[gap] = letters[gap].reduce_sum();
            posterior.gaps[gap] =
                (posterior.gap_letters[gap] - extensions[gap].reduce_sum()).max(0.0);
        }
        posterior
    }
}

//! The forward-backward algorithm, scaled by row. Vectors have eight lanes on every CPU and nothing is fused,
//! so the results are the same to the last bit everywhere.

use super::guide::Guide;
use super::model::Model;
use crate::{Error, Monitor, Result};
use fearless_simd::{f64x8, prelude::*};
use std::ops::Range;

pub(super) const LANES: usize = 8;
/// Odds are at most 2^30, so this many rows stay within the range of a float.
const ROWS_BETWEEN_RESCALINGS: usize = 8;
/// The most cells in a band. Decoding keeps up to 15 bytes for each, where all are likely.
const MAX_CELLS: usize = 100_000_000;
/// The forward sums are held for about this many vectors at once, and worked out again for each
/// block of rows as the backward pass reaches it.
const BLOCK_VECTORS: usize = if cfg!(test) { 5 } else { 1 << 16 };
/// Scaled weights below this cannot matter, and would go on to slow subnormal numbers.
const NEGLIGIBLE: f64 = 1e-150;
/// Paths that have ended may outweigh those that go on by at most this, so that a path across a
/// poor stretch never underflows.
const DEEPEST_VALLEY: f64 = 1e100;
/// The most that a long insertion in the guide costs, in bits, for the same reason.
const DEAREST_INSERTION: f64 = 500.0;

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
    /// Where its forward sums start, within its block's.
    offset: usize,
    /// What the sums were multiplied by after this row.
    factor: f64,
    /// What the sum over the paths that had ended was multiplied by.
    end_factor: f64,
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
    /// Pair, insertion and deletion, for each vector of one block.
    forward: Vec<[[f64; LANES]; 3]>,
}

/// All that the forward pass carries from one row to the next.
#[derive(Clone)]
struct Front<S: Simd> {
    /// What each column offers to a pair, and to a deletion, from the vector `first` on.
    offers: Vec<[f64x8<S>; 2]>,
    first: usize,
    /// The weight of a fresh start, the sum over the paths that have ended, and their scale.
    start: f64,
    total: f64x8<S>,
    log_scale: f64,
}

/// Some rows, and the front that enters them.
struct Block<S: Simd> {
    rows: Range<usize>,
    front: Front<S>,
}

/// What the forward pass leaves for the backward one.
struct Forward<S: Simd> {
    blocks: Vec<Block<S>>,
    /// The sum over all paths, in the last row's scale.
    total: f64,
}

/// What both passes look up by column.
struct Columns<S: Simd> {
    /// For each code that the target has, its odds against each column; last, row 0's zeros.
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
        odds.push(vec![zero; count]);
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

    #[inline(always)]
    fn odds_in(&self, guide: &Guide, row: usize) -> &[f64x8<S>] {
        let code = row.checked_sub(1).map(|at| usize::from(guide.target[at]));
        &self.odds[code.unwrap_or(self.odds.len() - 1)]
    }
}

/// `ratio` to the powers 1 to 8.
#[inline(always)]
fn powers<S: Simd>(simd: S, ratio: f64) -> f64x8<S> {
    let mut powers = [ratio; LANES];
    (1..LANES).for_each(|lane| powers[lane] = powers[lane - 1] * ratio);
    f64x8::from_slice(simd, &powers)
}

fn rescales_after(row: usize, last_row: usize) -> bool {
    row.is_multiple_of(ROWS_BETWEEN_RESCALINGS) && row < last_row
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
        model: &Model,
        guide: &Guide,
        monitor: &Monitor,
        visit: impl FnMut(usize, usize, f64x8<S>),
    ) -> Result<Option<Posterior>> {
        let ranges = self.lay_out(model, guide)?;
        let (columns, mut blocks) = (Columns::new(simd, model, guide), Vec::new());
        let total = f64x8::splat(simd, 0.0);
        let mut front = Front { offers: Vec::new(), first: 0, start: 1.0, total, log_scale: 0.0 };
        for rows in ranges {
            blocks.push(Block { rows: rows.clone(), front: front.clone() });
            front = self.forward(simd, model, guide, &columns, Block { rows, front });
            monitor.check()?;
        }
        let (total, log_scale) = (front.total.reduce_sum(), front.log_scale);
        let posterior =
            self.backward(simd, model, guide, &columns, Forward { blocks, total }, monitor, visit)?;
        let in_range = total.is_normal() && posterior.gap_letters.iter().all(|sum| sum.is_finite());
        let log_odds = total.log2() - log_scale - self.discount(model, guide);
        Ok(in_range.then_some(Posterior { log_odds, ..posterior }))
    }

    /// The bits by which the guide's long insertions were made cheaper.
    fn discount(&self, model: &Model, guide: &Guide) -> f64 {
        let raised =
            self.rows.iter().enumerate().filter(|(_, row)| row.extend > model.insertion.extend);
        let saved = |(index, row): (usize, &Row)| {
            let extensions = guide.columns(index, 0).len().saturating_sub(2);
            extensions as f64 * (row.extend / model.insertion.extend).log2()
        };
        raised.map(saved).sum()
    }

    /// Returns the rows of each block.
    fn lay_out(&mut self, model: &Model, guide: &Guide) -> Result<Vec<Range<usize>>> {
        self.rows.clear();
        let (mut blocks, mut first, mut offset, mut cells) = (Vec::new(), 0, 0, 0);
        for row in 0..=guide.target.len() {
            let columns = guide.columns(row, model.half_width);
            let vectors = columns.start / LANES..columns.end.div_ceil(LANES);
            let extend = match columns.len().saturating_sub(2 * model.half_width) {
                gap @ 64.. => model.insertion.extend.max((-DEAREST_INSERTION / gap as f64).exp2()),
                _ => model.insertion.extend,
            };
            self.rows.push(Row {
                vectors: vectors.clone(),
                offset,
                factor: 1.0,
                end_factor: 1.0,
                start: 0.0,
                extend,
            });
            offset += vectors.len();
            if offset >= BLOCK_VECTORS || row == guide.target.len() {
                self.forward.resize(self.forward.len().max(offset), [[0.0; LANES]; 3]);
                blocks.push(first..row + 1);
                (first, cells, offset) = (row + 1, cells + offset * LANES, 0);
            }
        }
        if cells > MAX_CELLS {
            return Err(Error::Input(format!(
                "a pair needs {cells} cells, and the limit is {MAX_CELLS}; split it"
            )));
        }
        Ok(blocks)
    }

    /// Takes the front through a block of rows, and stores their sums.
    #[inline(always)]
    fn forward<S: Simd>(
        &mut self,
        simd: S,
        model: &Model,
        guide: &Guide,
        columns: &Columns<S>,
        Block { rows, front }: Block<S>,
    ) -> Front<S> {
        let Front { mut offers, first, mut start, mut total, mut log_scale } = front;
        let [from_pair, from_insertion, from_deletion] = model.moves();
        let (zero, last_row) = (f64x8::splat(simd, 0.0), guide.target.len());
        offers.resize(self.rows[rows.end - 1].vectors.end - first, [zero; 2]);
        let (mut decay, mut first_above) = (powers(simd, model.insertion.extend), first);
        for (index, row) in rows.clone().zip(&mut self.rows[rows]) {
            let (span, odds) = (row.vectors.clone(), columns.odds_in(guide, index));
            if decay[0] != row.extend {
                decay = powers(simd, row.extend);
            }
            let mut before =
                if span.start > first_above { offers[span.start - first - 1][0] } else { zero };
            let offers = &mut offers[span.start - first..span.end - first];
            let mut carry = zero;
            let slots = offers.iter_mut().zip(&mut self.forward[row.offset..]);
            for (vector, (offer, stored)) in span.clone().zip(slots) {
                let [above, deletion] = *offer;
                let emitted = before.slide::<7>(above) * odds[vector];
                let pair = emitted + columns.starts[vector][usize::from(index > 0)] * start;
                let mut next = pair * from_pair.insertion + deletion * from_deletion.insertion;
                next += next.shift_elements_right::<1>(0.0) * decay[0];
                next += next.shift_elements_right::<2>(0.0) * decay[1];
                next += next.shift_elements_right::<4>(0.0) * decay[3];
                next += carry * decay;
                let insertion = carry.slide::<7>(next);
                (before, carry) = (above, f64x8::splat(simd, next[LANES - 1]));
                *offer = [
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
            if rescales_after(index, last_row) {
                let mut highest = zero;
                for offer in &*offers {
                    highest = highest.max(offer[0]).max(offer[1]);
                }
                let may_start = if model.overhang > 0.0 { start } else { 0.0 };
                let going_on = highest.reduce_max().max(may_start).max(NEGLIGIBLE);
                let ended = total.reduce_max().max(going_on);
                row.factor = 1.0 / ended.min(going_on * DEEPEST_VALLEY);
                row.end_factor = 1.0 / ended;
                for offer in offers {
                    *offer = [offer[0] * row.factor, offer[1] * row.factor];
                }
                (start, total) =
                    (unless_negligible(may_start * row.factor), total * row.end_factor);
                log_scale += row.factor.log2();
            }
        }
        offers.drain(..first_above - first);
        Front { offers, first: first_above, start, total, log_scale }
    }

    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "each is a different kind of thing")]
    fn backward<S: Simd>(
        &mut self,
        simd: S,
        model: &Model,
        guide: &Guide,
        columns: &Columns<S>,
        Forward { mut blocks, total }: Forward<S>,
        monitor: &Monitor,
        mut visit: impl FnMut(usize, usize, f64x8<S>),
    ) -> Result<Posterior> {
        let [from_pair, from_insertion, from_deletion] = model.moves();
        let (zero, last_row) = (f64x8::splat(simd, 0.0), guide.target.len());
        // What lies ahead of entering a pair, and a deletion, in each column of the row below.
        let mut below = vec![[zero; 2]; columns.starts.len()];
        let (mut letters, mut extensions) = ([zero; 2], [zero; 2]);
        let (mut end, mut end_below, mut posterior) = (1.0 / total, 0, Posterior::default());
        let mut decay = powers(simd, model.insertion.extend).reverse();
        // The last block's sums are still stored.
        blocks.pop();
        for index in (0..=last_row).rev() {
            if let Some(block) = blocks.pop_if(|block| block.rows.end > index) {
                monitor.check()?;
                self.forward(simd, model, guide, columns, block);
            }
            let row = &self.rows[index];
            let (span, odds) = (row.vectors.clone(), columns.odds_in(guide, index));
            if decay[LANES - 1] != row.extend {
                decay = powers(simd, row.extend).reverse();
            }
            if rescales_after(index, last_row) {
                for ahead in &mut below[span.start..end_below] {
                    *ahead = [ahead[0] * row.factor, ahead[1] * row.factor];
                }
                // Without overhangs no path ends here, and the weight of one could overflow.
                end = if model.overhang > 0.0 {
                    unless_negligible(end * row.end_factor)
                } else {
                    0.0
                };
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
        Ok(posterior)
    }
}

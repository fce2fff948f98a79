//! Bands of diagonals, and the bound that proves one wide enough: Ukkonen's argument for edit
//! distance, extended to any matrix.

use super::job::Mode;
use super::scoring::{Ceilings, GapCosts, Gaps, Scoring};
use std::ops::Range;

/// How often the kernels apply the bound again. It is rare enough to cost little beside the rows.
pub(super) const ROWS_BETWEEN_NARROWINGS: usize = 32;

/// The cells whose diagonal, column minus row, is in `low..=high`. A pass starts with a band
/// that holds the first cell and the last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Band {
    pub low: isize,
    pub high: isize,
}

impl Band {
    pub fn around(rows: usize, columns: usize, half_width: usize) -> Self {
        let margin = half_width.min(rows).min(columns) as isize;
        let skew = columns as isize - rows as isize;
        Self { low: skew.min(0) - margin, high: skew.max(0) + margin }
    }

    pub fn width(self) -> usize {
        (self.high - self.low + 1) as usize
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub fn shifted(self, diagonals: isize) -> Self {
        Self { low: self.low + diagonals, high: self.high + diagonals }
    }

    pub fn holds(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The band's part of a row whose columns are `0..=last`.
    #[inline(always)]
    pub fn columns(self, row: usize, last: usize) -> Range<usize> {
        let end = ((row as isize + self.high) as usize).min(last) + 1;
        ((row as isize + self.low).max(0) as usize).min(end)..end
    }

    /// The diagonals open to a path that leaves at most this many more letters of the target,
    /// and of the query, unpaired on its way to the last cell.
    pub fn within_reach(skew: isize, target_letters: f64, query_letters: f64) -> Self {
        let steps = |letters: f64| letters.clamp(0.0, 1e15) as isize;
        Self {
            low: (skew - steps(query_letters)).min(skew).min(0),
            high: (skew + steps(target_letters)).max(skew).max(0),
        }
    }

    /// A band that holds every alignment that scores `score` or more.
    ///
    /// Charge every letter the least that it costs unpaired, and refund that to each aligned
    /// pair. A path then scores at most the sum of either sequence's refunded ceilings, less
    /// the charges, less one least refunded ceiling for each letter that it leaves unpaired.
    /// To visit a diagonal `d` above both ends it must leave `d` query letters and `d - skew`
    /// target letters unpaired, and likewise below. So the slack over `score` limits `d`.
    pub fn proving([target, query]: [&[u8]; 2], scoring: &Scoring, mode: Mode, score: f64) -> Self {
        let (rows, columns) = (target.len(), query.len());
        let skew = columns as isize - rows as isize;
        let Gaps { deletion, insertion } = scoring.gaps;
        let per_letter = |own: GapCosts| own.open.min(own.extend);
        let target_charge =
            if mode.target_start || mode.target_end { 0.0 } else { per_letter(deletion) };
        let query_charge =
            if mode.query_start || mode.query_end { 0.0 } else { per_letter(insertion) };
        let refund = target_charge + query_charge;
        // A global path beyond both ends opens a gap to get there and another to return.
        let opens =
            if mode == Mode::GLOBAL { deletion.open + insertion.open - refund } else { 0.0 };
        let charges = target_charge * rows as f64 + query_charge * columns as f64 + opens;
        let unpaired = |ceilings: &Ceilings, codes: &[u8]| {
            let ceiling = ceilings.total(codes) + refund * codes.len() as f64;
            let tolerance = if scoring.integral { 0.0 } else { 1e-12 * (rows + columns) as f64 };
            let size = ceiling.abs() + charges + score.abs();
            let slack = ceiling - charges - score + tolerance * size;
            let forgone = ceilings.least + refund;
            match forgone > tolerance * refund && slack.is_finite() {
                true => slack / forgone,
                false => f64::INFINITY,
            }
        };
        let target_letters = unpaired(&scoring.target_ceilings, target);
        let query_letters = unpaired(&scoring.query_ceilings, query);
        let from_end = Self::within_reach(skew, target_letters, query_letters);
        let from_start =
            Self::within_reach(skew, query_letters - skew as f64, target_letters + skew as f64);
        from_end.intersection(from_start).intersection(Self::around(rows, columns, usize::MAX))
    }
}

//! The number types of the kernels, and how scores are held in them.

use super::band::Band;
use super::job::{Job, Mode};
use super::scoring::{Ceilings, GapCosts, Gaps, Scoring};
use fearless_simd::{SimdElement, prelude::*};

pub(super) trait Lane: SimdElement {
    type Vector<S: Simd>: SimdBase<S, Element = Self>;
    const INTEGER: bool;
    const LOWEST: f64;

    /// Integers wrap, as their vector sums do.
    fn of(value: f64) -> Self;
    fn value(self) -> f64;
}

/// A whole number below 2^51, modulo 2^32, without the range checks of a cast.
#[inline(always)]
fn low_bits(value: f64) -> u32 {
    (value + (3u64 << 51) as f64).to_bits() as u32
}

macro_rules! lane {
    ($type:ty, $vector:ident, $integer:expr, $lowest:expr, $value:ident => $convert:expr) => {
        impl Lane for $type {
            type Vector<S: Simd> = S::$vector;
            const INTEGER: bool = $integer;
            const LOWEST: f64 = $lowest;

            #[inline(always)]
            fn of($value: f64) -> Self {
                $convert
            }

            #[inline(always)]
            fn value(self) -> f64 {
                self.into()
            }
        }
    };
}

lane!(i16, i16s, true, i16::MIN as f64, value => low_bits(value) as i16);
lane!(i32, i32s, true, i32::MIN as f64, value => low_bits(value) as i32);
lane!(f64, f64s, false, f64::NEG_INFINITY, value => value);

#[inline(always)]
pub(super) fn splat<S: Simd, T: Lane>(simd: S, value: f64) -> T::Vector<S> {
    T::Vector::<S>::splat(simd, T::of(value))
}

/// The most lanes in any vector.
pub(super) const MAX_LANES: usize = 32;
/// The consecutive columns that each lane of the `along` kernel holds.
pub(super) const STRIPE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    I16,
    I32,
    F64,
}

impl Width {
    /// The narrowest lanes in which no cell can overflow, for sequences up to `length`.
    pub fn exact_for(scoring: &Scoring, mode: Mode, length: usize) -> Self {
        let (below, above) = span(scoring, mode, length);
        match below + above {
            _ if !scoring.integral => Self::F64,
            span if span <= f64::from(u16::MAX) => Self::I16,
            span if span <= f64::from(u32::MAX) => Self::I32,
            _ => Self::F64,
        }
    }
}

/// The room that shifted cells need below and above the first cell's value. A cell is no worse
/// than its diagonal's mismatches and two gaps; the sentinel lies three more opens down.
fn span(scoring: &Scoring, mode: Mode, length: usize) -> (f64, f64) {
    let Gaps { deletion, insertion } = scoring.gaps;
    let [first, second] = scoring.gaps.both().map(|own| own.open - own.extend);
    let (refund, open) = (deletion.extend + insertion.extend, first.abs().max(second.abs()));
    let padding = if mode.local { (STRIPE * MAX_LANES) as f64 * insertion.extend } else { 0.0 };
    let bonus = (-first.min(second)).max(0.0);
    (
        (-scoring.lowest - refund).max(0.0) * length as f64 + 5.0 * open + 1.0,
        (scoring.highest.max(0.0) + refund) * length as f64 + padding + 2.0 * bonus,
    )
}

/// How a kernel's cells stand for scores.
///
/// An integer cell holds `zero + score + row_shift * row + column_shift * column`, where the shifts
/// are the costs of extending a deletion and an insertion.
/// Extension is then free, which saves two operations a cell and turns the
/// scan along a row into a running maximum. Floats would lose digits, so they are not shifted.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub scoring: &'a Scoring,
    pub mode: Mode,
    pub zero: f64,
    /// Below every real cell.
    pub sentinel: f64,
    pub row_shift: f64,
    pub column_shift: f64,
    /// The two together, as a pair moves on a row and a column.
    pub pair_shift: f64,
    /// What gaps cost once the cells are shifted.
    pub gaps: Gaps,
    /// Whether `narrowed` holds: it counts on gaps never gaining in the shifted frame.
    pub narrows: bool,
}

impl<'a> Frame<'a> {
    pub fn new<T: Lane>(scoring: &'a Scoring, mode: Mode, length: usize) -> Self {
        let shift = |own: GapCosts| if T::INTEGER { own.extend } else { 0.0 };
        let gaps = scoring
            .gaps
            .map(|own| GapCosts { open: own.open - shift(own), extend: own.extend - shift(own) });
        let [row_shift, column_shift] = scoring.gaps.both().map(shift);
        let (pair_shift, opens) = (row_shift + column_shift, gaps.both().map(|own| own.open));
        let zero = if T::INTEGER { T::LOWEST + span(scoring, mode, length).0 } else { 0.0 };
        let least = scoring.target_ceilings.least.min(scoring.query_ceilings.least);
        let narrows = T::INTEGER
            && mode == Mode::GLOBAL
            && opens[0].min(opens[1]) >= 0.0
            && least + pair_shift > 0.0;
        let sentinel = T::LOWEST + opens[0].abs().max(opens[1].abs());
        Self { scoring, mode, zero, sentinel, row_shift, column_shift, pair_shift, gaps, narrows }
    }

    #[inline(always)]
    pub fn pair(&self, target: usize, query: usize) -> f64 {
        let last = self.scoring.size - 1;
        self.scoring.score(target.min(last) as u8, query.min(last) as u8) + self.pair_shift
    }

    /// The most that pairing a letter adds to a cell.
    #[inline(always)]
    pub fn gain(&self, ceilings: &Ceilings, code: u8) -> f64 {
        ceilings.by_letter[usize::from(code)] + self.pair_shift
    }

    /// What a cell holds if it scores nothing.
    #[inline(always)]
    pub fn level(&self, row: usize, column: usize) -> f64 {
        self.zero
            + self.row_shift * row as isize as f64
            + self.column_shift * column as isize as f64
    }

    /// The cell after some letters of the target and none of the query.
    #[inline(always)]
    pub fn left_edge(&self, row: usize) -> f64 {
        let cost = self.scoring.gaps.deletion.of_length(row);
        self.level(row, 0) - if self.mode.target_start { 0.0 } else { cost }
    }

    /// The cell after some letters of the query and none of the target.
    #[inline(always)]
    pub fn top_edge(&self, column: usize) -> f64 {
        let cost = self.scoring.gaps.insertion.of_length(column);
        self.level(0, column) - if self.mode.query_start { 0.0 } else { cost }
    }

    /// The band still worth filling, given the highest value that any cell of the current row
    /// could reach if the rest of the target, or of the query, all scored their ceilings.
    pub fn narrowed(&self, job: &Job, by_target: f64, by_query: f64) -> Band {
        let Some(known) = job.known else { return job.band };
        let goal = known + self.level(job.target.len(), job.query.len());
        let letters = |reach: f64, of: &Ceilings| (reach - goal) / (of.least + self.pair_shift);
        Band::within_reach(
            job.skew(),
            letters(by_target, &self.scoring.target_ceilings),
            letters(by_query, &self.scoring.query_ceilings),
        )
    }
}

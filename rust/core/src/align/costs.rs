//! Whether a guide is worth finding. Only speed depends on it.
//!
//! The times are in nanoseconds, and were measured on the workloads of benchmarks/similar.py.

use super::across;
use super::aligner::Aligner;
use super::job::{Mode, Pair};
use super::lanes::Width;
use super::plan::{FREE_ENDS_SAVING, probe_half_width};
use crate::simd::vector_bytes;

/// To follow, prove and fill one difference of a guided pair.
const GUIDED_DIFFERENCE: f32 = 320.0;
/// To fill a pair whole: for each row, for each vector of cells, and more a row if it is alone.
const ROW: f32 = 70.0;
const VECTOR: f32 = 1.1;
const ROW_ALONE: f32 = 20.0;
/// The diagonals that each difference adds to the band, on average over its rows.
const DIAGONALS_A_DIFFERENCE: f32 = 1.0;
const DIAGONALS_WITH_FREE_ENDS: f32 = 2.0;
/// A traceback takes this many times as long as a score.
const TRACING: f32 = 2.2;
/// To find where a query lies, for each letter of either sequence.
const SEARCHED_LETTER: f32 = 4.0;

/// The differences beyond which filling the pair whole is faster, or `None` if it always is.
#[inline]
pub(super) fn differences_worth_following(
    aligner: &Aligner,
    pair: &Pair,
    batch_size: usize,
) -> Option<usize> {
    let [rows, columns] = pair.whole().end();
    if rows == 0 || columns == 0 {
        return None;
    }
    if cfg!(test) {
        return Some(usize::MAX);
    }
    let lane_bytes = match Width::exact_for(aligner.scoring, aligner.mode, rows.max(columns)) {
        Width::I16 => 2,
        Width::I32 => 4,
        Width::F64 => 8,
    };
    let lanes = vector_bytes(aligner.level) / lane_bytes;
    let tracing = if aligner.traceback { TRACING } else { 1.0 };
    let (per_lane, shares_lanes) =
        (tracing / lanes as f32, batch_size > 2 && pair.highest < across::LETTERS);
    let per_row = if shares_lanes { ROW * per_lane } else { ROW_ALONE * tracing };
    let probe = rows.abs_diff(columns) + 2 * probe_half_width(rows, columns);
    let (diagonals, widening, search) = match aligner.mode {
        Mode::GLOBAL => (probe, DIAGONALS_A_DIFFERENCE, 0.0),
        _ if FREE_ENDS_SAVING * probe < columns => {
            (probe, DIAGONALS_WITH_FREE_ENDS, SEARCHED_LETTER)
        }
        _ => (columns, 0.0, SEARCHED_LETTER),
    };
    let saved = rows as f32 * (per_row + diagonals as f32 * VECTOR * per_lane)
        - (rows + columns) as f32 * search;
    match GUIDED_DIFFERENCE - rows as f32 * widening * VECTOR * per_lane {
        ..=0.0 => Some(usize::MAX),
        lost => (saved > 0.0).then_some((saved / lost) as usize),
    }
}

/// The fixed cost of filling a row of a piece, in cells. A long pair has pieces enough to share
/// vectors among themselves.
#[inline]
pub(super) fn row_cost(pair: &Pair, batch_size: usize) -> usize {
    if batch_size > 2 || pair.query.codes.len() > 2000 || cfg!(test) { 20 } else { 200 }
}

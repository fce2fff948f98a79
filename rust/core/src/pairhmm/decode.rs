//! The alignment with the most pairs expected to be right: Holmes and Durbin's maximum expected
//! accuracy.

use super::guide::Guide;
use super::lattice::{LANES, Lattice};
use super::model::Model;
use crate::align::cigar::{self, Op};
use crate::align::{Aligner, Hit, Mode, Scoring};
use crate::{Error, Monitor, Result, simd};
use fearless_simd::{dispatch, prelude::*};
use std::hint::select_unpredictable;
use std::ops::Range;

/// Pairs less likely than this count as impossible, which leaves few cells of the band to search.
const UNLIKELY: f64 = 1e-10;
/// The most cells that a long gap may add to the band.
const EXTRA_CELLS: usize = 10_000_000;

pub struct Decoded {
    /// Scored by the matrix, and optimal only if that score happens to be the best.
    pub hit: Hit,
    /// For each column: that its two letters pair, or that its one letter pairs with nothing.
    pub confidence: Vec<f64>,
    /// The pair's odds of being related, in bits, summed over all alignments.
    pub log_odds: f64,
}

pub fn decode(
    mut model: Model,
    scoring: &Scoring,
    texts: [&[u8]; 2],
    monitor: &Monitor,
) -> Result<Decoded> {
    let best = Aligner::new(scoring, Mode::GLOBAL).align(texts[0], texts[1], monitor)?;
    let guide = Guide::along(&best, texts, scoring);
    // In a repeat, a gap could as well lie a whole copy away, so the band reaches that much further.
    let gaps = cigar::runs(&best.cigar).filter(|(_, op)| op.steps() != (1, 1));
    let affordable = EXTRA_CELLS / (texts[0].len() + texts[1].len() + 1);
    model.half_width += gaps.map(|(length, _)| length).max().unwrap_or(0).min(affordable);
    let mut likely = Vec::new();
    let posterior = loop {
        let found = dispatch!(simd::level(), simd => {
            Lattice::default().solve(simd, &model, &guide, monitor, #[inline(always)] |row, vector, found| {
                if found.simd_gt(UNLIKELY).any_true() {
                    likely.push((row, vector * LANES, *found));
                }
            })
        })?;
        match found {
            Some(posterior) => break posterior,
            None if model.half_width > 1 => {
                (model.half_width, likely) = (model.half_width / 2, Vec::new())
            }
            None => {
                return Err(Error::Input("the scores give this pair no chance of aligning".into()));
            }
        }
    };
    let columns = Chances::new(&guide, &likely).best_path(&guide, monitor)?;
    let runs: Vec<_> =
        columns.chunk_by(|a, b| a.0 == b.0).map(|run| (run.len() as u32, run[0].0)).collect();
    let cigar = cigar::format(runs.into_iter());
    let score = scoring.real(cigar::gains(&cigar, texts, scoring).map(|(gain, _)| gain).sum());
    let hit = Hit {
        score,
        optimal: score >= best.score - 1e-12 * best.score.abs(),
        matches: columns.iter().filter(|column| column.0 == Op::Match).count() as u32,
        columns: columns.len() as u32,
        cigar,
        ..best
    };
    let confidence = columns.into_iter().map(|column| column.1).collect();
    Ok(Decoded { hit, confidence, log_odds: posterior.log_odds })
}

/// The posterior of each pair, in a band that holds the likely ones and the guide's path.
struct Chances {
    /// For each row, its columns and where their cells start.
    rows: Vec<(Range<usize>, usize)>,
    cells: Vec<f32>,
    /// The chance that each letter of the target, and of the query, pairs with any.
    paired: [Vec<f64>; 2],
}

impl Chances {
    /// From a row, a first column and the chances from there on.
    fn new(guide: &Guide, likely: &[(usize, usize, [f64; LANES])]) -> Self {
        let (height, width) = (guide.target.len() + 1, guide.query.len() + 1);
        let mut rows: Vec<_> = (0..height).map(|row| (guide.columns(row, 0), 0)).collect();
        for &(row, first, _) in likely {
            // A pair is entered from the cell above and to its left.
            for (span, _) in &mut rows[row - 1..=row] {
                *span =
                    span.start.min(first.saturating_sub(1))..span.end.max(first + LANES).min(width);
            }
        }
        // Both edges only ever move right, so every cell can be reached.
        for row in (1..height).rev() {
            rows[row - 1].0.start = rows[row - 1].0.start.min(rows[row].0.start);
        }
        let (mut end, mut size) = (0, 0);
        for (span, offset) in &mut rows {
            end = span.end.max(end);
            (span.end, *offset) = (end, size);
            size += span.len();
        }
        let mut all =
            Self { rows, cells: vec![0.0; size], paired: [vec![0.0; height], vec![0.0; width]] };
        for &(row, first, found) in likely {
            for (column, chance) in (first..width).zip(found) {
                let cell = all.cell(row, column);
                all.cells[cell] = chance as f32;
                all.paired[0][row] += chance;
                all.paired[1][column] += chance;
            }
        }
        all
    }

    fn cell(&self, row: usize, column: usize) -> usize {
        let (span, offset) = &self.rows[row];
        offset + column - span.start
    }

    /// The columns of the path whose pairs have the greatest sum, each with its confidence.
    fn best_path(&self, guide: &Guide, monitor: &Monitor) -> Result<Vec<(Op, f64)>> {
        let mut sums = vec![0.0; guide.query.len() + 1];
        let mut moves = vec![Op::Insertion; self.cells.len()];
        for ((above, _), (span, offset)) in self.rows.iter().zip(&self.rows[1..]) {
            let mut diagonal =
                if span.start > above.start { sums[span.start - 1] } else { f64::MIN };
            let mut left = f64::MIN;
            for (column, cell) in span.clone().zip(*offset..) {
                let up = if column < above.end { sums[column] } else { f64::MIN };
                let pair = diagonal + f64::from(self.cells[cell]);
                (diagonal, left) = (up, pair.max(up).max(left));
                sums[column] = left;
                let gap = select_unpredictable(left == up, Op::Deletion, Op::Insertion);
                moves[cell] = select_unpredictable(left == pair, Op::Match, gap);
            }
            monitor.check()?;
        }
        let (mut row, mut column, mut path) = (guide.target.len(), guide.query.len(), Vec::new());
        while row + column > 0 {
            let cell = self.cell(row, column);
            let (op, confidence) = match moves[cell] {
                Op::Deletion => (Op::Deletion, 1.0 - self.paired[0][row]),
                Op::Insertion => (Op::Insertion, 1.0 - self.paired[1][column]),
                _ => (
                    Op::pair(guide.target[row - 1], guide.query[column - 1]),
                    self.cells[cell].into(),
                ),
            };
            path.push((op, confidence.clamp(0.0, 1.0)));
            (row, column) = (row - op.steps().0, column - op.steps().1);
        }
        path.reverse();
        Ok(path)
    }
}

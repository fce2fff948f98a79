//! The alignment with the most pairs expected to be right.

use super::guide::Guide;
use super::lattice::{LANES, Lattice, Model};
use crate::align::cigar::{self, Op};
use crate::align::{Aligner, Hit, Mode, Scoring};
use crate::{Error, Monitor, Result, simd};
use fearless_simd::dispatch;

pub struct Decoded {
    /// Scored by the matrix, and optimal only if that score happens to be the best.
    pub hit: Hit,
    /// For each column: that its two letters pair, or that its one letter pairs with nothing.
    pub confidence: Vec<f64>,
    /// The pair's odds of being related, in bits, summed over all alignments.
    pub log_odds: f64,
}

pub fn decode(
    model: &Model,
    scoring: &Scoring,
    texts: [&[u8]; 2],
    monitor: &Monitor,
) -> Result<Decoded> {
    let best = Aligner::new(scoring, Mode::GLOBAL).align(texts[0], texts[1], monitor)?;
    let guide = Guide::along(&best, texts, scoring);
    let (rows, last) = (guide.target.len(), guide.query.len());
    let spans: Vec<_> = (0..=rows).map(|row| guide.columns(row, model.reach)).collect();
    let mut chances = vec![Vec::new(); rows + 1];
    let mut paired = [vec![0.0; rows + 1], vec![0.0; last + LANES]];
    let mut visit = |row: usize, vector: usize, found: &[f64; LANES]| {
        chances[row].resize(spans[row].len(), 0f32);
        for (&chance, column) in found.iter().zip(vector * LANES..) {
            paired[0][row] += chance;
            paired[1][column] += chance;
            if spans[row].contains(&column) {
                chances[row][column - spans[row].start] = chance as f32;
            }
        }
    };
    let posterior = dispatch!(simd::level(), simd => {
        Lattice::default().solve(simd, (model, &guide), monitor, |row, vector, found| visit(row, vector, &found))
    })?;

    let Some(posterior) = posterior else {
        if model.reach < 2 {
            return Err(Error::Input("the scores give this pair no chance of aligning".into()));
        }
        let narrower = Model { odds: model.odds.clone(), reach: model.reach / 2, ..*model };
        return decode(&narrower, scoring, texts, monitor);
    };

    let mut sums = vec![0.0; last + 1];
    let mut moves = vec![vec![Op::Insertion; spans[0].len()]];
    for (row, span) in spans.iter().enumerate().skip(1) {
        let above = &spans[row - 1];
        let mut diagonal = if span.start > above.start { sums[span.start - 1] } else { f64::MIN };
        let mut left = f64::MIN;
        let choose = |(column, &chance): (usize, &f32)| {
            let up = if column < above.end { sums[column] } else { f64::MIN };
            let pair = diagonal + f64::from(chance);
            (diagonal, left) = (up, pair.max(up).max(left));
            sums[column] = left;
            if left == pair {
                Op::Match
            } else if left == up {
                Op::Deletion
            } else {
                Op::Insertion
            }
        };
        moves.push(span.clone().zip(&chances[row]).map(choose).collect());
        monitor.check()?;
    }
    let (mut row, mut column, mut columns) = (rows, last, Vec::new());
    while row + column > 0 {
        let at = column - spans[row].start;
        let (op, confidence) = match moves[row][at] {
            Op::Deletion => (Op::Deletion, 1.0 - paired[0][row]),
            Op::Insertion => (Op::Insertion, 1.0 - paired[1][column]),
            _ => {
                (Op::pair(guide.target[row - 1], guide.query[column - 1]), chances[row][at].into())
            }
        };
        columns.push((op, confidence.clamp(0.0, 1.0)));
        (row, column) = (row - op.steps().0, column - op.steps().1);
    }
    columns.reverse();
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

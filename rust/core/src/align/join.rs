//! Joins the alignments of a region's pieces into the pair's.

use super::cigar::{self, Op, Runs};
use super::job::Hit;
use super::path::{Edit, Path, Span};
use super::proof::{Piece, Prover};

impl Prover<'_> {
    /// Takes an alignment from `aligned` for each piece that is not settled. Gives `None` if a
    /// local alignment of an end piece does not reach the rest.
    pub fn join<'h>(
        &self,
        path: &Path,
        pieces: &[Piece],
        mut aligned: impl FnMut(&Piece) -> &'h Hit,
        mut runs: Option<&mut Runs>,
    ) -> Option<Hit> {
        let (query, mut span) = (self.pair.query.codes, self.pair.whole());
        let (mut score, mut column, mut is_joined) = (0.0, 0, true);
        runs.iter_mut().for_each(|runs| runs.clear());
        for piece in pieces {
            score += self.scoring.query_ceilings.total(&query[column..piece.span.query.start]);
            runs.iter_mut().for_each(|runs| runs.push(Op::Match, piece.span.query.start - column));
            column = piece.span.query.end;
            if piece.is_settled {
                score += piece.score;
                runs.iter_mut()
                    .for_each(|runs| self.copy(&path.edits[piece.edits.clone()], piece, runs));
                continue;
            }
            let (hit, Span { target, query }) = (aligned(piece), &piece.span);
            score += hit.score;
            for runs in runs.iter_mut() {
                cigar::runs(&hit.cigar).for_each(|(length, op)| runs.push(op, length));
            }
            let cell = |row: u32, column: u32| {
                [target.start + row as usize, query.start + column as usize]
            };
            let (start, end) =
                (cell(hit.target.start, hit.query.start), cell(hit.target.end, hit.query.end));
            match piece.mode.target_start {
                true => span = Span::between(start, span.end()),
                false => is_joined &= !piece.mode.local || start == piece.span.start(),
            }
            match piece.mode.target_end {
                true => span = Span::between(span.start(), end),
                false => is_joined &= !piece.mode.local || end == piece.span.end(),
            }
        }
        score += self.scoring.query_ceilings.total(&query[column..]);
        let Some(runs) = runs else {
            return is_joined.then(|| Hit { score, optimal: true, ..Hit::default() });
        };
        runs.push(Op::Match, query.len() - column);
        is_joined.then(|| Hit::of_runs(score, span.start(), span.end(), runs.iter()))
    }

    /// The known path through a settled piece, with its gap, if it has one, moved leftmost.
    fn copy(&self, edits: &[Edit], piece: &Piece, runs: &mut Runs) {
        let mut column = piece.span.query.start;
        for edit in edits {
            let (start, end) = (edit.start(), edit.end());
            let before = |side: usize| {
                let codes = [self.pair.target, self.pair.query][side].codes;
                let pairs = codes[..start[side]].iter().rev().zip(codes[..end[side]].iter().rev());
                pairs.take(start[1] - column).take_while(|(a, b)| a == b).count()
            };
            let moved = match edit.op {
                Op::Deletion => before(0),
                Op::Insertion => before(1),
                Op::Match | Op::Mismatch => 0,
            };
            runs.push(Op::Match, start[1] - moved - column);
            runs.push(edit.op, edit.length as usize);
            column = end[1] - moved;
        }
        runs.push(Op::Match, piece.span.query.end - column);
    }
}

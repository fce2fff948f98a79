//! The region that holds every optimal alignment of a pair: some banded pieces, joined by matches
//! that are certain.

use super::band::Band;
use super::job::Mode;
use super::path::{Path, Span};
use super::proof::{Certain, Piece, Prover};
use std::ops::Range;

/// A piece is cut further if filling it would take more cells than this for each of its edits.
/// Tests set it low, so that short pairs reach every branch.
const CELLS_AN_EDIT: usize = if cfg!(test) { 100 } else { 1500 };
/// The fixed cost of filling a row, in cells.
const CELLS_A_ROW: usize = 20;
/// A long target is sifted in tiles of about this many letters, whose words stay in the cache.
const TILE_LETTERS: usize = if cfg!(test) { 50 } else { 24_000 };

impl Prover<'_> {
    /// Appends the pieces in order.
    pub fn region(&self, path: &Path, mode: Mode, pieces: &mut Vec<Piece>) {
        let whole = self.piece(path, self.pair.whole(), 0..path.edits.len(), mode);
        if !self.scoring.sums_are_exact(&whole.span) {
            return pieces.push(whole);
        }
        let sifted = self.sift(mode, whole.score).filter(|span| *span != whole.span);
        let whole = sifted.map_or(whole.clone(), |span| self.piece(path, span, whole.edits, mode));
        self.cut(path, whole, pieces);
    }

    /// The part of the pair outside which no alignment scores `goal`, or `None` if none does.
    pub fn sift(&self, mode: Mode, goal: f64) -> Option<Span> {
        let whole = self.pair.whole();
        if !(mode.target_start && mode.target_end) {
            return Some(whole);
        }
        // The tiles overlap so far that every such alignment lies wholly in one.
        let reach = self.reach(&whole.query, goal);
        let step = TILE_LETTERS.max(2 * reach);
        if whole.target.end < 2 * step {
            return Some(whole);
        }
        let tile = |start: usize| Span {
            target: start..whole.target.end.min(start + step + reach),
            query: whole.query.clone(),
        };
        let tiles = whole.target.clone().step_by(step).map(tile);
        let mut kept = tiles.filter(|tile| !self.rules_out(tile, mode, goal));
        let first = kept.next()?;
        Some(Span::between(first.start(), kept.next_back().unwrap_or(first).end()))
    }

    /// The most letters of the target in an alignment of these of the query that scores `goal`.
    fn reach(&self, query: &Range<usize>, goal: f64) -> usize {
        let ceiling = self.scoring.query_ceilings.total(&self.pair.query.codes[query.clone()]);
        let deleted = (ceiling - goal) / self.scoring.gaps.deletion.extend;
        query.len() + deleted.min(self.pair.target.codes.len() as f64) as usize
    }

    #[inline]
    fn piece(&self, path: &Path, mut span: Span, edits: Range<usize>, mode: Mode) -> Piece {
        let own = &path.span.query;
        let aligned = span.query.start.max(own.start)..span.query.end.min(own.end);
        let score = self.scoring.query_ceilings.total(&self.pair.query.codes[aligned])
            - path.edits[edits.clone()].iter().map(|edit| edit.shortfall).sum::<f64>();
        if mode.target_start != mode.target_end && self.scoring.sums_are_exact(&span) {
            let (reach, Range { start, end }) = (self.reach(&span.query, score), span.target);
            span.target = match mode.target_start {
                true => start.max(end.saturating_sub(reach))..end,
                false => start..end.min(start + reach),
            };
        }
        // The kernels have no mode that is local at one end only, so there both ends are.
        let filled = if mode.local { Mode::LOCAL } else { mode };
        let band = Band::proving(self.pair.codes(&span), self.scoring, filled, score);
        Piece { span, mode, edits, score, band }
    }

    /// Each level of this leaves at most three quarters of the band, so it does not go deep.
    fn cut(&self, path: &Path, piece: Piece, pieces: &mut Vec<Piece>) {
        let cells = piece.span.query.len() * (piece.band.width() + CELLS_A_ROW);
        if self.is_settled(path, &piece) || cells <= CELLS_AN_EDIT * piece.edits.len() {
            return pieces.push(piece);
        }
        let findings = self.examine(path, &piece);
        let (mut start, mut first_edit, mut is_first) =
            (piece.span.start(), piece.edits.start, true);
        for certain in findings.certain.iter().map(Some).chain([None]) {
            let (end, last_edit) = match certain {
                Some(Certain { span, before_edit }) => (span.start(), *before_edit),
                None => (piece.span.end(), piece.edits.end),
            };
            let mut mode = Mode {
                target_start: piece.mode.target_start && is_first,
                target_end: piece.mode.target_end && certain.is_none(),
                ..Mode::GLOBAL
            };
            mode.local = piece.mode.local && mode != Mode::GLOBAL;
            if start != end || mode != Mode::GLOBAL {
                let mut part =
                    self.piece(path, Span::between(start, end), first_edit..last_edit, mode);
                if mode == Mode::GLOBAL {
                    let moved = |side: usize| (start[side] - piece.span.start()[side]) as isize;
                    part.band = part.band.intersection(findings.band.shifted(moved(0) - moved(1)));
                }
                match mode == Mode::GLOBAL && 4 * part.band.width() <= 3 * piece.band.width() {
                    true => self.cut(path, part, pieces),
                    false => pieces.push(part),
                }
            }
            (first_edit, is_first) = (last_edit, false);
            start = certain.map_or(start, |certain| certain.span.end());
        }
    }

    /// Whether the known path is optimal on the face of it: there is no room for a gap, or it has
    /// one gap that any path needs, and nothing else.
    #[inline]
    pub fn is_settled(&self, path: &Path, piece: &Piece) -> bool {
        let is_lone_gap = match &path.edits[piece.edits.clone()] {
            [edit] => self
                .scoring
                .gaps
                .of(edit.op)
                .is_some_and(|costs| edit.length == 1 || costs.open > costs.extend),
            _ => false,
        };
        piece.mode == Mode::GLOBAL
            && (piece.band.width() == 1 || is_lone_gap)
            && self.scoring.sums_are_exact(&piece.span)
    }
}

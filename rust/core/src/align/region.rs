//! The region that holds every optimal alignment of a pair: some banded pieces, joined by matches
//! that are certain.

use super::band::Band;
use super::job::Mode;
use super::path::{Edit, Path, Span};
use super::proof::{Certain, Piece, Prover};
use std::ops::Range;

/// A piece is cut further if filling it would take more cells than this for each of its edits.
/// Tests set it low, so that short pairs reach every branch.
const CELLS_AN_EDIT: usize = if cfg!(test) { 100 } else { 1500 };
/// A long target is sifted in tiles of about this many letters, whose words stay in the cache.
const TILE_LETTERS: usize = if cfg!(test) { 50 } else { 24_000 };

impl Prover<'_> {
    /// Appends the pieces in order.
    pub fn region(&self, path: &Path, mode: Mode, pieces: &mut Vec<Piece>) {
        let whole = self.piece(path, self.pair.whole(), 0..path.edits.len(), mode);
        if whole.is_settled || !self.scoring.sums_are_exact(&whole.span) {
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

    fn reach(&self, query: &Range<usize>, goal: f64) -> usize {
        self.scoring.reach(
            &self.pair.query.codes[query.clone()],
            goal,
            self.pair.target.codes.len(),
        )
    }

    #[inline(always)]
    fn piece(&self, path: &Path, mut span: Span, edits: Range<usize>, mode: Mode) -> Piece {
        let (own, inside) = (&path.span.query, &path.edits[edits.clone()]);
        let is_exact = self.scoring.sums_are_exact(&span);
        let shortfall = inside.iter().map(|edit| edit.shortfall).sum();
        let is_plain = is_exact && mode == Mode::GLOBAL;
        let is_settled = is_plain && self.are_unbeatable(inside, shortfall);
        // Pairing the equal letters at a fixed end is never worse. Ties prefer it only at the last.
        if let (true, Some(first), Some(last)) = (is_plain, inside.first(), inside.last()) {
            span = Span::between(
                if self.traceback { span.start() } else { first.start() },
                last.end(),
            );
        }
        let aligned = span.query.start.max(own.start)..span.query.end.min(own.end);
        let score = self.scoring.query_ceilings.total(&self.pair.query.codes[aligned]) - shortfall;
        if is_settled {
            let band = Band::around(span.target.len(), span.query.len(), 0);
            return Piece { span, mode, edits, score, band, is_settled };
        }
        if is_exact && mode.target_start != mode.target_end {
            let (reach, Range { start, end }) = (self.reach(&span.query, score), span.target);
            span.target = match mode.target_start {
                true => start.max(end.saturating_sub(reach))..end,
                false => start..end.min(start + reach),
            };
        }
        // The kernels have no mode that is local at one end only, so there both ends are.
        let filled = if mode.local { Mode::LOCAL } else { mode };
        let band = Band::proving(self.pair.codes(&span), self.scoring, filled, score);
        Piece { span, mode, edits, score, band, is_settled }
    }

    /// Each level of this leaves at most three quarters of the band, so it does not go deep.
    fn cut(&self, path: &Path, piece: Piece, pieces: &mut Vec<Piece>) {
        let cells = piece.span.query.len() * (piece.band.width() + self.row_cost);
        if piece.is_settled || cells <= CELLS_AN_EDIT * piece.edits.len() {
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
                    let moved =
                        |side: usize| (part.span.start()[side] - piece.span.start()[side]) as isize;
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

    /// Whether a global path with these edits is optimal on the face of it: they lose less than
    /// the two gaps of any other, or they are one gap that any path needs.
    #[inline]
    fn are_unbeatable(&self, edits: &[Edit], shortfall: f64) -> bool {
        let gaps = self.scoring.gaps;
        if let [edit] = edits
            && let Some(costs) = gaps.of(edit.op)
        {
            return edit.length == 1 || costs.open > costs.extend;
        }
        shortfall < gaps.deletion.open + gaps.insertion.open + self.scoring.query_ceilings.least
            && edits.iter().all(|edit| gaps.of(edit.op).is_none())
    }
}

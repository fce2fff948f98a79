//! Guides: good alignments, found in linear time, that may not be the best.

use super::cigar::{self, Op};
use super::job::{Hit, Mode, Pair};
use super::path::{Path, Span};
use super::scoring::Scoring;
use crate::locate::{self, Anchor, Cell};
use fearless_simd::{Level, dispatch};

/// Between two anchors on one diagonal, up to this many mismatches are taken as they are.
const PLAIN_MISMATCHES: usize = 2;

/// The anchors of a pair, with an empty one at each end of the guide. Bridges join them.
#[derive(Default)]
pub(super) struct Sketch {
    anchors: Vec<Anchor>,
}

impl Sketch {
    /// Whether the pair's sequences could be followed. `patience` is as in `locate::follow`.
    pub fn draw(&mut self, pair: &Pair, mode: Mode, level: Level, patience: usize) -> bool {
        let (sides, corner, anchors) =
            ([pair.target, pair.query], pair.whole().end(), &mut self.anchors);
        let start = match mode.target_start {
            true => locate::likely_start(sides.map(|side| side.codes)),
            false => Some([0, 0]),
        };
        let Some(start) = start else { return false };
        anchors.clear();
        anchors.push(Anchor { start: [0, 0], length: 0 });
        if !dispatch!(level, simd => locate::follow(simd, sides, start, patience, anchors)) {
            return false;
        }
        // A free end goes straight on from its anchor, as far as the query does.
        let straight = |letters: usize| if mode.local { 0 } else { letters };
        if mode.target_start {
            let Some(&Anchor { start: [row, column], .. }) = anchors.get(1) else { return false };
            anchors[0].start = [row.saturating_sub(straight(column)), column - straight(column)];
        }
        let last @ [row, column] = anchors[anchors.len() - 1].end();
        let rest = straight(corner[1] - column);
        let end = if mode.target_end { [corner[0].min(row + rest), column + rest] } else { corner };
        anchors.push(locate::ending_at(sides, end, last));
        true
    }

    fn bridges(&self) -> impl Iterator<Item = (Span, Anchor)> {
        self.anchors.windows(2).map(|ends| (Span::between(ends[0].end(), ends[1].start), ends[1]))
    }

    /// The bridges that need aligning.
    pub fn open_bridges(&self, pair: &Pair) -> impl Iterator<Item = Span> {
        self.bridges().map(|(span, _)| span).filter(|span| plain_bridge(pair, span).is_none())
    }

    /// Makes `path` the guide, taking an alignment from `aligned` for each of the open bridges.
    pub fn trace<'h>(
        &self,
        pair: &Pair,
        scoring: &Scoring,
        aligned: &mut impl Iterator<Item = &'h Hit>,
        path: &mut Path,
    ) {
        let start: Cell = self.anchors[0].start;
        path.restart(start);
        for (span, anchor) in self.bridges() {
            match plain_bridge(pair, &span) {
                Some(op) => path.extend(op, span.target.len().max(span.query.len()), pair, scoring),
                None => {
                    let hit = aligned.next().expect("each open bridge was aligned");
                    for (length, op) in cigar::runs(&hit.cigar) {
                        path.extend(op, length, pair, scoring);
                    }
                }
            }
            path.extend(Op::Match, anchor.length, pair, scoring);
        }
    }
}

/// The one kind of column that crosses a bridge, if it is obvious.
#[inline]
fn plain_bridge(pair: &Pair, span: &Span) -> Option<Op> {
    match pair.codes(span) {
        [_, []] => Some(Op::Deletion),
        [[], _] => Some(Op::Insertion),
        [target, query] if target.len() == query.len() => {
            let mut mismatches = target.iter().zip(query).filter(|(a, b)| a != b);
            mismatches.nth(PLAIN_MISMATCHES).is_none().then_some(Op::Mismatch)
        }
        _ => None,
    }
}

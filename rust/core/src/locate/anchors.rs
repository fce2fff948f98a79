//! Follows two similar sequences from one exact match to the next.

use super::shared::{WORD, shared_words};
use crate::padded::Padded;
use fearless_simd::{prelude::*, u8x64};

/// After a difference, a match this long on a nearby diagonal is seldom chance.
const NEAR_MATCH: usize = 10;
/// The diagonals on each side, and the letters of the query, in which such a match is sought.
const NEAR_DIAGONALS: isize = 32;
const NEAR_LETTERS: usize = 160;
/// Between anchors, about one letter in this many is a difference.
const LETTERS_A_DIFFERENCE: usize = 5;
/// The letters of each sequence in which a match is sought next. It then grows fourfold.
const FIRST_FAR_WINDOW: usize = 256;

/// A place in the target, then in the query.
pub type Cell = [usize; 2];

/// Letters that are the same in both sequences.
#[derive(Clone, Copy)]
pub struct Anchor {
    pub start: Cell,
    pub length: usize,
}

impl Anchor {
    pub fn end(self) -> Cell {
        self.start.map(|at| at + self.length)
    }
}

/// Appends anchors in order, from `start` until a sequence ends or they share no more. Gives up,
/// with `false`, once they seem to have more than `patience` differences.
#[inline(always)]
pub fn follow<S: Simd>(
    simd: S,
    pair: [Padded; 2],
    start: Cell,
    mut patience: usize,
    anchors: &mut Vec<Anchor>,
) -> bool {
    let corner = pair.map(|side| side.codes.len());
    let mut anchor = Anchor { start, length: matches_after(simd, pair, start) };
    loop {
        let end = anchor.end();
        if anchor.length > 0 {
            anchors.push(anchor);
        }
        if end[0] == corner[0] || end[1] == corner[1] {
            return true;
        }
        let Some(left) = patience.checked_sub(1) else { return false };
        patience = left;
        let start = end.map(|at| at + 1);
        anchor = Anchor { start, length: matches_after(simd, pair, start) };
        if anchor.length < NEAR_MATCH {
            let near = resume_near(simd, pair, end);
            let Some(found) = near.or_else(|| resume_far(pair, end)) else { return true };
            anchor = ending_at(pair, found, end);
            anchor.length += matches_after(simd, pair, found);
            let paired = (anchor.start[0] - end[0]).min(anchor.start[1] - end[1]);
            patience = patience.saturating_sub(paired / LETTERS_A_DIFFERENCE);
        }
    }
}

/// The longest anchor that ends at `end`, and starts no earlier than `limit`.
#[inline(always)]
pub fn ending_at(pair: [Padded; 2], end: Cell, limit: Cell) -> Anchor {
    let backwards = |side: usize| pair[side].codes[limit[side]..end[side]].iter().rev();
    let length = backwards(0).zip(backwards(1)).take_while(|(a, b)| a == b).count();
    Anchor { start: [end[0] - length, end[1] - length], length }
}

#[inline(always)]
fn matches_after<S: Simd>(simd: S, [target, query]: [Padded; 2], start: Cell) -> usize {
    let most = (target.codes.len() - start[0]).min(query.codes.len() - start[1]);
    let mut length = 0;
    loop {
        let ours: u8x64<S> = target.vector(simd, (start[0] + length) as isize);
        let theirs: u8x64<S> = query.vector(simd, (start[1] + length) as isize);
        let same = ours.simd_eq(theirs).to_bitmask();
        if same != u64::MAX || length + 64 >= most {
            return most.min(length + same.trailing_ones() as usize);
        }
        length += 64;
    }
}

/// The first short match on a nearby diagonal. Each lane counts one diagonal's run of matches.
#[inline(always)]
fn resume_near<S: Simd>(simd: S, [target, query]: [Padded; 2], from: Cell) -> Option<Cell> {
    let room = (target.codes.len() - from[0]) as isize;
    let letters = query.codes[from[1]..].iter().take(NEAR_LETTERS);
    let (nothing, mut runs) = (u8x64::splat(simd, 0), u8x64::splat(simd, 0));
    for (&letter, step) in letters.zip(0..room + NEAR_DIAGONALS) {
        let beside: u8x64<S> = target.vector(simd, from[0] as isize + step - NEAR_DIAGONALS);
        runs = beside.simd_eq(letter).select(runs + 1, nothing);
        let mut long_enough = runs.simd_ge(NEAR_MATCH as u8).to_bitmask();
        let (skipped, mut nearest) = (step + 1 - NEAR_MATCH as isize, isize::MAX);
        while long_enough != 0 {
            let shift = long_enough.trailing_zeros() as isize - NEAR_DIAGONALS;
            let is_inside = skipped + shift >= 0 && step + shift < room;
            if is_inside && shift.abs() < nearest.abs() {
                nearest = shift;
            }
            long_enough &= long_enough - 1;
        }
        if nearest != isize::MAX {
            return Some([from[0] + (skipped + nearest) as usize, from[1] + skipped as usize]);
        }
    }
    None
}

/// The long match that skips the fewest letters. The further it is, the longer it must be.
#[cold]
fn resume_far(pair: [Padded; 2], from: Cell) -> Option<Cell> {
    let [target, query] = [0, 1].map(|side| &pair[side].codes[from[side]..]);
    if target.len() * query.len() <= NEAR_LETTERS * NEAR_LETTERS {
        return None;
    }
    let (mut window, mut length) = (FIRST_FAR_WINDOW, WORD);
    loop {
        let [ours, theirs] = [target, query].map(|rest| &rest[..window.min(rest.len())]);
        let mut nearest = None::<Cell>;
        shared_words(ours, theirs, 4, |[row, column]| {
            let is_nearer = nearest.is_none_or(|best| row + column < best[0] + best[1]);
            let [ours, theirs] = [target[row..].get(..length), query[column..].get(..length)];
            if is_nearer && ours.is_some() && ours == theirs {
                nearest = Some([row, column]);
            }
        });
        if nearest.is_some() || window >= target.len().max(query.len()) {
            return nearest.map(|[row, column]| [from[0] + row, from[1] + column]);
        }
        (window, length) = (4 * window, (length + 4).min(2 * WORD));
    }
}

/// Where to start following a query that may lie anywhere: a little before the diagonal of the
/// first word, among those that mostly agree on one.
pub fn likely_start([target, query]: [&[u8]; 2]) -> Option<Cell> {
    let mut found = Vec::new();
    shared_words(target, query, 1 + query.len() / 512, |cell| found.push(cell));
    let diagonal = |&[row, column]: &Cell| row as isize - column as isize;
    found.sort_unstable_by_key(diagonal);
    let drift = NEAR_DIAGONALS + query.len() as isize / 8;
    let agreeing = (0..found.len()).rev().map(|first| {
        let rest = &found[first..];
        &rest[..rest.partition_point(|cell| diagonal(cell) <= diagonal(&rest[0]) + drift)]
    });
    let most = agreeing.max_by_key(|words| words.len())?;
    let first = most.iter().min_by_key(|[_, column]| column)?;
    let before = first[0].min(first[1]) + NEAR_DIAGONALS as usize / 4;
    Some(first.map(|at| at.saturating_sub(before)))
}

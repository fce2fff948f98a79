//! Counts the gaps inside alignments.

use super::tally::Extra;
use crate::simd::{self, masks};
use crate::words::hash;
use crate::{GAP, MISSING, Monitor};
use fearless_simd::dispatch;
use std::hint::select_unpredictable;
use std::ops::{Range, RangeInclusive};
use strum::EnumCount;

/// In a multiple alignment each row's gaps are counted against this many later rows: as many as
/// make about `SAMPLED_PAIRS` in all, which leaves far less noise than the gaps have themselves.
const PARTNERS: RangeInclusive<usize> = 4..=16;
const SAMPLED_PAIRS: usize = 1024;
/// A longer gap is a missing gene or a rearrangement, which an affine cost does not describe.
/// Training cuts its guides at about the same length.
pub const LONGEST_GAP: usize = 100;

pub(super) type Extras = [f64; Extra::COUNT];

/// A run of one row's letters against the other's gaps.
#[derive(Clone, Copy, Default)]
struct Gap {
    in_first_row: bool,
    column: usize,
    length: usize,
}

impl Gap {
    #[inline(always)]
    fn add_to(self, extras: &mut Extras, weight: f64) {
        let letters = weight * self.length as i64 as f64;
        if self.length > LONGEST_GAP {
            return extras[Extra::LongGapLetters as usize] += letters;
        }
        let gaps = select_unpredictable(self.in_first_row, Extra::Insertions, Extra::Deletions);
        let total =
            select_unpredictable(self.in_first_row, Extra::InsertedLetters, Extra::DeletedLetters);
        extras[gaps as usize] += weight;
        extras[total as usize] += letters;
        extras[Extra::Openings as usize] += weight;
    }
}

/// Adds the gaps of a block to `parts`. `part_of` says which part a column is in. A multiple
/// alignment is weighted so that it has `weighted_pairs` of letters, and its parts must start
/// empty. Returns the places, other than in gaps, at which one could have opened.
#[inline]
pub(super) fn count_gaps(
    rows: &[&[u8]],
    weighted_pairs: f64,
    parts: &mut [Extras],
    part_of: impl Fn(usize) -> usize,
    monitor: &Monitor,
) -> f64 {
    let mut add = |gap: Gap, weight: f64| gap.add_to(&mut parts[part_of(gap.column)], weight);
    if let [first, second] = rows {
        return find_gaps(first, second, |gap| add(gap, 1.0)).saturating_sub(1) as i64 as f64;
    }
    let (mut pairs, mut openings) = (0.0, 0.0);
    for_sampled_pairs(rows, monitor, |first, second, weight| {
        let own = find_gaps(first, second, |gap| add(gap, weight));
        pairs += weight * own as f64;
        openings += weight * own.saturating_sub(1) as f64;
    });
    let scale = if pairs > 0.0 { weighted_pairs / pairs } else { 0.0 };
    for part in parts {
        part.iter_mut().for_each(|count| *count *= scale);
        // The order of the rows means nothing, so a gap is half an insertion and half a deletion.
        for both in
            [[Extra::Insertions, Extra::Deletions], [Extra::InsertedLetters, Extra::DeletedLetters]]
        {
            let [first, second] = both.map(|extra| extra as usize);
            part[first] = (part[first] + part[second]) / 2.0;
            part[second] = part[first];
        }
    }
    scale * openings
}

#[inline(always)]
fn is_aligned(symbol: u8) -> bool {
    symbol != GAP && symbol != MISSING && !symbol.is_ascii_lowercase()
}

/// Visits all pairs of rows that overlap or, where those are many, an evenly spread sample. Each
/// comes with the number of pairs that it stands for.
fn for_sampled_pairs(rows: &[&[u8]], monitor: &Monitor, mut visit: impl FnMut(&[u8], &[u8], f64)) {
    let span = |row: &[u8]| -> Option<Range<usize>> {
        let aligned = |&symbol: &u8| is_aligned(symbol);
        Some(row.iter().position(aligned)?..row.iter().rposition(aligned)? + 1)
    };
    let mut spans: Vec<_> = rows.iter().filter_map(|&row| Some((span(row)?, row))).collect();
    let most = (SAMPLED_PAIRS / spans.len().max(1)).clamp(*PARTNERS.start(), *PARTNERS.end());
    spans.sort_by_key(|(span, _)| span.start);
    for (index, (own, row)) in spans.iter().enumerate().take_while(|_| monitor.check().is_ok()) {
        let later = &spans[index + 1..];
        let others = later.partition_point(|(span, _)| span.start < own.end);
        let partners = others.min(most);
        for partner in 0..partners {
            // One from each share of the others, scrambled in case the rows come in a cycle.
            let share = partner * others / partners..(partner + 1) * others / partners;
            let scramble = hash((index * most + partner) as u32) as usize >> 8;
            let other = later[share.start + scramble % share.len()].1;
            visit(&row[..own.end], &other[..own.end], share.len() as f64);
        }
    }
}

/// Visits each gap, and returns the number of columns in which both rows have a letter. End gaps
/// are missing sequence, not mutations, and are left out.
#[inline(always)]
fn find_gaps(first: &[u8], second: &[u8], mut visit: impl FnMut(Gap)) -> usize {
    let paired = |(a, b): (&u8, &u8)| is_aligned(*a) && is_aligned(*b);
    let Some(start) = first.iter().zip(second).position(paired) else { return 0 };
    let end = first.iter().zip(second).rposition(paired).unwrap_or(start) + 1;
    let (first, second) = (&first[..end], &second[..end]);
    let (mut pairs, mut open, mut last) = (end - start, [false; 2], Gap::default());
    dispatch!(simd::level(), simd => for column in (start..end).step_by(64) {
        let [a, first_missing] = masks(simd, first, column, [GAP, MISSING]);
        let [b, second_missing] = masks(simd, second, column, [GAP, MISSING]);
        // A column with missing data is passed over, like one in which both rows have a gap.
        let (a, b) = (a | first_missing | second_missing, b | first_missing | second_missing);
        let (both, mut rest, mut starts) = (a & b, a ^ b, 0);
        for (gap, open) in [a & !b, b & !a].into_iter().zip(&mut open) {
            // Adding carries each gap across any columns that neither row has, to where it
            // would go on.
            let (follows, spills) = both.overflowing_add(gap << 1 | u64::from(*open));
            starts |= gap & !follows;
            *open = spills || gap >> 63 == 1;
        }
        pairs -= (a | b).count_ones() as usize;
        while starts != 0 {
            let (at, before) = (starts.trailing_zeros() as usize, !starts & (starts - 1));
            last.length += (rest & before).count_ones() as usize;
            if last.length > 0 {
                visit(last);
            }
            last = Gap { in_first_row: a >> at & 1 == 1, column: column + at, length: 0 };
            (rest, starts) = (rest & !before, starts & (starts - 1));
        }
        last.length += rest.count_ones() as usize;
    });
    if last.length > 0 {
        visit(last);
    }
    pairs
}

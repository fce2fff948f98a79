//! Counts over the columns of two rows, 64 at a time, from masks of where each letter is.

use super::tally::Extra;
use crate::simd::{self, masks};
use crate::words::hash;
use crate::{GAP, MISSING, Monitor};
use fearless_simd::dispatch;

/// In a multiple alignment each row's gaps are counted against at most this many other rows.
const GAP_PARTNERS: usize = 16;

/// The table of pairs and the columns with one gap, unless a row has more than ACGT and gaps.
pub(super) fn count_nucleotides(first: &[u8], second: &[u8]) -> Option<([u32; 16], u32)> {
    let (mut table, mut gapped, mut known) = ([0; 16], 0, 0);
    u32::try_from(first.len()).ok()?;
    dispatch!(simd::level(), simd => for start in (0..first.len()).step_by(64) {
        let (a, b) = (masks(simd, first, start, *b"ACGT-"), masks(simd, second, start, *b"ACGT-"));
        for (pair, count) in table.iter_mut().enumerate() {
            *count += (a[pair / 4] & b[pair % 4]).count_ones();
        }
        gapped += (a[4] ^ b[4]).count_ones();
        known += ((a[0] | a[1] | a[2] | a[3] | a[4]) & (b[0] | b[1] | b[2] | b[3] | b[4])).count_ones();
    });
    (known as usize == first.len()).then_some((table, gapped))
}

/// Gaps of all pairs of rows or, where rows are many, of an evenly spread sample of pairs.
pub(super) fn count_gaps(rows: &[&[u8]], extras: &mut [f64], monitor: &Monitor) {
    if let [first, second] = rows {
        return count_pair_gaps(first, second, 1.0, extras);
    }
    let others = rows.len().saturating_sub(1);
    let partners = others.min(GAP_PARTNERS);
    for (index, row) in rows.iter().enumerate().take_while(|_| monitor.check().is_ok()) {
        for partner in 0..partners {
            // One from each share of the others, scrambled in case the rows come in a cycle.
            let share = partner * others / partners..(partner + 1) * others / partners;
            let scramble = hash((index * partners + partner) as u32) as usize >> 8;
            let offset = 1 + share.start + scramble % share.len();
            count_pair_gaps(
                row,
                rows[(index + offset) % rows.len()],
                0.5 / partners as f64,
                extras,
            );
        }
    }
}

/// End gaps are missing sequence, not mutations, and are left out.
fn count_pair_gaps(first: &[u8], second: &[u8], weight: f64, extras: &mut [f64]) {
    let is_aligned =
        |symbol: u8| symbol != GAP && symbol != MISSING && !symbol.is_ascii_lowercase();
    let paired = |(a, b): (&u8, &u8)| is_aligned(*a) && is_aligned(*b);
    let Some(start) = first.iter().zip(second).position(paired) else { return };
    let end = first.iter().zip(second).rposition(paired).unwrap_or(start) + 1;
    let (first, second) = (&first[start..end], &second[start..end]);
    let (mut opened, mut letters, mut empty) = ([0u64; 2], [0u64; 2], 0);
    let mut open = [false; 2];
    dispatch!(simd::level(), simd => for start in (0..first.len()).step_by(64) {
        let [a, first_missing] = masks(simd, first, start, [GAP, MISSING]);
        let [b, second_missing] = masks(simd, second, start, [GAP, MISSING]);
        // A column with missing data is passed over, like one in which both rows have a gap.
        let (a, b) = (a | first_missing | second_missing, b | first_missing | second_missing);
        let both = a & b;
        for (kind, gap) in [a & !b, b & !a].into_iter().enumerate() {
            // Adding carries each gap across any columns that neither row has, to where it
            // would go on.
            let (follows, spills) = both.overflowing_add(gap << 1 | u64::from(open[kind]));
            opened[kind] += u64::from((gap & !follows).count_ones());
            letters[kind] += u64::from(gap.count_ones());
            open[kind] = spills || gap >> 63 == 1;
        }
        empty += u64::from(both.count_ones());
    });
    let pairs = first.len() as u64 - empty - letters[0] - letters[1];
    for (extra, count) in [
        (Extra::Insertions, opened[0]),
        (Extra::Deletions, opened[1]),
        (Extra::InsertedLetters, letters[0]),
        (Extra::DeletedLetters, letters[1]),
        (Extra::Openings, pairs - 1 + opened[0] + opened[1]),
    ] {
        extras[extra as usize] += weight * count as i64 as f64;
    }
}

//! Counts the pairs of nucleotides in two rows, 64 columns at a time, from masks of each letter.

use super::sites::{Site, WINDOW};
use crate::Intron;
use crate::simd::{self, masks};
use fearless_simd::dispatch;

/// A piece may start this many letters before its window, so that an insertion does not leave a
/// sliver to count on its own.
const SLACK: i64 = 8;

pub(super) struct NucleotideCounts {
    pub table: [i32; 16],
    pub gap_columns: u32,
    /// Whether the rows hold only ACGTU and gaps, so that nothing else needs counting.
    pub is_whole: bool,
}

/// `each_window` is given the table of each piece of the rows, with its bin. The first row starts
/// at `site`.
#[inline]
pub(super) fn count_nucleotides(
    [first, second]: [&[u8]; 2],
    mut site: Site,
    mut introns: &[Intron],
    mut each_window: impl FnMut(usize, &[i32; 16]),
) -> NucleotideCounts {
    let (mut table, mut gap_columns, mut known, mut start) = ([0i32; 16], 0, 0, 0);
    dispatch!(simd::level(), simd => while start < first.len() {
        while let Some((intron, rest)) = introns.split_first().filter(|(next, _)| next.column <= start) {
            (site, introns) = (site.ahead(intron.length as i64), rest);
        }
        let inside = site.ahead(SLACK);
        let to_window_end = (WINDOW + SLACK - inside.position.rem_euclid(WINDOW)).min(64) as usize;
        let length = to_window_end.min(introns.first().map_or(first.len(), |next| next.column) - start);
        let mut a = masks(simd, first, start, *b"ACGT-U");
        let mut b = masks(simd, second, start, *b"ACGT-U");
        (a[3], b[3]) = (a[3] | a[5], b[3] | b[5]);
        let (piece, mut own) = (u64::MAX >> (64 - length), [0; 16]);
        for (pair, count) in own.iter_mut().enumerate() {
            *count = (a[pair / 4] & piece & b[pair % 4]).count_ones() as i32;
            table[pair] = table[pair].wrapping_add(*count);
        }
        each_window(inside.bin(), &own);
        gap_columns += ((a[4] ^ b[4]) & piece).count_ones();
        let both = (a[0] | a[1] | a[2] | a[3] | a[4]) & (b[0] | b[1] | b[2] | b[3] | b[4]);
        known += (both & piece).count_ones() as usize;
        site = site.ahead(i64::from((!a[4] & piece).count_ones()));
        start += length;
    });
    let is_whole = known == first.len() && i32::try_from(known).is_ok();
    NucleotideCounts { table, gap_columns, is_whole }
}

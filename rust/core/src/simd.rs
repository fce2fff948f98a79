//! The choice of instruction set, made once at run time, and helpers for text in vectors.

use fearless_simd::{Level, dispatch, prelude::*, u8x64};
use std::sync::LazyLock;

/// Every level that this machine runs, best first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let found = [
        ("avx512", best.as_avx512().map(Level::Avx512)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let found = [(if cfg!(target_arch = "aarch64") { "neon" } else { "portable" }, Some(best))];
    found.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// The level named by `SEQGRAIN_SIMD` if the machine has it, else the best.
pub static CHOSEN: LazyLock<(&'static str, Level)> = LazyLock::new(|| {
    let (levels, wanted) = (levels(), std::env::var("SEQGRAIN_SIMD").unwrap_or_default());
    *levels.iter().find(|(name, _)| *name == wanted).unwrap_or(&levels[0])
});

#[inline]
pub fn level() -> Level {
    CHOSEN.1
}

#[inline]
pub fn vector_bytes(level: Level) -> usize {
    #[inline(always)]
    fn of<S: Simd>(_: S) -> usize {
        <S::u8s as SimdBase<S>>::LEN
    }
    dispatch!(level, simd => of(simd))
}

/// A vector for each of the `V::LEN` positions from `start`, with a sequence in each lane. `MOST`
/// is at least `V::LEN`.
#[inline(always)]
pub fn transposed<'a, S: Simd, V: SimdBase<S, Element = u8>, const MOST: usize>(
    simd: S,
    sequences: impl Iterator<Item = &'a [u8]>,
    start: usize,
    padding: u8,
) -> [V; MOST] {
    let mut tile = [V::splat(simd, padding); MOST];
    for (row, codes) in tile.iter_mut().zip(sequences) {
        match codes.get(start..).unwrap_or_default() {
            rest if rest.len() >= V::LEN => *row = V::from_slice(simd, &rest[..V::LEN]),
            rest => row.as_mut_slice()[..rest.len()].copy_from_slice(rest),
        }
    }
    for _ in 0..V::LEN.ilog2() {
        let before = tile;
        for half in 0..V::LEN / 2 {
            (tile[2 * half], tile[2 * half + 1]) =
                before[half].interleave(before[half + V::LEN / 2]);
        }
    }
    tile
}

/// Where each of `letters` is among the 64 bytes from `start`.
#[inline(always)]
pub fn masks<S: Simd, const N: usize>(
    simd: S,
    row: &[u8],
    start: usize,
    letters: [u8; N],
) -> [u64; N] {
    let (mut vector, mut skipped) = (u8x64::splat(simd, 0), start);
    if row.len() < 64 {
        vector.as_mut_slice()[..row.len()].copy_from_slice(row);
    } else {
        skipped = (start + 64).saturating_sub(row.len());
        vector = u8x64::from_slice(simd, &row[start - skipped..][..64]);
    }
    let mut masks = [0; N];
    for (mask, letter) in masks.iter_mut().zip(letters) {
        *mask = vector.simd_eq(letter).to_bitmask() >> skipped;
    }
    masks
}

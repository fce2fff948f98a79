//! Bounds a query's scores by the words of it that each target lacks.
//!
//! A word that a target lacks is a seed, as in the aligner's proof, with the whole table as its band.

use super::Search;
use super::shelf::SHELF_TARGETS;
use crate::Ragged;
use crate::align::losses::{EVEN, refund};
use crate::align::{Aligner, Mode};
use crate::words::rolling;
use fearless_simd::{dispatch, mask8x64, prelude::*, u8x64};

const WORD: usize = if cfg!(test) { 4 } else { 8 };
const GROUPS: usize = SHELF_TARGETS / 64;
/// With fewer pairs than this, the table takes longer to make than it saves.
const LEAST_PAIRS: usize = if cfg!(test) { 1 } else { 2000 };

/// For each word, a bit for each target that has it.
pub(super) struct Presence(Vec<[u64; GROUPS]>);

impl Presence {
    /// The first target is the longest. One that has most words would rule nothing out.
    pub fn is_worthwhile(search: &Search, targets: &Ragged) -> bool {
        let Search { aligner: Aligner { scoring, mode, .. }, criteria, queries, .. } = search;
        (criteria.top.is_some() || criteria.need_alignments())
            && scoring.common == 4
            && scoring.integral
            && scoring.has_losses(Self::relaxed(*mode))
            && targets.get(0).len() < 1 << (2 * WORD - 1)
            && queries.len() * targets.len() >= LEAST_PAIRS
            && queries.iter().map(|query| query.len()).take(100).sum::<usize>() >= 50 * WORD
    }

    /// Freeing the target's ends can only raise a score.
    fn relaxed(mode: Mode) -> Mode {
        Mode { target_start: true, target_end: true, ..mode }
    }

    pub fn of(targets: &Ragged) -> Self {
        let mut table = vec![[0; GROUPS]; 1 << (2 * WORD)];
        for (at, codes) in targets.iter().enumerate() {
            rolling(codes, WORD).for_each(|word| table[word as usize][at / 64] |= 1 << (at % 64));
        }
        Self(table)
    }

    /// The most that the query can score against each target, whose codes are `highest` at most.
    pub fn bounds(
        &self,
        query: &[u8],
        highest: u8,
        aligner: &Aligner,
    ) -> impl Iterator<Item = f64> {
        let (losses, mode) = (aligner.scoring.losses(false), Self::relaxed(aligner.mode));
        let charge = losses.tariffs(highest, mode, WORD).charge[EVEN];
        let lossless = losses.shares([&[], query]);
        let spared = 2.0 * refund(mode, charge);
        let seeds = dispatch!(aligner.level, simd => self.count_seeds(simd, query));
        seeds.into_iter().flatten().map(move |count| {
            aligner.scoring.real(lossless - (charge * f64::from(count) - spared).max(0.0))
        })
    }

    /// Each lane takes the first word that its target lacks, and waits until it has passed it.
    #[inline(always)]
    fn count_seeds<S: Simd>(&self, simd: S, query: &[u8]) -> [[u8; 64]; GROUPS] {
        let nothing = u8x64::splat(simd, 0);
        let (mut counts, mut waits) = ([nothing; GROUPS], [nothing; GROUPS]);
        for word in rolling(query, WORD) {
            for ((count, wait), &has) in
                counts.iter_mut().zip(&mut waits).zip(&self.0[word as usize])
            {
                let is_seed = mask8x64::from_bitmask(simd, !has) & wait.simd_eq(0);
                *count = is_seed.select(count.saturating_add(1), *count);
                *wait = is_seed.select(nothing + (WORD as u8 - 1), wait.saturating_sub(1));
            }
        }
        counts.map(|count| *count)
    }
}

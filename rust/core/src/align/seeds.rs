//! Seeds: stretches of the query that no path in a band can match, except along a known path.
//!
//! Where the band is narrow or few are needed, each is found by comparing letters on all the
//! diagonals at once. Otherwise one sweep counts every word's copies.

use super::band::Band;
use super::job::Pair;
use super::path::Span;
use crate::words::rolling;
use fearless_simd::{prelude::*, u8x64};

/// The longest word that is counted. Its table takes 16 MB.
const LONGEST_WORD: usize = 12;
/// A stretch that still has a copy after this many more letters than chance needs is a repeat.
const MOST_EXTRA_LETTERS: usize = 6;
/// The time to count the words of one letter, in comparisons of 64 letters.
const COUNTING_COST: usize = 2;

/// Matches of the known path. In a backward search, places in the query are negated.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub start: i32,
    pub end: i32,
    /// A letter's place in the target, less its place in the query.
    pub offset: i32,
}

impl Run {
    pub const NONE: Self = Self { start: i32::MAX, end: i32::MAX, offset: 0 };
}

pub(super) struct Seeds<'a> {
    pair: &'a Pair<'a>,
    span: &'a Span,
    band: Band,
    pub shortest: usize,
    /// For each word of the query, its copies in the band. Empty if letters are compared.
    copies: Vec<u8>,
}

impl<'a> Seeds<'a> {
    /// `band` is counted from the start of `span`. About `wanted` seeds will be asked for, and
    /// they should have `least` letters or more.
    pub fn new(pair: &'a Pair, span: &'a Span, band: Band, least: usize, wanted: usize) -> Self {
        let width = band.width().min(span.target.len()).max(1);
        let fitted = |length: u32| (length as usize).max(least).clamp(2, LONGEST_WORD);
        // Where few are needed they can be longer, and then seldom need lengthening.
        let usual = width.ilog2() / 2 + 1;
        let shortest = fitted(usual + u32::from(wanted * (usual as usize) < span.query.len()));
        let mut seeds = Self { pair, span, band, shortest, copies: Vec::new() };
        // Long enough that about half of all words, or more, have no copy by chance.
        let word = fitted((3 * width / 2).ilog2() / 2 + 1);
        let comparing = (wanted * shortest).min(2 * span.query.len()) * width.div_ceil(64);
        let counting = COUNTING_COST * (span.query.len() + span.target.len());
        if counting + (1 << (2 * word)) / 32 < comparing {
            (seeds.shortest, seeds.copies) = (word, count_copies(pair.codes(span), band, word));
        }
        seeds
    }

    /// The length of a seed from `edge` on, or else how many letters to skip before trying again.
    /// `own` holds the known path's next runs. The span must have room for the shortest seed.
    #[inline(always)]
    pub fn from<S: Simd, const BACKWARD: bool>(
        &self,
        simd: S,
        edge: i32,
        own: [Run; 2],
    ) -> Result<usize, usize> {
        let end = edge + self.shortest as i32;
        if self.copies.is_empty() {
            // Matching a seed on such a diagonal would share a pair with the known path.
            let shared = |run: Run| {
                if run.start.max(edge) < run.end.min(end) { run.offset } else { i32::MAX }
            };
            let shared = [shared(own[0]), shared(own[1])];
            return self.compare::<S, BACKWARD>(simd, edge, shared).ok_or(self.shortest);
        }
        let word = if BACKWARD { -end } else { edge } as usize - self.span.query.start;
        let is_matched = own[0].start <= edge && end <= own[0].end;
        if self.copies[word] == u8::from(is_matched) { Ok(self.shortest) } else { Err(1) }
    }

    /// Lengthens the seed until no diagonal but those of `shared` matches all of it.
    #[inline(always)]
    fn compare<S: Simd, const BACKWARD: bool>(
        &self,
        simd: S,
        edge: i32,
        shared: [i32; 2],
    ) -> Option<usize> {
        let (Span { target, query }, step) = (self.span, if BACKWARD { -1 } else { 1 });
        let first = if BACKWARD { -edge - 1 } else { edge } as isize;
        let room = match BACKWARD {
            true => first as usize + 1 - query.start,
            false => query.end - first as usize,
        };
        let beside = first - query.start as isize + target.start as isize;
        let end = (beside - self.band.low + 1).min(target.end as isize);
        let (mut block, mut length) =
            ((beside - self.band.high).max(target.start as isize), self.shortest);
        let longest = room.min(self.shortest + MOST_EXTRA_LETTERS);
        while block < end {
            let leftmost = if BACKWARD { 1 - length as isize } else { 0 };
            let letters = &self.pair.query.codes[(first + leftmost) as usize..][..length];
            let windows = self.pair.target.slice(block + leftmost, length + 63).windows(64);
            let mut differences = u8x64::splat(simd, 0);
            for (window, &letter) in windows.zip(letters) {
                differences |= u8x64::from_slice(simd, window) ^ letter;
            }
            let mut copies =
                differences.simd_eq(0).to_bitmask() & u64::MAX >> (64 - (end - block).min(64));
            for offset in shared {
                let lane = (first + offset as isize - block) as usize;
                copies &= !(u64::from(lane < 64) << (lane % 64));
            }
            while copies != 0 {
                if length == longest {
                    return None;
                }
                let ahead = step * length as isize;
                let beside: u8x64<S> = self.pair.target.vector(simd, block + ahead);
                copies &=
                    beside.simd_eq(self.pair.query.codes[(first + ahead) as usize]).to_bitmask();
                length += 1;
            }
            block += 64;
        }
        Some(length)
    }
}

/// Slides the band along the target, and counts each word as it enters and leaves. Words that
/// differ only beyond two bits a letter count as one, and a full counter stays full. Both can
/// only lose seeds.
fn count_copies([target, query]: [&[u8]; 2], band: Band, word: usize) -> Vec<u8> {
    let mut counts = vec![0u8; 1 << (2 * word)];
    let (mut entering, mut leaving) = (rolling(target, word), rolling(target, word));
    for word in entering.by_ref().take(-band.low as usize) {
        counts[word as usize] = counts[word as usize].saturating_add(1);
    }
    let copies = rolling(query, word).enumerate().map(|(column, own)| {
        if let Some(word) = entering.next() {
            counts[word as usize] = counts[word as usize].saturating_add(1);
        }
        if column as isize > band.high
            && let Some(word) = leaving.next()
        {
            counts[word as usize] -= u8::from(counts[word as usize] != u8::MAX);
        }
        counts[own as usize]
    });
    copies.collect()
}

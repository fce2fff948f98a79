//! The k-mers of nucleotide text, as numbers in lexicographic order.

use crate::alphabet::{DNA, UNKNOWN};
use crate::simd;
use fearless_simd::{dispatch, prelude::*, u8x32, u16x16, u32x8};

/// The letters that fit in 32 bits.
pub const MAX_WORD: usize = 16;
/// Small enough for a block's buffers to stay in the first-level cache.
const BLOCK: usize = 2048;

/// Reusable buffers for scanning.
pub struct Words {
    k: usize,
    codes: Vec<u8>,
    quartets: Vec<u8>,
    words: Vec<u32>,
}

impl Words {
    pub fn new(k: usize) -> Self {
        assert!((1..=MAX_WORD).contains(&k));
        Self { k, codes: Vec::new(), quartets: vec![0; BLOCK + 128], words: vec![0; BLOCK + 64] }
    }

    /// Gives `visit` each run of windows that hold only ACGTU, and where the run starts.
    #[inline]
    pub fn scan(&mut self, text: &[u8], mut visit: impl FnMut(usize, &[u32])) {
        let k = self.k;
        for start in (0..(text.len() + 1).saturating_sub(k)).step_by(BLOCK) {
            let text = &text[start..text.len().min(start + BLOCK + k - 1)];
            let clean = self.pack(text);
            if clean {
                visit(start, &self.words[..text.len() + 1 - k]);
                continue;
            }
            let mut at = 0;
            for run in self.codes[..text.len()].split(|&code| code == UNKNOWN) {
                if run.len() >= k {
                    visit(start + at, &self.words[at..at + run.len() + 1 - k]);
                }
                at += run.len() + 1;
            }
        }
    }

    /// Replaces `all` by the text's words.
    pub fn collect(&mut self, text: &[u8], all: &mut Vec<u32>) {
        all.clear();
        self.scan(text, |_, words| all.extend_from_slice(words));
    }

    /// Packs four codes into a byte and four bytes into a word. Neither loop carries anything
    /// from one position to the next, and both run in whole vectors.
    fn pack(&mut self, text: &[u8]) -> bool {
        self.codes.clear();
        let clean = DNA.encode(text, &mut self.codes) != UNKNOWN;
        let count = (text.len() + 1 - self.k).next_multiple_of(32);
        self.codes.resize(count + 96, 0);
        let (codes, shift) = (&self.codes[..], 32 - 2 * self.k as u32);
        let (quartets, words) = (&mut self.quartets[..count + 32], &mut self.words[..count]);
        dispatch!(simd::level(), simd => {
            for (at, quartets) in quartets.as_chunks_mut::<32>().0.iter_mut().enumerate() {
                let (codes, mut packed) = (&codes[32 * at..][..35], u16x16::splat(simd, 0));
                for offset in 0..4 {
                    let next = u8x32::from_slice(simd, &codes[offset..offset + 32]) & 3;
                    packed = packed << 2 | next.bitcast::<u16x16<_>>();
                }
                packed.to_bytes().store_slice(quartets);
            }
            for (at, words) in words.as_chunks_mut::<32>().0.iter_mut().enumerate() {
                let quartets = &quartets[32 * at..][..44];
                let bytes = |offset: usize| u8x32::from_slice(simd, &quartets[offset..offset + 32]);
                let (low, high) = (bytes(12).interleave(bytes(8)), bytes(4).interleave(bytes(0)));
                for (words, (low, high)) in words.as_chunks_mut::<16>().0.iter_mut().zip([(low.0, high.0), (low.1, high.1)]) {
                    let (first, second) = low.bitcast::<u16x16<_>>().interleave(high.bitcast::<u16x16<_>>());
                    (first.bitcast::<u32x8<_>>() >> shift).store_slice(&mut words[..8]);
                    (second.bitcast::<u32x8<_>>() >> shift).store_slice(&mut words[8..]);
                }
            }
        });
        clean
    }
}

/// The words of encoded letters of any alphabet, taking the last two bits of each code.
#[inline(always)]
pub fn rolling(codes: &[u8], k: usize) -> impl Iterator<Item = u32> {
    let (first, rest) = codes.split_at(codes.len().min(k - 1));
    let push = |word: u32, code: &u8| word << 2 | u32::from(code & 3);
    let (mut word, mask) = (first.iter().fold(0, push), u32::MAX >> (32 - 2 * k));
    rest.iter().map(move |code| {
        word = push(word, code);
        word & mask
    })
}

#[inline(always)]
pub fn reverse_complement(word: u32, k: usize) -> u32 {
    let word = (!word).swap_bytes();
    let word = (word & 0x0f0f_0f0f) << 4 | (word >> 4) & 0x0f0f_0f0f;
    ((word & 0x3333_3333) << 2 | (word >> 2) & 0x3333_3333) >> (32 - 2 * k)
}

/// A one-to-one scramble, for sampling words evenly.
#[inline(always)]
pub fn hash(word: u32) -> u32 {
    let mixed = (word ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn words_are_the_clean_windows() {
        for case in 0..200 {
            let (mut random, k) = (Stream::new(3, case), 1 + case % MAX_WORD);
            let letters = if case % 3 == 0 { 9 } else { 8 };
            let length = random.below([40, 5000][case % 2]);
            let text: Vec<u8> = (0..length).map(|_| b"ACGTacguN"[random.below(letters)]).collect();
            let number = |window: &[u8]| {
                window.iter().try_fold(0u32, |word, &letter| {
                    (letter != b'N').then(|| word << 2 | u32::from(DNA.code(letter)))
                })
            };
            let expected: Vec<_> =
                text.windows(k).enumerate().filter_map(|(at, w)| Some((at, number(w)?))).collect();
            let mut found = Vec::new();
            Words::new(k).scan(&text, |at, words| found.extend((at..).zip(words.iter().copied())));
            assert_eq!(found, expected);
        }
    }
}

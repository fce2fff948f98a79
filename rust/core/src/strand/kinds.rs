//! One pass over a read, which tells what kind of RNA it is and finds the words of marker genes.

use crate::words::{Words, reverse_complement};
use crate::{Monitor, Result, simd};
use fearless_simd::{dispatch, i16x16, prelude::*};
use rayon::prelude::*;

/// The kinds fill a vector.
pub const KINDS: usize = 16;
/// Marker genes are known by words of this length, and kinds by the middle of each such word.
pub const MARKER_WORD: usize = 12;
pub const KIND_WORD: usize = 6;
/// A glance takes one word in so many, from this many letters in the middle of a read. If the third
/// number of them are a marker's, the rest could add nothing.
const GLANCE_STEP: usize = 4;
const MIDDLE: usize = 160;
const PLAINLY_A_MARKER: i32 = 13;
const KIND_WORDS: usize = 1 << (2 * KIND_WORD);

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Weights([i16; KINDS]);

pub struct Profiler {
    weights: Box<[Weights; KIND_WORDS]>,
    /// Two bits a word, as a signed number: 1 for a marker's sense strand, and -1 for its other.
    markers: Box<[u8; 1 << (2 * MARKER_WORD - 2)]>,
}

/// Sums over the words that were looked at.
#[derive(Default)]
pub struct Profile {
    /// By kind.
    pub weights: [f32; KINDS],
    /// Words of markers on this strand, less those on the other.
    pub marker_words: i32,
    pub words: usize,
}

struct Buffers {
    scanner: Words,
    words: Vec<u32>,
    glance: Vec<u32>,
}

impl Profiler {
    /// `weights` are by word and kind. If each word has those of its reverse complement, a read's
    /// kind does not depend on its strand.
    pub fn new(weights: &[i8], marker_words: &[u32]) -> Self {
        let rows =
            weights.as_chunks().0.iter().map(|row: &[i8; KINDS]| Weights(row.map(i16::from)));
        let weights = Box::from_iter(rows).try_into().ok().expect("a row for each word");
        let mut markers = vec![0; 1 << (2 * MARKER_WORD - 2)];
        for &word in marker_words {
            for (word, bits) in [(word, 0b01), (reverse_complement(word, MARKER_WORD), 0b11)] {
                markers[word as usize / 4] |= bits << (word % 4 * 2);
            }
        }
        Self { weights, markers: markers.try_into().expect("two bits for each word") }
    }

    #[inline(always)]
    fn marker_words(&self, words: &[u32]) -> i32 {
        let sign = |&word: &u32| {
            let four = self.markers[word as usize / 4 % self.markers.len()];
            i32::from((four << (6 - word % 4 * 2)) as i8 >> 6)
        };
        words.iter().map(sign).sum()
    }

    #[inline(always)]
    fn add<S: Simd>(&self, simd: S, words: &[u32], totals: &mut [i64; KINDS], sums: &mut Profile) {
        // So many weights of one byte fit in two.
        for words in words.chunks(255) {
            let mut total = i16x16::splat(simd, 0);
            for &word in words {
                let middle = (word >> (MARKER_WORD - KIND_WORD)) as usize % KIND_WORDS;
                total += i16x16::from_slice(simd, &self.weights[middle].0);
            }
            totals.iter_mut().zip(*total).for_each(|(total, sum)| *total += i64::from(sum));
        }
        sums.marker_words += self.marker_words(words);
        sums.words += words.len();
    }

    #[inline(always)]
    fn profile<S: Simd>(&self, simd: S, buffers: &mut Buffers, text: &[u8]) -> Profile {
        let Buffers { scanner, words, glance } = buffers;
        let flank = text.len().saturating_sub(MIDDLE) / 2;
        scanner.collect(&text[flank..text.len() - flank], words);
        // Both halves are stepped through from their ends, so the other strand gives the same words.
        glance.clear();
        for at in (0..words.len() / 2).step_by(GLANCE_STEP) {
            glance.extend([words[at], words[words.len() - 1 - at]]);
        }
        let (mut totals, mut profile) = ([0; KINDS], Profile::default());
        if self.marker_words(glance).abs() >= PLAINLY_A_MARKER {
            self.add(simd, glance, &mut totals, &mut profile);
        } else {
            if flank > 0 {
                scanner.collect(text, words);
            }
            self.add(simd, words, &mut totals, &mut profile);
        }
        Profile { weights: totals.map(|total| total as f32), ..profile }
    }

    pub fn profiles(&self, texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<Profile>> {
        let buffers =
            || Buffers { scanner: Words::new(MARKER_WORD), words: Vec::new(), glance: Vec::new() };
        let each = texts.par_iter().map_init(buffers, |buffers, text| {
            monitor.check()?;
            Ok(dispatch!(simd::level(), simd => self.profile(simd, buffers, text)))
        });
        each.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_counts_marker_words_by_strand_and_sums_weights() {
        let mut weights = vec![0; KIND_WORDS * KINDS];
        weights[2] = -9; // AAAAAA, in the third kind.
        let profiler = Profiler::new(&weights, &[0b01]); // AAAAAAAAAAAC
        let texts: [&[u8]; 3] = [b"AAAAAAAAAAACG", b"NguuuuuuuuuuuN", b"ACGT"];
        let found = profiler.profiles(&texts, &Monitor::default()).unwrap();
        let facts = Vec::from_iter(found.iter().map(|p| (p.weights[2], p.marker_words, p.words)));
        assert_eq!(facts, [(-18.0, 1, 2), (0.0, -1, 1), (0.0, 0, 0)]);
    }
}

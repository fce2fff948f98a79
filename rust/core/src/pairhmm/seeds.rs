//! Finds roughly where two long nucleotide sequences overlap, from shared words.

use crate::words::{Words, hash};
use std::ops::Range;

pub struct Overlap {
    pub strength: f64,
    /// Of the indexed text, then of the other.
    pub spans: [Range<usize>; 2],
    /// How far the seeds stray beyond the diagonals of the two ends.
    pub drift: usize,
}

/// Where each word of a text is. A word that collides with another is overwritten, which only
/// thins the seeds.
pub struct Index {
    word: usize,
    slots: Vec<(u32, u32)>,
}

impl Index {
    pub fn new(text: &[u8]) -> Self {
        // Most 12-mers turn up by chance in a few million letters.
        let word = if text.len() > 1 << 20 { 14 } else { 12 };
        let mut index = Self { word, slots: vec![(u32::MAX, 0); 4 * text.len() + 1] };
        Words::new(word).scan(text, |start, words| {
            for (&word, at) in words.iter().zip(start as u32..) {
                let slot = index.slot(word);
                index.slots[slot] = (word, at);
            }
        });
        index
    }

    fn slot(&self, word: u32) -> usize {
        ((u64::from(hash(word)) * self.slots.len() as u64) >> 32) as usize
    }

    /// The densest stretch of the longest chain of shared words, if it is too dense for chance.
    pub fn overlap(&self, other: &[u8]) -> Option<Overlap> {
        // Each seed with the one before it in its chain; `tails` ends the best chain of each length.
        let (mut seeds, mut tails) =
            (Vec::<(usize, usize, Option<usize>)>::new(), Vec::<usize>::new());
        Words::new(self.word).scan(other, |start, words| {
            for (&word, row) in words.iter().zip(start..) {
                let (found, column) = self.slots[self.slot(word)];
                if found == word {
                    let length = tails.partition_point(|&tail| seeds[tail].1 < column as usize);
                    seeds.push((row, column as usize, length.checked_sub(1).map(|at| tails[at])));
                    tails.resize(tails.len().max(length + 1), 0);
                    tails[length] = seeds.len() - 1;
                }
            }
        });
        let mut chain =
            std::iter::successors(tails.last().copied(), |&at| seeds[at].2).map(|at| seeds[at]);
        let mut later = chain.next()?;
        let (mut last, mut strength, mut best) = (later, 0.0, None::<Overlap>);
        let diagonal = |(row, column, _): (usize, usize, _)| column as isize - row as isize;
        let mut strayed = (diagonal(last), diagonal(last));
        for seed in chain {
            strayed = (strayed.0.min(diagonal(seed)), strayed.1.max(diagonal(seed)));
            let (rows, columns) = (later.0 - seed.0, later.1 - seed.1);
            strength +=
                1.0 - (rows + columns) as f64 / 500.0 - rows.abs_diff(columns) as f64 / 50.0;
            if strength < 0.0 {
                (last, strength, strayed) = (seed, 0.0, (diagonal(seed), diagonal(seed)));
            } else if strength > best.as_ref().map_or(12.0, |best| best.strength) {
                let (first, end) = (diagonal(seed), diagonal(last));
                let drift = (first.min(end) - strayed.0).max(strayed.1 - first.max(end)) as usize;
                best = Some(Overlap {
                    strength,
                    spans: [seed.1..last.1 + self.word, seed.0..last.0 + self.word],
                    drift,
                });
            }
            later = seed;
        }
        best
    }
}

//! Finds roughly where two long nucleotide sequences overlap, from shared words.

use crate::words::{Words, hash};
use std::ops::Range;

const WORD: usize = 12;

pub struct Overlap {
    pub strength: f64,
    pub target: Range<usize>,
    pub query: Range<usize>,
    /// How far the seeds stray beyond the diagonals of the two ends.
    pub drift: usize,
}

/// The densest stretch of the longest chain of shared words, if it is too dense for chance.
pub fn overlap(target: &[u8], query: &[u8]) -> Option<Overlap> {
    // A word that collides with another is overwritten, which only thins the seeds.
    let bits = (4 * query.len()).next_power_of_two().ilog2().max(1);
    let (mut words, mut slots) = (Words::new(WORD), vec![(u32::MAX, 0); 1 << bits]);
    let slot = |word: u32| (hash(word) >> (32 - bits)) as usize;
    words.scan(query, |start, words| {
        words.iter().zip(start as u32..).for_each(|(&word, at)| slots[slot(word)] = (word, at));
    });
    // Each seed with the one before it in its chain; `tails` ends the best chain of each length.
    let (mut seeds, mut tails) = (Vec::<(usize, usize, Option<usize>)>::new(), Vec::<usize>::new());
    words.scan(target, |start, words| {
        for (&word, row) in words.iter().zip(start..) {
            let (found, column) = slots[slot(word)];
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
        strength += 1.0 - (rows + columns) as f64 / 500.0 - rows.abs_diff(columns) as f64 / 50.0;
        if strength < 0.0 {
            (last, strength, strayed) = (seed, 0.0, (diagonal(seed), diagonal(seed)));
        } else if strength > best.as_ref().map_or(12.0, |best| best.strength) {
            let (first, end) = (diagonal(seed), diagonal(last));
            let drift = (first.min(end) - strayed.0).max(strayed.1 - first.max(end)) as usize;
            best = Some(Overlap {
                strength,
                target: seed.0..last.0 + WORD,
                query: seed.1..last.1 + WORD,
                drift,
            });
        }
        later = seed;
    }
    best
}

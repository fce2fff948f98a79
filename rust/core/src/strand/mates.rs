//! How far the two reads of a pair cover the same letters.

use crate::words::{Words, hash, reverse_complement};
use crate::{Monitor, Result};
use rayon::prelude::*;

const WORD: usize = 10;
/// Enough that few words of a short read are found by chance.
const SLOTS: usize = 1 << 13;

/// For each pair, the share of the second read's words that the first has on its other strand.
pub fn mate_overlaps(texts: &[&[u8]], starts: &[usize], monitor: &Monitor) -> Result<Vec<f64>> {
    // A slot holds a word and the pair that it is from, so the table is never cleared.
    let buffers = || (Words::new(WORD), vec![(u32::MAX, 0); SLOTS]);
    let each = starts.par_iter().map_init(buffers, |(scanner, table), &start| {
        let (slot, pair) = (|word: u32| (hash(word) >> 16) as usize % SLOTS, start as u32);
        scanner.scan(texts[start], |_, words| {
            let others = words.iter().map(|&word| reverse_complement(word, WORD));
            others.for_each(|word| table[slot(word)] = (word, pair));
        });
        let (mut shared, mut all) = (0, 0);
        scanner.scan(texts[start + 1], |_, words| {
            shared += words.iter().filter(|&&word| table[slot(word)] == (word, pair)).count();
            all += words.len();
        });
        monitor.check().map(|()| shared as f64 / all.max(1) as f64)
    });
    each.collect()
}

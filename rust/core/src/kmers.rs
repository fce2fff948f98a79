//! Dense k-mer counts, and sums of per-k-mer scores along sequences.

use crate::words::{Words, reverse_complement};
use crate::{Monitor, Result};
use rayon::prelude::*;

pub const MAX_K: usize = 14;
/// Up to this k, each thread has a table of its own in its cache.
const MAX_PRIVATE_K: usize = 9;
const PIECE: usize = 1 << 18;

/// Adds the k-mers of the texts to `counts`, which has 4^k entries.
pub fn count(texts: &[&[u8]], k: usize, counts: &mut [u64], monitor: &Monitor) -> Result<()> {
    let pieces: Vec<&[u8]> = (texts.iter())
        .flat_map(|text| {
            (0..text.len()).step_by(PIECE).map(|at| &text[at..text.len().min(at + PIECE + k - 1)])
        })
        .collect();
    let (threads, size) = (rayon::current_num_threads(), counts.len());
    if k > MAX_PRIVATE_K {
        // Cache misses are nearly all the cost, so every thread reads all and keeps its share.
        let share = size.div_ceil(threads);
        let shares = counts.par_chunks_mut(share).enumerate();
        return shares.try_for_each(|(at, counts)| count_share(&pieces, k, at * share, counts, monitor));
    }
    // Pieces are short enough that this many cannot wrap a 32-bit count.
    let per_table = pieces.len().div_ceil(threads).clamp(1, u32::MAX as usize / PIECE);
    let total = std::sync::Mutex::new(counts);
    pieces.par_chunks(per_table).try_for_each(|pieces| {
        let (mut words, mut table) = (Words::new(k), vec![0u32; size]);
        for piece in pieces {
            words.scan(piece, |_, words| {
                let table = &mut table[..];
                words.iter().for_each(|&word| table[word as usize] += 1);
            });
            monitor.check()?;
        }
        let mut total = total.lock().expect("no thread panics with the lock");
        total.iter_mut().zip(table).for_each(|(sum, count)| *sum += u64::from(count));
        Ok(())
    })
}

fn count_share(pieces: &[&[u8]], k: usize, first: usize, counts: &mut [u64], monitor: &Monitor) -> Result<()> {
    let (mut words, mut kept, whole) = (Words::new(k), Vec::new(), counts.len() == 1 << (2 * k));
    for piece in pieces {
        words.scan(piece, |_, all| {
            let mut words = all;
            if !whole {
                kept.resize(kept.len().max(words.len()), 0);
                let mut count = 0;
                for word in words {
                    kept[count] = word.wrapping_sub(first as u32);
                    count += usize::from((kept[count] as usize) < counts.len());
                }
                words = &kept[..count];
            }
            let counts = &mut counts[..];
            words.iter().for_each(|&word| counts[word as usize] += 1);
        });
        monitor.check()?;
    }
    Ok(())
}

/// Moves each k-mer's count to the lesser of itself and its reverse complement.
pub fn make_canonical(k: usize, counts: &mut [u64], monitor: &Monitor) -> Result<()> {
    for word in 0..counts.len() {
        if counts[word] > 0 {
            let other = reverse_complement(word as u32, k) as usize;
            if other < word {
                counts[other] += std::mem::take(&mut counts[word]);
            }
        }
        if word % PIECE == 0 {
            monitor.check()?;
        }
    }
    Ok(())
}

/// A score for every k-mer, in fixed point: sums are exact, so their order cannot matter.
pub struct Scores {
    k: usize,
    table: Vec<i64>,
}

const ONE: f64 = (1u64 << 40) as f64;

impl Scores {
    /// With `both_strands`, a k-mer scores its own value less its reverse complement's.
    pub fn new(k: usize, values: &[f64], both_strands: bool) -> Self {
        let fixed = |word: usize| (values[word] * ONE).round() as i64;
        let other = |word: usize| fixed(reverse_complement(word as u32, k) as usize);
        let score = |word| fixed(word) - if both_strands { other(word) } else { 0 };
        Self { k, table: (0..values.len()).into_par_iter().map(score).collect() }
    }

    /// Each text's total score, and the number of windows scored.
    pub fn sum(&self, texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<(f64, usize)>> {
        let table = &self.table[..];
        let score = |words: &mut Words, text: &&[u8]| {
            let (mut sum, mut windows) = (0i128, 0);
            words.scan(text, |_, words| {
                let (fours, rest) = words.as_chunks::<4>();
                let total = |words: &[u32]| words.iter().map(|&word| table[word as usize]).sum::<i64>();
                sum += i128::from(fours.iter().map(|four| total(four)).sum::<i64>() + total(rest));
                windows += words.len();
            });
            monitor.check().map(|()| (i64::try_from(sum).map_or_else(|_| sum as f64, |sum| sum as f64) / ONE, windows))
        };
        texts.par_iter().map_init(|| Words::new(self.k), score).collect()
    }
}

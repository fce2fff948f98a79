//! Dense k-mer counts, and sums of per-k-mer scores along sequences.

use crate::words::{Words, reverse_complement};
use crate::{Monitor, Result};
use rayon::prelude::*;

pub const MAX_K: usize = 14;
/// Up to this k, each thread has a table of its own in its cache.
const MAX_PRIVATE_K: usize = 8;
/// Long texts are cut into pieces of this size, for threads to share and Ctrl-C to stop.
const PIECE: usize = 1 << 18;

/// Adds k-mers to a table of 4^k counts that the caller owns.
pub struct Counter {
    k: usize,
    /// All the windows added, those with an unknown letter included.
    pub windows: usize,
    pub counted: usize,
    /// For a large k, the low byte of each count. These fit the cache where the counts would not,
    /// and only a carry touches the table.
    low_bytes: Vec<u8>,
}

/// Visits eight words at a time, which lets their memory accesses overlap.
#[inline(always)]
fn each(words: &[u32], mut visit: impl FnMut(usize)) {
    let (eights, rest) = words.as_chunks::<8>();
    eights.iter().for_each(|eight| eight.iter().for_each(|&word| visit(word as usize)));
    rest.iter().for_each(|&word| visit(word as usize));
}

impl Counter {
    pub fn new(k: usize) -> Self {
        Self {
            k,
            windows: 0,
            counted: 0,
            low_bytes: vec![0; usize::from(k > MAX_PRIVATE_K) << (2 * k)],
        }
    }

    pub fn add(&mut self, texts: &[&[u8]], counts: &mut [u64], monitor: &Monitor) -> Result<()> {
        let (k, threads) = (self.k, rayon::current_num_threads());
        self.windows += texts.iter().map(|text| (text.len() + 1).saturating_sub(k)).sum::<usize>();
        let pieces: Vec<&[u8]> = (texts.iter())
            .flat_map(|text| {
                (0..text.len())
                    .step_by(PIECE)
                    .map(|at| &text[at..text.len().min(at + PIECE + k - 1)])
            })
            .collect();
        if k > MAX_PRIVATE_K {
            // Cache misses are most of the cost, so every thread reads all and keeps its share.
            let share = counts.len().div_ceil(threads);
            let shares = self.low_bytes.par_chunks_mut(share).zip(counts.par_chunks_mut(share));
            let added = shares
                .enumerate()
                .map(|(at, (low, counts))| add_share(&pieces, k, at * share, low, counts, monitor));
            self.counted += added.sum::<Result<usize>>()?;
            return Ok(());
        }
        // Pieces are short enough that this many cannot wrap a 32-bit count.
        let per_table = pieces.len().div_ceil(threads).clamp(1, u32::MAX as usize / PIECE);
        let total = std::sync::Mutex::new(counts);
        let added = pieces.par_chunks(per_table).map(|pieces| {
            let (mut words, mut table) = (Words::new(k), vec![0u32; 1 << (2 * MAX_PRIVATE_K)]);
            for piece in pieces {
                words.scan(piece, |_, words| {
                    let table = &mut table[..1 << (2 * MAX_PRIVATE_K)];
                    each(words, |word| table[word % table.len()] += 1);
                });
                monitor.check()?;
            }
            let mut total = total.lock().expect("no thread panics with the lock");
            total.iter_mut().zip(&table).for_each(|(sum, &count)| *sum += u64::from(count));
            Ok(table[..total.len()].iter().map(|&count| count as usize).sum::<usize>())
        });
        self.counted += added.sum::<Result<usize>>()?;
        Ok(())
    }

    /// Completes the table, once all the texts are in.
    pub fn finish(&mut self, counts: &mut [u64], monitor: &Monitor) -> Result<()> {
        let low_bytes = std::mem::take(&mut self.low_bytes);
        counts.par_chunks_mut(512).zip(low_bytes.par_chunks(512)).try_for_each(|(counts, low)| {
            // Pages with nothing to add stay unmapped.
            if low != [0; 512] {
                counts.iter_mut().zip(low).for_each(|(count, &low)| *count += u64::from(low));
            }
            monitor.check()
        })
    }
}

fn add_share(
    pieces: &[&[u8]],
    k: usize,
    first: usize,
    low_bytes: &mut [u8],
    counts: &mut [u64],
    monitor: &Monitor,
) -> Result<usize> {
    let mut added = 0;
    let (mut words, mut kept, size) = (Words::new(k), Vec::new(), counts.len());
    for piece in pieces {
        words.scan(piece, |_, all| {
            let mut words = all;
            if size < 1 << (2 * k) {
                kept.resize(kept.len().max(words.len()), 0);
                let (kept, mut count) = (&mut kept[..], 0);
                each(words, |word| {
                    kept[count] = word.wrapping_sub(first) as u32;
                    count += usize::from(word.wrapping_sub(first) < size);
                });
                words = &kept[..count];
            }
            added += words.len();
            let (low_bytes, counts) = (&mut low_bytes[..], &mut counts[..]);
            each(words, |word| {
                low_bytes[word] = low_bytes[word].wrapping_add(1);
                if low_bytes[word] == 0 {
                    counts[word] += 256;
                }
            });
        });
        monitor.check()?;
    }
    Ok(added)
}

/// Moves each k-mer's count to the lesser of itself and its reverse complement.
pub fn make_canonical(counts: &mut [u64], monitor: &Monitor) -> Result<()> {
    let k = counts.len().ilog2() as usize / 2;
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

/// What a model makes of one text.
pub struct Scored {
    /// In bits.
    pub log_odds: f64,
    /// How many windows that rests on.
    pub words: usize,
}

/// A score for every k-mer, in fixed point: sums are exact, so their order cannot matter.
pub struct Scores {
    k: usize,
    table: Vec<i64>,
}

/// One, in fixed point with 40 binary places.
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
    pub fn sum(&self, texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<Scored>> {
        let table = &self.table[..];
        let score = |words: &mut Words, text: &&[u8]| {
            let (mut sum, mut windows) = (0i128, 0);
            words.scan(text, |_, words| {
                let (mut block, last) = (0, table.len().checked_sub(1).expect("4^k scores"));
                each(words, |word| block += table[word & last]);
                sum += i128::from(block);
                windows += words.len();
            });
            monitor.advance(1).map(|()| Scored { log_odds: sum as f64 / ONE, words: windows })
        };
        texts.par_iter().map_init(|| Words::new(self.k), score).collect()
    }
}

//! Imitation reads, cut from transcripts.

use crate::random::Stream;
use crate::simulate::miscopy;
use crate::{Monitor, Ragged, Result};
use std::ops::Range;

/// Appends a window of a length drawn from `lengths`, or all of a shorter text.
pub(super) fn window(
    text: &[u8],
    lengths: Range<usize>,
    rate: f64,
    random: &mut Stream,
    read: &mut Vec<u8>,
) {
    let length = (lengths.start + random.below(lengths.len())).min(text.len());
    let start = random.below(text.len() - length + 1);
    miscopy(&text[start..start + length], rate, random, read);
}

/// `count` windows from the texts in turn, with error rates from `rates` in turn.
pub fn windows(
    texts: &[&[u8]],
    count: usize,
    lengths: Range<usize>,
    rates: &[f64],
    seed: u64,
) -> Ragged {
    let (mut reads, mut random) = (Ragged::default(), Stream::new(seed, 0));
    for (index, &rate) in (0..count).zip(rates.iter().cycle()) {
        window(
            texts[index * texts.len() / count],
            lengths.clone(),
            rate,
            &mut random,
            &mut reads.bytes,
        );
        reads.close();
    }
    reads
}

/// A copy of each text with sequencing errors.
pub fn miscopies(texts: &[&[u8]], rate: f64, seed: u64, monitor: &Monitor) -> Result<Ragged> {
    let (mut reads, mut random) = (Ragged::default(), Stream::new(seed, 0));
    for text in texts {
        miscopy(text, rate, &mut random, &mut reads.bytes);
        reads.close();
        monitor.check()?;
    }
    Ok(reads)
}

//! Evidence of strand from overlapping reads.

use crate::words::{Words, hash, reverse_complement};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// Long enough that two unrelated reads seldom share one, and short enough to survive errors.
const WORD: usize = 15;
// The numbers below were set by trial on reads made from the training transcripts.
/// One word in this many is kept.
const SAMPLING: u32 = 4;
/// A read must share this many kept words, net, to take evidence from others: about twelve 15-mers.
const FEWEST_SHARED: f64 = 3.0;
/// A word on which more than a few reads are split is an adapter's or a repeat's, and is ignored.
const FEW_HOLDERS: usize = 8;
const LEAST_AGREEMENT: f64 = 0.5;
const ROUNDS: usize = 3;
/// Overlapping reads repeat each other's evidence, so it is averaged, never summed. Together
/// they weigh at most this many times the read itself.
const NEIGHBOURS_WORTH: f64 = 3.0;

/// What the reads that overlap each read add to its `log_odds`.
///
/// Reads never meet in pairs. Each word takes the mean opinion of the other reads that hold it,
/// weighted by their confidence, and each read takes the mean of its words. So the work is
/// linear in the letters, however deep one gene is.
pub fn pool(texts: &[&[u8]], log_odds: &[f64], monitor: &Monitor) -> Result<Vec<f64>> {
    // The canonical word, then the read, then whether the read has it reversed.
    let letters: usize = texts.iter().map(|text| text.len()).sum();
    let mut entries: Vec<u64> = Vec::with_capacity(letters / (SAMPLING as usize - 1));
    let mut words = Words::new(WORD);
    for (read, text) in texts.iter().enumerate() {
        words.scan(text, |_, words| {
            for &word in words {
                let canonical = word.min(reverse_complement(word, WORD));
                if hash(canonical) < u32::MAX / SAMPLING {
                    entries.push(
                        u64::from(canonical) << 34
                            | (read as u64) << 1
                            | u64::from(word != canonical),
                    );
                }
            }
        });
        monitor.check()?;
    }
    sort(&mut entries, monitor)?;
    entries.dedup_by_key(|entry| *entry >> 1);
    let decode = |entry: &u64| ((entry >> 1) as u32 as usize, 1.0 - 2.0 * (entry & 1) as f64);

    let mut beliefs = log_odds.to_vec();
    for _ in 0..ROUNDS {
        // For each read: the sum of its words' opinions, of their weights and of their signs,
        // and their number.
        let mut votes = vec![[0.0; 4]; texts.len()];
        // Miscopied adapter words are shared by chance, so a read with an adapter must share more.
        let mut needed = vec![FEWEST_SHARED; texts.len()];
        for holders in entries.chunk_by(|a, b| a >> 34 == b >> 34).filter(|all| all.len() > 1) {
            let (mut sum, mut weight, mut if_unanimous) = (0.0, 0.0, 0.0);
            for (read, sign) in holders.iter().map(decode) {
                sum += sign * beliefs[read] * beliefs[read].abs();
                weight += beliefs[read].abs();
                if_unanimous += beliefs[read] * beliefs[read];
            }
            if holders.len() > FEW_HOLDERS && sum.abs() < LEAST_AGREEMENT * if_unanimous {
                holders.iter().map(decode).for_each(|(read, _)| needed[read] += 1.0);
                continue;
            }
            let depth = ((holders.len() - 1) as f64).min(4.0);
            for (read, sign) in holders.iter().map(decode) {
                let own = beliefs[read];
                let opinion = (sign * sum - own * own.abs()) / (weight - own.abs() + 1e-6);
                let [opinions, weights, net, words] = &mut votes[read];
                *words += 1.0;
                (*opinions, *weights, *net) =
                    (*opinions + depth * opinion, *weights + depth, *net + opinion.signum());
            }
            monitor.check()?;
        }
        for (read, [opinions, weights, net, words]) in votes.into_iter().enumerate() {
            let worth = if net.abs() >= needed[read] { NEIGHBOURS_WORTH } else { 0.0 };
            let (own, opinion) = (log_odds[read], opinions / weights.max(1.0));
            // Each neighbour counts as one read, up to their limit. Those that agree, but are
            // less sure, take nothing away.
            let worth = worth.min(weights / words.max(1.0));
            let weaker = opinion * own >= 0.0 && opinion.abs() < own.abs();
            beliefs[read] = if weaker { own } else { (own + worth * opinion) / (1.0 + worth) };
        }
    }
    Ok(beliefs.iter().zip(log_odds).map(|(belief, own)| belief - own).collect())
}

/// A parallel sort in steps short enough to cancel.
fn sort(entries: &mut [u64], monitor: &Monitor) -> Result<()> {
    monitor.check()?;
    if entries.len() < 1 << 22 {
        entries.par_sort_unstable();
        return Ok(());
    }
    let (low, _, high) = entries.select_nth_unstable(entries.len() / 2);
    let (low, high) = rayon::join(|| sort(low, monitor), || sort(high, monitor));
    low.and(high)
}

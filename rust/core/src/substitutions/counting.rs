//! Counts the letter pairs and gaps of alignments.

use super::tally::{BINS, Extra, FEWEST_UNITS, STRETCH, Tally};
use crate::alphabet::{Alphabet, UNKNOWN, describe_letter};
use crate::{Alignments, Error, GAP, Monitor, Result};
use rayon::prelude::*;
use std::ops::Range;

/// In a multiple alignment each row's gaps are counted against at most this many other rows.
const GAP_PARTNERS: usize = 16;

/// Codes are the letters, then one each for ambiguity, a gap and anything else.
pub struct Counter {
    letters: usize,
    codes: [u8; 256],
}

impl Counter {
    /// `alphabet` codes the letters from 0, and all ambiguity as `letters`.
    pub fn new(alphabet: &Alphabet, letters: usize) -> Self {
        let codes = std::array::from_fn(|byte| match alphabet.code(byte as u8) {
            _ if byte as u8 == GAP => letters as u8 + 1,
            UNKNOWN => letters as u8 + 2,
            code => code,
        });
        Self { letters, codes }
    }

    /// The counts by block and, if the blocks are few, by stretch. Each bin is filled by one
    /// thread in one order, so the sums never depend on the threads.
    pub fn count(&self, blocks: &Alignments, monitor: &Monitor) -> Result<[Tally; 2]> {
        let whole = |block: usize| (block, 0..blocks.width(block));
        let by_block = self.tally(blocks, blocks.len(), whole, true, monitor)?;
        let few = if blocks.len() < FEWEST_UNITS { blocks.len() } else { 0 };
        let mut starts = vec![0];
        (0..few).for_each(|block| starts.push(starts[block] + blocks.width(block).div_ceil(STRETCH)));
        let stretch = |index: usize| {
            let block = starts.partition_point(|&start| start <= index) - 1;
            let start = (index - starts[block]) * STRETCH;
            (block, start..blocks.width(block).min(start + STRETCH))
        };
        Ok([by_block, self.tally(blocks, starts[few], stretch, false, monitor)?])
    }

    fn tally(
        &self,
        blocks: &Alignments,
        units: usize,
        unit: impl Fn(usize) -> (usize, Range<usize>) + Sync,
        gaps: bool,
        monitor: &Monitor,
    ) -> Result<Tally> {
        // Neighbouring bins go to one thread, which then reads neighbouring blocks.
        let (mut tally, size) = (Tally::new(self.letters, units), self.letters + 3);
        let (width, run) = (tally.width, units.div_ceil(64).clamp(1, 128));
        let faults = tally.bins.par_chunks_mut(run * width).enumerate().map(|(chunk, bins)| {
            let (mut pairs, mut rows) = (vec![0; size * size], Vec::new());
            for first in (chunk * run..units).step_by(BINS) {
                for (index, bin) in (first..units).zip(bins.chunks_mut(width)) {
                    let (block, columns) = unit(index);
                    rows.clear();
                    rows.extend(blocks.block(block).map(|row| &blocks.rows.get(row)[columns.clone()]));
                    let known = match rows[..] {
                        [] | [_] => true,
                        [first, second] => self.count_pair(first, second, &mut pairs, bin),
                        _ => self.count_multiple(&rows, bin, monitor),
                    };
                    if !known {
                        return Some(block);
                    }
                    if gaps {
                        count_gaps(&rows, &mut bin[self.letters * self.letters..], monitor);
                    }
                }
                monitor.check().ok()?;
            }
            None
        });
        let fault = faults.flatten().min();
        monitor.check()?;
        fault.map_or(Ok(tally), |block| Err(self.complaint(blocks, block)))
    }

    #[inline(always)]
    fn code(&self, letter: u8) -> usize {
        usize::from(self.codes[usize::from(letter)])
    }

    fn count_pair(&self, first: &[u8], second: &[u8], pairs: &mut [u64], bin: &mut [f64]) -> bool {
        let size = self.letters + 3;
        for (&a, &b) in first.iter().zip(second) {
            pairs[self.code(a) * size + self.code(b)] += 1;
        }
        let mut known = true;
        for (a, row) in pairs.chunks_exact_mut(size).enumerate() {
            for (b, count) in row.iter_mut().enumerate() {
                known &= self.add(bin, a, b, std::mem::take(count) as i64 as f64);
            }
        }
        known
    }

    /// All pairs of each column, from its tally of letters, weighted so that a column counts as
    /// much as its rows could in separate pairs.
    fn count_multiple(&self, rows: &[&[u8]], bin: &mut [f64], monitor: &Monitor) -> bool {
        let (size, weight) = (self.letters + 3, 0.5 / (rows.len() - 1) as f64);
        let (mut sums, mut tallies) = (vec![0u64; size * size], Vec::new());
        for start in (0..rows[0].len()).step_by(256).take_while(|_| monitor.check().is_ok()) {
            tallies.clear();
            tallies.resize(size * (rows[0].len() - start).min(256), 0u64);
            for row in rows {
                for (tally, &letter) in tallies.chunks_exact_mut(size).zip(&row[start..]) {
                    tally[self.code(letter)] += 1;
                }
            }
            for tally in tallies.chunks_exact(size) {
                for (a, &count) in tally.iter().enumerate().filter(|(_, count)| **count > 0) {
                    let sums = &mut sums[a * size..][..size];
                    sums.iter_mut().zip(tally).for_each(|(sum, other)| *sum += count * other);
                    sums[a] -= count;
                }
            }
        }
        let mut cells = sums.iter().enumerate();
        cells.all(|(cell, &sum)| self.add(bin, cell / size, cell % size, weight * sum as f64))
    }

    /// Files a count under its pair or its reason for being skipped. False for a foreign letter.
    #[inline(always)]
    fn add(&self, bin: &mut [f64], a: usize, b: usize, count: f64) -> bool {
        let (letters, gap) = (self.letters, self.letters + 1);
        match a.max(b) {
            code if code < letters => bin[a * letters + b] += count,
            code if code == letters => bin[letters * letters + Extra::AmbiguousColumns as usize] += count,
            code if code > gap => return count == 0.0,
            _ if a != b => bin[letters * letters + Extra::GapColumns as usize] += count,
            _ => {}
        }
        true
    }

    fn complaint(&self, blocks: &Alignments, block: usize) -> Error {
        let rows = blocks.block(block);
        let message = rows.clone().find_map(|row| {
            let text = blocks.rows.get(row);
            let at = text.iter().position(|&letter| self.code(letter) == self.letters + 2)?;
            let (letter, row) = (describe_letter(text, at), blocks.describe_row(rows.start, row));
            Some(format!("{letter} of {row} is not in the alphabet"))
        });
        Error::Record { index: block, message: message.unwrap_or_default() }
    }
}

/// Gaps of all pairs of rows or, where rows are many, of an evenly spread sample of pairs.
fn count_gaps(rows: &[&[u8]], extras: &mut [f64], monitor: &Monitor) {
    if let [first, second] = rows {
        return count_pair_gaps(first, second, 1.0, extras);
    }
    let others = rows.len().saturating_sub(1);
    let partners = others.min(GAP_PARTNERS);
    for (index, row) in rows.iter().enumerate().take_while(|_| monitor.check().is_ok()) {
        for partner in 0..partners {
            let offset = 1 + (2 * partner + 1) * others / (2 * partners);
            count_pair_gaps(row, rows[(index + offset) % rows.len()], 0.5 / partners as f64, extras);
        }
    }
}

/// End gaps are missing sequence, not mutations, and are left out.
fn count_pair_gaps(first: &[u8], second: &[u8], weight: f64, extras: &mut [f64]) {
    let paired = |(a, b): (&u8, &u8)| *a != GAP && *b != GAP;
    let Some(start) = first.iter().zip(second).position(paired) else { return };
    let end = first.iter().zip(second).rposition(paired).unwrap_or(start) + 1;
    // A column's kind: 0 a pair, 1 an insertion, 2 a deletion, 3 a gap in both rows.
    let (mut opened, mut letters) = ([0usize; 4], [0usize; 4]);
    let (mut last_kind, mut next) = (0, usize::MAX);
    for chunk in (start..end).step_by(64) {
        let (first, second) = (&first[chunk..end.min(chunk + 64)], &second[chunk..]);
        let mut flags = [0u8; 64];
        for (flag, (&a, &b)) in flags.iter_mut().zip(first.iter().zip(second)) {
            *flag = u8::from(a == GAP) | u8::from(b == GAP);
        }
        let pack = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut gapped = flags.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | pack(eight));
        while gapped != 0 {
            let at = gapped.trailing_zeros() as usize;
            gapped &= gapped - 1;
            let kind = usize::from(first[at] == GAP) + 2 * usize::from(second[at] == GAP);
            last_kind = if chunk + at == next { last_kind } else { 0 };
            opened[kind] += usize::from(kind != last_kind);
            letters[kind] += 1;
            (last_kind, next) = (if kind == 3 { last_kind } else { kind }, chunk + at + 1);
        }
    }
    let pairs = end - start - letters.iter().sum::<usize>();
    for (extra, count) in [
        (Extra::Insertions, opened[1]),
        (Extra::Deletions, opened[2]),
        (Extra::InsertedLetters, letters[1]),
        (Extra::DeletedLetters, letters[2]),
        (Extra::Openings, pairs - 1 + opened[1] + opened[2]),
    ] {
        extras[extra as usize] += weight * count as f64;
    }
}

//! Counts the letter pairs and gaps of alignments.

use super::columns::{count_gaps, count_nucleotides};
use super::tally::{BINS, Extra, FEWEST_UNITS, STRETCH, Tallies, Tally};
use crate::alphabet::{Alphabet, UNKNOWN, describe_letter};
use crate::{Blocks, Error, GAP, MISSING, Monitor, Result};
use rayon::prelude::*;
use std::ops::Range;

/// The codes after those of the letters. A column that is not a pair of letters is filed under the
/// later of its two codes.
#[derive(Clone, Copy)]
enum Other {
    Ambiguous,
    Unaligned,
    Gap,
    Missing,
    Foreign,
}

const OTHERS: [Other; 5] =
    [Other::Ambiguous, Other::Unaligned, Other::Gap, Other::Missing, Other::Foreign];

pub struct Counter {
    letters: usize,
    codes: [u8; 256],
    nucleotides: bool,
}

impl Counter {
    /// `alphabet` codes the letters from 0, and all ambiguity as `letters`.
    pub fn new(alphabet: &Alphabet, letters: usize) -> Self {
        let other = |kind: Other| letters as u8 + kind as u8;
        let codes = std::array::from_fn(|byte| match alphabet.code(byte as u8) {
            _ if byte as u8 == GAP => other(Other::Gap),
            _ if byte as u8 == MISSING => other(Other::Missing),
            UNKNOWN => other(Other::Foreign),
            _ if (byte as u8).is_ascii_lowercase() => other(Other::Unaligned),
            code => code,
        });
        let nucleotides =
            letters == 4 && b"ACGT".map(|letter| alphabet.code(letter)) == [0, 1, 2, 3];
        Self { letters, codes, nucleotides }
    }

    /// The counts by block and, if the blocks are few, by stretch. Each bin is filled by one
    /// thread in one order, so the sums never depend on the threads.
    pub fn count(&self, blocks: &Blocks, monitor: &Monitor) -> Result<Tallies> {
        let whole = |block: usize| [(block, 0..blocks.width(block))];
        let by_block = self.tally(blocks, blocks.len(), whole, true, monitor)?;
        let few = if blocks.len() < FEWEST_UNITS { blocks.len() } else { 0 };
        let mut starts = vec![0];
        (0..few)
            .for_each(|block| starts.push(starts[block] + blocks.width(block).div_ceil(STRETCH)));
        let stretch = |index: usize| {
            let block = starts.partition_point(|&start| start <= index) - 1;
            let start = (index - starts[block]) * STRETCH;
            let (width, end) = (blocks.width(block), blocks.width(block).min(start + STRETCH));
            [(
                block,
                if self.turns(blocks, block) { width - end..width - start } else { start..end },
            )]
        };
        Ok(Tallies {
            by_alignment: by_block,
            by_stretch: self.tally(blocks, starts[few], stretch, false, monitor)?,
        })
    }

    /// Whether a pair is counted as its reverse complement, which is its query's own strand.
    #[inline]
    fn turns(&self, blocks: &Blocks, block: usize) -> bool {
        self.nucleotides && blocks.has_reversed_query(block)
    }

    /// The counts by group of blocks. Stretches then play no part, so their tally is empty.
    pub fn count_groups(
        &self,
        blocks: &Blocks,
        groups: &[Vec<usize>],
        monitor: &Monitor,
    ) -> Result<Tallies> {
        let members =
            |group: usize| groups[group].iter().map(|&block| (block, 0..blocks.width(block)));
        Ok(Tallies {
            by_alignment: self.tally(blocks, groups.len(), members, true, monitor)?,
            ..Tallies::empty(self.letters)
        })
    }

    /// `unit` gives the blocks of a unit, each with its columns.
    fn tally<Parts: IntoIterator<Item = (usize, Range<usize>)>>(
        &self,
        blocks: &Blocks,
        units: usize,
        unit: impl Fn(usize) -> Parts + Sync,
        gaps: bool,
        monitor: &Monitor,
    ) -> Result<Tally> {
        // Neighbouring bins go to one thread, which then reads neighbouring blocks.
        let (mut tally, size) = (Tally::new(self.letters, units), self.letters + OTHERS.len());
        let (width, run) = (tally.width, units.div_ceil(64).clamp(1, 128));
        let faults = tally.bins.par_chunks_mut(run * width).enumerate().map(|(chunk, bins)| {
            let (mut pairs, mut rows) = (vec![0; size * size], Vec::new());
            for first in (chunk * run..units).step_by(BINS) {
                for (index, bin) in (first..units).zip(bins.chunks_mut(width)) {
                    for (block, columns) in unit(index) {
                        monitor.check().ok()?;
                        rows.clear();
                        rows.extend(
                            blocks.block(block).map(|row| &blocks.rows.get(row)[columns.clone()]),
                        );
                        // Reversing a table of ACGT complements both of its letters.
                        let turns = self.turns(blocks, block);
                        if turns {
                            bin[..16].reverse();
                        }
                        let known = match rows[..] {
                            [] | [_] => true,
                            [first, second] => self.count_pair(first, second, &mut pairs, bin),
                            _ => self.count_multiple(&rows, bin, monitor),
                        };
                        if turns {
                            bin[..16].reverse();
                        }
                        if !known {
                            return Some(block);
                        }
                        if gaps {
                            count_gaps(&rows, &mut bin[self.letters * self.letters..], monitor);
                        }
                    }
                }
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
        if let Some((table, gapped)) =
            self.nucleotides.then(|| count_nucleotides(first, second)).flatten()
        {
            bin.iter_mut().zip(table).for_each(|(sum, count)| *sum += f64::from(count));
            bin[16 + Extra::GapColumns as usize] += f64::from(gapped);
            return true;
        }
        let size = self.letters + OTHERS.len();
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
        let (size, weight) = (self.letters + OTHERS.len(), 0.5 / (rows.len() - 1) as f64);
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
        let mut pairs = sums.iter().enumerate();
        pairs.all(|(pair, &sum)| self.add(bin, pair / size, pair % size, weight * sum as f64))
    }

    /// Files a count under its pair or its reason for being skipped. False for a foreign letter.
    #[inline(always)]
    fn add(&self, bin: &mut [f64], a: usize, b: usize, count: f64) -> bool {
        let letters = self.letters;
        let Some(other) = a.max(b).checked_sub(letters) else {
            bin[a * letters + b] += count;
            return true;
        };
        let extra = match OTHERS[other] {
            Other::Foreign => return count == 0.0,
            // Neither row has a letter here, so nothing is left out.
            _ if a.min(b) >= letters + Other::Gap as usize => return true,
            Other::Ambiguous => Extra::AmbiguousColumns,
            Other::Unaligned => Extra::UnalignedColumns,
            Other::Gap => Extra::GapColumns,
            Other::Missing => Extra::MissingColumns,
        };
        bin[letters * letters + extra as usize] += count;
        true
    }

    fn complaint(&self, blocks: &Blocks, block: usize) -> Error {
        let rows = blocks.block(block);
        let message = rows.clone().find_map(|row| {
            let text = blocks.rows.get(row);
            let at = text
                .iter()
                .position(|&letter| self.code(letter) == self.letters + Other::Foreign as usize)?;
            let (letter, row) = (describe_letter(text, at), blocks.describe_row(rows.start, row));
            Some(format!("{letter} of {row} is not in the alphabet"))
        });
        Error::Record { index: block, message: message.unwrap_or_default() }
    }
}

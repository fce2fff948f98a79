//! Counts the letter pairs and gaps of alignments.

use super::columns::count_nucleotides;
use super::gaps::{Extras, count_gaps};
use super::sites::{SITE_BINS, Site, SiteTables, add_sites};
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

/// What a pass counts beside the letter pairs of its units.
#[derive(Clone, Copy, Default)]
struct Also {
    gaps: bool,
    sites: bool,
}

/// What one thread reuses from block to block.
struct Scratch<'a> {
    rows: Vec<&'a [u8]>,
    pairs: Vec<u64>,
    sites: SiteTables,
}

#[inline(always)]
fn add_to(sums: &mut [f64], counts: &[f64]) {
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}

/// Reversing a table of ACGT complements both of its letters.
#[inline(always)]
fn add_nucleotides(sums: &mut [f64], table: &[i32; 16], turns: bool) {
    let sums = sums[..16].iter_mut();
    match turns {
        true => sums.zip(table.iter().rev()).for_each(|(sum, &count)| *sum += f64::from(count)),
        false => sums.zip(table).for_each(|(sum, &count)| *sum += f64::from(count)),
    }
}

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

    /// The counts by block, by site and, if the blocks are few, by stretch. Each bin is filled by
    /// one thread in one order, so the sums never depend on the threads.
    pub fn count(&self, blocks: &Blocks, monitor: &Monitor) -> Result<Tallies> {
        self.count_with(blocks, self.nucleotides, monitor)
    }

    /// As `count`, for blocks that are known to share no sites.
    pub fn count_independent(&self, blocks: &Blocks, monitor: &Monitor) -> Result<Tallies> {
        self.count_with(blocks, false, monitor)
    }

    fn count_with(&self, blocks: &Blocks, sites: bool, monitor: &Monitor) -> Result<Tallies> {
        let few = blocks.len() < FEWEST_UNITS;
        let whole = |block: usize| [(block, 0..blocks.width(block))];
        let mut tallies =
            self.tally(blocks, blocks.len(), whole, Also { gaps: !few, sites }, monitor)?;
        if few {
            self.count_stretches(blocks, &mut tallies, monitor)?;
        }
        Ok(tallies)
    }

    /// Fills `by_stretch`, and adds the gaps to both it and `by_alignment`.
    fn count_stretches(
        &self,
        blocks: &Blocks,
        tallies: &mut Tallies,
        monitor: &Monitor,
    ) -> Result<()> {
        let mut starts = vec![0];
        (0..blocks.len())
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
        let units = starts[blocks.len()];
        tallies.by_stretch =
            self.tally(blocks, units, stretch, Also::default(), monitor)?.by_alignment;
        let (table, width) = (self.letters * self.letters, tallies.by_stretch.width);
        let each_block =
            tallies.by_alignment.bins.par_chunks_mut(width).enumerate().map(|(block, bin)| {
                let mut by_stretch = vec![Extras::default(); units.min(BINS)];
                let (turns, columns) = (self.turns(blocks, block), blocks.width(block));
                let stretch_of = |column: usize| {
                    (starts[block] + if turns { columns - 1 - column } else { column } / STRETCH)
                        % BINS
                };
                let rows: Vec<&[u8]> =
                    blocks.block(block).map(|row| blocks.rows.get(row)).collect();
                let weighted = bin[table + Extra::WeightedPairs as usize];
                bin[table + Extra::Openings as usize] =
                    count_gaps(&rows, weighted, &mut by_stretch, stretch_of, monitor);
                by_stretch.iter().for_each(|gaps| add_to(&mut bin[table..], gaps));
                by_stretch
            });
        for by_stretch in each_block.collect::<Vec<_>>() {
            let bins = tallies.by_stretch.bins.chunks_mut(width);
            bins.zip(by_stretch).for_each(|(bin, gaps)| add_to(&mut bin[table..], &gaps));
        }
        monitor.check()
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
        self.tally(blocks, groups.len(), members, Also { gaps: true, sites: false }, monitor)
    }

    /// `unit` gives the blocks of a unit, each with its columns. The units go in `by_alignment`.
    fn tally<Parts: IntoIterator<Item = (usize, Range<usize>)>>(
        &self,
        blocks: &Blocks,
        units: usize,
        unit: impl Fn(usize) -> Parts + Sync,
        also: Also,
        monitor: &Monitor,
    ) -> Result<Tallies> {
        // Neighbouring bins go to one thread, which then reads neighbouring blocks.
        let mut tally = Tally::new(self.letters, units);
        let (width, run) = (tally.width, units.div_ceil(64).clamp(1, 128));
        let parts = tally.bins.par_chunks_mut(run * width).enumerate().map(|(chunk, bins)| {
            let mut scratch = Scratch {
                rows: Vec::new(),
                pairs: vec![0; (self.letters + OTHERS.len()).pow(2)],
                sites: vec![[0.0; 16]; if also.sites { SITE_BINS } else { 0 }],
            };
            for first in (chunk * run..units).step_by(BINS) {
                for (index, bin) in (first..units).zip(bins.chunks_mut(width)) {
                    for (block, columns) in unit(index) {
                        monitor.check()?;
                        scratch.rows.clear();
                        let rows =
                            blocks.block(block).map(|row| &blocks.rows.get(row)[columns.clone()]);
                        scratch.rows.extend(rows);
                        if !self.count_block(blocks, block, &mut scratch, bin, also, monitor) {
                            return Err(self.complaint(blocks, block));
                        }
                    }
                }
            }
            Ok(scratch.sites)
        });
        let (mut by_site, mut faults) = (Vec::new(), Vec::new());
        for part in parts.collect::<Vec<_>>() {
            part.map_or_else(|fault| faults.push(fault), |sites| add_sites(&mut by_site, &sites));
        }
        monitor.check()?;
        let place =
            |fault: &Error| if let Error::Record { index, .. } = fault { *index } else { 0 };
        let tallies = Tallies { by_alignment: tally, by_site, ..Tallies::empty(self.letters) };
        faults.into_iter().min_by_key(place).map_or(Ok(tallies), Err)
    }

    /// Counts `scratch.rows`, which are part of a block. False for a foreign letter.
    #[inline]
    fn count_block(
        &self,
        blocks: &Blocks,
        block: usize,
        scratch: &mut Scratch,
        bin: &mut [f64],
        also: Also,
        monitor: &Monitor,
    ) -> bool {
        let Scratch { rows, pairs, sites } = scratch;
        let (table, mut weighted) = (self.letters * self.letters, 0.0);
        let site =
            if also.sites && rows.len() > 1 { Site::of(blocks, block) } else { Site::default() };
        let known = match rows[..] {
            [] | [_] => return true,
            [first, second] if self.nucleotides => {
                let turns = self.turns(blocks, block);
                let introns = if also.sites { blocks.introns_of(block) } else { &[] };
                let found = count_nucleotides(
                    [first, second],
                    site,
                    introns,
                    #[inline(always)]
                    |at, own| {
                        if let Some(sums) = sites.get_mut(at) {
                            add_nucleotides(sums, own, turns);
                        }
                    },
                );
                if found.is_whole {
                    add_nucleotides(bin, &found.table, turns);
                    bin[table + Extra::GapColumns as usize] += f64::from(found.gap_columns);
                }
                found.is_whole || self.count_pair([first, second], turns, pairs, bin)
            }
            [first, second] => self.count_pair([first, second], false, pairs, bin),
            _ => {
                let mut own = vec![0.0; bin.len()];
                let known = self.count_multiple(rows, &mut own, monitor);
                weighted = own[..table].iter().sum();
                own[table + Extra::WeightedPairs as usize] = weighted;
                add_to(bin, &own);
                sites.get_mut(site.bin()).into_iter().for_each(|sums| add_to(sums, &own));
                known
            }
        };
        if also.gaps {
            let extras: &mut Extras = bin.last_chunk_mut().expect("a bin ends with its extras");
            let openings = if rows.len() == 2 {
                count_gaps(rows, weighted, std::slice::from_mut(extras), |_| 0, monitor)
            } else {
                let mut own = [Extras::default()];
                let openings = count_gaps(rows, weighted, &mut own, |_| 0, monitor);
                add_to(extras, &own[0]);
                openings
            };
            extras[Extra::Openings as usize] += openings;
        }
        known
    }

    #[inline(always)]
    fn code(&self, letter: u8) -> usize {
        usize::from(self.codes[usize::from(letter)])
    }

    /// For any symbols. A pair of nucleotides that `turns` is counted as its complement.
    fn count_pair(
        &self,
        [first, second]: [&[u8]; 2],
        turns: bool,
        pairs: &mut [u64],
        bin: &mut [f64],
    ) -> bool {
        let size = self.letters + OTHERS.len();
        for (&a, &b) in first.iter().zip(second) {
            pairs[self.code(a) * size + self.code(b)] += 1;
        }
        let (turned, mut known) =
            (|code: usize| if turns && code < 4 { 3 - code } else { code }, true);
        for (a, row) in pairs.chunks_exact_mut(size).enumerate() {
            for (b, count) in row.iter_mut().enumerate() {
                known &= self.add(bin, turned(a), turned(b), std::mem::take(count) as i64 as f64);
            }
        }
        known
    }

    /// All pairs of each column, from its tally of letters, weighted so that a column counts as
    /// much as its letters could in separate pairs. The pairs left out are weighted by the rows.
    fn count_multiple(&self, rows: &[&[u8]], bin: &mut [f64], monitor: &Monitor) -> bool {
        let (letters, size) = (self.letters, self.letters + OTHERS.len());
        let weight = |depth: f64| 0.5 / (depth - 1.0).max(1.0);
        let (mut sums, mut tallies) = (vec![0.0; size * size], Vec::new());
        let has_letters =
            |row: &&[u8]| row.iter().any(|&symbol| symbol != GAP && symbol != MISSING);
        let (width, rows) =
            (rows[0].len(), Vec::from_iter(rows.iter().copied().filter(has_letters)));
        let of_rows = weight(rows.len() as f64);
        for start in (0..width).step_by(256).take_while(|_| monitor.check().is_ok()) {
            tallies.clear();
            tallies.resize(size * (width - start).min(256), 0u32);
            for row in &rows {
                for (tally, &letter) in tallies.chunks_exact_mut(size).zip(&row[start..]) {
                    tally[self.code(letter)] += 1;
                }
            }
            for tally in tallies.chunks_exact(size) {
                let of_letters = weight(f64::from(tally[..letters].iter().sum::<u32>()));
                for (a, &count) in tally.iter().enumerate().filter(|(_, count)| **count > 0) {
                    let own = f64::from(count) * if a < letters { of_letters } else { of_rows };
                    let sums = &mut sums[a * size..][..size];
                    // The order of two rows means nothing, so each pair is filed under its later code.
                    sums[..a]
                        .iter_mut()
                        .zip(tally)
                        .for_each(|(sum, &other)| *sum += own * f64::from(other as i32));
                    sums[a] += own * f64::from(count - 1);
                }
            }
        }
        let both_orders = |a: usize, b: usize| sums[a.max(b) * size + a.min(b)];
        (0..size).all(|a| (0..size).all(|b| self.add(bin, a, b, both_orders(a, b))))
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

//! Random pairs of sequences, with their true alignment.

use crate::random::Stream;
use crate::{Blocks, GAP, Monitor, Result};
use rayon::prelude::*;

/// The table of prefixes then takes 8 kB, and stays in the first-level cache.
const PREFIX_BITS: usize = 12;
/// Pairs are drawn in runs of about this many letters, one random stream to a run.
const LETTERS_PER_STREAM: usize = 1 << 16;

/// Draws columns. Most need only a table lookup on twelve random bits.
struct Columns {
    outcomes: Vec<[u8; 2]>,
    cumulative: Vec<f64>,
    /// The column for each prefix, or zeros where the prefix spans several.
    by_prefix: Box<[[u8; 2]; 1 << PREFIX_BITS]>,
}

impl Columns {
    fn new(weighted: Vec<([u8; 2], f64)>) -> Self {
        let (outcomes, mut cumulative): (Vec<_>, Vec<_>) =
            weighted.into_iter().filter(|(_, weight)| *weight > 0.0).unzip();
        let (total, mut sum) = (cumulative.iter().sum::<f64>(), 0.0);
        for weight in &mut cumulative {
            sum += *weight;
            *weight = sum / total * f64::from(1 << PREFIX_BITS);
        }
        let mut columns = Self { outcomes, cumulative, by_prefix: Box::new([[0; 2]; _]) };
        for prefix in 0..1 << PREFIX_BITS {
            let index = columns.index(prefix as f64);
            if columns.cumulative[index] >= (prefix + 1) as f64 {
                columns.by_prefix[prefix] = columns.outcomes[index];
            }
        }
        columns
    }

    fn index(&self, point: f64) -> usize {
        self.cumulative.partition_point(|&edge| edge <= point).min(self.outcomes.len() - 1)
    }

    #[inline(always)]
    fn draw(&self, bits: u64, random: &mut Stream) -> [u8; 2] {
        let prefix = bits as usize % (1 << PREFIX_BITS);
        match self.by_prefix[prefix] {
            [0, 0] => self.outcomes[self.index(prefix as f64 + random.unit())],
            column => column,
        }
    }
}

pub struct Process {
    pub letters: Vec<u8>,
    columns: Columns,
    /// The further columns of an insertion and of a deletion, and the chance of each.
    gaps: [(Columns, f64); 2],
}

/// The gaps of one kind that start at each letter, and their mean length, which is geometric.
#[derive(Clone, Copy)]
pub struct Indels {
    pub rate: f64,
    pub mean_length: f64,
}

impl Process {
    /// `joint` is the chance of each pair of letters in a gap-free column.
    pub fn new(letters: &[u8], joint: &[f64], insertions: Indels, deletions: Indels) -> Self {
        type Column = fn(u8, u8) -> [u8; 2];
        let (pair, insertion, deletion): (Column, Column, Column) =
            (|a, b| [a, b], |_, b| [GAP, b], |a, _| [a, GAP]);
        let weighted = |scale: f64, column: Column| {
            let mut sums = std::collections::BTreeMap::new();
            for (index, chance) in joint.iter().enumerate() {
                let own = column(letters[index / letters.len()], letters[index % letters.len()]);
                *sums.entry(own).or_insert(0.0) += scale * chance;
            }
            sums.into_iter().collect::<Vec<_>>()
        };
        let all = [
            weighted(1.0 - deletions.rate, pair),
            weighted(insertions.rate, insertion),
            weighted(deletions.rate, deletion),
        ];
        let further = |gaps: Indels, column| {
            (Columns::new(weighted(1.0, column)), 1.0 - 1.0 / gaps.mean_length)
        };
        Self {
            letters: letters.to_vec(),
            columns: Columns::new(all.concat()),
            gaps: [further(insertions, insertion), further(deletions, deletion)],
        }
    }

    /// Appends a pair whose target has `length` letters.
    fn draw(&self, length: usize, random: &mut Stream, columns: &mut Vec<[u8; 2]>) {
        let extends = self.gaps.iter().any(|gap| gap.1 > 0.0);
        let mut left = length;
        while left > 0 {
            // Without long gaps columns are independent, so draw as many as are sure to fit.
            let start = columns.len();
            if !extends {
                columns.resize(start + left, [0; 2]);
                for five in columns[start..].chunks_mut(64 / PREFIX_BITS) {
                    let mut bits = random.bits();
                    for column in five {
                        *column = self.columns.draw(bits, random);
                        bits >>= PREFIX_BITS;
                    }
                }
                left = columns[start..].iter().filter(|column| column[0] == GAP).count();
                continue;
            }
            let mut column = self.columns.draw(random.bits(), random);
            loop {
                columns.push(column);
                left -= usize::from(column[0] != GAP);
                let Some(kind) = column.iter().position(|&letter| letter == GAP) else { break };
                let (further, chance) = &self.gaps[kind];
                if left == 0 || random.unit() >= *chance {
                    break;
                }
                column = further.draw(random.bits(), random);
            }
        }
    }

    /// `count` pairs, drawn on the current pool.
    pub fn pairs(
        &self,
        count: usize,
        length: usize,
        seed: u64,
        monitor: &Monitor,
    ) -> Result<Blocks> {
        let run = LETTERS_PER_STREAM.div_ceil(length.max(1));
        let draw_run = |index: usize| {
            let (mut random, mut columns) = (Stream::new(seed, index), Vec::new());
            let (mut pairs, count) = (Blocks::default(), run.min(count - index * run));
            pairs.rows.bytes.reserve(count * length * 9 / 4);
            for _ in 0..count {
                columns.clear();
                self.draw(length, &mut random, &mut columns);
                pairs.rows.bytes.extend(columns.iter().map(|column| column[0]));
                pairs.rows.close();
                pairs.rows.bytes.extend(columns.iter().map(|column| column[1]));
                pairs.rows.close();
                pairs.ends.push(pairs.rows.len());
            }
            monitor.advance(count).map(|()| pairs)
        };
        // A few runs at a time, so that they are still in the cache when they are joined.
        let (runs, wave) = (count.div_ceil(run), 8 * rayon::current_num_threads());
        let mut all = Blocks::default();
        all.rows.bytes.reserve(count * length * 9 / 4);
        for first in (0..runs).step_by(wave) {
            let wave = (first..runs.min(first + wave)).into_par_iter().map(draw_run);
            wave.collect::<Result<Vec<_>>>()?.iter().for_each(|pairs| all.append(pairs));
        }
        Ok(all)
    }
}

/// Appends a copy of `text` as a noisy sequencer would read it: of the errors, 40% are
/// substitutions, 25% insertions and 35% deletions.
pub fn miscopy(text: &[u8], rate: f64, random: &mut Stream, copy: &mut Vec<u8>) {
    if rate == 0.0 {
        return copy.extend_from_slice(text);
    }
    for &letter in text {
        let (draw, code) = (random.unit(), usize::from(crate::alphabet::DNA.code(letter)));
        if draw >= rate || code > 3 {
            copy.push(letter);
        } else if draw < 0.40 * rate {
            copy.push(b"ACGT"[(code + 1 + random.below(3)) % 4]);
        } else if draw < 0.65 * rate {
            copy.extend([b"ACGT"[random.below(4)], letter]);
        }
    }
}

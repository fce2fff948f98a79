//! A pair of sequences, and the path that the model's band follows through them.

use super::seeds;
use crate::align::cigar::{self, Op};
use crate::align::{Aligner, Hit, Mode, Scoring};
use crate::alphabet::{UNKNOWN, reverse_complement};
use crate::{Error, Monitor, Result};
use std::ops::Range;

/// The letters kept on each side of a guide, in which the model finds the true ends.
const FLANK: usize = 64;
/// Nucleotide pairs with more cells than this are located by seeds first.
const SEED_ABOVE_CELLS: usize = 4_000_000;
/// Without seeds, pairs with more cells than this are not searched.
const MAX_SEARCH_CELLS: usize = 2_000_000_000;
/// A long read without seeds is sought by this many letters first, since most are unrelated.
const PROBE_LETTERS: usize = 1000;

pub enum Search {
    Found(Guide),
    Unrelated,
    TooLarge,
}

pub struct Guide {
    pub(super) target: Vec<u8>,
    pub(super) query: Vec<u8>,
    /// For each row from 0, the first and last column on the path.
    path: Vec<[u32; 2]>,
    /// The letters of the two sequences that were cut off as overhang.
    pub trimmed: [usize; 2],
    pub reversed: bool,
}

impl Guide {
    /// Follows `hit`, extended by a flank on each side.
    pub fn along(hit: &Hit, texts: [&[u8]; 2], scoring: &Scoring) -> Self {
        let spans = [&hit.target, &hit.query].map(|span| span.start as usize..span.end as usize);
        let before = [0, 1].map(|side| spans[side].start.min(FLANK));
        let after = [0, 1].map(|side| (texts[side].len() - spans[side].end).min(FLANK));
        let [target, query] = [0, 1].map(|side| {
            let mut codes = Vec::new();
            let kept = spans[side].start - before[side]..spans[side].end + after[side];
            scoring.alphabet.encode(&texts[side][kept], &mut codes);
            codes
        });
        let flank = |[rows, columns]: [usize; 2]| {
            let both = rows.min(columns);
            [(rows - both, Op::Deletion), (columns - both, Op::Insertion), (both, Op::Match)]
        };
        let runs = flank(before).into_iter().chain(cigar::runs(&hit.cigar));
        let (mut path, mut column) = (vec![[0, 0]], 0);
        for (length, op) in runs.chain(flank(after).into_iter().rev()) {
            for _ in 0..length {
                column += op.steps().1 as u32;
                match path.last_mut() {
                    Some(row) if op == Op::Insertion => row[1] = column,
                    _ => path.push([column; 2]),
                }
            }
        }
        let trimmed = [texts[0].len() - target.len(), texts[1].len() - query.len()];
        Self { target, query, path, trimmed, reversed: false }
    }

    /// Finds the related part of a pair, on either strand of the target if `nucleotides`. The
    /// query is never turned, so that a read's errors keep their direction.
    /// `scoring` is in bits. A record error's index says which of the two texts is at fault.
    pub fn find(
        texts: [&[u8]; 2],
        scoring: &Scoring,
        nucleotides: bool,
        monitor: &Monitor,
    ) -> Result<Search> {
        for (index, text) in texts.into_iter().enumerate() {
            if scoring.alphabet.encode(text, &mut Vec::new()) == UNKNOWN {
                return Err(Error::Record { index, message: scoring.alphabet.complaint(text) });
            }
        }
        let [target, query] = texts;
        let cells = target.len() * query.len();
        let flipped = std::cell::LazyCell::new(|| {
            let mut text = target.to_vec();
            reverse_complement(&mut text);
            text
        });
        let strand = |reversed: bool| [if reversed { &flipped[..] } else { target }, query];
        let finish = |hit: &Hit, reversed| {
            Search::Found(Self { reversed, ..Self::along(hit, strand(reversed), scoring) })
        };
        if nucleotides && cells > SEED_ABOVE_CELLS {
            let overlaps = [false, true].map(|r| Some((seeds::overlap(strand(r)[0], query)?, r)));
            let best =
                overlaps.into_iter().flatten().max_by(|a, b| a.0.strength.total_cmp(&b.0.strength));
            if let Some((overlap, reversed)) = best {
                let hit = align_spans(strand(reversed), overlap, scoring, monitor)?;
                return Ok(finish(&hit, reversed));
            }
        }
        let (significant, local) =
            ((cells as f64).log2() + 8.0, Aligner::new(scoring, Mode::LOCAL));
        let is_read = nucleotides && query.len() > PROBE_LETTERS && target.len() > 2 * query.len();
        if is_read && target.len() * PROBE_LETTERS <= MAX_SEARCH_CELLS {
            let piece = &query[(query.len() - PROBE_LETTERS) / 2..][..PROBE_LETTERS];
            let score = |target| {
                Ok::<_, Error>(
                    Aligner { traceback: false, ..local }.align(target, piece, monitor)?.score,
                )
            };
            if score(target)? < significant && score(&flipped)? < significant {
                return Ok(Search::Unrelated);
            }
        }
        if cells == 0 || cells > MAX_SEARCH_CELLS {
            return Ok(if cells == 0 { Search::Unrelated } else { Search::TooLarge });
        }
        // Most pairs are related from end to end, and there a global alignment is much faster.
        if target.len().abs_diff(query.len()) <= FLANK + target.len() / 8 {
            let hit = Aligner::new(scoring, Mode::GLOBAL).align(target, query, monitor)?;
            if hit.score > significant && scoring.real(worst_stretch(&hit, texts, scoring)) > -30.0
            {
                return Ok(finish(&hit, false));
            }
        }
        let forward = local.align(target, query, monitor)?;
        if nucleotides && forward.score < significant {
            let backward = local.align(&flipped, query, monitor)?;
            if backward.score >= significant {
                return Ok(finish(&backward, true));
            }
        }
        Ok(finish(&forward, false))
    }

    /// The columns of a row that are within `reach` rows or columns of the path.
    #[inline]
    pub(super) fn columns(&self, row: usize, reach: usize) -> Range<usize> {
        let path = |row: usize| self.path[row.min(self.target.len())].map(|column| column as usize);
        let start = path(row)[0].saturating_sub(reach).min(path(row.saturating_sub(reach))[0]);
        let last = (path(row)[1] + reach).max(path(row + reach)[1]);
        start..last.min(self.query.len()) + 1
    }

    pub fn letters(&self) -> usize {
        self.target.len() + self.query.len()
    }
}

fn align_spans(
    texts: [&[u8]; 2],
    overlap: seeds::Overlap,
    scoring: &Scoring,
    monitor: &Monitor,
) -> Result<Hit> {
    let (spans, band) = ([overlap.target, overlap.query], Some(overlap.drift + FLANK));
    let [target, query] = [0, 1].map(|side| &texts[side][spans[side].clone()]);
    let hit =
        Aligner { band, ..Aligner::new(scoring, Mode::GLOBAL) }.align(target, query, monitor)?;
    let [target, query] = spans.map(|span| span.start as u32..span.end as u32);
    Ok(Hit { target, query, ..hit })
}

/// The lowest score of any consecutive runs of an alignment.
fn worst_stretch(hit: &Hit, texts: [&[u8]; 2], scoring: &Scoring) -> f64 {
    let stretches =
        cigar::gains(&hit.cigar, texts, scoring).scan(0.0, |sum: &mut f64, (gain, _)| {
            *sum = sum.min(0.0) + gain;
            Some(*sum)
        });
    stretches.fold(0.0, f64::min)
}

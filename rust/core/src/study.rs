//! The replicates of simulation studies. Replicate `r` of a seed is the same wherever it runs.

use crate::align::{Aligner, Mode, Scoring, cigar};
use crate::alphabet::Alphabet;
use crate::random::derive;
use crate::simulate::Process;
use crate::substitutions::{Counter, Resampling, Summary, summarise};
use crate::{GAP, Monitor, Ragged, Result};
use rayon::prelude::*;
use std::ops::Range;

/// How to draw one corpus.
#[derive(Clone, Copy)]
pub struct Corpus<'a> {
    pub process: &'a Process,
    pub pairs: usize,
    pub length: usize,
}

/// The summary of each replicate corpus. `type_of` is as for `summarise`.
pub fn summaries(
    corpus: Corpus,
    replicates: Range<usize>,
    type_of: &[usize],
    resampling: Resampling,
    monitor: &Monitor,
) -> Result<Vec<Summary>> {
    let letters = &corpus.process.letters;
    let counter = Counter::new(&Alphabet::new(letters), letters.len());
    let replicate = |index: usize| {
        let seed = derive(resampling.seed, index);
        let pairs = corpus.process.pairs(corpus.pairs, corpus.length, seed, monitor)?;
        let tallies = counter.count_independent(&pairs, monitor)?;
        Ok(summarise(tallies.units(), type_of, Resampling { seed: !seed, ..resampling }))
    };
    replicates.into_par_iter().map(replicate).collect()
}

/// For each matrix, how many fresh pairs it aligns in a way that is optimal under `truth`.
/// Matrix `i` is tested on replicate `first + i`.
pub fn alignments_right(
    corpus: Corpus,
    truth: &Scoring,
    matrices: &[&Scoring],
    seed: u64,
    first: usize,
    monitor: &Monitor,
) -> Result<Vec<usize>> {
    let replicate = |(index, scoring): (usize, &&Scoring)| {
        let seed = derive(seed, first + index);
        let pairs = corpus.process.pairs(corpus.pairs, corpus.length, seed, &Monitor::default())?;
        let letters = |row: &[u8]| row.iter().copied().filter(|&l| l != GAP).collect::<Vec<u8>>();
        let texts: Ragged = pairs.rows.iter().map(letters).collect();
        let pair = |at: usize| [texts.get(2 * at), texts.get(2 * at + 1)];
        let hits = Aligner::new(scoring, Mode::GLOBAL).align_all(pairs.len(), pair, monitor)?;
        let judge = Aligner { traceback: false, ..Aligner::new(truth, Mode::GLOBAL) };
        let optima = judge.align_all(pairs.len(), pair, monitor)?;
        let is_right = |&at: &usize| {
            let gains = cigar::gains(&hits[at].cigar, pair(at), truth);
            truth.real(gains.map(|(gain, _)| gain).sum()) >= optima[at].score - 1e-9
        };
        Ok((0..pairs.len()).filter(is_right).count())
    };
    matrices.par_iter().enumerate().map(replicate).collect()
}

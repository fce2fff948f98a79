//! The aligner's public face: it checks and encodes pairs, and shares them between threads.

use super::job::{Hit, Mode, Pair};
use super::scoring::Scoring;
use crate::alphabet::UNKNOWN;
use crate::padded::{MARGIN, Padded};
use crate::{Error, Monitor, Result, simd};
use fearless_simd::Level;
use rayon::prelude::*;

/// The most letters in a sequence.
pub const MAX_LENGTH: usize = 10_000_000;
/// The most pairs that go through the steps together, and the most letters on each side of them.
const WINDOW_PAIRS: usize = 512;
const WINDOW_LETTERS: usize = 800_000;

/// What a list of pairs is to the job in hand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Its pairs are the job's progress.
    Whole,
    /// It is a step of the job, and has the threads to itself.
    Step,
    /// Other lists keep the other threads busy.
    OneOfMany,
}

#[derive(Clone, Copy)]
pub struct Aligner<'a> {
    pub scoring: &'a Scoring,
    pub mode: Mode,
    /// A fixed half-width. Without one, the band is whatever proves the result optimal.
    pub band: Option<usize>,
    pub traceback: bool,
    pub level: Level,
    /// For each pair, a score to equal or beat. One that cannot may come back with any lower score.
    pub rivals: Option<&'a [f64]>,
}

impl<'a> Aligner<'a> {
    pub fn new(scoring: &'a Scoring, mode: Mode) -> Self {
        Self { scoring, mode, band: None, traceback: true, level: simd::level(), rivals: None }
    }

    /// Aligns one pair of texts on this thread. Errors index it as `align_all` does.
    pub fn align(&self, target: &[u8], query: &[u8], monitor: &Monitor) -> Result<Hit> {
        check_size(0, target, query)?;
        let mut hit = Hit::default();
        self.align_window(&[0], |_| [target, query], std::slice::from_mut(&mut hit), monitor)?;
        Ok(hit)
    }

    /// Aligns `count` pairs of texts on the current pool. A record error's index is twice the
    /// pair's, plus one if the fault is the query's.
    pub fn align_all<'t>(
        &self,
        count: usize,
        pair: impl Fn(usize) -> [&'t [u8]; 2] + Sync,
        monitor: &Monitor,
    ) -> Result<Vec<Hit>> {
        self.align_each(count, pair, monitor, Role::Whole)
    }

    /// As `align_all`, in a given role.
    pub(crate) fn align_each<'t>(
        &self,
        count: usize,
        pair: impl Fn(usize) -> [&'t [u8]; 2] + Sync,
        monitor: &Monitor,
        role: Role,
    ) -> Result<Vec<Hit>> {
        let mut lengths = Vec::with_capacity(count);
        for index in 0..count {
            let [target, query] = pair(index);
            check_size(index, target, query)?;
            lengths.push(target.len().max(query.len()));
        }
        // Pairs that share a vector should be of like length. Long ones go first.
        let mut order: Vec<usize> = (0..count).collect();
        let (shortest, longest) = (lengths.iter().min(), lengths.iter().max());
        let mixed = shortest.zip(longest).is_some_and(|(short, long)| *long > short * 5 / 4 + 8);
        if mixed {
            order.sort_unstable_by_key(|&index| (std::cmp::Reverse(lengths[index]), index));
        }
        let share = count.div_ceil(6 * rayon::current_num_threads());
        let mut hits: Vec<Hit> = (0..count).into_par_iter().map(|_| Hit::default()).collect();
        let (mut windows, mut rest, mut places) = (Vec::new(), &order[..], &mut hits[..]);
        while let Some(&first) = rest.first() {
            // Whole pairs of up to this length can share vectors, and the more there are the better.
            let is_short = lengths[first] <= 4000;
            let is_parted =
                rayon::current_num_threads() > 1 && !(is_short && role == Role::OneOfMany);
            let fitting =
                (WINDOW_LETTERS / (lengths[first] + 1)).min(if is_parted { share } else { count });
            let size =
                fitting.clamp(1, WINDOW_PAIRS).next_multiple_of(if is_short { 64 } else { 1 });
            let size = size.min(rest.len());
            windows.extend(rest.split_off(..size).zip(places.split_off_mut(..size)));
        }
        let fault = windows.into_par_iter().with_max_len(1).find_map_first(|(window, hits)| {
            let done = self.align_window(window, &pair, hits, monitor);
            done.and_then(|()| monitor.advance(if role == Role::Whole { window.len() } else { 0 }))
                .err()
        });
        fault.map_or(Ok(()), Err)?;
        if mixed {
            let sorted = std::mem::replace(&mut hits, vec![Hit::default(); count]);
            sorted.into_iter().zip(order).for_each(|(hit, index)| hits[index] = hit);
        }
        Ok(hits)
    }

    fn align_window<'t>(
        &self,
        window: &[usize],
        pair: impl Fn(usize) -> [&'t [u8]; 2],
        hits: &mut [Hit],
        monitor: &Monitor,
    ) -> Result<()> {
        monitor.check()?;
        let letters: usize = window.iter().flat_map(|&index| pair(index)).map(<[u8]>::len).sum();
        let mut codes = Vec::with_capacity(letters + 2 * MARGIN);
        codes.resize(MARGIN, 0);
        let mut encoded = Vec::with_capacity(window.len());
        for &index in window {
            let (mut highest, mut ends) = (0, [codes.len(); 3]);
            for (side, text) in pair(index).into_iter().enumerate() {
                highest = self.scoring.alphabet.encode(text, &mut codes).max(highest);
                if highest == UNKNOWN {
                    let message = self.scoring.alphabet.complaint(text);
                    return Err(Error::Record { index: 2 * index + side, message });
                }
                ends[side + 1] = codes.len();
            }
            encoded.push((index, highest, ends));
        }
        codes.resize(codes.len() + MARGIN, 0);
        let pairs = Vec::from_iter(encoded.into_iter().map(|(index, highest, ends)| Pair {
            index,
            target: Padded::within(&codes, ends[0]..ends[1]),
            query: Padded::within(&codes, ends[1]..ends[2]),
            highest,
        }));
        self.align_batch(&pairs, hits, monitor)?;
        for (hit, index) in hits.iter_mut().zip(window) {
            hit.score = self.scoring.real(hit.score);
            if !hit.score.is_finite() {
                let message = "the score overflows a 64-bit float; scale the matrix down".into();
                return Err(Error::Record { index: 2 * index, message });
            }
        }
        Ok(())
    }
}

fn check_size(index: usize, target: &[u8], query: &[u8]) -> Result<()> {
    let check = |side: usize, text| {
        check_length(text).map_err(|message| Error::Record { index: 2 * index + side, message })
    };
    check(0, target).and_then(|()| check(1, query))
}

#[inline]
pub(super) fn check_length(text: &[u8]) -> std::result::Result<(), String> {
    match text.len() {
        ..=MAX_LENGTH => Ok(()),
        length => Err(format!(
            "{length} letters are beyond the limit of {MAX_LENGTH} letters a sequence; minimap2 or \
             LAST can align whole genomes"
        )),
    }
}

//! The aligner's public face: it checks and encodes pairs, and shares them between threads.

use super::job::{Hit, Mode};
use super::passes::Request;
use super::scoring::Scoring;
use crate::alphabet::UNKNOWN;
use crate::{Error, Monitor, Ragged, Result, simd};
use fearless_simd::Level;
use rayon::prelude::*;

/// The most letters in a sequence.
pub const MAX_LENGTH: usize = 10_000_000;
/// The greatest product of a pair's lengths.
const MAX_CELLS: u64 = 1_000_000_000_000;

#[derive(Clone, Copy)]
pub struct Aligner<'a> {
    pub scoring: &'a Scoring,
    pub mode: Mode,
    /// A fixed half-width. Without one, the band is whatever proves the result optimal.
    pub band: Option<usize>,
    pub traceback: bool,
    pub level: Level,
    /// For each pair, a score to equal or beat. One that cannot may come back with any lower score,
    /// and these pairs do not count as progress.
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
        let share = count.div_ceil(6 * rayon::current_num_threads()).next_multiple_of(64);
        let mut hits: Vec<Hit> = (0..count).into_par_iter().map(|_| Hit::default()).collect();
        let (mut windows, mut rest, mut places) = (Vec::new(), &order[..], &mut hits[..]);
        while let Some(&first) = rest.first() {
            let size = if lengths[first] > 4000 { 1 } else { share.min(512).min(rest.len()) };
            windows.extend(rest.split_off(..size).zip(places.split_off_mut(..size)));
        }
        let fault = windows.into_par_iter().with_max_len(1).find_map_first(|(window, hits)| {
            let done = self.align_window(window, &pair, hits, monitor);
            done.and_then(|()| {
                monitor.advance(if self.rivals.is_some() { 0 } else { window.len() })
            })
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
        let letters = window.iter().flat_map(|&index| pair(index)).map(<[u8]>::len).sum();
        let mut codes = Ragged {
            bytes: Vec::with_capacity(letters),
            ends: Vec::with_capacity(2 * window.len()),
        };
        let mut highest = vec![0; window.len()];
        for (&index, highest) in window.iter().zip(&mut highest) {
            for (side, text) in pair(index).into_iter().enumerate() {
                *highest = self.scoring.alphabet.encode(text, &mut codes.bytes).max(*highest);
                if *highest == UNKNOWN {
                    let message = self.scoring.alphabet.complaint(text);
                    return Err(Error::Record { index: 2 * index + side, message });
                }
                codes.close();
            }
        }
        let request = |(at, &index): (usize, &usize)| Request {
            target: codes.get(2 * at),
            query: codes.get(2 * at + 1),
            highest: highest[at],
            goal: self.rivals.map(|rivals| self.scoring.units(rivals[index])),
        };
        let found =
            self.fill_all(&Vec::from_iter(window.iter().enumerate().map(request)), monitor)?;
        for ((hit, found), index) in hits.iter_mut().zip(found).zip(window) {
            *hit = Hit { score: self.scoring.real(found.score), ..found };
            if !hit.score.is_finite() {
                let message = "the score overflows a 64-bit float; scale the matrix down".into();
                return Err(Error::Record { index: 2 * index, message });
            }
        }
        Ok(())
    }
}

fn check_size(index: usize, target: &[u8], query: &[u8]) -> Result<()> {
    let (rows, columns) = (target.len(), query.len());
    if rows.max(columns) <= MAX_LENGTH && rows as u64 * columns as u64 <= MAX_CELLS {
        return Ok(());
    }
    let message = format!(
        "a pair of {rows} and {columns} letters is beyond the limit of {MAX_LENGTH} letters a \
         sequence and {MAX_CELLS:e} cells a pair; minimap2 or LAST can align whole genomes"
    );
    Err(Error::Record { index: 2 * index + usize::from(columns > rows), message })
}

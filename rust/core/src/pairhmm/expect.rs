//! The expectation step of the Baum-Welch algorithm: what the model would count in each pair, over all its alignments.

use super::guide::Guide;
use super::lattice::{LANES, Lattice, Posterior};
use super::model::Model;
use crate::substitutions::{Extra, FEWEST_UNITS, SITE_BINS, STRETCH, Tallies};
use crate::{Monitor, Result, simd};
use fearless_simd::{dispatch, f64x8, prelude::*};
use rayon::prelude::*;
use strum::EnumCount;

pub struct Expectation {
    pub tallies: Tallies,
    /// For each pair, the chance that it is related at all. Its counts are weighted by that.
    pub related: Vec<f64>,
    pub flush_ends: f64,
}

struct Expected {
    whole: Vec<f64>,
    stretches: Vec<f64>,
    /// For four letters, the table of each window of the target, with its bin.
    windows: Vec<(usize, [f64; 16])>,
    related: f64,
    flush_ends: f64,
}

/// Counts pairs of the first `letters` codes.
pub fn expect(
    model: &Model,
    guides: &[&Guide],
    letters: usize,
    monitor: &Monitor,
) -> Result<Expectation> {
    let tallies = Tallies::empty(letters);
    let mut all = Expectation { tallies, related: Vec::new(), flush_ends: 0.0 };
    let by_stretch = guides.len() < FEWEST_UNITS;
    for guides in guides.chunks(4096) {
        let each = guides.par_iter().map_init(Lattice::default, |lattice, guide| {
            dispatch!(simd::level(), simd => expect_pair(simd, lattice, model, guide, letters, by_stretch, monitor))
        });
        for pair in each.collect::<Result<Vec<_>>>()? {
            all.tallies.by_alignment.push(&pair.whole);
            pair.stretches
                .chunks(letters * letters)
                .for_each(|unit| all.tallies.by_stretch.push(unit));
            for (bin, table) in pair.windows {
                all.tallies.by_site.resize(SITE_BINS, [0.0; 16]);
                all.tallies.by_site[bin]
                    .iter_mut()
                    .zip(table)
                    .for_each(|(sum, count)| *sum += count);
            }
            all.related.push(pair.related);
            all.flush_ends += pair.flush_ends;
        }
    }
    Ok(all)
}

#[inline(always)]
fn expect_pair<S: Simd>(
    simd: S,
    lattice: &mut Lattice,
    model: &Model,
    guide: &Guide,
    letters: usize,
    by_stretch: bool,
    monitor: &Monitor,
) -> Result<Expected> {
    // For each column, its posterior of pairing with each letter, and last with ambiguity.
    let size = letters + 1;
    let mut by_column = vec![f64x8::splat(simd, 0.0); (guide.query.len() / LANES + 1) * size];
    let posterior = lattice.solve(
        simd,
        model,
        guide,
        monitor,
        #[inline(always)]
        |row, vector, chances| {
            by_column[vector * size + usize::from(guide.target[row - 1]).min(letters)] += chances;
        },
    )?;
    // A pair out of range counts for nothing, and is reported as left out.
    let posterior = posterior.unwrap_or_else(|| {
        by_column.fill(f64x8::splat(simd, 0.0));
        Posterior { log_odds: f64::NEG_INFINITY, ..Posterior::default() }
    });
    let (related, table_size) = (1.0 / (1.0 + (-posterior.log_odds).exp2()), letters * letters);
    let mut whole = vec![0.0; table_size + Extra::COUNT];
    let mut stretches =
        vec![0.0; usize::from(by_stretch) * guide.query.len().div_ceil(STRETCH) * table_size];
    let mut windows: Vec<(usize, [f64; 16])> = Vec::new();
    let columns = guide.query.iter().map(|&code| usize::from(code)).zip(guide.sites());
    for (index, (b, site)) in columns.enumerate() {
        if letters == 4 && windows.last().is_none_or(|(bin, _)| *bin != site.bin()) {
            windows.push((site.bin(), [0.0; 16]));
        }
        for (a, chances) in by_column[(index + 1) / LANES * size..][..size].iter().enumerate() {
            let count = related * chances[(index + 1) % LANES];
            if a.max(b) >= letters {
                whole[table_size + Extra::AmbiguousColumns as usize] += count;
                continue;
            }
            whole[a * letters + b] += count;
            windows.last_mut().into_iter().for_each(|(_, table)| table[a * 4 + b] += count);
            if by_stretch {
                stretches[index / STRETCH * table_size + a * letters + b] += count;
            }
        }
    }
    let pairs: f64 = whole.iter().sum();
    let [gaps, gap_letters] =
        [posterior.gaps, posterior.gap_letters].map(|both| both.map(|n| n * related));
    for (extra, count) in [
        (Extra::Insertions, gaps[0]),
        (Extra::Deletions, gaps[1]),
        (Extra::InsertedLetters, gap_letters[0]),
        (Extra::DeletedLetters, gap_letters[1]),
        (Extra::Openings, pairs + gaps[0] + gaps[1]),
        (Extra::GapColumns, gap_letters[0] + gap_letters[1]),
    ] {
        whole[table_size + extra as usize] = count;
    }
    Ok(Expected { whole, stretches, windows, related, flush_ends: related * posterior.flush_ends })
}

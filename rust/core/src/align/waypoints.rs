//! A good alignment through given cells, in time that grows with the length alone.

use super::aligner::{Aligner, Role};
use super::cigar::{self, Runs};
use super::job::Hit;
use super::path::Span;
use crate::locate::Cell;
use crate::{Monitor, Result};

/// A stretch with more cells than this has no long match, and is aligned in a narrow band.
const EXACT_CELLS: usize = 25_000_000;
const NARROW_BAND: usize = 64;

impl Aligner<'_> {
    /// From the first of the waypoints to the last. It is not proven optimal.
    pub(crate) fn align_through(
        &self,
        [target, query]: [&[u8]; 2],
        waypoints: &[Cell],
        monitor: &Monitor,
    ) -> Result<Hit> {
        let stretches = waypoints.windows(2).map(|ends| Span::between(ends[0], ends[1]));
        let stretches =
            Vec::from_iter(stretches.map(|span| [&target[span.target], &query[span.query]]));
        let is_exact = |[target, query]: &&[&[u8]; 2]| target.len() * query.len() <= EXACT_CELLS;
        let exact = Vec::from_iter(stretches.iter().filter(is_exact));
        let mut exact =
            self.align_each(exact.len(), |at| *exact[at], monitor, Role::OneOfMany)?.into_iter();
        let (mut runs, mut score) = (Runs::default(), 0.0);
        for stretch @ [target, query] in &stretches {
            let hit = match is_exact(&stretch) {
                true => exact.next().expect("each was aligned"),
                false => {
                    Aligner { band: Some(NARROW_BAND), ..*self }.align(target, query, monitor)?
                }
            };
            score += hit.score;
            cigar::runs(&hit.cigar).for_each(|(length, op)| runs.push(op, length));
        }
        let hit = Hit::of_runs(score, waypoints[0], waypoints[waypoints.len() - 1], runs.iter());
        Ok(Hit { optimal: false, ..hit })
    }
}

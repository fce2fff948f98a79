//! A pair of sequences, and the path that the model's band follows through them.

use crate::align::cigar::{self, Op};
use crate::align::{Hit, Scoring};
use crate::substitutions::Site;
use std::ops::Range;

/// The letters kept on each side of a guide, in which the model finds the true ends.
pub(super) const FLANK: usize = 64;
/// A fall in score this deep ends a piece. It is about a gap of 100 letters at the first guess.
const VALLEY_BITS: f64 = 150.0;

pub struct Guide {
    pub(super) target: Vec<u8>,
    pub(super) query: Vec<u8>,
    /// For each row from 0, the first and last column on the path.
    path: Vec<[u32; 2]>,
    /// Where `target` starts.
    pub(super) site: Site,
}

impl Guide {
    /// Follows all of `hit`.
    pub fn along(hit: &Hit, texts: [&[u8]; 2], scoring: &Scoring) -> Self {
        let spans = [&hit.target, &hit.query].map(|span| span.start as usize..span.end as usize);
        Self::new(spans, cigar::runs(&hit.cigar), texts, scoring)
    }

    /// Follows the parts of `hit` between its deep valleys. Those are unrelated stretches and huge
    /// gaps, which would distort the scores of the rest. `scoring` is in bits.
    pub fn pieces(hit: &Hit, texts: [&[u8]; 2], scoring: &Scoring) -> Vec<Self> {
        let starts = [hit.target.start, hit.query.start].map(|start| start as usize);
        let aligned = [0, 1].map(|side| &texts[side][starts[side]..]);
        let (mut heights, mut places) = (vec![0.0], vec![starts]);
        for (gain, used) in cigar::gains(&hit.cigar, aligned, scoring) {
            heights.push(heights[heights.len() - 1] + scoring.real(gain));
            places.push([starts[0] + used[0], starts[1] + used[1]]);
        }
        let runs: Vec<_> = cigar::runs(&hit.cigar).collect();
        let piece = |part: Range<usize>| {
            let spans = [0, 1].map(|side| places[part.start][side]..places[part.end][side]);
            Self::new(spans, runs[part].iter().copied(), texts, scoring)
        };
        rising_ranges(&heights).into_iter().map(piece).collect()
    }

    /// The path of `runs` through `spans`, extended by a flank on each side.
    fn new(
        spans: [Range<usize>; 2],
        runs: impl Iterator<Item = (usize, Op)>,
        texts: [&[u8]; 2],
        scoring: &Scoring,
    ) -> Self {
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
        let runs = flank(before).into_iter().chain(runs);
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
        Self {
            target,
            query,
            path,
            site: Site::default().ahead((spans[0].start - before[0]) as i64),
        }
    }

    /// The columns of a row that are within `half_width` rows or columns of the path.
    #[inline]
    pub(super) fn columns(&self, row: usize, half_width: usize) -> Range<usize> {
        let path = |row: usize| self.path[row.min(self.target.len())].map(|column| column as usize);
        let start =
            path(row)[0].saturating_sub(half_width).min(path(row.saturating_sub(half_width))[0]);
        let last = (path(row)[1] + half_width).max(path(row + half_width)[1]);
        start..last.min(self.query.len()) + 1
    }

    /// For each letter of the query, the site of the target's letter beside it on the path.
    pub(super) fn sites(&self) -> impl Iterator<Item = Site> {
        let mut row = 0;
        (1..=self.query.len() as u32).map(move |column| {
            while row + 1 < self.path.len() && self.path[row][1] < column {
                row += 1;
            }
            self.site.ahead(row.max(1) as i64 - 1)
        })
    }

    pub fn lengths(&self) -> [usize; 2] {
        [self.target.len(), self.query.len()]
    }
}

/// The ranges from each trough to the next peak. Only a fall of `VALLEY_BITS` makes a peak, and
/// only a third as great a rise makes a trough.
fn rising_ranges(heights: &[f64]) -> Vec<Range<usize>> {
    let (mut found, mut trough, mut peak) = (Vec::new(), 0, Some(0));
    for (at, &height) in heights.iter().enumerate() {
        match peak {
            Some(top) if height > heights[top] => peak = Some(at),
            Some(top) if height < heights[top] - VALLEY_BITS => {
                found.push(trough..top);
                (trough, peak) = (at, None);
            }
            None if height < heights[trough] => trough = at,
            None if height > heights[trough] + VALLEY_BITS / 3.0 => peak = Some(at),
            _ => {}
        }
    }
    found.extend(peak.map(|_| trough..heights.len() - 1));
    found
}

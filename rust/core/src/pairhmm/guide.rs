//! A pair of sequences, and the path that the model's band follows through them.

use crate::align::cigar::{self, Op};
use crate::align::{Hit, Scoring};
use std::ops::Range;

/// The letters kept on each side of a guide, in which the model finds the true ends.
pub(super) const FLANK: usize = 64;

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

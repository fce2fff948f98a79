//! What a hit must be to be kept.

use crate::align::cigar::{self, Op};
use crate::align::{Aligner, Hit, Scoring};

#[derive(Clone, Copy)]
pub struct Criteria<'a> {
    /// The most hits for each query.
    pub top: Option<usize>,
    /// The lowest score for each query.
    pub least_scores: &'a [f64],
    pub min_identity: Option<f64>,
    /// The most columns that are not matches.
    pub max_mismatches: Option<u32>,
    /// Which pairs of codes count as matches, laid out as the scores are.
    pub compatible: &'a [bool],
}

impl Criteria<'_> {
    pub(super) fn need_alignments(&self) -> bool {
        self.min_identity.is_some() || self.max_mismatches.is_some()
    }

    pub(super) fn accept(&self, hit: &Hit) -> bool {
        self.min_identity.is_none_or(|least| hit.identity() >= least)
            && self.max_mismatches.is_none_or(|most| hit.columns - hit.matches <= most)
    }

    fn is_match(&self, target: u8, query: u8, scoring: &Scoring) -> bool {
        self.compatible[usize::from(target) * scoring.size + usize::from(query)]
    }

    /// A hit's matches, with the degenerate letters that stand for the letter beside them.
    pub(super) fn matches(&self, hit: &Hit, [target, query]: [&[u8]; 2], scoring: &Scoring) -> u32 {
        let (mut row, mut column) = (hit.target.start as usize, hit.query.start as usize);
        let (mut matches, code) = (hit.matches, |letter: u8| scoring.alphabet.code(letter));
        for (length, op) in cigar::runs(&hit.cigar) {
            if op == Op::Mismatch {
                let pairs = target[row..][..length].iter().zip(&query[column..]);
                matches += pairs
                    .filter(|&(&a, &b)| self.is_match(code(a), code(b), scoring))
                    .count() as u32;
            }
            (row, column) = (row + length * op.steps().0, column + length * op.steps().1);
        }
        matches
    }

    /// The lowest score of a hit that could be kept. Where all of the query is aligned, each of its
    /// letters scores at least its worst match, and each other column can take only so much off.
    pub(super) fn floor(
        &self,
        aligner: &Aligner,
        query: usize,
        codes: &[u8],
        highest_in_targets: u8,
    ) -> f64 {
        let (scoring, mode, least) = (aligner.scoring, aligner.mode, self.least_scores[query]);
        if mode.query_start || mode.query_end || !self.need_alignments() {
            // An empty local alignment is no hit.
            return if mode.local { least.max(f64::MIN_POSITIVE) } else { least };
        }
        let worst_match = |&letter: &u8| {
            let matching =
                (0..=highest_in_targets).filter(|&other| self.is_match(other, letter, scoring));
            matching.map(|other| scoring.score(other, letter)).fold(scoring.highest, f64::min)
        };
        let [deleted, inserted] = scoring.gaps.both().map(|own| own.open.max(own.extend));
        let spoilt = scoring.highest + inserted.max(-scoring.lowest);
        // A deletion takes no match away, so it lowers the identity less than other columns do.
        let by_identity = self
            .min_identity
            .filter(|&share| share > 0.0)
            .map(|share| codes.len() as f64 * (1.0 - share + 1e-9) * spoilt.max(deleted / share));
        let by_mismatches = self.max_mismatches.map(|most| f64::from(most) * spoilt.max(deleted));
        let lost = by_identity.into_iter().chain(by_mismatches).fold(f64::INFINITY, f64::min);
        let matched: f64 = codes.iter().map(worst_match).sum();
        least.max(scoring.real(matched - lost - 1e-9 * (matched.abs() + lost)))
    }
}

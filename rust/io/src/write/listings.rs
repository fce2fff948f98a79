//! What a search adds to its hits, and BLAST's tabular format.

use super::hits::{Pair, PairedHits};
use super::{put, put_field};
use borsh::{BorshDeserialize, BorshSerialize};
use seqgrain_core::align::cigar::{self, Op};
use std::ops::Range;

/// The columns that follow the strand in a search's table.
pub const SEARCH_HEADER: [&str; 3] = ["mismatches", "evalue", "bit_score"];

/// Which two sequences a hit is of.
#[derive(Clone, Copy, BorshDeserialize, BorshSerialize)]
pub struct Listing {
    pub target: usize,
    pub query: usize,
    pub significance: Option<Significance>,
}

#[derive(Clone, Copy, BorshDeserialize, BorshSerialize)]
pub struct Significance {
    pub evalue: f64,
    pub bits: f64,
}

impl Significance {
    pub(super) fn put(self, text: &mut Vec<u8>, separator: char) {
        match self.evalue {
            0.0 => put!(text, "{separator}0.0"),
            evalue => put!(text, "{separator}{evalue:.2e}"),
        }
        put!(text, "{separator}{:.1}", self.bits);
    }
}

impl PairedHits<'_> {
    /// The twelve columns of `-outfmt 6`. Without statistics the last two are -1 and 0, as in vsearch.
    pub fn blast(&self, pairs: Range<usize>) -> Vec<u8> {
        self.text(pairs, |text, Pair { hit, target, query, significance, .. }| {
            text.extend_from_slice(&[query.name_or_star(), target.name_or_star()].join(&b'\t'));
            put!(text, "\t{:.3}", 100.0 * hit.identity());
            let paired = (hit.target.len() + hit.query.len()) as u32 - hit.columns;
            let is_gap = |(_, op): &(usize, Op)| matches!(op, Op::Insertion | Op::Deletion);
            let gaps = cigar::runs(&hit.cigar).filter(is_gap).count() as u32;
            let own = hit.query_as_given(query.letters.len());
            // On the minus strand it is the target that runs backwards.
            let (first, last) = (hit.target.start + 1, hit.target.end);
            let (first, last) = if hit.reversed { (last, first) } else { (first, last) };
            for number in
                [hit.columns, paired - hit.matches, gaps, own.start + 1, own.end, first, last]
            {
                put_field(text, b'\t', number);
            }
            match significance {
                Some(significance) => significance.put(text, '\t'),
                None => text.extend_from_slice(b"\t-1\t0"),
            }
            text.push(b'\n');
        })
    }
}

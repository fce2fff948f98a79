//! The aligner's results as a table, as PAF, or as gapped rows.

use super::listings::{Listing, Significance};
use super::{Dialect, put, put_field};
use crate::Records;
use rayon::prelude::*;
use seqgrain_core::align::Hit;
use seqgrain_core::align::cigar::{self, Op};
use seqgrain_core::alphabet::reverse_complement;
use seqgrain_core::{Blocks, Locus};
use std::borrow::Cow;
use std::iter::once;
use std::ops::Range;

/// The first four need no traceback.
pub const TABLE_HEADER: [&str; 10] = [
    "target",
    "query",
    "score",
    "optimal",
    "target_start",
    "target_end",
    "query_start",
    "query_end",
    "identity",
    "cigar",
];

/// The optional columns of a table. The strand comes last, but for a search's columns.
#[derive(Clone, Copy)]
pub struct TableColumns {
    pub traceback: bool,
    pub strand: bool,
}

/// Hits with their sequences. A search's `listings` say whose each is. Without them hit n is of
/// record n, and a single target, or a single query, is that of every pair.
#[derive(Clone, Copy)]
pub struct PairedHits<'a> {
    pub hits: &'a [Hit],
    pub listings: &'a [Listing],
    pub targets: &'a Records,
    pub queries: &'a Records,
}

/// One of the two sequences of a hit, on the strand that is aligned.
pub(super) struct Side<'a> {
    pub index: usize,
    pub name: &'a [u8],
    pub letters: Cow<'a, [u8]>,
    pub qualities: Cow<'a, [u8]>,
    pub span: Range<usize>,
}

impl<'a> Side<'a> {
    fn new(records: &'a Records, pair: usize, span: &Range<u32>) -> Self {
        let index = pair.min(records.len() - 1);
        Self {
            index,
            name: records.name(index),
            letters: records.letters.get(index).into(),
            qualities: records.qualities_of(index).into(),
            span: span.start as usize..span.end as usize,
        }
    }

    fn turned(mut self) -> Self {
        reverse_complement(self.letters.to_mut());
        self.qualities.to_mut().reverse();
        self
    }

    pub fn aligned(&self) -> &[u8] {
        &self.letters[self.span.clone()]
    }

    pub fn name_or_star(&self) -> &[u8] {
        if self.name.is_empty() { b"*" } else { self.name }
    }
}

pub(super) struct Pair<'a> {
    pub hit: &'a Hit,
    pub target: Side<'a>,
    pub query: Side<'a>,
    pub significance: Option<Significance>,
    /// Whether it follows another hit of its query.
    pub is_secondary: bool,
}

impl<'a> PairedHits<'a> {
    pub(super) fn pair(&self, index: usize) -> Pair<'a> {
        let pair = self.as_given(index);
        if pair.hit.reversed { Pair { query: pair.query.turned(), ..pair } } else { pair }
    }

    /// For names and lengths, which need no turning.
    pub(super) fn as_given(&self, index: usize) -> Pair<'a> {
        let (hit, in_step) =
            (&self.hits[index], Listing { target: index, query: index, significance: None });
        let Listing { target, query, significance } = *self.listings.get(index).unwrap_or(&in_step);
        let before = index.checked_sub(1).and_then(|before| self.listings.get(before));
        Pair {
            hit,
            target: Side::new(self.targets, target, &hit.target),
            query: Side::new(self.queries, query, &hit.query),
            significance,
            is_secondary: before.is_some_and(|before| before.query == query),
        }
    }

    /// The end of a run of pairs from `start` whose text has about this many bytes. A short query
    /// can span a long target, so the text may be far larger than the batch that it came from.
    pub fn end_of_run(&self, start: usize, bytes: usize) -> usize {
        let mut total = 0;
        let is_full = |index: &usize| {
            let Pair { hit, query, .. } = self.as_given(*index);
            total += 64 + hit.columns as usize + query.letters.len();
            total >= bytes
        };
        (start..self.hits.len()).find(is_full).map_or(self.hits.len(), |last| last + 1)
    }

    /// Formats the pairs on the current pool.
    pub(super) fn text(
        &self,
        pairs: Range<usize>,
        put: impl Fn(&mut Vec<u8>, Pair) + Sync,
    ) -> Vec<u8> {
        let parts = pairs.into_par_iter().with_min_len(256).fold(Vec::new, |mut text, index| {
            put(&mut text, self.pair(index));
            text
        });
        parts.collect::<Vec<_>>().concat()
    }

    pub fn table(&self, pairs: Range<usize>, dialect: Dialect, columns: TableColumns) -> Vec<u8> {
        let tab = dialect.separator();
        self.text(pairs, |text, Pair { hit, target, query, significance, .. }| {
            for side in [&target, &query] {
                dialect.put_name(text, side.name_or_star());
                text.push(tab as u8);
            }
            put!(text, "{}{tab}{}", hit.score, hit.optimal);
            if columns.traceback {
                let (matches, width) = (u64::from(hit.matches), u64::from(hit.columns));
                let identity = (10_000 * matches + width / 2) / width.max(1);
                for Range { start, end } in
                    [hit.target.clone(), hit.query_as_given(query.letters.len())]
                {
                    put_field(text, tab as u8, start);
                    put_field(text, tab as u8, end);
                }
                put!(text, "{tab}{}.{:04}{tab}{}", identity / 10_000, identity % 10_000, hit.cigar);
            }
            if columns.strand {
                text.extend_from_slice(&[tab as u8, if hit.reversed { b'-' } else { b'+' }]);
            }
            if !self.listings.is_empty() {
                put_field(text, tab as u8, hit.columns - hit.matches);
                significance.into_iter().for_each(|significance| significance.put(text, tab));
            }
            text.push(b'\n');
        })
    }

    /// For `nucleotides`, NM is SAM's, in which an unknown base matches nothing.
    pub fn paf(&self, pairs: Range<usize>, nucleotides: bool) -> Vec<u8> {
        self.text(pairs, |text, pair| {
            let Pair { hit, target, query, .. } = &pair;
            let (span, strand) =
                (hit.query_as_given(query.letters.len()), if hit.reversed { "-\t" } else { "+\t" });
            for (side, span, after) in [(query, &span, strand), (target, &hit.target, "")] {
                text.extend_from_slice(side.name_or_star());
                put!(text, "\t{}\t{}\t{}\t{after}", side.letters.len(), span.start, span.end);
            }
            let edits = if nucleotides { pair.differences().0 } else { hit.columns - hit.matches };
            put!(text, "{}\t{}\t255\tNM:i:{edits}", hit.columns - edits, hit.columns);
            put!(text, "\tAS:i:{}\tZS:f:{}", hit.score.round() as i32, hit.score);
            if !self.listings.is_empty() {
                put!(text, "\ttp:A:{}", if pair.is_secondary { 'S' } else { 'P' });
            }
            if let Some(Significance { evalue, .. }) = pair.significance {
                put!(text, "\tZE:f:{evalue:.2e}");
            }
            put!(text, "\tZO:i:{}\tcg:Z:{}\tcs:Z:", u8::from(hit.optimal), hit.cigar);
            pair.put_cs(text);
            text.push(b'\n');
        })
    }

    /// The gapped rows, with their names and coordinates.
    pub fn alignments(&self, pairs: Range<usize>) -> Blocks {
        let mut blocks = Blocks::default();
        for Pair { hit, target, query, .. } in pairs.map(|index| self.pair(index)) {
            let rows = cigar::rows(&hit.cigar, [target.aligned(), query.aligned()]);
            for ((side, reverse), row) in [(target, false), (query, hit.reversed)].iter().zip(rows)
            {
                let (start, size) = (side.span.start as u64, side.span.len() as u64);
                let whole = Locus::whole(side.letters.len() as u64);
                blocks.push_row(side.name, &row, Locus { start, size, reverse: *reverse, ..whole });
            }
            blocks.ends.push(blocks.rows.len());
        }
        if self.targets.headers.is_empty() && self.queries.headers.is_empty() {
            blocks.names = Default::default();
        }
        blocks
    }
}

/// A base as SAM spells it.
#[inline(always)]
pub(super) fn sam_base(letter: u8) -> u8 {
    // Without branches, so that loops over it are vectorised.
    let upper = letter.to_ascii_uppercase();
    let is_unknown = (upper == b'X') | (upper == b'*') | (upper == b'?') | (upper == b'-');
    if is_unknown { b'N' } else { upper - u8::from(upper == b'U') }
}

impl Pair<'_> {
    /// Each run of the CIGAR, with its letters of the target and of the query.
    fn runs(&self) -> impl Iterator<Item = (Op, &[u8], &[u8])> {
        let (mut target, mut query) = (self.target.aligned(), self.query.aligned());
        cigar::runs(&self.hit.cigar).map(move |(length, op)| {
            let (down, across) = op.steps();
            let own = target.split_off(..length * down).unwrap_or_default();
            (op, own, query.split_off(..length * across).unwrap_or_default())
        })
    }

    /// The long form of minimap2's tag, which spells out both rows. Marks would break its syntax,
    /// so they are written as the unknown letter X.
    fn put_cs(&self, text: &mut Vec<u8>) {
        let upper = |s: &u8| if s.is_ascii_alphanumeric() { s.to_ascii_uppercase() } else { b'X' };
        let lower = |symbol: &u8| upper(symbol).to_ascii_lowercase();
        for (op, target, query) in self.runs() {
            match op {
                Op::Match => text.extend(once(b'=').chain(target.iter().map(upper))),
                Op::Insertion => text.extend(once(b'+').chain(query.iter().map(lower))),
                Op::Deletion => text.extend(once(b'-').chain(target.iter().map(lower))),
                Op::Mismatch => text
                    .extend(target.iter().zip(query).flat_map(|(a, b)| [b'*', lower(a), lower(b)])),
            }
        }
    }

    /// SAM's NM and MD tags, in which N against N is a mismatch.
    pub(super) fn differences(&self) -> (u32, Vec<u8>) {
        let (mut edits, mut md, mut matches) = (0, Vec::with_capacity(64), 0);
        let put_matches = |md: &mut Vec<u8>, matches: &mut u32| {
            md.extend_from_slice(itoa::Buffer::new().format(std::mem::take(matches)).as_bytes())
        };
        for (op, target, query) in self.runs() {
            match op {
                Op::Insertion => edits += query.len(),
                Op::Deletion => {
                    edits += target.len();
                    put_matches(&mut md, &mut matches);
                    md.extend(once(b'^').chain(target.iter().copied().map(sam_base)));
                }
                Op::Match
                    if target
                        .iter()
                        .fold(true, |all, &letter| all & (sam_base(letter) != b'N')) =>
                {
                    matches += target.len() as u32;
                }
                Op::Match | Op::Mismatch => {
                    for (own, read) in
                        target.iter().zip(query).map(|(&a, &b)| (sam_base(a), sam_base(b)))
                    {
                        if own == read && own != b'N' {
                            matches += 1;
                        } else {
                            edits += 1;
                            put_matches(&mut md, &mut matches);
                            md.push(own);
                        }
                    }
                }
            }
        }
        put_matches(&mut md, &mut matches);
        (edits as u32, md)
    }
}

//! Aligns each query on whichever of its strands scores more.
//!
//! The likelier strand is aligned first. The other then only has to be shown not to beat that
//! score, which takes one pass in the band that the score implies, with no traceback.

use super::{Aligner, Hit};
use crate::alphabet::{UNKNOWN, reverse_complement};
use crate::words::{Words, hash};
use crate::{Error, Monitor, Pairs, Result};
use rayon::prelude::*;

/// Below this many cells, aligning the wrong strand first costs less than guessing would.
const GUESS_ABOVE_CELLS: usize = 20_000;
/// Words this long are mostly shared only by related parts, yet survive 20% of differences.
const WORD: usize = 11;
/// The guess reads about this much of a query, from its middle.
const SAMPLE: usize = 2000;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
pub enum Strands {
    #[strum(serialize = "+")]
    Forward,
    #[strum(serialize = "-")]
    Reverse,
    /// The better of the two, or the forward one in a tie.
    #[strum(serialize = "both")]
    Both,
}

fn turned(text: &[u8]) -> Vec<u8> {
    let mut copy = text.to_vec();
    reverse_complement(&mut copy);
    copy
}

/// A hashed set of a text's words, which may hold a few others too.
struct WordSet(Vec<u64>);

impl WordSet {
    fn of(text: &[u8], words: &mut Words) -> Self {
        let mut set = Self(vec![0; (text.len() / 4).next_power_of_two()]);
        words.scan(text, |_, run| {
            for &word in run {
                let (slot, bit) = set.place(word);
                set.0[slot] |= bit;
            }
        });
        set
    }

    fn place(&self, word: u32) -> (usize, u64) {
        let mixed = (hash(word) >> 6) as usize;
        ((mixed >> 6) & (self.0.len() - 1), 1 << (mixed & 63))
    }

    fn shared_with(&self, text: &[u8], words: &mut Words) -> usize {
        let (mut count, has) = (0, |(slot, bit): (usize, u64)| self.0[slot] & bit != 0);
        words.scan(text, |_, run| {
            count += run.iter().filter(|&&word| has(self.place(word))).count()
        });
        count
    }
}

impl Aligner<'_> {
    /// As `align_all`, for nucleotides.
    pub fn align_strands(
        &self,
        pairs: &Pairs,
        strands: Strands,
        monitor: &Monitor,
    ) -> Result<Vec<Hit>> {
        if strands == Strands::Forward {
            return self.align_all(pairs.count, |at| pairs.get(at), monitor);
        }
        self.check_queries(pairs)?;
        let others: Vec<Vec<u8>> = pairs.queries.par_iter().map(|query| turned(query)).collect();
        let pair = |at: usize, reversed: bool| {
            let [target, query] = pairs.get(at);
            [target, if reversed { &others[at.min(others.len() - 1)] } else { query }]
        };
        let mut reversed = match strands {
            Strands::Both => guess_reversed(pairs, |at| pair(at, true)[1]),
            _ => vec![true; pairs.count],
        };
        let mut hits = self.align_all(pairs.count, |at| pair(at, reversed[at]), monitor)?;
        if strands == Strands::Both {
            let scores = Vec::from_iter(hits.iter().map(|hit| hit.score));
            let judge = Aligner { traceback: false, rivals: Some(&scores), ..*self };
            let seconds = judge.align_all(pairs.count, |at| pair(at, !reversed[at]), monitor)?;
            let wins = |&at: &usize| {
                seconds[at].score > scores[at] || (seconds[at].score == scores[at] && reversed[at])
            };
            let changed: Vec<usize> = (0..pairs.count).filter(wins).collect();
            let mut proven = Vec::from_iter(seconds.iter().map(|second| second.optimal));
            changed
                .iter()
                .for_each(|&at| (reversed[at], proven[at]) = (!reversed[at], hits[at].optimal));
            let again = |nth: usize| pair(changed[nth], reversed[changed[nth]]);
            let better =
                self.align_all(changed.len(), again, monitor).map_err(|error| match error {
                    Error::Record { index, message } => {
                        Error::Record { index: 2 * changed[index / 2] + index % 2, message }
                    }
                    other => other,
                })?;
            changed.iter().zip(better).for_each(|(&at, hit)| hits[at] = hit);
            hits.iter_mut().zip(proven).for_each(|(hit, other)| hit.optimal &= other);
        }
        hits.iter_mut().zip(reversed).for_each(|(hit, reversed)| hit.reversed = reversed);
        Ok(hits)
    }

    /// Before any is turned, so that a foreign letter is reported where the user has it.
    fn check_queries(&self, pairs: &Pairs) -> Result<()> {
        let alphabet = &self.scoring.alphabet;
        let is_foreign =
            |query: &&[u8]| query.iter().any(|&letter| alphabet.code(letter) == UNKNOWN);
        match pairs.queries.par_iter().position_first(is_foreign) {
            Some(at) => Err(Error::Record {
                index: 2 * at + 1,
                message: alphabet.complaint(pairs.queries[at]),
            }),
            None => Ok(()),
        }
    }
}

/// Whether each query's other strand shares more words with its target. Only speed depends on it.
fn guess_reversed<'a>(pairs: &Pairs, other: impl Fn(usize) -> &'a [u8] + Sync) -> Vec<bool> {
    let shared = pairs.shared()[0].map(|target| WordSet::of(target, &mut Words::new(WORD)));
    let guess = |words: &mut Words, at: usize| {
        let [target, query] = pairs.get(at);
        if target.len() * query.len() <= GUESS_ABOVE_CELLS {
            return false;
        }
        let own = shared.is_none().then(|| WordSet::of(target, words));
        let set = shared.as_ref().or(own.as_ref()).expect("one of the two is made");
        let margin = query.len().saturating_sub(SAMPLE) / 2;
        let mut votes = |text: &[u8]| set.shared_with(&text[margin..text.len() - margin], words);
        votes(other(at)) > votes(query)
    };
    (0..pairs.count).into_par_iter().map_init(|| Words::new(WORD), guess).collect()
}

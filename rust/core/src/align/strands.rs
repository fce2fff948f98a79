//! Aligns each query on whichever of its strands scores more.
//!
//! The likelier strand is aligned first. The other then only has to be shown not to beat that
//! score, which takes one pass in the band that the score implies, with no traceback.

use super::aligner::Role;
use super::{Aligner, Hit};
use crate::alphabet::reverse_complement;
use crate::locate::guess_reversed;
use crate::{Error, Monitor, Pairs, Result};
use rayon::prelude::*;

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

impl Strands {
    /// Which of them: 0 for the forward strand, and 1 for the reverse.
    pub(super) fn tried(self) -> std::ops::Range<usize> {
        usize::from(self == Self::Reverse)..1 + usize::from(self != Self::Forward)
    }
}

fn turned(text: &[u8]) -> Vec<u8> {
    let mut copy = text.to_vec();
    reverse_complement(&mut copy);
    copy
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
            let seconds =
                judge.align_each(pairs.count, |at| pair(at, !reversed[at]), monitor, Role::Step)?;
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
                self.align_each(changed.len(), again, monitor, Role::Step).map_err(|error| {
                    match error {
                        Error::Record { index, message } => {
                            Error::Record { index: 2 * changed[index / 2] + index % 2, message }
                        }
                        other => other,
                    }
                })?;
            changed.iter().zip(better).for_each(|(&at, hit)| hits[at] = hit);
            hits.iter_mut().zip(proven).for_each(|(hit, other)| hit.optimal &= other);
        }
        hits.iter_mut().zip(reversed).for_each(|(hit, reversed)| hit.reversed = reversed);
        Ok(hits)
    }

    /// Before any is turned, so that a foreign letter is reported where the user has it.
    fn check_queries(&self, pairs: &Pairs) -> Result<()> {
        let fault = |(at, query): (usize, &&[u8])| {
            let message = self.scoring.alphabet.check(query, 0).err()?;
            Some(Error::Record { index: 2 * at + 1, message })
        };
        pairs.queries.par_iter().enumerate().find_map_first(fault).map_or(Ok(()), Err)
    }
}

//! Each query's best hits among many targets, exactly.
//!
//! Targets are taken a shelf at a time. `presence` and `screen` bound a query's score against each
//! target of a shelf, and `visit` aligns only those that could still be among its `best`.

mod best;
mod criteria;
mod presence;
mod screen;
mod shelf;
mod visit;

use super::aligner::{Aligner, Role, check_length};
use super::job::Hit;
use super::strands::Strands;
use crate::alphabet::{UNKNOWN, reverse_complement};
use crate::{Error, Monitor, Result};
use best::{Best, Candidate};
pub use criteria::Criteria;
use rayon::prelude::*;
use screen::Screen;
use shelf::Shelf;
use visit::Visit;

pub struct Search<'a> {
    pub aligner: Aligner<'a>,
    pub strands: Strands,
    pub criteria: Criteria<'a>,
    pub targets: &'a [&'a [u8]],
    pub queries: &'a [&'a [u8]],
    /// If the queries are some of the targets, the first one's place among them. Each then meets
    /// only later targets, or in semiglobal mode longer ones first. A pair is kept if it is among
    /// the best of either sequence.
    pub first_query: Option<usize>,
}

pub struct Found {
    pub target: usize,
    pub query: usize,
    pub hit: Hit,
}

/// A query on each strand that is tried.
struct Query {
    index: usize,
    texts: [Vec<u8>; 2],
    codes: [Vec<u8>; 2],
    /// No hit that scores less can meet the criteria.
    floor: f64,
    /// Whether it or any target has an ambiguity code.
    meets_ambiguity: bool,
}

impl Search<'_> {
    /// By query, then from the highest score, then by target. Progress counts pairs. A record
    /// error's index is twice a target's, or one more than twice a query's.
    pub fn run(&self, monitor: &Monitor) -> Result<Vec<Found>> {
        let highest = self.check(self.targets, 0)?;
        self.check(self.queries, 1)?;
        let queries: Vec<_> =
            (0..self.queries.len()).into_par_iter().map(|at| self.query(at, highest)).collect();
        let owners = if self.first_query.is_some() { self.targets.len() } else { queries.len() };
        let best = Best::new(owners, self.criteria.top, self.first_query);
        let screen = Screen::new(self.aligner.scoring, self.aligner.mode);
        let screen = screen.as_ref();
        shelf::divide(self.targets).into_par_iter().with_max_len(1).try_for_each(|members| {
            let shelf = &Shelf::new(self, members);
            queries.par_iter().with_max_len(16).try_for_each(|query| {
                Visit { search: self, screen, shelf, query, best: &best, monitor }.run()
            })
        })?;
        let mut kept = best.into_order();
        kept.par_chunk_by_mut(|a, b| a.query == b.query)
            .flat_map(|own| own.par_chunks_mut(512))
            .try_for_each(|own| self.trace(&queries[own[0].query], own, monitor))?;
        Ok(kept
            .into_iter()
            .map(|Candidate { target, query, hit, .. }| Found { target, query, hit })
            .collect())
    }

    /// The highest code in any of the texts.
    fn check(&self, texts: &[&[u8]], side: usize) -> Result<u8> {
        let alphabet = &self.aligner.scoring.alphabet;
        let highest = |codes: &mut Vec<u8>, text: &&[u8]| {
            codes.clear();
            if check_length(text).is_ok() { alphabet.encode(text, codes) } else { UNKNOWN }
        };
        let highest: Vec<u8> = texts.par_iter().map_init(Vec::new, highest).collect();
        match highest.iter().position(|&code| code == UNKNOWN) {
            None => Ok(highest.into_iter().max().unwrap_or(0)),
            Some(at) => Err(Error::Record {
                index: 2 * at + side,
                message: check_length(texts[at])
                    .err()
                    .unwrap_or_else(|| alphabet.complaint(texts[at])),
            }),
        }
    }

    fn query(&self, index: usize, highest_in_targets: u8) -> Query {
        let mut query = Query {
            index,
            texts: Default::default(),
            codes: Default::default(),
            floor: f64::INFINITY,
            meets_ambiguity: false,
        };
        for strand in self.strands.tried() {
            let (text, codes) = (&mut query.texts[strand], &mut query.codes[strand]);
            text.extend_from_slice(self.queries[index]);
            if strand == 1 {
                reverse_complement(text);
            }
            let highest = self.aligner.scoring.alphabet.encode(text, codes).max(highest_in_targets);
            query.meets_ambiguity = highest >= self.aligner.scoring.common;
            query.floor = query.floor.min(self.criteria.floor(
                &self.aligner,
                index,
                codes,
                highest_in_targets,
            ));
        }
        query
    }

    /// Aligns a query with some parts of targets, each on the strand that it names.
    fn align(
        &self,
        aligner: Aligner,
        query: &Query,
        parts: &[&mut Candidate],
        monitor: &Monitor,
    ) -> Result<Vec<Hit>> {
        let pair = |at: usize| {
            let Candidate { target, window, hit, .. } = &*parts[at];
            [&self.targets[*target][window.clone()], &query.texts[usize::from(hit.reversed)][..]]
        };
        aligner.align_each(parts.len(), pair, monitor, Role::OneOfMany).map_err(|error| match error
        {
            Error::Record { index, message } => {
                let index =
                    if index % 2 == 0 { 2 * parts[index / 2].target } else { 2 * query.index + 1 };
                Error::Record { index, message }
            }
            other => other,
        })
    }

    /// Gives an alignment to those of a query's candidates that lack one, if any are wanted.
    fn trace<'c>(
        &self,
        query: &Query,
        candidates: impl IntoIterator<Item = &'c mut Candidate>,
        monitor: &Monitor,
    ) -> Result<()> {
        let is_due = |one: &&mut Candidate| self.aligner.traceback && !one.is_traced;
        let due = Vec::from_iter(candidates.into_iter().filter(is_due));
        let hits = self.align(self.aligner, query, &due, monitor)?;
        for (candidate, mut hit) in due.into_iter().zip(hits) {
            let (start, reversed) = (candidate.window.start as u32, candidate.hit.reversed);
            hit.target = hit.target.start + start..hit.target.end + start;
            let texts = [self.targets[candidate.target], &query.texts[usize::from(reversed)]];
            if query.meets_ambiguity {
                hit.matches = self.criteria.matches(&hit, texts, self.aligner.scoring);
            }
            (candidate.hit, candidate.is_traced, candidate.is_scored) =
                (Hit { reversed, ..hit }, true, true);
        }
        Ok(())
    }
}

//! One query against one shelf: bounds first, and alignments only where they leave a chance.

use super::best::{Best, Candidate};
use super::screen::{Screen, Screened};
use super::shelf::Shelf;
use super::{Query, Search};
use crate::align::{Aligner, Hit, Mode, Strands};
use crate::locate::guess_reversed;
use crate::{Monitor, Pairs, Result};
use std::cmp::Ordering;
use std::ops::Range;

/// The screen is about this many times as fast, cell for cell, as aligning a few pairs.
const SCREEN_SPEED: usize = 40;
/// Beyond this, the screen's cells outgrow the cache.
const LONGEST_SCREENED: usize = 20_000;
/// A semiglobal query up to this long is screened even if all its scores are wanted.
const SHORT_QUERY: usize = 300;
/// Up to this length a score to beat saves time. Beyond it, a guide saves more.
const LONGEST_RIVALLED: usize = 5000;

/// What is known of a query's score on one strand of a target.
#[derive(Clone, Copy)]
struct Bound {
    score: f64,
    /// If it is the score itself, where the screen saw the alignment end.
    end: Option<usize>,
}

/// A target that has not been ruled out.
#[derive(Clone, Copy)]
struct Prospect {
    /// Its place on the shelf.
    place: usize,
    strands: [Bound; 2],
}

impl Prospect {
    fn bound(&self) -> f64 {
        self.strands[0].score.max(self.strands[1].score)
    }

    fn is_scored(&self) -> bool {
        self.strands.iter().any(|strand| strand.end.is_some() && strand.score == self.bound())
    }
}

pub(super) struct Visit<'a> {
    pub search: &'a Search<'a>,
    pub screen: Option<&'a Screen>,
    pub shelf: &'a Shelf,
    pub query: &'a Query,
    pub best: &'a Best,
    pub monitor: &'a Monitor,
}

impl Visit<'_> {
    pub fn run(&self) -> Result<()> {
        let mut prospects = self.prospects();
        let (pairs, top) = (prospects.len(), self.search.criteria.top);
        prospects.retain(|prospect| self.has_chance(prospect));
        // The likeliest hits set a threshold that spares most of the rest the screen.
        let top = top.filter(|&top| self.shelf.presence.is_some() && top < prospects.len());
        if let Some(top) = top {
            prospects.select_nth_unstable_by(top, |a, b| self.rank(a, b));
            self.settle(&prospects[..top])?;
            prospects.drain(..top);
            prospects.retain(|prospect| self.has_chance(prospect));
            prospects.sort_unstable_by_key(|prospect| prospect.place);
        }
        let (lanes, mut rest) = (self.shelf.lanes, Vec::new());
        for group in prospects.chunk_by_mut(|a, b| a.place / lanes == b.place / lanes) {
            self.search.strands.tried().try_for_each(|strand| self.screen(group, strand))?;
            // Scores that are known raise the threshold at once, and so speed the next screen.
            let is_known = |one: &&Prospect| top.is_some() && one.is_scored();
            self.settle_best_first(group.iter().filter(is_known).copied().collect())?;
            rest.extend(group.iter().filter(|one| !is_known(one)));
        }
        self.settle_best_first(rest)?;
        self.monitor.advance(pairs)
    }

    fn rank(&self, first: &Prospect, second: &Prospect) -> Ordering {
        let target = |prospect: &Prospect| self.shelf.members[prospect.place];
        second.bound().total_cmp(&first.bound()).then(target(first).cmp(&target(second)))
    }

    /// In batches that grow, since each one may rule out the rest.
    fn settle_best_first(&self, mut prospects: Vec<Prospect>) -> Result<()> {
        prospects.retain(|prospect| self.has_chance(prospect));
        prospects.sort_unstable_by(|a, b| self.rank(a, b));
        let mut size = self.search.criteria.top.unwrap_or(usize::MAX);
        while !prospects.is_empty() {
            size = size.min(prospects.len());
            self.settle(&prospects[..size])?;
            prospects.drain(..size);
            prospects.retain(|prospect| self.has_chance(prospect));
            size = (4 * size).next_multiple_of(16);
        }
        Ok(())
    }

    fn prospects(&self) -> Vec<Prospect> {
        let Self { search, shelf, query, .. } = self;
        let untried = [Bound { score: f64::NEG_INFINITY, end: None }; 2];
        let mut all = Vec::from_iter(
            (0..shelf.members.len()).map(|place| Prospect { place, strands: untried }),
        );
        for strand in search.strands.tried() {
            let scores = all.iter_mut().map(|prospect| &mut prospect.strands[strand].score);
            match &shelf.presence {
                Some(presence) => {
                    let bounds =
                        presence.bounds(&query.codes[strand], shelf.highest, &search.aligner);
                    scores.zip(bounds).for_each(|(score, bound)| *score = bound);
                }
                None => scores.for_each(|score| *score = f64::INFINITY),
            }
        }
        if let Some(first) = search.first_query {
            let is_inside = search.aligner.mode == Mode::SEMIGLOBAL;
            let order = |at: usize| (if is_inside { search.targets[at].len() } else { 0 }, at);
            all.retain(|prospect| {
                order(shelf.members[prospect.place]) > order(first + query.index)
            });
        }
        all
    }

    /// The lowest score with which this target could be kept.
    fn threshold(&self, target: usize) -> f64 {
        self.best.threshold(target, self.query.index).max(self.query.floor)
    }

    fn has_chance(&self, prospect: &Prospect) -> bool {
        self.admits(prospect.bound(), self.shelf.members[prospect.place])
    }

    fn admits(&self, score: f64, target: usize) -> bool {
        score >= self.query.floor && self.best.admits(score, target, self.query.index)
    }

    /// Tightens the bounds of targets that share a vector, if that is faster than aligning them.
    fn screen(&self, group: &mut [Prospect], strand: usize) -> Result<()> {
        let Self { search, shelf, .. } = self;
        let (Some(screen), codes) = (self.screen, &self.query.codes[strand]) else {
            return Ok(());
        };
        let (index, aligner) = (group[0].place / shelf.lanes, &search.aligner);
        let lowest = screen.lowest_bound(codes.len(), aligner.scoring);
        let gains = |prospect: &&Prospect| {
            let threshold = self.threshold(shelf.members[prospect.place]);
            let can_tell = aligner.mode.local || codes.len() <= SHORT_QUERY || lowest < threshold;
            can_tell && prospect.strands[strand].score >= threshold
        };
        let letters: usize =
            group.iter().filter(gains).map(|one| shelf.codes.get(one.place).len()).sum();
        let longest = shelf.codes.get(index * shelf.lanes).len();
        // Long targets must fill more of the lanes, since their columns take much memory.
        let speed = if longest > LONGEST_SCREENED { SCREEN_SPEED / 10 } else { SCREEN_SPEED };
        if codes.len() > LONGEST_SCREENED || letters * speed <= longest * shelf.lanes {
            return Ok(());
        }
        let thresholds = group.iter().map(|prospect| self.threshold(shelf.members[prospect.place]));
        let goal = thresholds.fold(f64::INFINITY, f64::min);
        let mut screened = screen
            .run(codes, shelf.columns(index, search), goal, aligner, self.monitor)?
            .enumerate();
        for prospect in group {
            let found = screened.find(|(lane, _)| *lane == prospect.place % shelf.lanes);
            let (_, Screened { bound, end }) = found.expect("the group is in order");
            let own = &mut prospect.strands[strand];
            *own = Bound { score: own.score.min(bound), end };
        }
        Ok(())
    }

    fn candidate(&self, prospect: &Prospect, reversed: bool) -> Candidate {
        let (target, strand) = (self.shelf.members[prospect.place], usize::from(reversed));
        let (Bound { score, end }, scoring) =
            (prospect.strands[strand], self.search.aligner.scoring);
        let length = self.search.targets[target].len();
        let window: Range<usize> = end.map_or(0..length, |end| {
            let reach = scoring.reach(&self.query.codes[strand], scoring.units(score), length);
            Screened::window(end, reach, length)
        });
        let hit = Hit { score, reversed, optimal: true, ..Hit::default() };
        Candidate {
            target,
            query: self.query.index,
            window,
            hit,
            is_scored: end.is_some(),
            is_traced: false,
        }
    }

    /// Finds each target's better strand, and offers the hits that meet the criteria.
    fn settle(&self, prospects: &[Prospect]) -> Result<()> {
        let Self { search, query, monitor, .. } = self;
        let reversed = self.likelier_strands(prospects)?;
        let on_strand = |is_other: bool| {
            let both = prospects.iter().zip(&reversed);
            Vec::from_iter(
                both.map(|(prospect, &reversed)| self.candidate(prospect, reversed != is_other)),
            )
        };
        let mut firsts = on_strand(false);
        // Where the hits will surely or probably be traced, scoring first would only do the work twice.
        let is_few = search.criteria.need_alignments() && firsts.len() == 1;
        if is_few || (search.criteria.top.is_none() && query.floor == f64::NEG_INFINITY) {
            search.trace(query, firsts.iter_mut().filter(|first| !first.is_scored), monitor)?;
        }
        let goals = Vec::from_iter(firsts.iter().map(|first| self.threshold(first.target)));
        let longest = self.shelf.codes.get(0).len();
        self.score(
            &mut firsts,
            &goals,
            search.aligner.mode == Mode::GLOBAL && longest <= LONGEST_RIVALLED,
        )?;
        if search.strands == Strands::Both {
            let mut seconds = on_strand(true);
            let goals = Vec::from_iter(
                goals.iter().zip(&firsts).map(|(goal, first)| goal.max(first.hit.score)),
            );
            self.score(&mut seconds, &goals, true)?;
            for (first, second) in firsts.iter_mut().zip(seconds) {
                let (own, other) = (first.hit.score, second.hit.score);
                if other > own || (other == own && first.hit.reversed) {
                    *first = second;
                }
            }
        }
        firsts.retain(|one| self.admits(one.hit.score, one.target));
        if search.criteria.need_alignments() {
            search.trace(query, &mut firsts, monitor)?;
            firsts.retain(|one| search.criteria.accept(&one.hit));
        }
        firsts.into_iter().for_each(|candidate| self.best.offer(candidate));
        Ok(())
    }

    /// Whether to start with the reverse strand: by the bounds, or failing those by shared words.
    fn likelier_strands(&self, prospects: &[Prospect]) -> Result<Vec<bool>> {
        let mut reversed =
            Vec::from_iter(prospects.iter().map(|one| one.strands[1].score > one.strands[0].score));
        let is_open = |at: &usize| {
            let [forward, reverse] = prospects[*at].strands;
            forward.score == reverse.score && forward.end.is_none()
        };
        let open = Vec::from_iter((0..prospects.len()).filter(is_open));
        let targets =
            open.iter().map(|&at| self.search.targets[self.shelf.members[prospects[at].place]]);
        let [forward, reverse] = &self.query.texts;
        let guesses = guess_reversed(&Pairs::new(targets.collect(), vec![forward])?, |_| reverse);
        open.into_iter().zip(guesses).for_each(|(at, guess)| reversed[at] = guess);
        Ok(reversed)
    }

    /// Scores those whose bound reaches their goal. Any that cannot reach it keeps a lower score.
    fn score(&self, candidates: &mut [Candidate], goals: &[f64], aims: bool) -> Result<()> {
        let is_due =
            |(one, goal): &(&mut Candidate, &f64)| !one.is_scored && one.hit.score >= **goal;
        let (due, goals): (Vec<_>, Vec<f64>) =
            candidates.iter_mut().zip(goals).filter(is_due).unzip();
        let rivals = (aims && goals.iter().all(|goal| goal.is_finite())).then_some(&goals[..]);
        let aligner = Aligner { traceback: false, rivals, ..self.search.aligner };
        let hits = self.search.align(aligner, self.query, &due, self.monitor)?;
        for (candidate, hit) in due.into_iter().zip(hits) {
            (candidate.hit.score, candidate.is_scored) = (hit.score, true);
        }
        Ok(())
    }
}

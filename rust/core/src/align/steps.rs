//! Takes a batch of pairs through the aligner's steps: locate, region, fill, hit.
//!
//! What needs filling is gathered from all the pairs, so that it shares vectors. A pair that has
//! no guide is filled whole.

use super::aligner::Aligner;
use super::cigar::Runs;
use super::costs::{differences_worth_following, row_cost};
use super::guide::Sketch;
use super::job::{Hit, Mode, Pair};
use super::passes::{MAX_CELLS, Request, too_much_work};
use super::path::Path;
use super::plan::Goal;
use super::proof::{Piece, Prover};
use crate::{Monitor, Result};
use std::mem::take;
use std::ops::Range;

/// After this many pairs in a row have had no guide, one is sought only for one pair in so many.
const DISCOURAGED_AFTER: usize = 8;
/// Bridges may take this part of the whole table, or of the limit on work.
const BRIDGES_PART: u64 = 16;

/// Requests of one mode.
struct Queue<'a> {
    mode: Mode,
    requests: Vec<Request<'a>>,
}

/// Pairs on their way. Most similar pairs need nothing filled, and only borrow the buffers here.
struct Batch<'a> {
    aligner: &'a Aligner<'a>,
    pairs: &'a [Pair<'a>],
    hits: &'a mut [Hit],
    /// The pairs that wait for their bridges, and those bridges.
    sketched: Vec<(usize, Sketch)>,
    bridges: Vec<Request<'a>>,
    /// The pairs that wait for their pieces, with their places in `pieces`.
    divided: Vec<(usize, Path, Range<usize>)>,
    pieces: Vec<Piece>,
    queues: Vec<Queue<'a>>,
    /// The pairs to fill whole.
    whole: Vec<(usize, Request<'a>)>,
    sketch: Sketch,
    path: Path,
    runs: Runs,
}

impl Aligner<'_> {
    /// Scores are in the units of `Scoring`.
    pub(super) fn align_batch(
        &self,
        pairs: &[Pair],
        hits: &mut [Hit],
        monitor: &Monitor,
    ) -> Result<()> {
        let mut batch = Batch {
            aligner: self,
            pairs,
            hits,
            sketched: Vec::new(),
            bridges: Vec::new(),
            divided: Vec::new(),
            pieces: Vec::new(),
            queues: Vec::new(),
            whole: Vec::new(),
            sketch: Sketch::default(),
            path: Path::default(),
            runs: Runs::default(),
        };
        match self.rivals {
            Some(rivals) => (0..pairs.len()).for_each(|at| batch.challenge(at, rivals)),
            None => batch.locate_all()?,
        }
        batch.fill_bridges(monitor)?;
        batch.fill_pieces(monitor)?;
        batch.fill_whole(monitor)
    }

    fn has_regions(&self) -> bool {
        self.band.is_none() && self.scoring.has_losses(self.mode)
    }
}

impl<'a> Batch<'a> {
    fn prover(&self, at: usize) -> Prover<'a> {
        let (Aligner { scoring, level, traceback, .. }, pair) = (*self.aligner, &self.pairs[at]);
        Prover { pair, scoring, level, traceback, row_cost: row_cost(pair, self.pairs.len()) }
    }

    fn leave_whole(&mut self, at: usize) {
        self.whole.push((at, Request::of(&self.pairs[at], &self.pairs[at].whole(), None)));
    }

    /// Fills only what could equal the rival's score.
    fn challenge(&mut self, at: usize, rivals: &[f64]) {
        let (aligner, pair, prover) = (self.aligner, &self.pairs[at], self.prover(at));
        let score = aligner.scoring.units(rivals[pair.index]);
        let span = match aligner.has_regions() && aligner.scoring.sums_are_exact(&pair.whole()) {
            true => prover
                .sift(aligner.mode, score)
                .filter(|span| !prover.rules_out(span, aligner.mode, score)),
            false => Some(pair.whole()),
        };
        match span {
            Some(span) => {
                self.whole.push((at, Request::of(pair, &span, Some(Goal { score, band: None }))))
            }
            None => self.hits[at] = Hit { score: score - 1.0, optimal: true, ..Hit::default() },
        }
    }

    fn locate_all(&mut self) -> Result<()> {
        let (has_regions, mut misses) = (self.aligner.has_regions(), 0);
        for (at, pair) in self.pairs.iter().enumerate() {
            let is_huge = pair.cells() > MAX_CELLS;
            let is_hopeful = misses < DISCOURAGED_AFTER || misses % DISCOURAGED_AFTER == 0;
            // Where few pairs are filled whole they share vectors poorly, so a guide is worth more.
            let is_rare_miss = at >= DISCOURAGED_AFTER && 4 * self.whole.len() < at;
            if has_regions && (is_hopeful || is_huge) && self.locate(at, is_rare_miss) {
                misses = 0;
                continue;
            }
            if has_regions && is_huge {
                return Err(too_much_work(pair, pair.cells()));
            }
            misses += 1;
            self.leave_whole(at);
        }
        Ok(())
    }

    /// Starts a pair on its way, if it has a guide that costs less than it would save.
    fn locate(&mut self, at: usize, is_patient: bool) -> bool {
        let (aligner, pair) = (self.aligner, &self.pairs[at]);
        let Some(patience) = differences_worth_following(aligner, pair, self.pairs.len()) else {
            return false;
        };
        let patience = patience.saturating_add(if is_patient { patience / 2 } else { 0 });
        if !self.sketch.draw(pair, aligner.mode, aligner.level, patience) {
            return false;
        }
        let (before, mut cells) = (self.bridges.len(), 0);
        for span in self.sketch.open_bridges(pair) {
            cells += span.target.len() as u64 * span.query.len() as u64;
            self.bridges.push(Request::of(pair, &span, None));
        }
        if cells > pair.cells().min(MAX_CELLS) / BRIDGES_PART {
            self.bridges.truncate(before);
            return false;
        }
        if self.bridges.len() > before {
            self.sketched.push((at, take(&mut self.sketch)));
        } else {
            self.sketch.trace(pair, aligner.scoring, &mut [].iter(), &mut self.path);
            self.divide(at);
        }
        true
    }

    fn fill_bridges(&mut self, monitor: &Monitor) -> Result<()> {
        let aligner = Aligner { mode: Mode::GLOBAL, traceback: true, ..*self.aligner };
        let aligned = aligner.fill_all(&take(&mut self.bridges), monitor)?;
        let mut aligned = aligned.iter();
        for (at, sketch) in take(&mut self.sketched) {
            sketch.trace(&self.pairs[at], aligner.scoring, &mut aligned, &mut self.path);
            self.divide(at);
            monitor.check()?;
        }
        Ok(())
    }

    /// Finds the region around `self.path`, and queues the pieces that need filling.
    fn divide(&mut self, at: usize) {
        let (prover, first) = (self.prover(at), self.pieces.len());
        if self.aligner.mode.local {
            self.path.keep_best_stretch(prover.pair.query.codes, prover.scoring);
        }
        prover.region(&self.path, self.aligner.mode, &mut self.pieces);
        let mut is_settled = true;
        for piece in self.pieces[first..].iter().filter(|piece| !piece.is_settled) {
            let place = self.queues.iter().position(|queue| queue.mode == piece.mode);
            let place = place.unwrap_or_else(|| {
                self.queues.push(Queue { mode: piece.mode, requests: Vec::new() });
                self.queues.len() - 1
            });
            let goal = Goal { score: piece.score, band: Some(piece.band) };
            self.queues[place].requests.push(Request::of(prover.pair, &piece.span, Some(goal)));
            is_settled = false;
        }
        if !is_settled {
            return self.divided.push((at, take(&mut self.path), first..self.pieces.len()));
        }
        let runs = self.aligner.traceback.then_some(&mut self.runs);
        let hit = prover.join(
            &self.path,
            &self.pieces[first..],
            |_| unreachable!("all are settled"),
            runs,
        );
        self.hits[at] = hit.expect("settled pieces are global");
        self.pieces.truncate(first);
    }

    fn fill_pieces(&mut self, monitor: &Monitor) -> Result<()> {
        let mut filled = Vec::new();
        for Queue { mode, requests } in take(&mut self.queues) {
            let aligner = match mode.local {
                // Only a traceback shows whether an end piece reaches the rest.
                true => {
                    let is_end = mode.target_start != mode.target_end;
                    Aligner {
                        mode: Mode::LOCAL,
                        traceback: self.aligner.traceback || is_end,
                        ..*self.aligner
                    }
                }
                false => Aligner { mode, ..*self.aligner },
            };
            filled.push((mode, aligner.fill_all(&requests, monitor)?));
        }
        let mut queues = Vec::from_iter(filled.iter().map(|(mode, hits)| (*mode, hits.iter())));
        for (at, path, pieces) in take(&mut self.divided) {
            let next = |piece: &Piece| {
                let queue = queues.iter_mut().find(|(mode, _)| *mode == piece.mode);
                queue.and_then(|(_, hits)| hits.next()).expect("each open piece was queued")
            };
            let prover = self.prover(at);
            let runs = self.aligner.traceback.then_some(&mut self.runs);
            match prover.join(&path, &self.pieces[pieces], next, runs) {
                Some(hit) => self.hits[at] = hit,
                None => self.leave_whole(at),
            }
        }
        Ok(())
    }

    fn fill_whole(self, monitor: &Monitor) -> Result<()> {
        let (places, requests): (Vec<_>, Vec<_>) = self.whole.into_iter().unzip();
        for (at, hit) in places.into_iter().zip(self.aligner.fill_all(&requests, monitor)?) {
            self.hits[at] = hit;
        }
        Ok(())
    }
}

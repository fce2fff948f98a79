//! Which passes a request takes, and in which bands.
//!
//! A pair with no goal is first probed in a narrow band. That score is a real alignment's, so it
//! gives a band that must hold every optimal one, and the last pass fills that band.

use super::aligner::Aligner;
use super::band::Band;
use super::checkpoints::fillings;
use super::job::{Hit, Job, Mode};
use super::lanes::Width;

// These were tuned on the workloads of benchmarks/aligning.py and similar.py.
/// Beyond these, a pair to a lane outgrows the cache and one pair at a time is faster.
const ACROSS_MAX_LENGTH: usize = 20_000;
const ACROSS_MAX_CELLS: u64 = 4_000_000;
const ACROSS_MAX_TRACED_CELLS: u64 = 1_500_000;
/// With free ends, a probe must be this many times narrower than the table.
pub(super) const FREE_ENDS_SAVING: usize = 5;
/// Up to this length the first probe usually proves itself, so it keeps its traceback.
const PROBE_SUFFICES: usize = 100;
/// A proving band more than this many times as wide as the probe is worth another probe.
const WORTH_ANOTHER_PROBE: usize = 24;
/// The same, where the band comes from a guide's score.
const WORTH_CHECKING_A_GUIDE: usize = 6;

/// A score to equal or beat. A request that cannot may come back with any lower score.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub score: f64,
    /// The band that holds every optimal alignment, if one is known.
    pub band: Option<Band>,
}

/// A pair on its way through the passes.
pub(super) struct Task<'a> {
    pub job: Job<'a>,
    pub index: usize,
    pub width: Width,
    /// Whether it has only the letters that the `across` kernel takes, and others to share with.
    plain: bool,
    /// The half-width of the pass to come, unless that pass is the last.
    probe: Option<usize>,
    /// Holds every optimal alignment.
    needed: Band,
    /// The score below which the result does not matter.
    rival: f64,
}

/// Small gaps take a path about this far from its corners' diagonals.
pub(super) fn probe_half_width(rows: usize, columns: usize) -> usize {
    4 + (0.4 * (rows.min(columns) as f32).sqrt()) as usize
}

impl<'a> Task<'a> {
    pub fn new(
        aligner: &Aligner,
        index: usize,
        [target, query]: [&'a [u8]; 2],
        plain: bool,
        goal: Option<Goal>,
    ) -> Self {
        let (rows, columns) = (target.len(), query.len());
        let half_width = probe_half_width(rows, columns);
        // A probe pays if it is much cheaper than the whole matrix. Alone, a row has a high
        // fixed cost; with free ends the bound is weak.
        let fixed = if plain { 4 } else { 160 };
        let saving = if aligner.mode == Mode::GLOBAL { 2 } else { FREE_ENDS_SAVING };
        let cost = Band::around(rows, columns, half_width).width() + fixed;
        let probe = (aligner.band.is_none() && saving * cost < columns).then_some(half_width);
        let band = Band::around(rows, columns, aligner.band.or(probe).unwrap_or(usize::MAX));
        let traceback = aligner.traceback && (probe.is_none() || rows <= PROBE_SUFFICES);
        let mut task = Self {
            job: Job { target, query, band, known: None, traceback },
            index,
            width: Width::exact_for(aligner.scoring, aligner.mode, rows.max(columns)),
            plain,
            probe,
            needed: Band::around(rows, columns, usize::MAX),
            rival: goal.map_or(f64::NEG_INFINITY, |goal| goal.score),
        };
        if let Some(goal) = goal.filter(|_| aligner.band.is_none()) {
            task.aim_at(aligner, goal);
        }
        task
    }

    fn aim_at(&mut self, aligner: &Aligner, Goal { score, band }: Goal) {
        self.needed = band.unwrap_or_else(|| self.proving(aligner, score));
        self.job.known = Some(score);
        // Repeats can lead a guide astray, and then a probe finds a better score.
        if band.is_none() || self.needed.width() <= WORTH_CHECKING_A_GUIDE * self.job.band.width() {
            self.go_last(aligner);
        }
    }

    fn proving(&self, aligner: &Aligner, score: f64) -> Band {
        Band::proving(self.job.codes(), aligner.scoring, aligner.mode, score)
    }

    fn go_last(&mut self, aligner: &Aligner) {
        (self.job.band, self.job.traceback, self.probe) = (self.needed, aligner.traceback, None);
    }

    /// The most cells that it may take, as far as is known.
    pub fn cells_ahead(&self) -> u64 {
        let job = Job {
            band: if self.job.known.is_some() { self.needed } else { self.job.band },
            ..self.job
        };
        job.cells() * if job.traceback { fillings(job.width()) } else { 1 }
    }

    pub fn can_share_lanes(&self) -> bool {
        let most = if self.job.traceback { ACROSS_MAX_TRACED_CELLS } else { ACROSS_MAX_CELLS };
        self.plain && self.job.length() <= ACROSS_MAX_LENGTH && self.job.cells() <= most
    }

    /// Judges a pass, and says whether the task needs another.
    pub fn plan_next(&mut self, aligner: &Aligner, hit: &mut Hit) -> bool {
        let Some(half_width) = self.probe else {
            // A fixed band is optimal if it holds every better alignment; ties may lie outside.
            let better = hit.score.max(self.rival) + f64::from(aligner.scoring.integral);
            hit.optimal =
                aligner.band.is_none() || self.job.band.holds(self.proving(aligner, better));
            return false;
        };
        self.needed = self.needed.intersection(self.proving(aligner, hit.score));
        let job = &mut self.job;
        if job.band.holds(self.needed) && job.traceback == aligner.traceback {
            hit.optimal = true;
            return false;
        }
        let is_improving = job.known.is_none_or(|known| hit.score > known);
        job.known = Some(job.known.map_or(hit.score, |known| known.max(hit.score)));
        if is_improving && self.needed.width() > WORTH_ANOTHER_PROBE * job.band.width() {
            let wider = Band::around(job.target.len(), job.query.len(), 4 * half_width);
            (job.band, job.traceback) = (self.needed.intersection(wider), false);
            self.probe = Some(4 * half_width);
        } else {
            self.go_last(aligner);
        }
        true
    }
}

//! Scores restated as losses, none of which is negative. docs/methods.md gives the argument.
//!
//! Each letter has a share of its score against itself. An alignment scores the shares of all
//! the letters, less what it loses, and a match of ordinary letters loses nothing.

use super::cigar::Op;
use super::job::{Mode, Pair};
use super::path::{Edit, Span};
use super::scoring::{Ceilings, Gaps, Scoring};

/// The tariffs that a proof tries side by side.
pub(super) const TARIFFS: usize = 4;
/// Of those, this one charges both kinds of gap alike.
pub(super) const EVEN: usize = 0;
/// This one has the same losses, but sets part of each gap letter's aside to bound the band.
pub(super) const SPARING: usize = 3;

/// One number for each tariff.
pub(super) type Amounts = [f64; TARIFFS];

pub(super) struct Losses {
    target_shares: Ceilings,
    query_shares: Ceilings,
    /// The least that a pair of different letters loses, by the target's highest code.
    mismatch: Vec<f64>,
    gaps: Gaps,
}

/// Ways to divide the loss of an inserted and a deleted letter between the two. Each is a valid
/// account of every path between two fixed cells, and suits some paths better than others.
pub(super) struct Tariffs {
    /// What is moved from each inserted letter to each deleted one.
    moved: Amounts,
    /// The least that a path loses for each seed that it does not match.
    pub charge: Amounts,
    /// What `SPARING` leaves of the loss of going one diagonal further out and back.
    pub spared: f64,
}

impl Tariffs {
    /// The `loss` of a path through all these letters, as each tariff accounts for it.
    #[inline]
    pub fn amounts(&self, loss: f64, [target, query]: [&[u8]; 2]) -> Amounts {
        let deleted = (target.len() as isize - query.len() as isize) as f64;
        self.moved.map(|moved| loss + moved * deleted)
    }
}

/// What is taken off the charges for each end. A local alignment's can spoil a seed for less.
pub(super) fn refund(mode: Mode, charge: f64) -> f64 {
    if mode.local { charge } else { 0.0 }
}

impl Losses {
    /// A target letter's share is `target_part` of its score against itself.
    pub fn new(scoring: &Scoring, target_part: f64) -> Self {
        let (all, common) = (0..scoring.size as u8, 0..scoring.common);
        let own = |part: f64| Vec::from_iter(common.clone().map(|a| part * scoring.score(a, a)));
        let (mut target, mut query) = (own(target_part), own(1.0 - target_part));
        let least_lost = |a: u8, share: f64, query: &[f64]| {
            let others = common.clone().filter(|&b| b != a);
            let lost = others.map(|b| share + query[usize::from(b)] - scoring.score(a, b));
            lost.fold(f64::INFINITY, f64::min)
        };
        let ordinary = common.clone().map(|a| least_lost(a, target[usize::from(a)], &query));
        let mismatch = ordinary.fold(f64::INFINITY, f64::min);
        // An ambiguity code gets a share so great that it loses as much as a mismatch against
        // anything. Where the target's ends are free, its letters can have no share.
        let least = target.iter().copied().fold(f64::INFINITY, f64::min);
        for a in scoring.common..all.end {
            let needed =
                if target_part > 0.0 { mismatch - least_lost(a, 0.0, &query) } else { 0.0 };
            target.push(needed.max(least));
        }
        for b in scoring.common..all.end {
            let needed = all.clone().map(|a| scoring.score(a, b) - target[usize::from(a)]);
            query.push(mismatch + needed.fold(f64::MIN, f64::max));
        }
        let so_far = all.scan(mismatch, |least, a| {
            *least = least_lost(a, target[usize::from(a)], &query).min(*least);
            Some(*least)
        });
        Self {
            mismatch: so_far.collect(),
            target_shares: Ceilings::new(target, scoring.common),
            query_shares: Ceilings::new(query, scoring.common),
            gaps: scoring.gaps,
        }
    }

    /// What a path through these letters would score if it lost nothing.
    pub fn shares(&self, [target, query]: [&[u8]; 2]) -> f64 {
        self.target_shares.total(target) + self.query_shares.total(query)
    }

    #[inline]
    pub fn of(&self, edit: &Edit, pair: &Pair, scoring: &Scoring, tariffs: &Tariffs) -> Amounts {
        let letters @ [target, query] = pair.codes(&Span::between(edit.start(), edit.end()));
        let loss = match edit.op {
            Op::Insertion => self.shares(letters) + self.gaps.insertion.of_length(query.len()),
            Op::Deletion => self.shares(letters) + self.gaps.deletion.of_length(target.len()),
            Op::Match | Op::Mismatch => {
                self.target_shares.by_letter[usize::from(target[0])]
                    + self.query_shares.by_letter[usize::from(query[0])]
                    - scoring.score(target[0], query[0])
            }
        };
        tariffs.amounts(loss, letters)
    }

    /// The least that an inserted letter loses, and a deleted one.
    fn gap_letters(&self) -> [f64; 2] {
        [
            self.gaps.insertion.extend + self.query_shares.least,
            self.gaps.deletion.extend + self.target_shares.least,
        ]
    }

    /// The least loss of a query letter that `EVEN` leaves unpaired.
    fn unpaired(&self, mode: Mode) -> f64 {
        let [inserted, deleted] = self.gap_letters();
        match mode {
            Mode::GLOBAL => (inserted + deleted) / 2.0,
            Mode::LOCAL => self.query_shares.least,
            _ => inserted,
        }
    }

    /// A shorter seed would be charged less, since leaving it unpaired would be cheap.
    pub fn shortest_seed(&self, highest: u8, mode: Mode) -> usize {
        (self.mismatch[usize::from(highest)] / self.unpaired(mode)).ceil() as usize
    }

    /// For seeds of `shortest` letters or more, in a target whose codes are `highest` at most.
    /// With a free end, only `EVEN` may be used.
    pub fn tariffs(&self, highest: u8, mode: Mode, shortest: usize) -> Tariffs {
        let (mismatch, shortest) = (self.mismatch[usize::from(highest)], shortest as f64);
        let [inserted, deleted] = self.gap_letters();
        let opening = self.gaps.both().map(|own| own.open - own.extend);
        let charge = |inserted: f64, deleted: f64| {
            let by_insertion = (opening[1] / 2.0 + inserted).min(shortest * inserted);
            mismatch.min(opening[0] + deleted).min(by_insertion)
        };
        let (both, even) = (inserted + deleted, self.unpaired(mode));
        // In sixteenths, so that all sums are exact.
        let slight = even.min((16.0 * mismatch / shortest).floor() / 16.0);
        let is_global = mode == Mode::GLOBAL;
        Tariffs {
            moved: [even, both, slight, even]
                .map(|own| if is_global { inserted - own } else { 0.0 }),
            charge: [
                charge(even, if is_global { even } else { deleted }),
                charge(both, 0.0),
                charge(slight, both - slight),
                charge(slight, 0.0),
            ],
            spared: both - slight,
        }
    }
}

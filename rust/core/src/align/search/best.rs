//! The best hits so far, which threads share.

use crate::align::Hit;
use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A query on one strand, with a target.
#[derive(Clone)]
pub(super) struct Candidate {
    pub target: usize,
    pub query: usize,
    /// The part of the target that holds the alignment.
    pub window: Range<usize>,
    /// Until it is scored, its score is only a bound from above.
    pub hit: Hit,
    pub is_scored: bool,
    pub is_traced: bool,
}

/// From the highest score, then by query, then by target.
fn rank(first: &Candidate, second: &Candidate) -> Ordering {
    let places = |one: &Candidate| (one.query, one.target);
    second.hit.score.total_cmp(&first.hit.score).then(places(first).cmp(&places(second)))
}

struct List {
    candidates: Mutex<Vec<Candidate>>,
    /// The bits of a score that `top` hits are known to reach.
    threshold: AtomicU64,
}

pub(super) struct Best {
    lists: Vec<List>,
    top: Option<usize>,
    first_query: Option<usize>,
}

impl Best {
    /// `first_query` is as in `Search`. With it, every target owns a list.
    pub fn new(owners: usize, top: Option<usize>, first_query: Option<usize>) -> Self {
        let list = |_| List {
            candidates: Mutex::default(),
            threshold: f64::NEG_INFINITY.to_bits().into(),
        };
        Self { lists: (0..owners).map(list).collect(), top, first_query }
    }

    /// The lists that a pair may enter.
    fn lists(&self, target: usize, query: usize) -> (&List, Option<&List>) {
        let other = self.first_query.and(self.top).map(|_| &self.lists[target]);
        (&self.lists[query + self.first_query.unwrap_or(0)], other)
    }

    /// A pair that scores less will not be kept.
    #[inline]
    pub fn threshold(&self, target: usize, query: usize) -> f64 {
        let read = |list: &List| f64::from_bits(list.threshold.load(Relaxed));
        let (own, other) = self.lists(target, query);
        read(own).min(other.map_or(f64::INFINITY, read))
    }

    /// Whether a pair with this score could still be kept. In a tie that depends on its place.
    #[inline]
    pub fn admits(&self, score: f64, target: usize, query: usize) -> bool {
        let admits = |list: &List| {
            let threshold = f64::from_bits(list.threshold.load(Relaxed));
            if score != threshold {
                return score > threshold;
            }
            let kept = list.candidates.lock().expect("no panic with the lock");
            let last = self.top.and_then(|top| kept.get(top - 1));
            last.is_none_or(|last| {
                last.hit.score == score && (query, target) < (last.query, last.target)
            })
        };
        let (own, other) = self.lists(target, query);
        admits(own) || other.is_some_and(admits)
    }

    pub fn offer(&self, candidate: Candidate) {
        let (own, other) = self.lists(candidate.target, candidate.query);
        if let Some(other) = other {
            self.add(other, candidate.clone());
        }
        self.add(own, candidate);
    }

    fn add(&self, list: &List, candidate: Candidate) {
        let mut kept = list.candidates.lock().expect("no panic with the lock");
        kept.push(candidate);
        // A long list is cut less often, so that adding stays cheap.
        if let Some(top) =
            self.top.filter(|&top| kept.len() == top || kept.len() > top.saturating_add(top / 16))
        {
            kept.sort_by(rank);
            kept.truncate(top);
            list.threshold.store(kept[top - 1].hit.score.to_bits(), Relaxed);
        }
    }

    /// By query, and then best first.
    pub fn into_order(self) -> Vec<Candidate> {
        let mut all = Vec::new();
        for list in self.lists {
            let mut kept = list.candidates.into_inner().expect("no panic with the lock");
            kept.sort_by(rank);
            all.extend(kept.into_iter().take(self.top.unwrap_or(usize::MAX)));
        }
        all.sort_by(|a, b| a.query.cmp(&b.query).then(rank(a, b)));
        all.dedup_by_key(|one| (one.query, one.target));
        all
    }
}

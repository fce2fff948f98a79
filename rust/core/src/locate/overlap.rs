//! Finds roughly where two long nucleotide sequences overlap, from shared words.

use super::anchors::Cell;
use crate::words::{Words, hash};

/// A seed adds 1 to a stretch's strength. These many letters between seeds, or of shift between
/// their diagonals, take 1 away.
const LETTERS_PER_SEED: f64 = 500.0;
const SHIFT_PER_SEED: f64 = 50.0;
/// Chance seldom makes a stretch this strong.
const LEAST_STRENGTH: f64 = 12.0;

/// A waypoint lies in a match of this many overlapping words, and this far from the one before.
const WAYPOINT_WORDS: usize = 6;
const WAYPOINT_SPACING: usize = 200;

const NONE: u32 = u32::MAX;

/// A shared word, by its place in the indexed text and in the other.
#[derive(Clone, Copy)]
struct Seed {
    indexed: usize,
    other: usize,
    /// The seed before it in its chain.
    previous: Option<usize>,
}

impl Seed {
    fn diagonal(self) -> isize {
        self.indexed as isize - self.other as isize
    }
}

pub struct Overlap {
    pub strength: f64,
    /// Cells that it passes, from its start to its end: in the indexed text, then in the other.
    pub waypoints: Vec<Cell>,
}

/// Where the words that occur once in a text are. Repeated ones would lead a chain from copy to
/// copy. A word that collides with an earlier one is dropped, which only thins the seeds.
pub struct Index {
    word: usize,
    slots: Vec<(u32, u32)>,
}

impl Index {
    pub fn new(text: &[u8]) -> Self {
        // Most 12-mers turn up by chance in a few million letters.
        let word = if text.len() > 1 << 20 { 14 } else { 12 };
        let mut index = Self { word, slots: vec![(NONE, NONE); 4 * text.len() + 1] };
        Words::new(word).scan(text, |start, words| {
            for (&word, at) in words.iter().zip(start as u32..) {
                let slot = index.slot(word);
                index.slots[slot] = match index.slots[slot] {
                    (NONE, _) => (word, at),
                    (found, _) if found == word => (word, NONE),
                    other => other,
                };
            }
        });
        index
    }

    fn slot(&self, word: u32) -> usize {
        ((u64::from(hash(word)) * self.slots.len() as u64) >> 32) as usize
    }

    /// The longest chain of shared words that are in the same order in both texts, last first.
    fn chain(&self, other: &[u8]) -> impl Iterator<Item = Seed> {
        // `tails` ends the best chain of each length.
        let (mut seeds, mut tails) = (Vec::<Seed>::new(), Vec::<usize>::new());
        Words::new(self.word).scan(other, |start, words| {
            for (&word, other) in words.iter().zip(start..) {
                let (found, at) = self.slots[self.slot(word)];
                if found == word && at != NONE {
                    let indexed = at as usize;
                    let length = tails.partition_point(|&tail| seeds[tail].indexed < indexed);
                    seeds.push(Seed { indexed, other, previous: tails[..length].last().copied() });
                    tails.resize(tails.len().max(length + 1), 0);
                    tails[length] = seeds.len() - 1;
                }
            }
        });
        let last = tails.last().map(|&at| seeds[at]);
        std::iter::successors(last, move |seed| seed.previous.map(|at| seeds[at]))
    }

    /// The densest stretch of that chain, if it is too dense for chance.
    pub fn overlap(&self, other: &[u8]) -> Option<Overlap> {
        let mut chain = Vec::from_iter(self.chain(other));
        let (mut last, mut strength, mut best, mut kept) = (0, 0.0, LEAST_STRENGTH, None);
        for (at, (later, seed)) in (1..).zip(chain.iter().zip(chain.iter().skip(1))) {
            let letters = (later.indexed - seed.indexed) + (later.other - seed.other);
            let shift = later.diagonal().abs_diff(seed.diagonal());
            strength += 1.0 - letters as f64 / LETTERS_PER_SEED - shift as f64 / SHIFT_PER_SEED;
            if strength < 0.0 {
                (last, strength) = (at, 0.0);
            } else if strength > best {
                (best, kept) = (strength, Some(last..=at));
            }
        }
        let stretch = &mut chain[kept?];
        stretch.reverse();
        Some(Overlap { strength: best, waypoints: self.waypoints(stretch) })
    }

    /// The chain's two ends, and between them the middles of matches too long for chance.
    fn waypoints(&self, chain: &[Seed]) -> Vec<Cell> {
        let cell = |seed: &Seed, ahead: usize| [seed.indexed + ahead, seed.other + ahead];
        let mut waypoints = vec![cell(&chain[0], 0)];
        for seeds in chain.windows(WAYPOINT_WORDS) {
            let is_match =
                cell(&seeds[0], WAYPOINT_WORDS - 1) == cell(&seeds[WAYPOINT_WORDS - 1], 0);
            if is_match && seeds[0].other >= waypoints[waypoints.len() - 1][1] + WAYPOINT_SPACING {
                waypoints.push(cell(&seeds[0], (self.word + WAYPOINT_WORDS) / 2));
            }
        }
        waypoints.push(cell(&chain[chain.len() - 1], self.word));
        waypoints
    }
}

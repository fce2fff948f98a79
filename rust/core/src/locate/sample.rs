//! An even sample of pieces from sequences of any size, in flat memory.

use super::cutter::{Census, Cutter};
use crate::random::Stream;
use std::collections::BinaryHeap;

/// Short enough that few pieces span a rearrangement, and long enough to find at 75% identity.
pub const PIECE_LETTERS: usize = 2000;
/// A shorter piece could not be placed with confidence.
const SHORTEST_PIECE: usize = 30;

/// Ordered by `ticket`, which is random.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Piece {
    ticket: u64,
    /// The letters in the stream before it.
    pub start: u64,
    pub text: Vec<u8>,
}

/// The pieces with the lowest tickets.
struct Lottery {
    pieces: BinaryHeap<Piece>,
    room: isize,
    /// The lowest ticket that has lost.
    cutoff: u64,
    random: Stream,
}

impl Lottery {
    fn enter(&mut self, start: u64, text: &[u8]) {
        let ticket = (self.random.unit() * 2f64.powi(53)) as u64;
        if ticket >= self.cutoff || text.len() < SHORTEST_PIECE {
            return;
        }
        self.pieces.push(Piece { ticket, start, text: text.to_vec() });
        self.room -= text.len() as isize;
        while self.room < 0
            && let Some(loser) = self.pieces.pop()
        {
            (self.room, self.cutoff) = (self.room + loser.text.len() as isize, loser.ticket);
        }
    }
}

pub struct Sampler {
    cutter: Cutter,
    lottery: Lottery,
}

impl Sampler {
    /// For a sample of up to this many letters.
    pub fn new(letters: usize) -> Self {
        let lottery = Lottery {
            pieces: BinaryHeap::new(),
            room: letters as isize,
            cutoff: u64::MAX,
            random: Stream::new(0, 0),
        };
        Self { cutter: Cutter::new(PIECE_LETTERS, 0), lottery }
    }

    /// As `Cutter::add`.
    pub fn add(&mut self, text: &[u8], continues: bool) {
        self.cutter.add(text, continues, |start, text| self.lottery.enter(start, text));
    }

    pub fn census(&self) -> Census {
        self.cutter.census
    }

    /// In the order of the stream.
    pub fn finish(&mut self) -> Vec<Piece> {
        self.cutter.finish(|start, text| self.lottery.enter(start, text));
        let mut pieces = Vec::from_iter(self.lottery.pieces.iter().cloned());
        pieces.sort_by_key(|piece| piece.start);
        pieces
    }
}

//! Finds where each piece of a sample lies in a genome, which streams past an index of the sample.

use super::cutter::Cutter;
use super::sample::{PIECE_LETTERS, Piece};
use crate::words::{Words, hash, reverse_complement};
use crate::{Monitor, Result};
use rayon::prelude::*;

/// The genome is scanned in segments, which overlap so that each locus lies wholly in one.
const SEGMENT_LETTERS: usize = 1 << 17;
const OVERLAP: usize = 2 * PIECE_LETTERS;
/// A word that the genome has had this often is a repeat's, and is no longer followed.
const MOST_COPIES: u8 = 50;
/// Shared words are at one locus if their diagonals differ by this much, and a fifth of their distance.
const DRIFT: i32 = 60;
/// A locus is believed if shared words cover this many letters, or half of a shorter piece.
const LEAST_COVERED: usize = 50;

/// A word of the sample. It is stored on the strand where its number is lower.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// One to one with the word.
    hash: u32,
    piece: u32,
    offset: u16,
    is_turned: bool,
}

/// A word of a segment that the sample has, from this entry on.
struct Sighting {
    position: i32,
    entry: u32,
    is_turned: bool,
}

/// Shared words near one diagonal. A diagonal is the place in the segment of the piece's start.
#[derive(Clone, Copy, Default)]
struct Cluster {
    segment: usize,
    diagonals: [i32; 2],
    position: i32,
    covered: usize,
}

/// The part of the genome around a piece's best locus.
#[derive(Clone, Default)]
pub struct Locus {
    /// The letters in the genome before it.
    pub start: u64,
    pub text: Vec<u8>,
    covered: usize,
}

pub struct Placer {
    pieces: Vec<Piece>,
    word: usize,
    entries: Vec<Entry>,
    /// The first entry for each value of a hash's highest bits.
    buckets: Vec<u32>,
    /// How often the genome has had the word, at each word's first entry.
    copies: Vec<u8>,
    cutter: Cutter,
    segments: usize,
    /// For each piece: the clusters being followed on its two strands, and its best so far.
    clusters: Vec<[Cluster; 2]>,
    loci: Vec<Locus>,
}

/// The hash of a word on its lower strand, and whether that is the other one.
#[inline]
fn canonical(word: u32, length: usize) -> (u32, bool) {
    let other = reverse_complement(word, length);
    (hash(word.min(other)), other < word)
}

impl Placer {
    /// A larger genome needs longer words to keep chance matches rare.
    pub fn new(pieces: Vec<Piece>, genome_letters: u64) -> Self {
        let word = (genome_letters.max(1).ilog2() as usize / 2 + 4).clamp(12, 16);
        let index = |words: &mut Words, (piece, Piece { text, .. }): (usize, &Piece)| {
            let mut own = Vec::with_capacity(text.len());
            words.scan(text, |start, words| {
                own.extend(words.iter().zip(start..).map(|(&number, offset)| {
                    let (hash, is_turned) = canonical(number, word);
                    Entry { hash, piece: piece as u32, offset: offset as u16, is_turned }
                }));
            });
            own
        };
        let mut all: Vec<_> = pieces
            .par_iter()
            .enumerate()
            .map_init(|| Words::new(word), index)
            .flatten_iter()
            .collect();
        all.par_sort_unstable_by_key(|entry| u64::from(entry.hash) << 32 | u64::from(entry.piece));
        // A word that one piece repeats says nothing of where the piece lies.
        let repeats = all.chunk_by(|a, b| (a.hash, a.piece) == (b.hash, b.piece));
        let entries = Vec::from_iter(repeats.filter(|own| own.len() == 1).map(|own| own[0]));
        let mut buckets = vec![0; (2 * entries.len() + 2).next_power_of_two() + 1];
        let shift = 32 - buckets.len().ilog2();
        entries.iter().for_each(|entry| buckets[(entry.hash >> shift) as usize + 1] += 1);
        (1..buckets.len()).for_each(|at| buckets[at] += buckets[at - 1]);
        Self {
            copies: vec![0; entries.len()],
            clusters: vec![Default::default(); pieces.len()],
            loci: vec![Locus::default(); pieces.len()],
            cutter: Cutter::new(SEGMENT_LETTERS, OVERLAP),
            segments: 0,
            pieces,
            word,
            entries,
            buckets,
        }
    }

    /// Takes the genome's next records. The first is more of the last one if it `continues`.
    pub fn add(&mut self, texts: &[&[u8]], continues: bool, monitor: &Monitor) -> Result<()> {
        let (mut segments, mut letters) = (Vec::new(), 0);
        for (at, text) in texts.iter().enumerate() {
            for (nth, part) in text.chunks(SEGMENT_LETTERS).enumerate() {
                let continues = nth > 0 || (at == 0 && continues);
                self.cutter
                    .add(part, continues, |start, text| segments.push((start, text.to_vec())));
                letters += part.len();
                if letters > 16 * SEGMENT_LETTERS {
                    self.scan(&std::mem::take(&mut segments));
                    monitor.advance(std::mem::take(&mut letters))?;
                }
            }
        }
        self.scan(&segments);
        monitor.advance(letters)
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The pieces that were found, each with its locus.
    pub fn finish(&mut self) -> impl Iterator<Item = (&Piece, &Locus)> {
        let mut segments = Vec::new();
        self.cutter.finish(|start, text| segments.push((start, text.to_vec())));
        self.scan(&segments);
        self.pieces.iter().zip(&self.loci).filter(|(_, locus)| locus.covered > 0)
    }

    /// Words are looked up in parallel, and followed in order, so threads cannot change the result.
    fn scan(&mut self, segments: &[(u64, Vec<u8>)]) {
        let look_up = |words: &mut Words, (_, text): &(u64, Vec<u8>)| self.sightings(text, words);
        let sightings: Vec<_> =
            segments.par_iter().map_init(|| Words::new(self.word), look_up).collect();
        for ((start, text), sightings) in segments.iter().zip(sightings) {
            self.segments += 1;
            let mut improved = Vec::new();
            sightings.iter().for_each(|sighting| self.follow(sighting, &mut improved));
            // The last improvement of each piece is its best.
            improved.reverse();
            improved.sort_by_key(|&(piece, _)| piece);
            improved.dedup_by_key(|(piece, _)| *piece);
            for (piece, [first, last]) in improved {
                let length = self.pieces[piece].text.len() as i32;
                let inside = |position: i32| position.clamp(0, text.len() as i32) as usize;
                let margin = 20 + length / 20;
                let span = inside(first - margin)..inside(last + length + margin);
                (self.loci[piece].start, self.loci[piece].text) =
                    (start + span.start as u64, text[span].to_vec());
            }
        }
    }

    fn sightings(&self, text: &[u8], words: &mut Words) -> Vec<Sighting> {
        let (mut found, mut ranges, shift) =
            (Vec::new(), Vec::new(), 32 - self.buckets.len().ilog2());
        words.scan(text, |start, words| {
            // With no branch in this loop, its reads of memory overlap.
            ranges.clear();
            ranges.extend(words.iter().map(|&word| {
                let bucket = (canonical(word, self.word).0 >> shift) as usize;
                self.buckets[bucket]..self.buckets[bucket + 1]
            }));
            for ((range, &word), position) in ranges.iter().zip(words).zip(start as i32..) {
                let (hash, is_turned) = canonical(word, self.word);
                if let Some(entry) =
                    range.clone().find(|&at| self.entries[at as usize].hash == hash)
                {
                    found.push(Sighting { position, entry, is_turned });
                }
            }
        });
        found
    }

    /// Adds a word to the clusters of the pieces that have it, and notes which are now at their best.
    fn follow(&mut self, sighting: &Sighting, improved: &mut Vec<(usize, [i32; 2])>) {
        let (&Sighting { position, entry: first, is_turned }, word) = (sighting, self.word);
        if self.copies[first as usize] == MOST_COPIES {
            return;
        }
        self.copies[first as usize] += 1;
        let entries = &self.entries[first as usize..];
        for entry in entries.iter().take_while(|entry| entry.hash == entries[0].hash) {
            let (piece, reversed) = (entry.piece as usize, entry.is_turned != is_turned);
            let (length, offset) = (self.pieces[piece].text.len(), usize::from(entry.offset));
            let diagonal = position - if reversed { length - word - offset } else { offset } as i32;
            let cluster = &mut self.clusters[piece][usize::from(reversed)];
            let is_current = cluster.segment == self.segments
                && position < cluster.diagonals[1] + length as i32 + DRIFT;
            let distance = position - cluster.position;
            if is_current && (diagonal - cluster.diagonals[1]).abs() <= DRIFT + distance / 5 {
                cluster.covered += word.min(distance as usize);
                (cluster.diagonals[1], cluster.position) = (diagonal, position);
            } else if !is_current || cluster.covered < 2 * word {
                *cluster = Cluster {
                    segment: self.segments,
                    diagonals: [diagonal; 2],
                    position,
                    covered: word,
                };
            }
            let best = &mut self.loci[piece].covered;
            if cluster.covered > *best
                && cluster.covered >= LEAST_COVERED.min(length / 2).max(word + 8)
            {
                *best = cluster.covered;
                match improved.last_mut() {
                    Some((last, diagonals)) if *last == piece => *diagonals = cluster.diagonals,
                    _ => improved.push((piece, cluster.diagonals)),
                }
            }
        }
    }
}

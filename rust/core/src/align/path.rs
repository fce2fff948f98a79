//! A real alignment, held as the places where its sequences differ.

use super::cigar::Op;
use super::job::Pair;
use super::scoring::Scoring;
use crate::locate::Cell;
use std::ops::Range;

/// A part of each sequence.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Span {
    pub target: Range<usize>,
    pub query: Range<usize>,
}

impl Span {
    pub fn between(start: Cell, end: Cell) -> Self {
        Self { target: start[0]..end[0], query: start[1]..end[1] }
    }

    pub fn start(&self) -> Cell {
        [self.target.start, self.query.start]
    }

    pub fn end(&self) -> Cell {
        [self.target.end, self.query.end]
    }
}

/// A gap, or one pair that is not a match of ordinary letters.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    pub op: Op,
    pub length: u32,
    start: [u32; 2],
    /// How far it scores below the ceilings of its letters of the query.
    pub shortfall: f64,
}

impl Edit {
    pub fn start(&self) -> Cell {
        self.start.map(|at| at as usize)
    }

    pub fn end(&self) -> Cell {
        let ([row, column], steps) = (self.start(), self.op.steps());
        [row + steps.0 * self.length as usize, column + steps.1 * self.length as usize]
    }
}

/// Between its edits, a path pairs equal, ordinary letters.
#[derive(Default)]
pub(super) struct Path {
    pub span: Span,
    pub edits: Vec<Edit>,
}

impl Path {
    pub fn restart(&mut self, start: Cell) {
        self.span = Span::between(start, start);
        self.edits.clear();
    }

    /// Adds a gap, or some pairs. `Op::Match` promises that the letters of each are equal.
    #[inline]
    pub fn extend(&mut self, op: Op, length: usize, pair: &Pair, scoring: &Scoring) {
        let (start @ [row, column], steps) = (self.span.end(), op.steps());
        self.span.target.end += steps.0 * length;
        self.span.query.end += steps.1 * length;
        if length == 0 || (op == Op::Match && pair.highest < scoring.common) {
            return;
        }
        let [target, query] = pair.codes(&Span::between(start, self.span.end()));
        let ceilings = &scoring.query_ceilings;
        let mut add = |op, length: usize, step: usize, shortfall| {
            let start = [(row + step) as u32, (column + step) as u32];
            self.edits.push(Edit { op, length: length as u32, start, shortfall });
        };
        match op {
            Op::Deletion => add(op, length, 0, scoring.gaps.deletion.of_length(length)),
            Op::Insertion => {
                add(op, length, 0, scoring.gaps.insertion.of_length(length) + ceilings.total(query))
            }
            Op::Match | Op::Mismatch => {
                for (step, (&a, &b)) in target.iter().zip(query).enumerate() {
                    if a != b || a >= scoring.common {
                        let shortfall = ceilings.by_letter[usize::from(b)] - scoring.score(a, b);
                        add(Op::pair(a, b), 1, step, shortfall);
                    }
                }
            }
        }
    }

    /// The matches before an edit, or for the index past the last edit, those after it.
    #[inline]
    pub fn run(&self, index: usize) -> Span {
        Span::between(
            index.checked_sub(1).map_or(self.span.start(), |before| self.edits[before].end()),
            self.edits.get(index).map_or(self.span.end(), Edit::start),
        )
    }

    /// Drops whatever lowers the score at either end, as a local alignment would.
    pub fn keep_best_stretch(&mut self, query: &[u8], scoring: &Scoring) {
        let ceiling = |letters: Range<usize>| scoring.query_ceilings.total(&query[letters]);
        let (mut best, mut kept, mut score, mut first) = (0.0, 0..0, 0.0, 0);
        for index in 0..=self.edits.len() {
            score += ceiling(self.run(index).query);
            if score > best {
                (best, kept) = (score, first..index);
            }
            if let Some(edit) = self.edits.get(index) {
                score += ceiling(edit.start()[1]..edit.end()[1]) - edit.shortfall;
                if score <= 0.0 {
                    (score, first) = (0.0, index + 1);
                }
            }
        }
        self.span = Span::between(self.run(kept.start).start(), self.run(kept.end).end());
        self.edits.truncate(kept.end);
        self.edits.drain(..kept.start);
    }
}

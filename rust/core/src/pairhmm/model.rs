//! The parameters of the pair hidden Markov model.

#[derive(Clone, Copy)]
pub struct GapChances {
    /// The chance of opening a gap after a pair.
    pub open: f64,
    /// The chance that a gap goes on.
    pub extend: f64,
}

pub struct Model {
    /// The odds of each pair of codes, related against unrelated; rows are the target's.
    pub odds: Vec<f64>,
    pub insertion: GapChances,
    pub deletion: GapChances,
    /// The chance that an end of the alignment is not an end of both sequences.
    pub overhang: f64,
    /// How far the band reaches from the guide.
    pub half_width: usize,
}

/// From one state to a pair, an insertion and a deletion.
#[derive(Clone, Copy)]
pub(super) struct Moves {
    pub pair: f64,
    pub insertion: f64,
    pub deletion: f64,
}

impl Model {
    /// The moves from a pair, an insertion and a deletion. A gap that closes goes on as a pair
    /// would, except into itself.
    pub(super) fn moves(&self) -> [Moves; 3] {
        let (insertion, deletion) = (self.insertion.open, self.deletion.open);
        let pair = 1.0 - insertion - deletion;
        let close =
            [self.insertion, self.deletion].map(|gap| (1.0 - gap.extend) / (1.0 - gap.open));
        [
            Moves { pair, insertion, deletion },
            Moves {
                pair: close[0] * pair,
                insertion: self.insertion.extend,
                deletion: close[0] * deletion,
            },
            Moves {
                pair: close[1] * pair,
                insertion: close[1] * insertion,
                deletion: self.deletion.extend,
            },
        ]
    }

    /// The chance of starting, or ending, in a cell that touches 0, 1 or 2 of the nearer edges.
    /// One sequence overhangs in half of the ragged ends, and both in the rest.
    pub(super) fn end_chances(&self, rows: usize, columns: usize) -> [f64; 3] {
        let spread = |cells: usize| 0.5 * self.overhang / cells.max(1) as f64;
        [spread(rows * columns), spread(rows + columns), 1.0 - self.overhang]
    }
}

//! The parameters of the pair hidden Markov model.

pub struct Model {
    /// The odds of each pair of codes, related against unrelated; rows are the target's.
    pub odds: Vec<f64>,
    /// The chance of opening an insertion, and a deletion, after a pair.
    pub open: [f64; 2],
    /// The chance that an insertion, and a deletion, goes on.
    pub extend: [f64; 2],
    /// The chance that an end of the alignment is not an end of both sequences.
    pub overhang: f64,
    /// How far the band reaches from the guide.
    pub reach: usize,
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
        let [insertion, deletion] = self.open;
        let pair = 1.0 - insertion - deletion;
        let close = [0, 1].map(|gap| (1.0 - self.extend[gap]) / (1.0 - self.open[gap]));
        [
            Moves { pair, insertion, deletion },
            Moves {
                pair: close[0] * pair,
                insertion: self.extend[0],
                deletion: close[0] * deletion,
            },
            Moves {
                pair: close[1] * pair,
                insertion: close[1] * insertion,
                deletion: self.extend[1],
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

//! Holds the forward and backward sums to an enumeration of every path in the band.

use super::lattice::{LANES, Lattice};
use super::{GapChances, Guide, Model};
use crate::align::{Aligner, GapCosts, Gaps, Mode, Scoring};
use crate::alphabet::DNA;
use crate::random::Stream;
use crate::{Monitor, simd};
use fearless_simd::{dispatch, prelude::*};

#[derive(Clone, Copy, PartialEq)]
enum State {
    Pair,
    Insertion,
    Deletion,
}

/// The chances as docs/methods.md states them, and not as the model computes them.
fn transition(model: &Model, from: State, to: State) -> f64 {
    let (insertion, deletion) = (model.insertion, model.deletion);
    let after_pair = |state: State| match state {
        State::Pair => 1.0 - insertion.open - deletion.open,
        State::Insertion => insertion.open,
        State::Deletion => deletion.open,
    };
    let extend = if from == State::Insertion { insertion.extend } else { deletion.extend };
    let others =
        [State::Pair, State::Insertion, State::Deletion].into_iter().filter(|&s| s != from);
    match from {
        State::Pair => after_pair(to),
        _ if from == to => extend,
        _ => (1.0 - extend) * after_pair(to) / others.map(after_pair).sum::<f64>(),
    }
}

/// The chance of starting, or of ending, in a cell on this many of the two nearer edges.
fn end_chance(model: &Model, guide: &Guide, edges: [bool; 2]) -> f64 {
    let (rows, columns) = (guide.target.len() as f64, guide.query.len() as f64);
    match edges {
        [true, true] => 1.0 - model.overhang,
        [false, false] => model.overhang / 2.0 / (rows * columns),
        _ => model.overhang / 2.0 / (rows + columns),
    }
}

/// A path's weight and its pairs, insertions, deletions, inserted letters and deleted letters; or
/// the sums of the weights, and of the weights times each count.
#[derive(Clone, Copy, Default)]
struct Sums {
    weight: f64,
    counts: [f64; 5],
}

struct Enumeration<'a> {
    model: &'a Model,
    guide: &'a Guide,
    sums: Sums,
    /// Whether the band has stopped a path.
    bound: bool,
}

impl Enumeration<'_> {
    fn visit(&mut self, row: usize, column: usize, state: State, path: Sums) {
        let Self { model, guide, .. } = *self;
        let (rows, last) = (guide.target.len(), guide.query.len());
        // The band is rounded out to whole vectors.
        let band = guide.columns(row, model.half_width);
        if !(band.start / LANES..band.end.div_ceil(LANES)).contains(&(column / LANES)) {
            self.bound = true;
            return;
        }
        let weight = path.weight * end_chance(model, guide, [row == rows, column == last]);
        self.sums.weight += weight;
        self.sums.counts.iter_mut().zip(path.counts).for_each(|(sum, n)| *sum += weight * n);
        for (next, down, across) in
            [(State::Pair, 1, 1), (State::Insertion, 0, 1), (State::Deletion, 1, 0)]
        {
            if row + down > rows || column + across > last {
                continue;
            }
            let mut path = path;
            path.weight *= transition(model, state, next);
            if next == State::Pair {
                path.weight *= model.odds[usize::from(4 * guide.target[row] + guide.query[column])];
                path.counts[0] += 1.0;
            } else {
                path.counts[next as usize] += f64::from(next != state);
                path.counts[next as usize + 2] += 1.0;
            }
            self.visit(row + down, column + across, next, path);
        }
    }
}

#[test]
fn sums_equal_brute_force() {
    let table: Vec<f64> = (0..16).map(|pair| if pair % 5 == 0 { 1.0 } else { -1.0 }).collect();
    let scoring =
        Scoring::new(DNA.clone(), 4, &table, Gaps::alike(GapCosts { open: 2.0, extend: 1.0 }), 1.0);
    let (monitor, mut bound) = (Monitor::default(), 0);
    for case in 0..84 {
        let mut random = Stream::new(4, case);
        let [rows, columns] =
            [[4, 5], [2, 18], [18, 2], [0, 3], [6, 6], [4, 20], [7, 10]][case % 7];
        let [target, query] =
            [rows, columns].map(|n| (0..n).map(|_| b"ACGT"[random.below(4)]).collect::<Vec<_>>());
        let [insertion, deletion] =
            [(); 2].map(|()| GapChances { open: 0.3 * random.unit(), extend: random.unit() });
        let model = Model {
            odds: (0..16).map(|_| 0.1 + 3.0 * random.unit()).collect(),
            insertion,
            deletion,
            overhang: [0.0, 0.4][case % 2],
            half_width: [30, 1, 1][case % 3],
        };
        let hit = Aligner::new(&scoring, Mode::GLOBAL).align(&target, &query, &monitor).unwrap();
        let guide = Guide::along(&hit, [&target, &query], &scoring);
        let mut all =
            Enumeration { model: &model, guide: &guide, sums: Sums::default(), bound: false };
        for (row, column) in (0..=rows).flat_map(|row| (0..=columns).map(move |at| (row, at))) {
            let weight = end_chance(&model, &guide, [row == 0, column == 0]);
            all.visit(row, column, State::Pair, Sums { weight, ..Sums::default() });
        }
        bound += usize::from(all.bound);
        let mut by_level = simd::levels().into_iter().map(|(_, level)| {
            let mut pairs = 0.0;
            let found = dispatch!(level, simd => {
                Lattice::default().solve(simd, &model, &guide, &monitor, |_, _, p| pairs += p.reduce_sum())
            })
            .unwrap()
            .unwrap();
            let (gaps, letters) = (found.gaps, found.gap_letters);
            (found.log_odds, [pairs, gaps[0], gaps[1], letters[0], letters[1]])
        });
        let (found, Sums { weight, counts }) = (by_level.next().unwrap(), all.sums);
        assert!(by_level.all(|other| other == found), "case {case}");
        assert!((found.0 - weight.log2()).abs() < 1e-9, "case {case}");
        assert!(
            found.1.iter().zip(counts).all(|(own, sum)| (own - sum / weight).abs() < 1e-9),
            "case {case}"
        );
    }
    assert!(bound >= 15, "the band bound in only {bound} cases");
}

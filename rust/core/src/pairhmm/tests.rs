//! Holds the forward and backward sums to an enumeration of every path.

use super::lattice::Lattice;
use super::{Guide, Model};
use crate::align::{Aligner, Mode, Scoring};
use crate::alphabet::DNA;
use crate::random::Stream;
use crate::{Monitor, simd};
use fearless_simd::{dispatch, prelude::*};

/// The weight of all paths, then that weight times: pairs, insertions, deletions, inserted
/// letters and deleted letters.
type Sums = [f64; 6];

fn enumerate(
    model: &Model,
    guide: &Guide,
    (i, j, state): (usize, usize, usize),
    path: Sums,
    sums: &mut Sums,
) {
    let (rows, last) = (guide.target.len(), guide.query.len());
    let end =
        path[0] * model.end_chances(rows, last)[usize::from(i == rows) + usize::from(j == last)];
    sums[0] += end;
    (1..6).for_each(|count| sums[count] += end * path[count]);
    let moves = model.moves()[state];
    for (next, i, j) in [(0, i + 1, j + 1), (1, i, j + 1), (2, i + 1, j)] {
        if i <= rows && j <= last {
            let mut path = path;
            path[0] *= match next {
                0 => {
                    moves.pair
                        * model.odds[usize::from(4 * guide.target[i - 1] + guide.query[j - 1])]
                }
                1 => moves.insertion,
                _ => moves.deletion,
            };
            path[1 + next] += f64::from(next == 0 || next != state);
            path[3 + next] += f64::from(next > 0);
            enumerate(model, guide, (i, j, next), path, sums);
        }
    }
}

#[test]
fn sums_equal_brute_force() {
    let table: Vec<f64> = (0..16).map(|cell| if cell % 5 == 0 { 1.0 } else { -1.0 }).collect();
    let (scoring, monitor) =
        (Scoring::new(DNA.clone(), 4, &table, [2.0, 1.0], 1.0), Monitor::default());
    for case in 0..60 {
        let mut random = Stream::new(4, case);
        let lengths = [[4, 5], [2, 18], [18, 2], [0, 3], [6, 6]][case % 5];
        let [target, query] =
            lengths.map(|n| (0..n).map(|_| b"ACGT"[random.below(4)]).collect::<Vec<_>>());
        let model = Model {
            odds: (0..16).map(|_| 0.1 + 3.0 * random.unit()).collect(),
            open: [0.3 * random.unit(), 0.3 * random.unit()],
            extend: [random.unit(), random.unit()],
            overhang: [0.0, 0.4][case % 2],
            reach: 30,
        };
        let hit = Aligner::new(&scoring, Mode::GLOBAL).align(&target, &query, &monitor).unwrap();
        let guide = Guide::along(&hit, [&target, &query], &scoring);
        let mut sums = [0.0; 6];
        for (i, j) in (0..=lengths[0]).flat_map(|i| (0..=lengths[1]).map(move |j| (i, j))) {
            let start = model.end_chances(lengths[0], lengths[1])
                [usize::from(i == 0) + usize::from(j == 0)];
            enumerate(&model, &guide, (i, j, 0), [start, 0.0, 0.0, 0.0, 0.0, 0.0], &mut sums);
        }
        let mut by_level = simd::levels().into_iter().map(|(_, level)| {
            let mut pairs = 0.0;
            let found = dispatch!(level, simd => {
                Lattice::default().solve(simd, (&model, &guide), &monitor, |_, _, p| pairs += p.reduce_sum())
            })
            .unwrap().unwrap();
            let (gaps, letters) = (found.gaps, found.gap_letters);
            [found.log_odds, pairs, gaps[0], gaps[1], letters[0], letters[1]]
        });
        let found = by_level.next().unwrap();
        assert!(by_level.all(|other| other == found), "case {case}");
        assert!((found[0] - sums[0].log2()).abs() < 1e-9, "case {case}");
        assert!((1..6).all(|at| (found[at] - sums[at] / sums[0]).abs() < 1e-9), "case {case}");
    }
}

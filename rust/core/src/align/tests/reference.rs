//! The plainest aligner that follows the documented rules: the tests' standard.

use crate::align::band::Band;
use crate::align::cigar::{self, Op};
use crate::align::{Hit, Mode, Scoring};

const PAIR: usize = 0;
const DELETION: usize = 1;
const INSERTION: usize = 2;

/// The first of the best options.
fn choose(options: impl IntoIterator<Item = (usize, f64)>) -> (usize, f64) {
    options.into_iter().reduce(|best, next| if next.1 > best.1 { next } else { best }).unwrap()
}

pub fn align(
    target: &[u8],
    query: &[u8],
    scoring: &Scoring,
    mode: Mode,
    band: Option<usize>,
) -> Hit {
    let code = |text: &[u8], at: usize| scoring.alphabet.code(text[at - 1]);
    let (rows, last) = (target.len(), query.len());
    let band = Band::around(rows, last, band.unwrap_or(usize::MAX));
    let mut cells = vec![vec![[f64::NEG_INFINITY; 3]; last + 1]; rows + 1];
    let best = |cell: [f64; 3]| choose(cell.into_iter().enumerate());
    let into_gap = |cell: [f64; 3], own: usize, other: usize| {
        let opened = choose([(PAIR, cell[PAIR]), (other, cell[other])]);
        let costs = if own == DELETION { scoring.gaps.deletion } else { scoring.gaps.insertion };
        choose([(own, cell[own] - costs.extend), (opened.0, opened.1 - costs.open)])
    };
    let mut end = (if mode.local { 0.0 } else { f64::NEG_INFINITY }, 0, 0);
    for i in 0..=rows {
        for j in band.columns(i, last) {
            if i == 0 || j == 0 {
                let free = if i == 0 { mode.query_start } else { mode.target_start };
                let cost = scoring.gaps.deletion.of_length(i) + scoring.gaps.insertion.of_length(j);
                cells[i][j][PAIR] = if free { 0.0 } else { -cost };
            } else {
                let floor = if mode.local { 0.0 } else { f64::NEG_INFINITY };
                cells[i][j] = [
                    best(cells[i - 1][j - 1]).1.max(floor)
                        + scoring.score(code(target, i), code(query, j)),
                    into_gap(cells[i - 1][j], DELETION, INSERTION).1,
                    into_gap(cells[i][j - 1], INSERTION, DELETION).1,
                ];
            }
            let may_end = mode.local
                || (i == rows && (j == last || mode.query_end))
                || (j == last && mode.target_end);
            if may_end && best(cells[i][j]).1 > end.0 {
                end = (best(cells[i][j]).1, i, j);
            }
        }
    }

    let (score, mut i, mut j) = end;
    let (mut ops, mut state) = (Vec::new(), best(cells[i][j]).0);
    while i > 0 && j > 0 {
        ops.push([Op::pair(code(target, i), code(query, j)), Op::Deletion, Op::Insertion][state]);
        (i, j) = (i - usize::from(state != INSERTION), j - usize::from(state != DELETION));
        state = match state {
            PAIR if mode.local && best(cells[i][j]).1 <= 0.0 => break,
            PAIR => best(cells[i][j]).0,
            DELETION => into_gap(cells[i][j], DELETION, INSERTION).0,
            _ => into_gap(cells[i][j], INSERTION, DELETION).0,
        };
    }
    for (rest, free, op) in
        [(&mut i, mode.target_start, Op::Deletion), (&mut j, mode.query_start, Op::Insertion)]
    {
        if !free {
            ops.extend(std::iter::repeat_n(op, std::mem::take(rest)));
        }
    }
    ops.reverse();
    let runs: Vec<_> = ops.chunk_by(|a, b| a == b).map(|run| (run.len() as u32, run[0])).collect();
    Hit {
        score: scoring.real(score),
        optimal: true,
        reversed: false,
        target: i as u32..end.1 as u32,
        query: j as u32..end.2 as u32,
        matches: ops.iter().filter(|&&op| op == Op::Match).count() as u32,
        columns: ops.len() as u32,
        cigar: cigar::format(runs.into_iter()),
    }
}

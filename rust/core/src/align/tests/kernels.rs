//! Pairs of every kind, under any scores, for each kernel and lane type.

use super::{cases, reference};
use crate::align::lanes::Width;
use crate::align::{Aligner, GapCosts, Gaps, Hit, Mode, Scoring, Strands};
use crate::alphabet::{Alphabet, reverse_complement};
use crate::random::Stream;
use crate::{Monitor, Pairs, simd};

const LETTERS: &[u8] = b"ACGTNDEFHIKLMPQRSVWYBJOUXZ0123456789+=";

pub fn random_scoring(random: &mut Stream, size: usize) -> Scoring {
    let unit = [1.0, 1.0, 1.0, 37.0, 1e3, 3e7, 0.1234567, 1e200][random.below(8)];
    let (ragged, wild) = (random.below(2), random.below(6) == 0);
    let mut draw = |limit: usize| random.below(limit) as f64;
    let mut table: Vec<f64> = (0..size * size)
        .map(|cell| match cell / size == cell % size {
            _ if wild => draw(11) - 5.0,
            true => 2.0 + draw(1 + 3 * ragged),
            false => -draw(6),
        })
        .map(|score| score * unit)
        .collect();
    // Keeps a common factor from shrinking large scores back into narrow lanes.
    table[1] -= 1.0;
    let mut costs = || GapCosts { open: draw(12) * unit, extend: draw(4) * unit };
    let (deletion, other) = (costs(), costs());
    let gaps = Gaps { deletion, insertion: if random.below(2) == 0 { deletion } else { other } };
    Scoring::new(Alphabet::new(&LETTERS[..size]), size.min(4), &table, gaps, 1.0)
}

/// Related or unrelated, random or repetitive, with short and long gaps.
fn random_pair(random: &mut Stream, size: usize, length: usize) -> [Vec<u8>; 2] {
    let length = length - random.below(length / 4 + 2).min(length);
    let period = [usize::MAX, usize::MAX, 1, 7][random.below(4)];
    let mut target: Vec<u8> = Vec::new();
    for at in 0..length {
        target.push(if at >= period { target[at - period] } else { LETTERS[random.below(size)] });
    }
    let rate = [0.0, 0.03, 0.15, 1.0][random.below(4)];
    let (mut query, mut at) = (Vec::new(), 0);
    while at < length {
        let gap = if random.below(10) == 0 { random.below(length / 3 + 1) } else { 1 };
        match if random.unit() < rate { random.below(8) } else { 8 } {
            0 if rate < 1.0 => at += gap,
            1 if rate < 1.0 => query.extend((0..gap).map(|_| LETTERS[random.below(size)])),
            kind => {
                query.push(if kind == 8 { target[at] } else { LETTERS[random.below(size)] });
                at += 1;
            }
        }
    }
    query.truncate(if random.below(12) == 0 { random.below(length + 1) } else { 2 * length });
    if random.below(2) == 0 { [target, query] } else { [query, target] }
}

#[test]
fn every_path_gives_the_reference_alignment() {
    let mut widths = std::collections::BTreeSet::new();
    for case in cases(400) {
        let random = &mut Stream::new(1, case);
        let size = [4, 4, 5, 2, 20, LETTERS.len()][random.below(6)];
        let scoring = random_scoring(random, size);
        let free = {
            let mut free = || random.below(2) == 0;
            Mode {
                local: false,
                target_start: free(),
                target_end: free(),
                query_start: free(),
                query_end: free(),
            }
        };
        let mode = [Mode::GLOBAL, Mode::GLOBAL, Mode::LOCAL, free][random.below(4)];
        let band = (random.below(4) == 0).then(|| [0, 1, 5, 40][random.below(4)]);
        let (length, count) = [(3, 40), (30, 70), (100, 36), (260, 12), (700, 2)][random.below(5)];
        let pairs: Vec<_> = (0..count).map(|_| random_pair(random, size, length)).collect();
        widths.insert(Width::exact_for(&scoring, mode, length));
        let solve = |band| -> Vec<Hit> {
            pairs.iter().map(|[t, q]| reference::align(t, q, &scoring, mode, band)).collect()
        };
        let expected = solve(band);
        let optimum = if band.is_some() { solve(None) } else { expected.clone() };

        for ((name, level), traceback) in
            simd::levels().into_iter().flat_map(|l| [(l, true), (l, false)])
        {
            let aligner = Aligner { scoring: &scoring, mode, band, traceback, level, rivals: None };
            let (monitor, pair) =
                (Monitor::default(), |at: usize| pairs[at].each_ref().map(|s| &s[..]));
            let together = aligner.align_all(count, pair, &monitor).unwrap();
            for (at, hit) in together.into_iter().enumerate() {
                let context = format!("case {case}, pair {at}, {name}, {mode:?}, band {band:?}");
                let [target, query] = pair(at);
                assert_eq!(aligner.align(target, query, &monitor).unwrap(), hit, "{context}");
                assert_eq!(hit.score, expected[at].score, "{context}");
                assert!(hit.optimal || band.is_some(), "{context}");
                assert!(!hit.optimal || hit.score == optimum[at].score, "{context}");
                if traceback {
                    assert_eq!(Hit { optimal: true, ..hit }, expected[at], "{context}");
                }
            }
        }
    }
    assert_eq!(widths.len(), 3);
}

#[test]
fn both_strands_give_the_better_of_the_reference_alignments() {
    for case in cases(300) {
        let random = &mut Stream::new(2, case);
        let size = 4 + random.below(2);
        let scoring = random_scoring(random, size);
        let inside = Mode { target_start: true, target_end: true, ..Mode::GLOBAL };
        let mode = [Mode::GLOBAL, Mode::GLOBAL, Mode::LOCAL, inside][random.below(4)];
        let band = (random.below(5) == 0).then(|| [0, 5, 40][random.below(3)]);
        let (length, count) = [(3, 40), (30, 70), (200, 36), (900, 2)][random.below(4)];
        let mut texts: Vec<_> = (0..count).map(|_| random_pair(random, size, length)).collect();
        texts.iter_mut().step_by(2).for_each(|[_, query]| reverse_complement(query));
        let best = |[target, query]: &[Vec<u8>; 2], band| {
            let mut other = query.clone();
            reverse_complement(&mut other);
            let [forward, reverse] =
                [query, &other].map(|text| reference::align(target, text, &scoring, mode, band));
            if reverse.score > forward.score { Hit { reversed: true, ..reverse } } else { forward }
        };
        let expected: Vec<Hit> = texts.iter().map(|pair| best(pair, band)).collect();
        let side = |at: usize| texts.iter().map(|pair| &pair[at][..]).collect();
        let pairs = Pairs::new(side(0), side(1)).unwrap();
        for (name, level) in simd::levels() {
            let aligner = Aligner { band, level, ..Aligner::new(&scoring, mode) };
            let hits = aligner.align_strands(&pairs, Strands::Both, &Monitor::default()).unwrap();
            for (at, hit) in hits.into_iter().enumerate() {
                let context = format!("case {case}, pair {at}, {name}, {mode:?}, band {band:?}");
                match band {
                    Some(_) if hit.optimal => {
                        assert_eq!(hit.score, best(&texts[at], None).score, "{context}")
                    }
                    _ => assert_eq!(hit.optimal, band.is_none(), "{context}"),
                }
                assert_eq!(Hit { optimal: true, ..hit }, expected[at], "{context}");
            }
        }
    }
}

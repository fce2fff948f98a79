//! Similar pairs, built to fool the proof of their regions.

use super::{cases, reference};
use crate::align::band::Band;
use crate::align::cigar::{self, Op};
use crate::align::job::Pair;
use crate::align::path::Path;
use crate::align::proof::Prover;
use crate::align::{Aligner, GapCosts, Gaps, Hit, Mode, Scoring, Strands};
use crate::alphabet::{Alphabet, reverse_complement};
use crate::padded::{MARGIN, Padded};
use crate::random::Stream;
use crate::{Monitor, Pairs, simd};

const LETTERS: &[u8] = b"ACGTNR";

pub fn pick<T: Copy>(random: &mut Stream, options: &[T]) -> T {
    options[random.below(options.len())]
}

/// Matches win, by much or by little. Gaps may be linear, free to extend, or unlike each other.
pub fn random_scoring(random: &mut Stream, mode: Mode) -> Scoring {
    let (size, unit) = (LETTERS.len(), pick(random, &[1.0, 1.0, 1.0, 1001.0]));
    let base = pick(random, &[0.0, 1.0, 2.0]) + f64::from(mode.local);
    let (ragged, spread) = (pick(random, &[1, 1, 3]), pick(random, &[1, 1, 5]));
    let below = pick(random, &[1.0, 2.0, 5.0]);
    let mut draw = |limit: usize| random.below(limit) as f64;
    let table = (0..size * size).map(|cell| match (cell / size, cell % size) {
        (4.., 4..) => base + 1.0 - draw(5),
        (4.., _) | (_, 4..) => base - 1.0 - draw(3),
        (a, b) if a == b => base + draw(ragged),
        _ => base - below - draw(spread),
    });
    let mut table = Vec::from_iter(table.map(|score| score * unit));
    table[1] -= f64::from(unit > 1.0);
    let mut costs = || {
        let extend = pick(random, &[0.0, 1.0, 1.0, 1.0, 2.0]) * unit;
        GapCosts { open: extend + pick(random, &[0.0, 1.0, 3.0, 3.0, 11.0]) * unit, extend }
    };
    let (deletion, other) = (costs(), costs());
    let gaps = Gaps { deletion, insertion: pick(random, &[deletion, other]) };
    Scoring::new(Alphabet::new(LETTERS), 4, &table, gaps, 1.0)
}

fn random_mode(random: &mut Stream) -> Mode {
    let one_end = [
        Mode { target_end: false, ..Mode::SEMIGLOBAL },
        Mode { target_start: false, ..Mode::SEMIGLOBAL },
    ];
    let one_end = pick(random, &one_end);
    pick(
        random,
        &[Mode::GLOBAL, Mode::GLOBAL, Mode::GLOBAL, Mode::SEMIGLOBAL, Mode::LOCAL, one_end],
    )
}

pub fn random_letters(random: &mut Stream, count: usize, kinds: usize) -> Vec<u8> {
    (0..count).map(|_| LETTERS[random.below(kinds)]).collect()
}

/// Random letters with tandem repeats, distant copies, low complexity and runs of N.
pub fn hostile_text(random: &mut Stream, length: usize) -> Vec<u8> {
    let (mut text, kinds) = (random_letters(random, 8, 4), pick(random, &[1, 5, 5, 7, 20]));
    while text.len() < length {
        let size = 1 + random.below(length / 6);
        let part = match kinds - 1 - random.below(kinds) {
            1 => {
                let unit = pick(random, &[1, 2, 3, 7, 30]).min(text.len());
                text[text.len() - unit..].iter().copied().cycle().take(size).collect()
            }
            2 => text[random.below(text.len())..].iter().copied().take(2 * size).collect(),
            3 => random_letters(random, size, 2),
            5 => vec![b'N'; size / 4],
            6 => random_letters(random, 3, 6),
            _ => random_letters(random, size, 4),
        };
        text.extend(part);
    }
    text
}

/// With small edits, and now and then a long indel, a duplication or a stretch from elsewhere.
pub fn changed(random: &mut Stream, text: &[u8]) -> Vec<u8> {
    let rate = pick(random, &[0.002, 0.01, 0.03, 0.06, 0.12]);
    let large = pick(random, &[0.0, 1.0, 3.0]) / text.len() as f64;
    let (mut copy, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let is_large = random.unit() < large;
        let size = 1 + random.below(if is_large { text.len() / 6 } else { 2 });
        match if is_large || random.unit() < rate { random.below(6) } else { 6 } {
            0 => at += size,
            1 => copy.extend(random_letters(random, size, 4)),
            2 => copy.extend_from_slice(&text[at.saturating_sub(size)..at]),
            3 => copy.extend(text[random.below(text.len())..].iter().take(size)),
            kind => {
                copy.push(if kind == 6 { text[at] } else { LETTERS[random.below(4)] });
                at += 1;
            }
        }
    }
    copy
}

/// Outside global mode the target has flanks, which may hold another copy of the query.
fn hostile_pair(random: &mut Stream, length: usize, mode: Mode) -> [Vec<u8>; 2] {
    let text = hostile_text(random, length);
    let mut flank = |is_free: bool| match random.below(if is_free { 6 } else { 1 }) {
        0 => Vec::new(),
        1 => changed(random, &text),
        kind => random_letters(random, [3, 40, 40, 3 * length][kind - 2], 4),
    };
    let target = [flank(mode.target_start), text.clone(), flank(mode.target_end)].concat();
    let mut query = changed(random, &text);
    if mode.local {
        let ends = [0, 1].map(|_| pick(random, &[0, 0, 2, 20]));
        query = [random_letters(random, ends[0], 4), query, random_letters(random, ends[1], 4)]
            .concat();
    }
    if mode == Mode::GLOBAL && random.below(2) == 0 { [query, target] } else { [target, query] }
}

fn check(
    texts: &[[Vec<u8>; 2]],
    aligner: Aligner,
    strands: Strands,
    expected: &[Hit],
    case: usize,
) {
    let side = |at: usize| texts.iter().map(|pair| &pair[at][..]).collect();
    let pairs = Pairs::new(side(0), side(1)).unwrap();
    for ((name, level), traceback) in
        simd::levels().into_iter().flat_map(|l| [(l, true), (l, false)])
    {
        let aligner = Aligner { level, traceback, ..aligner };
        let hits = aligner.align_strands(&pairs, strands, &Monitor::default()).unwrap();
        for (at, (hit, expected)) in hits.iter().zip(expected).enumerate() {
            let context = format!("case {case}, pair {at}, {name}, {:?}", aligner.mode);
            assert_eq!((hit.score, hit.optimal), (expected.score, true), "{context}");
            assert!(!traceback || hit == expected, "{context}: {hit:?}, not {expected:?}");
        }
    }
}

#[test]
fn similar_pairs_get_the_reference_alignment() {
    for case in cases(300) {
        let random = &mut Stream::new(4, case);
        let mode = random_mode(random);
        let scoring = random_scoring(random, mode);
        let (length, count) = pick(random, &[(40, 40), (150, 10), (400, 3), (700, 1)]);
        let mut texts = Vec::from_iter((0..count).map(|_| hostile_pair(random, length, mode)));
        let strands = pick(random, &[Strands::Forward, Strands::Forward, Strands::Both]);
        let best = |[target, query]: &mut [Vec<u8>; 2]| {
            let forward = reference::align(target, query, &scoring, mode, None);
            if strands == Strands::Forward || query.contains(&b'R') {
                return forward;
            }
            reverse_complement(query);
            let given = reference::align(target, query, &scoring, mode, None);
            if forward.score > given.score { Hit { reversed: true, ..forward } } else { given }
        };
        // R has no complement in this alphabet.
        texts.retain(|[_, query]| strands == Strands::Forward || !query.contains(&b'R'));
        let expected = Vec::from_iter(texts.iter_mut().map(best));
        check(&texts, Aligner::new(&scoring, mode), strands, &expected, case);
    }
}

/// These are too long for the reference, but a band that holds everything has no regions.
#[test]
fn long_pairs_get_the_alignment_of_the_whole_table() {
    for case in cases(300).step_by(12) {
        let random = &mut Stream::new(5, case);
        let mode = random_mode(random);
        let scoring = random_scoring(random, mode);
        let texts @ [target, query] = &hostile_pair(random, 3000, mode);
        let aligner = Aligner::new(&scoring, mode);
        let whole = Aligner { band: Some(usize::MAX), ..aligner };
        let expected = whole.align(target, query, &Monitor::default()).unwrap();
        check(std::slice::from_ref(texts), aligner, Strands::Forward, &[expected], case);
    }
}

/// Pairs as wide as several groups of bits, under scores that amount to edit distance.
#[test]
fn unit_costs_give_the_alignment_of_the_whole_table() {
    for case in cases(300).step_by(3) {
        let random = &mut Stream::new(7, case);
        let (best, edit, deleted) =
            pick(random, &[(0.0, 1.0, 1.0), (2.0, 3.0, 2.0), (1.0, 2.0, 0.0)]);
        let matching = pick(random, &[4, 6]);
        let score = |cell| if cell % 7 == 0 && cell / 7 < matching { best } else { best - edit };
        let [deletion, insertion] = [deleted, 2.0 * edit - best - deleted]
            .map(|cost| GapCosts { open: cost, extend: cost });
        let (table, gaps) = (Vec::from_iter((0..36).map(score)), Gaps { deletion, insertion });
        let scoring = Scoring::new(Alphabet::new(LETTERS), 4, &table, gaps, 1.0);
        assert!(scoring.unit_costs.is_some());
        let length = pick(random, &[60, 600, 3000]);
        let mut texts = hostile_pair(random, length, Mode::GLOBAL);
        for _ in 0..pick(random, &[0, 4, 12]) {
            texts[1] = changed(random, &texts[1]);
        }
        let aligner = Aligner::new(&scoring, Mode::GLOBAL);
        let whole = Aligner { band: Some(usize::MAX), ..aligner };
        let expected = whole.align(&texts[0], &texts[1], &Monitor::default()).unwrap();
        check(&[texts], aligner, Strands::Forward, &[expected], case);
    }
}

/// The best path under other scores, in a narrow band, and with a few detours added.
fn wrong_path(random: &mut Stream, texts: &[Vec<u8>; 2], pair: &Pair, scoring: &Scoring) -> Path {
    let (other, band) = (random_scoring(random, Mode::GLOBAL), pick(random, &[None, Some(2)]));
    let hit = reference::align(&texts[0], &texts[1], &other, Mode::GLOBAL, band);
    let mut path = Path::default();
    for (length, op) in cigar::runs(&hit.cigar) {
        let parts = match op {
            Op::Match if length > 8 && random.below(10) == 0 => {
                let (shift, aside) = (1 + random.below(3), random.below(length - 6));
                let rest = length - 2 - shift - aside;
                let detour = [(shift, Op::Deletion), (aside, Op::Mismatch), (shift, Op::Insertion)];
                [&[(2, op)], &detour[..], &[(rest, op)]].concat()
            }
            _ => vec![(length, op)],
        };
        parts.into_iter().for_each(|(length, op)| path.extend(op, length, pair, scoring));
    }
    path
}

#[test]
fn the_region_of_a_wrong_path_holds_the_reference_alignment() {
    let (mut letters, mut certain, mut narrowed) = (0, 0, 0);
    for case in cases(600) {
        let random = &mut Stream::new(6, case);
        let scoring = &random_scoring(random, Mode::GLOBAL);
        if !scoring.has_losses(Mode::GLOBAL) {
            continue;
        }
        let texts = hostile_pair(random, 300, Mode::GLOBAL);
        let mut codes = vec![0; MARGIN];
        let highest =
            texts.iter().map(|text| scoring.alphabet.encode(text, &mut codes)).max().unwrap();
        let (middle, end) = (MARGIN + texts[0].len(), codes.len());
        codes.resize(end + MARGIN, 0);
        let [target, query] =
            [MARGIN..middle, middle..end].map(|part| Padded::within(&codes, part));
        let pair = &Pair { index: 0, target, query, highest };
        let path = wrong_path(random, &texts, pair, scoring);
        let mut pieces = Vec::new();
        let level = pick(random, &simd::levels()).1;
        Prover { pair, scoring, level, traceback: true, row_cost: 20 }.region(
            &path,
            Mode::GLOBAL,
            &mut pieces,
        );

        let best = reference::align(&texts[0], &texts[1], scoring, Mode::GLOBAL, None);
        let (mut cell, mut cells) = ([0, 0], vec![[0, 0]]);
        for op in cigar::runs(&best.cigar).flat_map(|(length, op)| std::iter::repeat_n(op, length))
        {
            cell = [cell[0] + op.steps().0, cell[1] + op.steps().1];
            cells.push(cell);
        }
        letters += texts[1].len();
        certain +=
            texts[1].len() - pieces.iter().map(|piece| piece.span.query.len()).sum::<usize>();
        for piece in pieces {
            let [first, last] = [piece.span.start(), piece.span.end()].map(|corner| {
                cells
                    .binary_search(&corner)
                    .unwrap_or_else(|_| panic!("case {case}: {corner:?} is missed"))
            });
            for [row, column] in &cells[first..=last] {
                let inside = piece.band.columns(row - piece.span.target.start, usize::MAX - 1);
                assert!(inside.contains(&(column - piece.span.query.start)), "case {case}");
            }
            let plain = Band::proving(pair.codes(&piece.span), scoring, Mode::GLOBAL, piece.score);
            narrowed += usize::from(piece.band != plain);
        }
    }
    assert!(10 * certain > letters && narrowed > 10, "{certain} of {letters}; {narrowed}");
}

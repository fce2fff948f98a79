//! Holds a search to the reference alignments of all its pairs.

use super::regions::{changed, hostile_text, pick, random_letters, random_scoring};
use super::{cases, kernels, reference};
use crate::align::search::{Criteria, Search};
use crate::align::{Aligner, Hit, Mode, Strands};
use crate::alphabet::reverse_complement;
use crate::random::Stream;
use crate::{Monitor, simd};

/// Relatives of a few ancestors, whole or in part and on either strand, with some exact copies.
fn family(random: &mut Stream, ancestors: &[Vec<u8>], count: usize) -> Vec<Vec<u8>> {
    let mut member = |_| {
        let ancestor = &ancestors[random.below(ancestors.len())];
        let mut text = match random.below(8) {
            0 => ancestor.clone(),
            1 => random_letters(random, ancestor.len(), 4),
            _ => changed(random, ancestor),
        };
        text.retain(|&letter| letter != b'R');
        text.drain(..random.below(text.len() + 1) * usize::from(random.below(4) == 0));
        if random.below(3) == 0 {
            reverse_complement(&mut text);
        }
        text
    };
    (0..count).map(&mut member).collect()
}

fn best_strand(target: &[u8], query: &[u8], aligner: &Aligner, strands: Strands) -> Hit {
    let mut other = query.to_vec();
    reverse_complement(&mut other);
    let on = |strand: usize| Hit {
        reversed: strand == 1,
        ..reference::align(target, [query, &other][strand], aligner.scoring, aligner.mode, None)
    };
    strands.tried().map(on).reduce(|a, b| if b.score > a.score { b } else { a }).unwrap()
}

#[test]
fn a_search_gives_the_best_of_all_pairs() {
    let mut hits = 0;
    for case in cases(300).step_by(2) {
        let random = &mut Stream::new(8, case);
        let overlap = Mode { target_start: true, query_end: true, ..Mode::GLOBAL };
        let modes =
            [Mode::LOCAL, Mode::LOCAL, Mode::SEMIGLOBAL, Mode::SEMIGLOBAL, Mode::GLOBAL, overlap];
        let mode = pick(random, &modes);
        let scoring = match random.below(3) {
            0 => kernels::random_scoring(random, 5),
            _ => random_scoring(random, mode),
        };
        let (length, count) = pick(random, &[(12, 200), (40, 140), (100, 40), (220, 12)]);
        let ancestors = Vec::from_iter((0..3).map(|_| hostile_text(random, length)));
        let is_one_set = random.below(4) == 0;
        let targets = family(random, &ancestors, if is_one_set { count / 4 } else { count });
        let queries = if is_one_set { targets.clone() } else { family(random, &ancestors, 5) };
        let strands =
            pick(random, &[Strands::Both, Strands::Both, Strands::Forward, Strands::Reverse]);
        let aligner = Aligner::new(&scoring, mode);
        let mut all = Vec::new();
        for (query, text) in queries.iter().enumerate() {
            let order = |at: usize| (usize::from(mode == Mode::SEMIGLOBAL) * targets[at].len(), at);
            let meets = |(target, _): &(usize, _)| !is_one_set || order(*target) > order(query);
            for (target, other) in targets.iter().enumerate().filter(meets) {
                all.push((query, target, best_strand(other, text, &aligner, strands)));
            }
        }
        let some_score = all[random.below(all.len())].2.score;
        let least = pick(random, &[f64::NEG_INFINITY, some_score]);
        let size = scoring.size;
        let criteria = Criteria {
            top: pick(random, &[None, Some(1), Some(3), Some(20)]),
            least_scores: &vec![least; queries.len()],
            min_identity: pick(random, &[None, None, None, Some(0.0), Some(0.9)]),
            max_mismatches: pick(random, &[None, None, None, Some(0), Some(3)]),
            compatible: &Vec::from_iter((0..size * size).map(|cell| cell / size == cell % size)),
        };
        all.retain(|(_, _, hit)| {
            hit.score >= least
                && (hit.columns > 0 || !mode.local)
                && hit.identity() >= criteria.min_identity.unwrap_or(0.0)
                && hit.columns - hit.matches <= criteria.max_mismatches.unwrap_or(u32::MAX)
        });
        all.sort_by(|a, b| b.2.score.total_cmp(&a.2.score));
        let mut seen = vec![0; targets.len().max(queries.len())];
        all.retain(|&(query, target, _)| {
            let owners = [query, target];
            let owners = &owners[..1 + usize::from(is_one_set)];
            owners.iter().for_each(|&owner| seen[owner] += 1);
            owners.iter().any(|&owner| seen[owner] <= criteria.top.unwrap_or(usize::MAX))
        });
        all.sort_by_key(|(query, ..)| *query);
        hits += all.len();

        let [targets, queries] =
            [&targets, &queries].map(|side| Vec::from_iter(side.iter().map(|text| &text[..])));
        for (name, level) in simd::levels() {
            let (aligner, first_query) = (Aligner { level, ..aligner }, is_one_set.then_some(0));
            let search = Search {
                aligner,
                strands,
                criteria,
                targets: &targets,
                queries: &queries,
                first_query,
            };
            let found = search.run(&Monitor::default()).unwrap();
            let found =
                Vec::from_iter(found.into_iter().map(|one| (one.query, one.target, one.hit)));
            let wrong = found.iter().zip(&all).find(|(found, expected)| found != expected);
            assert_eq!((wrong, found.len()), (None, all.len()), "case {case}, {name}, {mode:?}");
        }
    }
    assert!(hits > 1000);
}

/// A search finds its rivals in an order that depends on the threads, so ties are tried here.
#[test]
fn a_rival_never_rules_out_a_pair_that_equals_it() {
    for case in cases(3000) {
        let random = &mut Stream::new(9, case);
        let mode = pick(random, &[Mode::GLOBAL, Mode::GLOBAL, Mode::SEMIGLOBAL, Mode::LOCAL]);
        let scoring = match random.below(2) {
            0 => kernels::random_scoring(random, 5),
            _ => random_scoring(random, mode),
        };
        let length = pick(random, &[12, 40, 100]);
        let ancestors = [hostile_text(random, length)];
        let pair = family(random, &ancestors, 2);
        let rivals = [reference::align(&pair[0], &pair[1], &scoring, mode, None).score];
        let aligner =
            Aligner { traceback: false, rivals: Some(&rivals), ..Aligner::new(&scoring, mode) };
        let found = aligner.align(&pair[0], &pair[1], &Monitor::default()).unwrap();
        assert_eq!(found.score, rivals[0], "case {case}");
    }
}

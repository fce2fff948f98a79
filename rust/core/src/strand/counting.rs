//! A first codon model, by counting words in transcripts that label themselves.

use super::codon::{CodonModel, WORD, WORDS};
use super::moves::{COMPONENTS, ERROR_RATES, START_CODON, STATES, STOP_CODONS, Transitions};
use crate::alphabet::DNA;
use crate::random::Stream;
use crate::simulate::miscopy;
use crate::words::Words;
use crate::{Monitor, Result};
use rayon::prelude::*;
use std::ops::Range;

const KINDS: usize = COMPONENTS / ERROR_RATES.len();
/// Eighty codons without a stop seldom come by chance.
const SHORTEST_ORF: usize = 240;
// The next three were set by trial on the training transcripts.
const SORTING_ROUNDS: usize = 10;
/// The weight, in counts, of the next lower order, and of all kinds together.
const LOWER_ORDER_WEIGHT: f64 = 200.0;
const POOLED_WEIGHT: f64 = 30.0;

/// The longest reading frame from an ATG through a stop or the end, if it is long enough.
fn coding_part(text: &[u8]) -> Option<Range<usize>> {
    let mut longest = 0..0;
    for frame in 0..3 {
        let mut start = None;
        for at in (frame..text.len().saturating_sub(2)).step_by(3) {
            // An unknown letter gives a number above every codon's.
            let codon = text[at..at + 3]
                .iter()
                .fold(0, |codon, &letter| 4 * codon + usize::from(DNA.code(letter)));
            start = start.or((codon == START_CODON).then_some(at));
            if let Some(start) = start.filter(|start| at + 3 - start > longest.len()) {
                longest = start..at + 3;
            }
            start = start.filter(|_| !STOP_CODONS.contains(&codon));
        }
    }
    (longest.len() >= SHORTEST_ORF).then_some(longest)
}

/// Counts by state and word, in copies of the texts with errors.
fn count(
    texts: &[(&[u8], Option<Range<usize>>)],
    rate: f64,
    random: &mut Stream,
    monitor: &Monitor,
) -> Vec<f64> {
    let (mut counts, mut words) = (vec![0.0; STATES * WORDS], Words::new(WORD));
    let (mut copy, mut states) = (Vec::new(), Vec::new());
    for (text, coding) in texts.iter().take_while(|_| monitor.check().is_ok()) {
        copy.clear();
        states.clear();
        for at in 0..text.len() {
            miscopy(&text[at..=at], rate, random, &mut copy);
            // The start codon is what opens the coding part, so it counts as the UTR's.
            let state = match coding {
                Some(coding) if at < coding.start + 3 => 0,
                Some(coding) if at < coding.end => 1 + ((at - coding.start) % 3) as u8,
                _ => 4,
            };
            states.resize(copy.len(), state);
        }
        words.scan(&copy, |start, words| {
            for (&word, &state) in words.iter().zip(&states[start + WORD - 1..]) {
                counts[usize::from(state) * WORDS + word as usize] += 1.0;
            }
        });
    }
    counts
}

/// Each word's chance of its last letter, mixed with that of shorter contexts.
fn interpolate(counts: &[f64]) -> Vec<f64> {
    if counts.len() == 1 {
        return vec![0.25];
    }
    let shorter = counts.len() / 4;
    let lower: Vec<f64> =
        (0..shorter).map(|word| counts[word..].iter().step_by(shorter).sum()).collect();
    mix(counts, &interpolate(&lower), LOWER_ORDER_WEIGHT)
}

fn mix(counts: &[f64], prior: &[f64], weight: f64) -> Vec<f64> {
    let chance = |word: usize| {
        let seen: f64 = counts[word & !3..][..4].iter().sum();
        (counts[word] + weight * prior[word % prior.len()]) / (seen + weight)
    };
    (0..counts.len()).map(chance).collect()
}

/// Natural log-odds by word, state and component. Transcripts start sorted into kinds by GC
/// content, and then move to the kind that explains them best.
pub fn count_model(
    texts: &[&[u8]],
    transitions: Transitions,
    seed: u64,
    monitor: &Monitor,
) -> Result<Vec<f32>> {
    let coding: Vec<_> = texts.par_iter().map(|text| coding_part(text)).collect();
    let gc = |text: &[u8]| {
        1000 * text.iter().filter(|&&letter| matches!(DNA.code(letter), 1 | 2)).count()
            / text.len().max(1)
    };
    let (mut order, mut kinds) = ((0..texts.len()).collect::<Vec<_>>(), vec![0; texts.len()]);
    order.sort_by_cached_key(|&index| gc(texts[index]));
    order.iter().enumerate().for_each(|(rank, &index)| kinds[index] = rank * KINDS / texts.len());

    let mut log_odds = vec![0.0; WORDS * STATES * COMPONENTS];
    for round in 0..SORTING_ROUNDS {
        if round > 0 {
            let best =
                CodonModel::new(&log_odds, transitions).map(texts, monitor, |[sense, _], _| {
                    (0..COMPONENTS).max_by(|&a, &b| sense.shares[a].total_cmp(&sense.shares[b]))
                })?;
            kinds = best.into_iter().map(|component| component.unwrap_or(0) / 2).collect();
        }
        let counts: Vec<Vec<f64>> = (0..COMPONENTS)
            .into_par_iter()
            .map(|component| {
                let members = (0..texts.len()).filter(|&index| kinds[index] == component / 2);
                let members: Vec<_> =
                    members.map(|index| (texts[index], coding[index].clone())).collect();
                count(
                    &members,
                    ERROR_RATES[component % 2],
                    &mut Stream::new(seed, component),
                    monitor,
                )
            })
            .collect();
        monitor.check()?;
        for (component, state) in (0..COMPONENTS).flat_map(|c| (0..STATES).map(move |s| (c, s))) {
            let own = &counts[component][state * WORDS..][..WORDS];
            let alike = || counts[component % 2..].iter().step_by(2);
            let pooled: Vec<f64> =
                (0..WORDS).map(|word| alike().map(|c| c[state * WORDS + word]).sum()).collect();
            let helped: Vec<f64> = (own.iter().zip(interpolate(&pooled)))
                .map(|(count, chance)| count + POOLED_WEIGHT * chance)
                .collect();
            for (word, chance) in interpolate(&helped).into_iter().enumerate() {
                log_odds[(word * STATES + state) * COMPONENTS + component] =
                    (4.0 * chance).ln() as f32;
            }
        }
    }
    Ok(log_odds)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_coding_part_runs_from_the_first_start_through_the_stop() {
        let text = format!("CCATGTAAC{}ATG{}TGACC", "ATG", "gcu".repeat(80));
        assert_eq!(super::coding_part(text.as_bytes()), Some(9..258));
        assert_eq!(super::coding_part(&text.as_bytes()[..200]), None);
    }
}

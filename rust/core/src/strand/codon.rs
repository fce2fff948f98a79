//! A mixture of codon-phase hidden Markov models, one in each lane.
//!
//! Each has a 5' UTR, three codon phases and a 3' UTR, and emits a letter given the four before
//! it. The lanes are kinds of transcript at two rates of sequencing error. Vectors have sixteen
//! lanes on every CPU and nothing is fused, so scores are the same everywhere.

use super::moves::{COMPONENTS, Moves, STATES, States, Tables, Transitions};
use crate::words::{Words, reverse_complement};
use crate::{Monitor, Result, simd};
use fearless_simd::{dispatch, f32x16, i32x16, prelude::*};
use rayon::prelude::*;
use std::f64::consts::LN_2;

/// A letter and the four before it.
pub const WORD: usize = 5;
pub const WORDS: usize = 1 << (2 * WORD);

/// Odds are clamped to e^3, so this many letters stay within the range of an `f32`.
const LETTERS_BETWEEN_RESCALINGS: usize = 16;

/// One number for each state of each component.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Emissions(pub [[f32; COMPONENTS]; STATES]);

pub struct CodonModel {
    /// For each word, the odds of its last letter against a quarter.
    pub(super) odds: Box<[Emissions; WORDS]>,
    transitions: Transitions,
    tables: Box<Tables>,
}

/// What the model makes of a read.
pub struct Reading {
    /// Of sense, in bits.
    pub log_odds: f64,
    /// How many were scored.
    pub words: usize,
    /// The share of the components with many errors, on the likelier strand.
    pub noisy: f32,
}

#[inline(always)]
fn times<S: Simd>(simd: S, mut states: States<S>, emissions: &Emissions) -> States<S> {
    for (state, factors) in states.iter_mut().zip(&emissions.0) {
        *state *= f32x16::from_slice(simd, factors);
    }
    states
}

#[inline(always)]
fn total<S: Simd>(states: States<S>) -> f32x16<S> {
    (states[0] + states[1]) + (states[2] + states[3]) + states[4]
}

/// Brings each lane's total near 1 by a power of two, which is exact, and returns the powers.
/// No state may fade altogether: a read can hold a second gene, and subnormals are slow.
#[inline(always)]
fn rescale<S: Simd>(simd: S, states: &mut States<S>) -> i32x16<S> {
    let exponent = (total(*states).bitcast::<i32x16<S>>() >> 23) - 127;
    let factor: f32x16<S> = ((i32x16::splat(simd, 127) - exponent) << 23).bitcast();
    for state in states {
        *state = (*state * factor).max(1e-12);
    }
    exponent
}

/// One strand's forward sums.
struct Forward<S: Simd> {
    states: States<S>,
    exponents: i32x16<S>,
}

impl<S: Simd> Forward<S> {
    #[inline(always)]
    fn new(simd: S, transitions: &Transitions) -> Self {
        let mut states = [f32x16::splat(simd, 0.0); STATES];
        for (state, chance) in states.iter_mut().zip(transitions.start) {
            *state += chance;
        }
        Self { states, exponents: i32x16::splat(simd, 0) }
    }

    #[inline(always)]
    fn step(&mut self, simd: S, moves: Moves<S>, index: usize, model: &CodonModel, word: u32) {
        self.states = times(simd, moves.forward(self.states, word), model.emissions(word));
        if index % LETTERS_BETWEEN_RESCALINGS == LETTERS_BETWEEN_RESCALINGS - 1 {
            self.exponents += rescale(simd, &mut self.states);
        }
    }

    /// The components mix as square roots, since each one's own odds overstate how well it fits.
    #[inline(always)]
    fn finish(&self) -> Likelihood {
        let (totals, top) = (total(self.states), self.exponents.reduce_max());
        let mut roots = [0.0; COMPONENTS];
        for (lane, root) in roots.iter_mut().enumerate() {
            let below = (top - self.exponents[lane]).min(1000) as u64;
            *root = (f64::from(totals[lane]) * f64::from_bits((1023 - below) << 52)).sqrt();
        }
        let sum: f64 = roots.iter().sum();
        let log = 2.0 * (sum / COMPONENTS as f64).ln() + f64::from(top) * LN_2;
        Likelihood { log, shares: roots.map(|root| (root / sum) as f32) }
    }
}

/// The natural log of the mixture's odds, and each component's share in them.
pub(super) struct Likelihood {
    pub log: f64,
    pub shares: [f32; COMPONENTS],
}

/// The log-odds of random letters of the read's own GC content. Both strands may be explained
/// this way, so sequence that fits no component better scores near zero.
#[inline(always)]
pub(super) fn null(words: &[u32], transitions: &Transitions) -> f64 {
    let strong = words.iter().map(|word| (word >> 4 ^ word >> 5) & 1).sum::<u32>();
    let counts = [f64::from(strong), words.len() as f64 - f64::from(strong)];
    let log = |count: f64| count * (2.0 * (count + 1.0) / (words.len() + 2) as f64).ln();
    log(counts[0]) + log(counts[1]) + transitions.null_prior
}

/// The words of the other strand, in its own order.
#[inline(always)]
pub(super) fn flip(words: &[u32], flipped: &mut Vec<u32>) {
    flipped.clear();
    flipped.resize(words.len(), 0);
    for (other, &word) in flipped.iter_mut().zip(words.iter().rev()) {
        *other = reverse_complement(word, WORD);
    }
}

impl CodonModel {
    /// From natural log-odds, indexed by word, state and component.
    pub fn new(log_odds: &[f32], transitions: Transitions) -> Self {
        let mut odds = vec![Emissions::default(); WORDS];
        let flat = odds.iter_mut().flat_map(|emissions| emissions.0.as_flattened_mut());
        flat.zip(log_odds).for_each(|(odds, log)| *odds = log.clamp(-5.0, 3.0).exp());
        let odds = odds.into_boxed_slice().try_into().ok().expect("an entry for each word");
        Self { odds, transitions, tables: Box::new(Tables::new(&transitions)) }
    }

    #[inline(always)]
    fn emissions(&self, word: u32) -> &Emissions {
        &self.odds[word as usize % WORDS]
    }

    /// The likelihood of each strand. Their sums are independent, so the CPU overlaps them.
    #[inline(always)]
    pub(super) fn likelihoods<S: Simd>(&self, simd: S, strands: [&[u32]; 2]) -> [Likelihood; 2] {
        let (moves, mut sense, mut antisense) = (
            Moves::new(simd, &self.tables),
            Forward::new(simd, &self.transitions),
            Forward::new(simd, &self.transitions),
        );
        for (index, (&word, &other)) in strands[0].iter().zip(strands[1]).enumerate() {
            sense.step(simd, moves, index, self, word);
            antisense.step(simd, moves, index, self, other);
        }
        [sense.finish(), antisense.finish()]
    }

    /// Adds to `gradient` each state's posterior at each word, times its component's weight.
    #[inline(always)]
    pub(super) fn add_posteriors<S: Simd>(
        &self,
        simd: S,
        words: &[u32],
        weights: f32x16<S>,
        history: &mut Vec<Emissions>,
        gradient: &mut [Emissions],
    ) {
        let (moves, mut forward) =
            (Moves::new(simd, &self.tables), Forward::new(simd, &self.transitions));
        history.resize(history.len().max(words.len()), Emissions::default());
        for (index, (&word, past)) in words.iter().zip(history.iter_mut()).enumerate() {
            forward.step(simd, moves, index, self, word);
            for (slot, state) in past.0.iter_mut().zip(forward.states) {
                *slot = *state;
            }
        }
        let mut ahead = [f32x16::splat(simd, 1.0); STATES];
        for (index, (&word, past)) in words.iter().zip(history.iter()).enumerate().rev() {
            let joint = times(simd, ahead, past);
            let scale = weights / total(joint).max(1e-30);
            for (sum, joint) in gradient[word as usize].0.iter_mut().zip(joint) {
                *sum = *(f32x16::from_slice(simd, sum) + joint * scale);
            }
            ahead = moves.backward(times(simd, ahead, self.emissions(word)), word);
            if index % LETTERS_BETWEEN_RESCALINGS == 0 {
                rescale(simd, &mut ahead);
            }
        }
    }

    /// Applies `read` to the likelihoods of each text's two strands, and its words.
    pub(super) fn map<T: Send>(
        &self,
        texts: &[&[u8]],
        monitor: &Monitor,
        read: impl Fn([Likelihood; 2], &[u32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let buffers = || (Words::new(WORD), Vec::new(), Vec::new());
        let each = texts.par_iter().map_init(buffers, |(scanner, words, flipped), text| {
            scanner.collect(text, words);
            let both = dispatch!(simd::level(), simd => {
                flip(words, flipped);
                self.likelihoods(simd, [words, flipped])
            });
            monitor.check().map(|()| read(both, words))
        });
        each.collect()
    }

    pub fn score(&self, texts: &[&[u8]], monitor: &Monitor) -> Result<Vec<Reading>> {
        self.map(texts, monitor, |strands, words| {
            let likelier = &strands[usize::from(strands[1].log > strands[0].log)];
            let noisy = likelier.shares[1..].iter().step_by(2).sum();
            let null = null(words, &self.transitions);
            let [sense, antisense] = strands.map(|Likelihood { log, .. }| {
                log.max(null) + 2.0 * (-(log - null).abs() / 2.0).exp().ln_1p()
            });
            Reading { log_odds: (sense - antisense) / LN_2, words: words.len(), noisy }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Stream;

    #[test]
    fn posteriors_are_the_slopes_of_the_likelihood() {
        let (mut random, mut words) = (Stream::new(5, 0), Vec::new());
        let log_odds: Vec<_> =
            (0..WORDS * STATES * COMPONENTS).map(|_| random.unit() as f32).collect();
        let transitions = Transitions {
            start: [0.2; STATES],
            enter_elsewhere: [0.01, 0.02],
            enter_after_start: [0.5, 0.3],
            leave_elsewhere: [0.01, 0.03],
            leave_after_stop: [0.9, 0.2],
            repeat_phase: [0.001, 0.01],
            skip_phase: [0.002, 0.02],
            null_prior: -6.0,
        };
        Words::new(WORD).collect(b"CCGATGGCTTCAAGGATGCTGTAAGCTTGACCTAGGAC", &mut words);
        dispatch!(simd::level(), simd => {
            let (model, mut slopes) = (CodonModel::new(&log_odds, transitions), vec![Emissions::default(); WORDS]);
            let [base, _] = model.likelihoods(simd, [&words, &words]);
            let shares = f32x16::from_slice(simd, &base.shares);
            model.add_posteriors(simd, &words, shares, &mut Vec::new(), &mut slopes);
            for (word, state) in words.iter().map(|&word| word as usize).zip((0..STATES).cycle()) {
                let mut moved = log_odds.clone();
                let emissions = &mut moved[(word * STATES + state) * COMPONENTS..][..COMPONENTS];
                emissions.iter_mut().for_each(|log| *log += 0.01);
                let [after, _] = CodonModel::new(&moved, transitions).likelihoods(simd, [&words, &words]);
                let slope = f64::from(slopes[word].0[state].iter().sum::<f32>());
                assert!(((after.log - base.log) / 0.01 - slope).abs() < 0.005, "{word} {state}");
            }
        });
    }
}

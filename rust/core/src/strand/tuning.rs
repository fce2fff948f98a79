//! Tunes a codon model to tell strands apart, by logistic loss on imitation reads.

use super::codon::{CodonModel, Emissions, WORD, WORDS, flip, null};
use super::moves::{COMPONENTS, ERROR_RATES, STATES, Transitions};
use super::samples::window;
use crate::random::{Stream, derive};
use crate::words::Words;
use crate::{Monitor, Result, simd};
use fearless_simd::{dispatch, f32x16, prelude::*};
use rayon::prelude::*;

/// A step's reads come in this many shares whatever the threads, so its sum is always the same.
const SHARES: usize = 4;
// The numbers from here to `OWN_LETTERS` were set by trial on the training transcripts.
const READS_PER_SHARE: usize = 128;
/// What the log-odds are divided by in the loss, and the share of reads allowed to be wrong.
const TEMPERATURE: f64 = 2.5;
const MISLABELLED: f64 = 0.03;
/// Adam's first step size, and the pull of each offset towards zero.
const RATE: f32 = 0.001;
const DECAY: f32 = 2.0;
/// The longest words for which each kind of transcript, and each component, has its own offsets.
const OWN_LETTERS: usize = 4;
/// In nats a word: how much worse than the null the model must explain random DNA.
const MARGIN: f64 = 0.005;
const PER_WORD: usize = STATES * COMPONENTS;

/// Offsets to the log-odds that depend on a word's last `letters` letters and on its state,
/// moved by Adam. Short contexts and shared offsets learn from many reads at once.
struct Offsets {
    letters: usize,
    /// How many neighbouring components share an offset.
    shared: usize,
    values: Vec<f32>,
    momentum: Vec<f32>,
    variance: Vec<f32>,
}

impl Offsets {
    fn new(letters: usize, shared: usize) -> Self {
        let zeros = vec![0.0; (PER_WORD << (2 * letters)) / shared];
        Self { letters, shared, values: zeros.clone(), momentum: zeros.clone(), variance: zeros }
    }

    /// Takes a step, given the gradient summed down to this context length.
    fn step(&mut self, gradient: &[f32], pace: f32) {
        let sums = gradient.chunks(self.shared).map(|shared| shared.iter().sum::<f32>());
        let moments = self.momentum.iter_mut().zip(&mut self.variance);
        for ((value, (momentum, variance)), slope) in self.values.iter_mut().zip(moments).zip(sums)
        {
            *momentum = 0.9 * *momentum + 0.1 * slope;
            *variance = 0.99 * *variance + 0.01 * slope * slope;
            *value += pace * RATE * (*momentum / (variance.sqrt() + 1e-3) - DECAY * *value);
        }
    }
}

#[inline(always)]
fn add_gradient<S: Simd>(
    simd: S,
    model: &CodonModel,
    texts: &[&[u8]],
    random: &mut Stream,
    gradient: &mut [Emissions],
) {
    let (mut scanner, mut read, mut history) = (Words::new(WORD), Vec::new(), Vec::new());
    let (mut words, mut flipped) = (Vec::new(), Vec::new());
    for _ in 0..READS_PER_SHARE {
        let rate = (0.2 * random.unit() - 0.04).clamp(0.0, 0.12);
        read.clear();
        window(texts[random.below(texts.len())], 200..600, rate, random, &mut read);
        scanner.collect(&read, &mut words);
        flip(&words, &mut flipped);
        let both = model.likelihoods(simd, [&words, &flipped]);
        // A few transcripts are mislabelled or overlap a gene on the other strand; allowing
        // for that keeps them from dragging the model.
        let right = 1.0 / (1.0 + ((both[1].log - both[0].log) / TEMPERATURE).exp());
        let pull = (1.0 - right) * right / (right + MISLABELLED);
        if pull > 0.003 {
            for (words, likelihood, sign) in [(&words, &both[0], pull), (&flipped, &both[1], -pull)]
            {
                let weights = f32x16::from_slice(simd, &likelihood.shares) * sign as f32;
                model.add_posteriors(simd, words, weights, &mut history, gradient);
            }
        }
    }
}

/// Returns `counted` with tuned offsets added. The monitor advances by one a step.
pub fn tune(
    counted: &[f32],
    transitions: Transitions,
    texts: &[&[u8]],
    steps: usize,
    seed: u64,
    monitor: &Monitor,
) -> Result<Vec<f32>> {
    let mut layers = Vec::new();
    for letters in (1..=WORD).rev() {
        layers.push(Offsets::new(letters, COMPONENTS));
        if letters <= OWN_LETTERS {
            layers.extend([Offsets::new(letters, ERROR_RATES.len()), Offsets::new(letters, 1)]);
        }
    }
    let mut log_odds = counted.to_vec();
    for step in 0..steps {
        let model = CodonModel::new(&log_odds, transitions);
        let shares: Vec<Vec<Emissions>> = (0..SHARES)
            .into_par_iter()
            .map(|share| {
                let (mut random, mut gradient) = (Stream::new(derive(seed, step), share), vec![Emissions::default(); WORDS]);
                dispatch!(simd::level(), simd => add_gradient(simd, &model, texts, &mut random, &mut gradient));
                gradient
            })
            .collect();
        let mut gradient = vec![0.0; WORDS * PER_WORD];
        for share in &shares {
            for (sums, emissions) in gradient.chunks_mut(PER_WORD).zip(share) {
                sums.iter_mut()
                    .zip(emissions.0.as_flattened())
                    .for_each(|(sum, slope)| *sum += slope);
            }
        }
        let pace = 1.0 - step as f32 / steps as f32;
        for layer in &mut layers {
            while gradient.len() > PER_WORD << (2 * layer.letters) {
                let quarter = gradient.len() / 4;
                gradient = (0..quarter)
                    .map(|at| (0..4).map(|first| gradient[first * quarter + at]).sum())
                    .collect();
            }
            layer.step(&gradient, pace);
        }
        let mut offsets = vec![0.0; PER_WORD];
        for layer in layers.iter().rev() {
            offsets = offsets.repeat((PER_WORD << (2 * layer.letters)) / offsets.len());
            for (shared, value) in offsets.chunks_mut(layer.shared).zip(&layer.values) {
                shared.iter_mut().for_each(|offset| *offset += value);
            }
        }
        log_odds = counted.iter().zip(offsets).map(|(base, offset)| base + offset).collect();
        monitor.advance(1)?;
    }
    let excess = (gain_on_random_dna(&log_odds, transitions, seed, monitor)? + MARGIN) as f32;
    Ok(log_odds.into_iter().map(|log| log - excess).collect())
}

/// The most that the model gains a word over the null, at any GC content. Tuned emissions no
/// longer sum to one, so it can be positive, and the model would then be sure of long random reads.
fn gain_on_random_dna(
    log_odds: &[f32],
    transitions: Transitions,
    seed: u64,
    monitor: &Monitor,
) -> Result<f64> {
    let text = |percent: usize| -> Vec<u8> {
        let mut random = Stream::new(seed, percent);
        let letter = |_| [b"AT", b"CG"][usize::from(random.below(100) < percent)][random.below(2)];
        (0..50_000).map(letter).collect()
    };
    let texts: Vec<_> = (25..=75).step_by(5).map(text).collect();
    let texts: Vec<_> = texts.iter().map(Vec::as_slice).collect();
    let gains =
        CodonModel::new(log_odds, transitions).map(&texts, monitor, |[sense, _], words| {
            (sense.log - null(words, &transitions)) / words.len() as f64
        })?;
    Ok(gains.into_iter().fold(f64::MIN, f64::max))
}

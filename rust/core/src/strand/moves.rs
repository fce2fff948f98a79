//! How the codon model passes between its states: a 5' UTR, three codon phases and a 3' UTR.

use fearless_simd::{f32x16, prelude::*};
use std::array::from_fn;

pub const STATES: usize = 5;
pub const COMPONENTS: usize = 16;
/// Lane `c` is kind `c / 2` at error rate `c % 2`. Training copies the transcripts at
/// these rates: those of assembled transcripts, and of nanopore reads.
pub(super) const ERROR_RATES: [f64; 2] = [0.005, 0.1];

pub(super) const START_CODON: usize = 0b00_11_10;
pub(super) const STOP_CODONS: [usize; 3] = [0b11_00_00, 0b11_00_10, 0b11_10_00];

pub(super) type States<S> = [f32x16<S>; STATES];

/// A chance at each of the two error rates.
pub type ByErrorRate = [f32; 2];

/// Everything in a codon model but its emissions. A saved model holds these too.
#[derive(Clone, Copy)]
pub struct Transitions {
    /// The chance of starting in each state.
    pub start: [f32; STATES],
    /// Entering the coding part after a start codon, and after any other three letters.
    pub enter_after_start: ByErrorRate,
    pub enter_elsewhere: ByErrorRate,
    /// Leaving it after a stop codon, and after any other. Errors both make and hide such codons.
    pub leave_after_stop: ByErrorRate,
    pub leave_elsewhere: ByErrorRate,
    /// The frame shifts of an insertion and of a deletion.
    pub repeat_phase: ByErrorRate,
    pub skip_phase: ByErrorRate,
    /// The prior odds that a read is random sequence, in nats.
    pub null_prior: f64,
}

/// The chances at the coding part's two borders, which depend on the last three letters.
#[repr(align(64))]
struct Borders {
    enter: [f32; COMPONENTS],
    wait: [f32; COMPONENTS],
    leave: [f32; COMPONENTS],
    go_on: [f32; COMPONENTS],
}

/// The transitions, laid out by lane.
pub(super) struct Tables {
    borders: [Borders; 64],
    repeat: [f32; COMPONENTS],
    skip: [f32; COMPONENTS],
}

impl Tables {
    pub fn new(chances: &Transitions) -> Self {
        let by_lane =
            |chance: ByErrorRate| -> [f32; COMPONENTS] { from_fn(|lane| chance[lane % 2]) };
        let (repeat, skip) = (by_lane(chances.repeat_phase), by_lane(chances.skip_phase));
        let borders = from_fn(|codon| {
            let (starts, stops) = (codon == START_CODON, STOP_CODONS.contains(&codon));
            let enter =
                by_lane(if starts { chances.enter_after_start } else { chances.enter_elsewhere });
            let leave =
                by_lane(if stops { chances.leave_after_stop } else { chances.leave_elsewhere });
            let go_on = from_fn(|lane| (1.0 - leave[lane]) * (1.0 - (repeat[lane] + skip[lane])));
            Borders { enter, wait: enter.map(|chance| 1.0 - chance), leave, go_on }
        });
        Self { borders, repeat, skip }
    }
}

/// The chances of moving on a phase, of repeating one and of skipping one.
#[derive(Clone, Copy)]
pub(super) struct Moves<'a, S: Simd> {
    next: f32x16<S>,
    repeat: f32x16<S>,
    skip: f32x16<S>,
    borders: &'a [Borders; 64],
}

impl<'a, S: Simd> Moves<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, tables: &'a Tables) -> Self {
        let (repeat, skip) =
            (f32x16::from_slice(simd, &tables.repeat), f32x16::from_slice(simd, &tables.skip));
        Self {
            next: f32x16::splat(simd, 1.0) - repeat - skip,
            repeat,
            skip,
            borders: &tables.borders,
        }
    }

    /// For the move to the last letter of `word`.
    #[inline(always)]
    fn borders(self, word: u32) -> [f32x16<S>; 4] {
        let (simd, found) = (self.next.simd, &self.borders[(word >> 2) as usize % 64]);
        [
            f32x16::from_slice(simd, &found.enter),
            f32x16::from_slice(simd, &found.wait),
            f32x16::from_slice(simd, &found.leave),
            f32x16::from_slice(simd, &found.go_on),
        ]
    }

    #[inline(always)]
    pub fn forward(self, states: States<S>, word: u32) -> States<S> {
        let [leader, first, second, third, trailer] = states;
        let [enter, wait, leave, go_on] = self.borders(word);
        [
            leader * wait,
            (third * go_on + leader * enter) + (first * self.repeat + second * self.skip),
            first * self.next + (second * self.repeat + third * self.skip),
            second * self.next + (third * self.repeat + first * self.skip),
            trailer + third * leave,
        ]
    }

    #[inline(always)]
    pub fn backward(self, states: States<S>, word: u32) -> States<S> {
        let [leader, first, second, third, trailer] = states;
        let [enter, wait, leave, go_on] = self.borders(word);
        [
            leader * wait + first * enter,
            second * self.next + (first * self.repeat + third * self.skip),
            third * self.next + (second * self.repeat + first * self.skip),
            (first * go_on + trailer * leave) + (third * self.repeat + second * self.skip),
            trailer,
        ]
    }
}

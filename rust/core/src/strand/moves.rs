//! How the codon model passes between its states: a 5' UTR, three codon phases and a 3' UTR.

use fearless_simd::{f32x16, prelude::*};
use std::array::from_fn;
use std::sync::LazyLock;

pub const STATES: usize = 5;
pub const COMPONENTS: usize = 16;
/// Lane `c` is kind `c / 2` at error rate `c % 2`. The chances below are by error rate too.
pub(super) const ERROR_RATES: [f64; 2] = [0.005, 0.1];

pub(super) const START_CODON: usize = 0b00_11_10;
pub(super) const STOP_CODONS: [usize; 3] = [0b11_00_00, 0b11_00_10, 0b11_10_00];
/// Entering the coding part after any other three letters, and after a start codon.
const ENTER: [[f32; 2]; 2] = [[1e-4, 1.5e-3], [0.5, 0.25]];
/// Leaving it after any other codon, and after a stop. Errors both make and hide such codons.
const LEAVE: [[f32; 2]; 2] = [[5e-5, 6e-4], [0.95, 0.2]];

pub(super) type States<S> = [f32x16<S>; STATES];

/// The chances of an insertion, and of a deletion, shifting the frame.
fn shifts(lane: usize) -> [f32; 2] {
    [0.125, 0.175].map(|share| share * ERROR_RATES[lane % 2] as f32 + 1e-4)
}

/// The chances at the coding part's two borders, which depend on the last three letters.
#[repr(align(64))]
struct Borders {
    enter: [f32; COMPONENTS],
    wait: [f32; COMPONENTS],
    leave: [f32; COMPONENTS],
    go_on: [f32; COMPONENTS],
}

static BORDERS: LazyLock<[Borders; 64]> = LazyLock::new(|| {
    from_fn(|codon| {
        let enter = from_fn(|lane| ENTER[usize::from(codon == START_CODON)][lane % 2]);
        let leave = from_fn(|lane| LEAVE[usize::from(STOP_CODONS.contains(&codon))][lane % 2]);
        let go_on = from_fn(|lane| (1.0 - leave[lane]) * (1.0 - shifts(lane).iter().sum::<f32>()));
        Borders { enter, wait: enter.map(|chance| 1.0 - chance), leave, go_on }
    })
});

/// The chances of moving on a phase, of repeating one and of skipping one.
#[derive(Clone, Copy)]
pub(super) struct Moves<S: Simd> {
    next: f32x16<S>,
    repeat: f32x16<S>,
    skip: f32x16<S>,
    borders: &'static [Borders; 64],
}

impl<S: Simd> Moves<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let repeat = f32x16::from_fn(simd, |lane| shifts(lane)[0]);
        let skip = f32x16::from_fn(simd, |lane| shifts(lane)[1]);
        Self { next: f32x16::splat(simd, 1.0) - repeat - skip, repeat, skip, borders: &BORDERS }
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

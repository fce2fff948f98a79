//! Portable random streams: one per work item, so that threads never change a result.

use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub struct Stream(Xoshiro256PlusPlus);

/// A seed for one item of the work that `seed` names.
pub fn derive(seed: u64, item: usize) -> u64 {
    let scrambled = SplitMix64::seed_from_u64(seed).next_u64();
    SplitMix64::seed_from_u64(scrambled ^ item as u64).next_u64()
}

impl Stream {
    pub fn new(seed: u64, item: usize) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(derive(seed, item)))
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform on [0, 1).
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform on 0..limit.
    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.bits()) * limit as u128) >> 64) as usize
    }
}

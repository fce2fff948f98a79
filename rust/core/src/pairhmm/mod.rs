//! A pair hidden Markov model in a band around a guide alignment.

mod decode;
mod expect;
mod guide;
mod lattice;
mod seeds;

#[cfg(test)]
mod tests;

pub use decode::{Decoded, decode};
pub use expect::{Expectation, expect};
pub use guide::{Guide, Search};
pub use lattice::Model;

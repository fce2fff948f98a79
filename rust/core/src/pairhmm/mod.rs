//! A pair hidden Markov model in a band around a guide alignment.

mod decode;
mod expect;
mod guide;
mod lattice;
mod model;
mod search;
mod seeds;

#[cfg(test)]
mod tests;

pub use decode::{Decoded, decode};
pub use expect::{Expectation, expect};
pub use guide::Guide;
pub use model::Model;
pub use search::{Search, Side, search};

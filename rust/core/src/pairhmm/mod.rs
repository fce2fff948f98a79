//! The pair hidden Markov model of Durbin, Eddy, Krogh and Mitchison, in a band around a guide alignment.

mod decode;
mod expect;
mod guide;
mod lattice;
mod model;
mod search;

#[cfg(test)]
mod tests;

pub use decode::{Decoded, decode};
pub use expect::{Expectation, expect};
pub use guide::Guide;
pub use model::{GapChances, Model};
pub use search::{Guides, Located, search_all};

//! The algorithms of seqgrain. Nothing here knows of Python or of files.

pub mod align;
pub mod alphabet;
mod blocks;
mod error;
pub mod kmers;
pub mod locate;
mod monitor;
mod padded;
pub mod pairhmm;
mod pairs;
mod ragged;
pub mod random;
pub mod simd;
pub mod simulate;
pub mod strand;
pub mod study;
pub mod substitutions;
mod words;

pub use blocks::{Blocks, GAP, Intron, Locus, MISSING, count_letters, letters_of};
pub use error::{Error, Result};
pub use monitor::Monitor;
pub use pairs::Pairs;
pub use ragged::Ragged;

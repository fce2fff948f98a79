//! The algorithms of seqgrain. Nothing here knows of Python or of files.

pub mod align;
mod alignments;
pub mod alphabet;
mod error;
pub mod kmers;
mod monitor;
pub mod pairhmm;
mod ragged;
pub mod random;
pub mod simd;
pub mod simulate;
pub mod strand;
pub mod study;
pub mod substitutions;
mod words;

pub use alignments::{Alignments, GAP, Intron, Locus, MISSING, letters_of};
pub use error::{Error, Result};
pub use monitor::Monitor;
pub use ragged::Ragged;

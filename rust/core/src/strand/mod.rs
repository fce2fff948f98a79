//! Which strand a read is: the codon model, poly(A) tails and evidence from overlapping reads.

mod codon;
mod counting;
mod moves;
mod overlaps;
mod samples;
mod tails;
mod tuning;

pub use codon::{CodonModel, WORDS};
pub use moves::{COMPONENTS, STATES, Transitions};
pub use overlaps::{families, pool};
pub use samples::{miscopies, windows};
pub use tails::tails;

use crate::{Error, Monitor, Result};

/// The emissions of a codon model: counted in sense transcripts, then tuned for `steps` steps.
pub fn train(
    texts: &[&[u8]],
    transitions: Transitions,
    steps: usize,
    seed: u64,
    monitor: &Monitor,
) -> Result<Vec<f32>> {
    let counted = counting::count_model(texts, transitions, seed, monitor)?;
    tuning::tune(&counted, transitions, texts, steps, seed, monitor)
}

/// The codon model and pooling hold about ten bytes for each letter of a read. The longest known
/// transcripts are a hundredth of this.
pub const MAX_READ_LENGTH: usize = 20_000_000;

pub fn check_lengths(reads: &[&[u8]]) -> Result<()> {
    let Some(index) = reads.iter().position(|read| read.len() > MAX_READ_LENGTH) else {
        return Ok(());
    };
    let message = format!(
        "its {} letters are beyond the limit of {MAX_READ_LENGTH} for a read; is it a genome?",
        reads[index].len()
    );
    Err(Error::Record { index, message })
}

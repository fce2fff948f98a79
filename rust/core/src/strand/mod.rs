//! Which strand a read is: the codon model, poly(A) tails and evidence from overlapping reads.

mod codon;
mod counting;
mod moves;
mod overlaps;
mod samples;
mod tails;
mod tuning;

pub use codon::{CodonModel, WORDS};
pub use counting::count_model;
pub use moves::{COMPONENTS, STATES};
pub use overlaps::{families, pool};
pub use samples::{miscopies, windows};
pub use tails::tail_log_odds;
pub use tuning::tune;

/// The codon model and pooling hold about ten bytes for each letter of a read. The longest known
/// transcripts are a hundredth of this.
pub const MAX_READ_LENGTH: usize = 20_000_000;

pub fn check_lengths(reads: &[&[u8]]) -> crate::Result<()> {
    let Some(index) = reads.iter().position(|read| read.len() > MAX_READ_LENGTH) else {
        return Ok(());
    };
    let message = format!(
        "its {} letters are beyond the limit of {MAX_READ_LENGTH} for a read; is it a genome?",
        reads[index].len()
    );
    Err(crate::Error::Record { index, message })
}

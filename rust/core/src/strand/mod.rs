//! Which strand a read is: the codon model, marker genes, tails, primers and overlapping reads.

mod codon;
mod counting;
mod families;
mod genes;
mod inserts;
mod kinds;
mod mates;
mod moves;
mod overlaps;
mod primers;
mod samples;
mod tails;
mod tuning;

pub use codon::{CodonModel, Reading, WORDS};
pub use families::families;
pub use genes::read_genes;
pub use inserts::{inserts, without_poly_g};
pub use kinds::{KIND_WORD, KINDS, MARKER_WORD, Profiler};
pub use mates::mate_overlaps;
pub use moves::{COMPONENTS, STATES, Transitions};
pub use overlaps::pool;
pub use primers::{END_WORD, EndVotes, common_end_words};
pub use samples::{miscopies, windows};
pub use tails::end_runs;

use crate::{Error, Monitor, Result};

/// Primers and tails may lie this far into a read, behind adapters and barcodes.
const END: usize = 150;

/// A read's first and last letters, each within its own half.
fn ends(text: &[u8]) -> [&[u8]; 2] {
    let reach = END.min(text.len() / 2);
    [&text[..reach], &text[text.len() - reach..]]
}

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

//! The file formats of seqgrain. Every reader takes its bytes from `Input`.

mod aligned;
mod axt;
mod edits;
mod fastx;
mod format;
mod input;
mod maf;
mod options;
mod paf;
mod records;
mod sam;
pub mod write;

#[cfg(test)]
mod tests;

pub use aligned::AlignmentReader;
pub use fastx::SequenceReader;
pub use input::Input;
pub use options::Options;
pub use records::Records;

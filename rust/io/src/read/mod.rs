//! Readers: a file for each format, behind one reader of sequences and one of alignments.

mod aligned;
mod axt;
mod clustal;
mod edits;
mod fastx;
mod maf;
mod mapped;
pub mod msa;
mod options;
mod paf;
mod phylip;
mod reference;
mod sam;
mod sequences;
mod species;
mod stockholm;

#[cfg(test)]
mod tests;

pub use aligned::AlignmentReader;
pub use options::Options;
pub use reference::Reference;
pub use sequences::SequenceReader;

use crate::input::excerpt;

/// An error here is only its cause. The caller adds the file and the record.
type Described<T> = Result<T, String>;

#[inline]
fn number(digits: &[u8]) -> Described<u64> {
    // Fifteen digits cannot overflow, even in sums.
    let (value, valid) = digits.iter().take(15).fold((0, true), |(value, valid), digit| {
        (10 * value + u64::from(digit & 15), valid & digit.is_ascii_digit())
    });
    match valid && (1..=15).contains(&digits.len()) {
        true => Ok(value),
        false => Err(format!("{} is not a whole number", excerpt(digits))),
    }
}

/// Whether a strand is the reverse one.
#[inline]
fn is_reverse(strand: &[u8]) -> Described<bool> {
    match strand {
        b"+" => Ok(false),
        b"-" => Ok(true),
        _ => Err(format!("{} is not a strand", excerpt(strand))),
    }
}

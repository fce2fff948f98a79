//! Sequences as FASTA or FASTQ, one line each, or as unaligned SAM or BAM.

use super::put;
use super::unaligned::unaligned;
use crate::Records;
use seqgrain_core::{Error, Result};

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum SequenceFormat {
    Fasta,
    Fastq,
    Sam,
    Bam,
}

/// Records without headers are numbered, after the `written` that came before them.
pub fn sequences(records: &Records, format: SequenceFormat, written: usize) -> Result<Vec<u8>> {
    if let SequenceFormat::Sam | SequenceFormat::Bam = format {
        return unaligned(records, format == SequenceFormat::Bam, written);
    }
    let Records { letters, headers, qualities, .. } = records;
    let size = letters.bytes.len() + headers.bytes.len() + qualities.bytes.len();
    let mut text = Vec::with_capacity(size + 6 * records.len());
    for (index, letters) in letters.iter().enumerate() {
        text.push(if format == SequenceFormat::Fastq { b'@' } else { b'>' });
        match headers.is_empty() {
            true => put!(&mut text, "{}", written + index + 1),
            false => text.extend_from_slice(headers.get(index)),
        }
        text.push(b'\n');
        text.extend_from_slice(letters);
        if format == SequenceFormat::Fastq {
            if records.qualities_of(index).len() != letters.len() {
                let place = records.describe(index);
                return Err(Error::Input(format!(
                    "{place}: has no qualities, which FASTQ needs; name the output .fa"
                )));
            }
            text.extend_from_slice(b"\n+\n");
            text.extend_from_slice(records.qualities_of(index));
        }
        text.push(b'\n');
    }
    Ok(text)
}

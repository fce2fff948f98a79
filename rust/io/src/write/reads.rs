//! Oriented reads, and the table of their calls.

use super::{put, put_cell};
use crate::Records;
use seqgrain_core::alphabet::reverse_complement;

/// The records whose strand is wanted, in the format that they came in. Those of strand -1 are
/// reverse-complemented.
pub fn oriented(records: &Records, strands: &[i8], wanted: impl Fn(i8) -> bool) -> Vec<u8> {
    let Records { letters, headers, qualities, .. } = records;
    let size = letters.bytes.len() + headers.bytes.len() + qualities.bytes.len();
    let mut text = Vec::with_capacity(size + 6 * letters.len());
    for (index, &strand) in strands.iter().enumerate().filter(|(_, strand)| wanted(**strand)) {
        let mut put_line = |before: &[u8], line: &[u8], flip: fn(&mut [u8])| {
            text.extend_from_slice(before);
            let start = text.len();
            text.extend_from_slice(line);
            if strand < 0 {
                flip(&mut text[start..]);
            }
            text.push(b'\n');
        };
        put_line(if qualities.is_empty() { b">" } else { b"@" }, headers.get(index), |_| {});
        put_line(b"", letters.get(index), reverse_complement);
        if !qualities.is_empty() {
            put_line(b"+\n", qualities.get(index), <[u8]>::reverse);
        }
    }
    text
}

/// A line for each record: its name, its strand, the `numbers`, and its note from `notes`.
pub fn calls(
    records: &Records,
    strands: &[i8],
    numbers: &[&[f64]],
    (which, notes): (&[u8], &[String]),
) -> Vec<u8> {
    let mut text = Vec::new();
    for (index, strand) in strands.iter().enumerate() {
        put_cell(&mut text, records.name(index));
        put!(&mut text, "\t{strand}");
        numbers.iter().for_each(|column| put!(&mut text, "\t{:.4}", column[index]));
        put!(&mut text, "\t{}\n", notes[usize::from(which[index])]);
    }
    text
}

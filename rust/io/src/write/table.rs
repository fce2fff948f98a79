//! Tables, with tabs or with commas.

use super::put;
use crate::Records;

#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Dialect {
    Tsv,
    Csv,
}

/// One value for each line of a table.
pub enum Column<'a> {
    Names(&'a Records),
    Integers(&'a [i8]),
    /// Written to four decimal places.
    Decimals(&'a [f64]),
    /// Each line's index into a few labels.
    Labels {
        indices: &'a [u8],
        labels: &'a [String],
    },
}

impl Dialect {
    pub fn separator(self) -> char {
        if self == Self::Csv { ',' } else { '\t' }
    }

    /// Adds a name so that a spreadsheet reads it as one cell of text, never as a formula.
    pub(super) fn put_name(self, text: &mut Vec<u8>, name: &[u8]) {
        let quoted = self == Self::Csv && name.iter().any(|byte| b",\"".contains(byte));
        text.extend(quoted.then_some(b'"'));
        text.extend(
            matches!(name.first(), Some(b'=' | b'+' | b'-' | b'@' | b'"')).then_some(b'\''),
        );
        if quoted {
            name.iter()
                .for_each(|&b| text.extend(std::iter::repeat_n(b, 1 + usize::from(b == b'"'))));
            text.push(b'"');
        } else {
            text.extend_from_slice(name);
        }
    }

    pub fn lines(self, columns: &[Column], count: usize) -> Vec<u8> {
        let mut text = Vec::new();
        for line in 0..count {
            for (place, column) in columns.iter().enumerate() {
                text.extend((place > 0).then_some(self.separator() as u8));
                match column {
                    Column::Names(records) => self.put_name(&mut text, records.name(line)),
                    Column::Integers(values) => put!(&mut text, "{}", values[line]),
                    Column::Decimals(values) => put!(&mut text, "{:.4}", values[line]),
                    Column::Labels { indices, labels } => {
                        text.extend(labels[usize::from(indices[line])].bytes())
                    }
                }
            }
            text.push(b'\n');
        }
        text
    }

    /// Lines for the k-mers from number `first` on, leaving out those never seen.
    pub fn kmers(self, k: usize, first: usize, counts: &[u64]) -> Vec<u8> {
        let mut text = Vec::new();
        for (word, count) in (first..).zip(counts).filter(|(_, count)| **count > 0) {
            text.extend((0..k).rev().map(|place| b"ACGT"[word >> (2 * place) & 3]));
            text.push(self.separator() as u8);
            text.extend_from_slice(itoa::Buffer::new().format(*count).as_bytes());
            text.push(b'\n');
        }
        text
    }
}

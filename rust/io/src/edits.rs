//! Gapped rows from the descriptions of a mapped read that SAM and PAF share.

use seqgrain_core::alphabet::reverse_complement;
use seqgrain_core::{Alignments, GAP};
use std::collections::HashMap;

pub(crate) type Reference = HashMap<Vec<u8>, Vec<u8>>;
pub(crate) type Described<T> = Result<T, String>;

/// The reference from a zero-based position on.
pub(crate) fn reference_from<'a>(
    reference: &'a Reference,
    name: &[u8],
    start: usize,
) -> Described<&'a [u8]> {
    let lossy = || String::from_utf8_lossy(name);
    let letters =
        reference.get(name).ok_or_else(|| format!("the reference has no {:?}", lossy()))?;
    letters
        .get(start..)
        .ok_or_else(|| format!("position {} is beyond the end of {:?}", start + 1, lossy()))
}

pub(crate) fn take<'a>(letters: &mut &'a [u8], count: usize, of: &str) -> Described<&'a [u8]> {
    letters
        .split_off(..count)
        .ok_or_else(|| format!("the alignment runs beyond the end of the {of}"))
}

pub(crate) fn number(digits: &[u8]) -> Described<usize> {
    let text = String::from_utf8_lossy(digits);
    text.parse::<u32>().map(|n| n as usize).map_err(|_| format!("{text:?} is not a count"))
}

#[derive(Default)]
pub(crate) struct Rows {
    pub target: Vec<u8>,
    pub query: Vec<u8>,
}

impl Rows {
    /// Adds columns. An empty side is a gap.
    pub fn add(&mut self, target: &[u8], query: &[u8]) {
        let length = self.target.len() + target.len().max(query.len());
        for (row, letters) in [(&mut self.target, target), (&mut self.query, query)] {
            row.extend_from_slice(letters);
            row.resize(length, GAP);
        }
    }

    /// From minimap2's cs tag. Its short form omits the matched letters, so it needs the
    /// aligned part of the reference or of the read.
    pub fn from_cs(
        tag: &[u8],
        mut reference: Option<&[u8]>,
        mut read: Option<&[u8]>,
    ) -> Described<Self> {
        let mut rows = Self::default();
        for edit in tag.chunk_by(|_, next| next.is_ascii_alphanumeric()) {
            let (target, query): (&[u8], &[u8]) = match edit {
                [b':', digits @ ..] => {
                    let hint = "a short cs tag omits the matched letters: give the reference, or use --cs=long";
                    let same =
                        take(&mut reference.or(read).ok_or(hint)?, number(digits)?, "sequence")?;
                    (same, same)
                }
                [b'=', same @ ..] => (same, same),
                [b'*', _, _] => (&edit[1..2], &edit[2..]),
                [b'+', inserted @ ..] => (&[], inserted),
                [b'-', deleted @ ..] => (deleted, &[]),
                [b'~', _, _, digits @ .., _, _] => {
                    let length = number(digits)?;
                    reference.as_mut().map(|rest| take(rest, length, "reference")).transpose()?;
                    continue;
                }
                _ => {
                    return Err(format!(
                        "{:?} is not part of a cs tag",
                        String::from_utf8_lossy(edit)
                    ));
                }
            };
            if let Some(rest) = &mut reference {
                let mut letters = take(rest, target.len(), "reference")?.iter().zip(target);
                if !letters.all(|(a, b)| a.eq_ignore_ascii_case(b) || b.eq_ignore_ascii_case(&b'n'))
                {
                    return Err(
                        "the cs tag disagrees with the reference; is it the right one?".into()
                    );
                }
            }
            read.as_mut().map(|rest| take(rest, query.len(), "read")).transpose()?;
            rows.add(target, query);
        }
        Ok(rows)
    }

    /// Adds the rows to `blocks` in the orientation in which the read was sequenced.
    pub fn finish(self, names: [&[u8]; 2], reversed: bool, blocks: &mut Alignments) {
        for (mut row, name) in [self.target, self.query].into_iter().zip(names) {
            if reversed {
                reverse_complement(&mut row);
            }
            blocks.names.push(name);
            blocks.rows.push(&row);
        }
    }
}

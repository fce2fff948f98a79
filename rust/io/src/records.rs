//! Sequences with their headers and qualities.

use crate::flags::Kept;
use crate::{SamHeader, tags};
use borsh::{BorshDeserialize, BorshSerialize};
use seqgrain_core::alphabet::reverse_complement;
use seqgrain_core::{Blocks, Error, Ragged, Result, letters_of};

/// Where a run of consecutive records came from.
#[derive(Clone, Debug, Default, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct Origin {
    pub file: String,
    /// How many records of the file came before the run.
    pub skipped: usize,
    /// The index of the run's first record.
    pub start: usize,
}

#[derive(Clone, Debug, Default, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct Records {
    /// As in the file, in either case.
    pub letters: Ragged,
    /// One a record, or none at all.
    pub headers: Ragged,
    /// One a record, or none at all. A record without qualities has an empty one.
    pub qualities: Ragged,
    /// One a record, or none at all: a byte of `Kept` flags.
    pub flags: Ragged,
    pub sam_header: SamHeader,
    pub origins: Vec<Origin>,
}

/// Tells where a long record that comes in pieces goes on from one batch into the next.
#[derive(Default)]
pub struct Joiner {
    /// The file of the last record seen, and how many came before it there.
    last: Option<(String, usize)>,
}

impl Joiner {
    /// Whether the first of these records is more of the last one seen.
    pub fn continues(&mut self, records: &Records) -> bool {
        let place = |index: usize| {
            let Origin { file, skipped, start } = records.origin(index)?;
            Some((file.clone(), skipped + index - start))
        };
        let Some(last) = records.len().checked_sub(1) else { return false };
        let before = std::mem::replace(&mut self.last, place(last));
        before.is_some() && before == place(0)
    }
}

impl Records {
    /// From texts in memory, with a header for each or for none.
    pub fn from_texts(texts: &[&[u8]], headers: &[String], qualities: &[String]) -> Result<Self> {
        let has_break = |text: &[u8]| memchr::memchr2(b'\n', b'\r', text).is_some();
        let in_header = || headers.iter().position(|header| has_break(header.as_bytes()));
        if let Some(index) = texts.iter().position(|text| has_break(text)).or_else(in_header) {
            let message = "has a line break in its name or its letters".into();
            return Err(Error::Record { index, message });
        }
        let (letters, headers) = (texts.iter().collect(), headers.iter().collect());
        let fits = |(text, own): (&&[u8], &String)| {
            text.len() == own.len() && own.bytes().all(|byte| byte.is_ascii_graphic())
        };
        if let Some(index) = texts.iter().zip(qualities).position(|pair| !fits(pair)) {
            return Err(Error::Record {
                index,
                message: "needs one quality, from 0 to 93, for each letter".into(),
            });
        }
        Ok(Self { letters, headers, qualities: qualities.iter().collect(), ..Self::default() })
    }

    /// The letters of the row at one `place` in each block, or of all rows.
    pub fn from_rows(blocks: &Blocks, place: Option<usize>) -> Self {
        let (mut records, taken) = (Self::default(), place.map_or(usize::MAX, |_| 1));
        let rows = |block| blocks.block(block).skip(place.unwrap_or(0)).take(taken);
        for row in (0..blocks.len()).flat_map(rows) {
            records.letters.bytes.extend(letters_of(blocks.rows.get(row)));
            records.letters.close();
            if !blocks.names.is_empty() {
                records.headers.push(blocks.names.get(row));
            }
        }
        records
    }

    pub fn join(parts: &[&Self]) -> Self {
        let mut all = Self::default();
        all.letters.bytes.reserve(parts.iter().map(|part| part.letters.bytes.len()).sum());
        all.qualities.bytes.reserve(parts.iter().map(|part| part.qualities.bytes.len()).sum());
        parts.iter().for_each(|part| all.append(part));
        all
    }

    pub fn len(&self) -> usize {
        self.letters.len()
    }

    pub fn is_empty(&self) -> bool {
        self.letters.is_empty()
    }

    /// The header's first word.
    pub fn name(&self, index: usize) -> &[u8] {
        match index < self.headers.len() {
            true => first_word(self.headers.get(index)),
            false => &[],
        }
    }

    /// Empty if the record has none.
    pub fn qualities_of(&self, index: usize) -> &[u8] {
        if self.qualities.is_empty() { &[] } else { self.qualities.get(index) }
    }

    /// Empty if the records have none.
    pub(crate) fn header(&self, index: usize) -> &[u8] {
        if self.headers.is_empty() { &[] } else { self.headers.get(index) }
    }

    pub(crate) fn flags_of(&self, index: usize) -> Kept {
        let byte = if self.flags.is_empty() { None } else { self.flags.get(index).first() };
        Kept::from(*byte.unwrap_or(&0))
    }

    fn origin(&self, index: usize) -> Option<&Origin> {
        self.origins[..self.origins.partition_point(|origin| origin.start <= index)].last()
    }

    /// Where a record came from, for a message.
    pub fn describe(&self, index: usize) -> String {
        let place = match self.origin(index) {
            Some(Origin { file, skipped, start }) => {
                format!("{file}, record {}", skipped + index - start + 1)
            }
            None => format!("record {}", index + 1),
        };
        match self.name(index) {
            [] => place,
            name => format!("{place} ({:?})", String::from_utf8_lossy(name)),
        }
    }

    pub fn append(&mut self, other: &Self) {
        let (before, after) = (self.len(), self.len() + other.len());
        let moved = |origin: &Origin| Origin { start: origin.start + before, ..origin.clone() };
        self.origins.extend(other.origins.iter().map(moved));
        self.letters.append(&other.letters);
        self.headers.append_padded(&other.headers, before, after);
        self.qualities.append_padded(&other.qualities, before, after);
        self.flags.append_padded(&other.flags, before, after);
        self.sam_header.merge(&other.sam_header);
    }

    /// Reverse-complements the records of the mask, with their qualities and tags.
    pub fn turn(&mut self, mask: &[bool]) -> Result<()> {
        if memchr::memchr(b':', &self.headers.bytes).is_some() {
            let mut headers = Ragged::default();
            for (index, (header, &is_turned)) in self.headers.iter().zip(mask).enumerate() {
                match is_turned {
                    true => tags::turn(header, self.letters.get(index), &mut headers.bytes)
                        .map_err(|why| Error::Input(format!("{}: {why}", self.describe(index))))?,
                    false => headers.bytes.extend_from_slice(header),
                }
                headers.close();
            }
            self.headers = headers;
        }
        for index in (0..self.len()).filter(|&index| mask[index]) {
            reverse_complement(self.letters.get_mut(index));
            if !self.qualities.is_empty() {
                self.qualities.get_mut(index).reverse();
            }
        }
        Ok(())
    }

    /// The records at these indices, which still know where they came from.
    pub fn select(&self, indices: impl Iterator<Item = usize> + Clone) -> Self {
        let pick = |all: &Ragged| {
            let items = indices.clone().filter(|_| !all.is_empty()).map(|index| all.get(index));
            let mut picked = Ragged::default();
            picked.bytes.reserve(items.clone().map(<[u8]>::len).sum());
            items.for_each(|item| picked.push(item));
            picked
        };
        let (mut origins, mut follower) = (Vec::new(), None);
        for (start, index) in indices.clone().enumerate() {
            if let Some(origin) = self.origin(index)
                && (follower != Some(index) || origin.start == index)
            {
                let skipped = origin.skipped + index - origin.start;
                origins.push(Origin { file: origin.file.clone(), skipped, start });
            }
            follower = Some(index + 1);
        }
        let [letters, headers, qualities, flags] =
            [&self.letters, &self.headers, &self.qualities, &self.flags].map(pick);
        Self { letters, headers, qualities, flags, sam_header: self.sam_header.clone(), origins }
    }
}

#[inline]
pub(crate) fn first_word(header: &[u8]) -> &[u8] {
    header.trim_ascii_start().split(u8::is_ascii_whitespace).next().unwrap_or_default()
}

pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

//! Many byte strings in one buffer.

use borsh::{BorshDeserialize, BorshSerialize};

#[derive(Clone, Debug, Default, PartialEq, BorshDeserialize, BorshSerialize)]
pub struct Ragged {
    /// The closed items, then the item being built.
    pub bytes: Vec<u8>,
    pub ends: Vec<usize>,
}

impl Ragged {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    #[inline]
    pub fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.start(index)..self.ends[index]]
    }

    #[inline]
    pub fn get_mut(&mut self, index: usize) -> &mut [u8] {
        let start = self.start(index);
        &mut self.bytes[start..self.ends[index]]
    }

    /// Keeps the first `count` items.
    pub fn truncate(&mut self, count: usize) {
        self.bytes.truncate(self.start(count.min(self.len())));
        self.ends.truncate(count);
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The bytes appended since the last item was closed.
    pub fn open(&self) -> &[u8] {
        &self.bytes[self.start(self.len())..]
    }

    #[inline]
    pub fn close(&mut self) {
        self.ends.push(self.bytes.len());
    }

    #[inline]
    pub fn push(&mut self, item: &[u8]) {
        self.bytes.extend_from_slice(item);
        self.close();
    }

    pub fn append(&mut self, other: &Self) {
        self.ends.extend(other.ends.iter().map(|end| end + self.bytes.len()));
        self.bytes.extend_from_slice(&other.bytes);
    }

    /// Joins two optional columns. If either has items, the result has `before` of this one's and
    /// `total` in all, with empty ones where they were lacking.
    pub fn append_padded(&mut self, other: &Self, before: usize, total: usize) {
        if !(self.is_empty() && other.is_empty()) {
            self.ends.resize(before, 0);
            self.append(other);
            self.ends.resize(total, self.bytes.len());
        }
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Ragged {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut ragged = Self::default();
        items.into_iter().for_each(|item| ragged.push(item.as_ref()));
        ragged
    }
}

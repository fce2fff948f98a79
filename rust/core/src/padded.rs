//! Encoded sequences that vectors may read past the ends of.

use fearless_simd::prelude::*;

/// The bytes that can be read on each side of a sequence. They may hold anything.
pub const MARGIN: usize = 128;

#[derive(Clone, Copy)]
pub struct Padded<'a> {
    pub codes: &'a [u8],
    with_margins: &'a [u8],
}

impl<'a> Padded<'a> {
    /// The sequence at `range` of a buffer that has a margin on each side of it.
    pub fn within(buffer: &'a [u8], range: std::ops::Range<usize>) -> Self {
        Self {
            with_margins: &buffer[range.start - MARGIN..range.end + MARGIN],
            codes: &buffer[range],
        }
    }

    #[inline(always)]
    pub fn slice(self, start: isize, length: usize) -> &'a [u8] {
        &self.with_margins[(start + MARGIN as isize) as usize..][..length]
    }

    /// The codes from `start` on.
    #[inline(always)]
    pub fn vector<S: Simd, V: SimdBase<S, Element = u8>>(self, simd: S, start: isize) -> V {
        V::from_slice(simd, self.slice(start, V::LEN))
    }
}

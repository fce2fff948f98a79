//! Counts kept by place in the reference, so that reads or haplotypes over the same positions can
//! count as one unit of evidence.

use crate::{Blocks, letters_of};

/// Windows of the reference are dealt in turn into this many bins, which 40 groups and 5 folds
/// divide. Unrelated windows that share a bin are still one independent unit.
pub const SITE_BINS: usize = 120;
/// One vector of columns. A gene then gives a dozen windows or more.
pub const WINDOW: i64 = 64;

/// A table of nucleotide pairs for each bin.
pub type SiteTables = Vec<[f64; 16]>;

/// A position on one strand of a reference sequence.
#[derive(Clone, Copy, Default)]
pub struct Site {
    /// The bin of the sequence's first window.
    first_bin: usize,
    /// On the reverse strand it runs up to zero, so that both strands have the same windows.
    pub position: i64,
}

impl Site {
    /// The start of a sequence that is known by its name or its first letters.
    #[inline]
    fn start_of(key: &[u8]) -> Self {
        // Keys that collide only share their bins, so the two ends of a long one are enough.
        let word = |bytes: Option<&[u8; 8]>| bytes.map(|&bytes| u64::from_le_bytes(bytes));
        let short = || key.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        let ends = word(key.first_chunk()).zip(word(key.last_chunk()));
        let mixed = ends.map_or_else(short, |(first, last)| first.rotate_left(29) ^ last);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        Self { first_bin: (hash as usize * SITE_BINS) >> 32, position: 0 }
    }

    /// The start of a sequence without a name. Sixteen letters seldom agree by chance.
    #[inline]
    pub fn start_of_row(row: &[u8]) -> Self {
        let mut key = [0; 16];
        key.iter_mut().zip(letters_of(row)).for_each(|(own, letter)| *own = letter);
        Self::start_of(&key)
    }

    /// Where a block's first row starts.
    #[inline]
    pub fn of(blocks: &Blocks, block: usize) -> Self {
        let row = blocks.block(block).start;
        let Some(locus) = blocks.loci.get(row) else {
            return Self::start_of_row(blocks.rows.get(row));
        };
        let name = if blocks.names.is_empty() { &[] } else { blocks.names.get(row) };
        let turn = if locus.reverse { locus.least_source_length() } else { 0 };
        Self::start_of(name).ahead(locus.start as i64 - turn as i64)
    }

    #[inline]
    pub fn ahead(self, letters: i64) -> Self {
        Self { position: self.position + letters, ..self }
    }

    #[inline]
    pub fn bin(self) -> usize {
        let window = self.position.div_euclid(WINDOW);
        (self.first_bin + window.max(-1 - window) as usize) % SITE_BINS
    }
}

pub fn add_sites(total: &mut SiteTables, part: &[[f64; 16]]) {
    total.resize(total.len().max(part.len()), [0.0; 16]);
    total
        .as_flattened_mut()
        .iter_mut()
        .zip(part.as_flattened())
        .for_each(|(sum, count)| *sum += count);
}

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
    pub fn start_of(key: impl Iterator<Item = u8>) -> Self {
        // The FNV-1a hash.
        let hash = key
            .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Self { first_bin: (hash >> 8) as usize % SITE_BINS, position: 0 }
    }

    /// The start of a sequence without a name. Sixteen letters seldom agree by chance.
    #[inline]
    pub fn start_of_row(row: &[u8]) -> Self {
        Self::start_of(letters_of(row).take(16))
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
        Self::start_of(name.iter().copied()).ahead(locus.start as i64 - turn as i64)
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

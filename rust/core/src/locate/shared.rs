//! The words that two encoded sequences share.

use super::anchors::Cell;
use crate::words::{MAX_WORD, rolling};

pub(super) const WORD: usize = MAX_WORD;
const NOWHERE: u32 = u32::MAX;

/// Visits each word of the target that is one of every `stride`th word of the query. A word that
/// the query repeats is taken at its first place, and one that collides with another is dropped.
pub(super) fn shared_words(
    target: &[u8],
    query: &[u8],
    stride: usize,
    mut visit: impl FnMut(Cell),
) {
    // Mostly empty, so that nearly all of the target's words take the same branch.
    let size = (8 * query.len() / stride + 2).next_power_of_two();
    let slot = |word: u32| (word.wrapping_mul(0x9e37_79b1) >> (32 - size.ilog2())) as usize;
    let mut slots = vec![(0, NOWHERE); size];
    for (column, word) in rolling(query, WORD).enumerate().step_by(stride) {
        if slots[slot(word)].1 == NOWHERE {
            slots[slot(word)] = (word, column as u32);
        }
    }
    for (row, word) in rolling(target, WORD).enumerate() {
        let (found, column) = slots[slot(word)];
        if found == word && column != NOWHERE {
            visit([row, column as usize]);
        }
    }
}
